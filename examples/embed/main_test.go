package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestConverges(t *testing.T) {
	dir := t.TempDir()
	script := `std.resource.file("motd", path="motd.txt", content=std.resource.random_id("n", bytes=4).hex)`
	if err := os.WriteFile(filepath.Join(dir, "main.star"), []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"create std_file.motd\ncreate std_random_id.n\n", "no-op std_file.motd\nno-op std_random_id.n\n"} {
		var out strings.Builder
		if err := converge(t.Context(), dir, &out); err != nil || out.String() != want {
			t.Fatalf("converge printed %q, %v; want %q", out.String(), err, want)
		}
	}
	if text, err := os.ReadFile(filepath.Join(dir, "motd.txt")); len(text) != 8 {
		t.Errorf("motd.txt holds %q, %v", text, err)
	}
}
