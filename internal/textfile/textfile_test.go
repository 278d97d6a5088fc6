package textfile

import (
	"strings"
	"testing"
)

func TestEverySavedFormReadsTheSame(t *testing.T) {
	for name, data := range map[string]string{
		"plain":    "é\nb\n",
		"crlf":     "é\r\nb\r\n",
		"cr":       "é\rb\r",
		"bom":      "\xef\xbb\xbfé\nb\n",
		"utf-16le": "\xff\xfe\xe9\x00\r\x00\n\x00b\x00\n\x00",
		"utf-16be": "\xfe\xff\x00\xe9\x00\n\x00b\x00\n",
	} {
		if got, err := Decode(name, []byte(data)); err != nil || got != "é\nb\n" {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestWhatIsNotTextIsRefusedByCause(t *testing.T) {
	for data, want := range map[string]string{
		"a\ncaf\xe9\n":                 "f:2: the file holds bytes that are not UTF-8",
		"\xef\xbb\xbfa\n\n\xe9":        "f:3: the file holds bytes that are not UTF-8",
		"a\x00=\x00":                   "f:1: the file holds a NUL byte",
		strings.Repeat("a", MaxSize+1): "size limit",
	} {
		if _, err := Decode("f", []byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
