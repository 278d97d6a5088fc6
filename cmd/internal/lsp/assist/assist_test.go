package assist_test

import (
	"slices"
	"testing"

	"go.lsp.dev/protocol"

	"github.com/engine/engine/cmd/internal/lsp/assist"
	"github.com/engine/engine/cmd/internal/lsp/document"
	"github.com/engine/engine/libraries"
)

// alone is a project of one file, which every load leads back to.
type alone struct{ *document.Document }

func (alone) Catalog(string, string) libraries.Catalog             { return nil }
func (a alone) Load(*document.Document, string) *document.Document { return a.Document }
func (a alone) Program() []*document.Document                      { return []*document.Document{a.Document} }
func (a alone) Scripts() []*document.Document                      { return a.Program() }
func (alone) Entries(*document.Document, string) []string          { return []string{"a"} }

// dense has each form that the reader knows.
const dense = `load("a", "f", g="f")
def f(a, b=[1], *c, **d):
 r'''é😀''' # c
 for k, v in a.items(): return dict(x=v, y=lambda p=1, q: p)
c = composite(f, inputs={"a": "string"}); m, n = 1, \
 c("n", a={k: (v) for k, v in entries(b)}, for_each=each.value)
n.x["y"] = input("i", type=m).z if g(1) else None
`

// Typing makes prefixes, but editing makes anything: so each character is left out in turn,
// and the text is begun at each.
func TestDamagedTextGetsAnswersWithinIt(t *testing.T) {
	characters := []rune(dense)
	for i := range characters {
		for _, text := range []string{string(characters[i:]), string(slices.Delete(slices.Clone(characters), i, i+1))} {
			d := document.New("file:///main.star", 1, text)
			end := d.Position(len(text))
			r := assist.NewRequest(d, alone{d})
			for _, s := range assist.Symbols(r) {
				if s.Name == "" || d.Offset(s.SelectionRange.Start) < d.Offset(s.Range.Start) || d.Offset(s.SelectionRange.End) > d.Offset(s.Range.End) {
					t.Fatalf("%q: an editor would refuse %+v", text, s)
				}
			}
			for _, e := range d.Exprs {
				at := d.Position(e.Word.End)
				assist.Hover(r, at)
				assist.Signature(r, at)
				assist.References(r, at, true)
				if found := assist.Definition(r, at); found != nil && found.Range.End.Line > end.Line {
					t.Fatalf("%q: %v is beyond the text", text, found)
				}
			}
			at := d.Position(min(len(string(characters[:i])), len(text)))
			assist.Fixes(r, []protocol.Diagnostic{{Range: protocol.Range{Start: at, End: at}, Message: protocol.String(`a k b: this argument is required. Did you mean "x"?`)}})
			assist.Completion(r, at)
		}
	}
}
