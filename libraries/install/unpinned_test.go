//go:build unix

package install

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/sumdb/dirhash"

	"github.com/engine/engine/internal/lockfile"
	"github.com/engine/engine/internal/registry"
)

func TestOnlyAPackageWithNothingToVerifyStartsBeforeItIsHashed(t *testing.T) {
	f := newFixture(t)
	f.opts.PluginPath = []string{t.TempDir()}
	dir := filepath.Join(f.opts.PluginPath[0], registry.TerraformHost, source, "1.0.0", hostPlatform)
	const script = "#!/bin/sh\necho started >> starts; echo 'out of order' >&2; exit 1\n"
	f.write(script, dir, program)
	f.write("text", dir, "docs", "LICENSE")
	starts := func() int {
		lines, _ := os.ReadFile(filepath.Join(f.opts.Dir, "starts"))
		_ = os.Remove(filepath.Join(f.opts.Dir, "starts"))
		return strings.Count(string(lines), "started")
	}
	expecting := func() *Installer {
		in := New(f.opts)
		t.Cleanup(func() { in.Close() })
		in.ExpectCalls()
		return in
	}

	library, err := expecting().Resolve(t.Context(), source, "")
	f.check(err)
	if starts() == 0 {
		t.Error("it was not asked while it was hashed")
	}
	want, err := dirhash.HashDir(dir, "", dirhash.Hash1)
	f.check(err)
	if got := library.Info().Digest; got != want || !slices.Equal(f.lockedHashes(), []string{want}) {
		t.Errorf("its digest is %s and the lock has %s, want %s", got, f.lockedHashes(), want)
	}
	if _, err := library.Catalog(t.Context()); err == nil || !strings.Contains(err.Error(), "out of order") || starts() > 0 {
		t.Errorf("Catalog gave %v, want the failure of the earlier start", err)
	}

	f.write(script+"# altered\n", dir, program)
	if _, err := expecting().Resolve(t.Context(), source, ""); err == nil || !strings.Contains(err.Error(), "matches no hash") {
		t.Errorf("an altered package gave %v", err)
	}
	if starts() > 0 {
		t.Error("an altered package was started")
	}

	f.check(os.Remove(filepath.Join(f.opts.Dir, lockfile.Name)))
	f.opts.CacheDir = t.TempDir()
	f.gets("", "1.0.0")
	if starts() > 0 {
		t.Error("it was started for a run that expects no calls")
	}
}
