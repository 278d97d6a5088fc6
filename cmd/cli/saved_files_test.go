package cli_test

import (
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestFilesReadTheSameHoweverTheyWereSaved(t *testing.T) {
	files := map[string]string{
		"main.star":          "load('./é b.star', 'text')\noutput('all', '|'.join([text] + [input(n) for n in 'abcde'.elems()]))\n",
		"é b.star":           "text = '''é\nb'''\n",
		"default.stack.toml": "[inputs]\na = '''é\na'''\n",
		"b.json":             "{\n\"b\": \"é\"\n}\n",
		"c.yaml":             "c: |-\n  é\n  c\n",
		"d.tfvars":           "d = <<END\né\nEND\n",
		"e.toml":             "e = 'é'\n",
	}
	utf16 := func(order unicode.Endianness) func(string) (string, error) {
		return unicode.UTF16(order, unicode.UseBOM).NewEncoder().String
	}
	for name, save := range map[string]func(string) (string, error){
		"CRLF":             func(s string) (string, error) { return strings.ReplaceAll(s, "\n", "\r\n"), nil },
		"no final newline": func(s string) (string, error) { return strings.TrimSuffix(s, "\n"), nil },
		"byte-order mark":  unicode.UTF8BOM.NewEncoder().String,
		"UTF-16LE":         utf16(unicode.LittleEndian),
		"UTF-16BE":         utf16(unicode.BigEndian),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			for file, text := range files {
				saved, err := save(text)
				if err != nil {
					t.Fatal(err)
				}
				writeFile(t, filepath.Join(dir, file), saved)
			}
			engine(t, dir, "apply", "-auto-approve", "-var-file=b.json", "-var-file=c.yaml", "-var-file=d.tfvars", "-var-file=e.toml")
			if got, want := engine(t, dir, "output", "-raw", "all"), "é\nb|é\na|é|é\nc|é\n|é"; got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}
