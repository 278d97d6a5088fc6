package datatext_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/engine/engine/internal/datatext"
)

// The library's own decoder is the reference, for what is refused and where too.
func TestTablesAreThoseOfTheLibrary(t *testing.T) {
	lines := []string{
		"[a]", "[b]", "[a.b]", "[a.b.c]", "[b.a]", "[[a]]", "[[a.b]]", "[[b]]", `["a".'b']`, "# note", "",
		"a = 1", "b = 'x'", "c = 1.5", "a.b = true", "a.c = 0x1F", "b.c = []", "a.b.c = 2001-01-01", `"" = "\u00e9"`,
		"a = {}", "b = {c = 1, d.e = 2, d.f = 3}", "c = [{a = 1}, {a = 2}, [1, 'x']]", "a = [{}]", "d = '''\nx'''",
		"e = 07:32:00", "f = 1979-05-27 07:32:00Z", "g = 1979-05-27T07:32:00", "h = -inf", "i = 1_000",
	}
	faulty := []string{"x = {a = 1, a = 2}", "x = {a = {}, a.b = 2}", "x = 1__0", "x = 2001-13-01", "x = 99999999999999999999", "x =", "x = 'a", "[x", "x = 1 2", "x = nope"}
	random := rand.New(rand.NewPCG(1, 2))
	accepted := 0
	for round := range 5000 {
		var text strings.Builder
		for range random.IntN(7) {
			text.WriteString(lines[random.IntN(len(lines))] + "\n")
		}
		if round%10 == 0 {
			text.WriteString(faulty[random.IntN(len(faulty))])
		}
		want := map[string]any{}
		wantErr := toml.Unmarshal([]byte(text.String()), &want)
		got, err := datatext.DecodeTOML(text.String())
		if (err == nil) != (wantErr == nil) || err == nil && !reflect.DeepEqual(got, want) {
			t.Fatalf("%s\ngot %v, %v\nwant %v, %v", &text, got, err, want, wantErr)
		}
		if err == nil {
			accepted++
		} else if placed, ok := errors.AsType[*toml.DecodeError](wantErr); ok {
			fault, _ := errors.AsType[*datatext.Fault](err)
			if line, _ := placed.Position(); fault.Line != line {
				t.Fatalf("%s\ngot %v, want it at line %d", &text, err, line)
			}
		}
	}
	if accepted < 1000 || accepted > 4000 {
		t.Errorf("%d texts were valid, which is too lopsided a sample", accepted)
	}
}

// The time for each key must not grow with their number.
func BenchmarkManyKeys(b *testing.B) {
	for name, line := range map[string]string{"toml": "k%d = 'x'\n", "toml-tables": "[k%d]\nx = 1\n", "yaml": "k%d: x\n"} {
		for _, keys := range []int{5000, 50000} {
			var text strings.Builder
			for i := range keys {
				fmt.Fprintf(&text, line, i)
			}
			decode := datatext.TOML
			if name == "yaml" {
				decode = datatext.YAML
			}
			b.Run(fmt.Sprint(name, "/", keys), func(b *testing.B) {
				for b.Loop() {
					if _, err := decode(text.String()); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*keys), "ns/key")
			})
		}
	}
}
