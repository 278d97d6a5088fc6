package install

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/testbed/testregistry"
)

func (f *fixture) lacksWhenReadOnly() {
	f.Helper()
	f.opts.ReadOnly = true
	f.TakeRequests()
	_, err := f.resolve("")
	if requests := f.TakeRequests(); diag.CodeOf(err) != "provider-missing" || len(requests) > 0 {
		f.Errorf("got %v, after the requests %q", err, requests)
	}
	if written, _ := os.ReadDir(f.opts.CacheDir); len(written) > 0 {
		f.Errorf("the cache holds %v", written)
	}
}

func TestReadOnlyUsesOnlyWhatIsInstalled(t *testing.T) {
	f := newFixture(t, "1.0.0")
	f.lacksWhenReadOnly()

	f.opts.ReadOnly = false
	installed := f.gets("", "1.0.0")
	f.opts.ReadOnly = true
	f.TakeRequests()
	if got, requests := f.gets("", "1.0.0"), f.TakeRequests(); got != installed || len(requests) > 0 {
		t.Errorf("got %v, after the requests %q; want %v", got, requests, installed)
	}

	// A fresh checkout has the lock file, and an empty cache.
	f.opts.CacheDir = t.TempDir()
	f.lacksWhenReadOnly()
}

func TestReadOnlyDoesNotAskToStartOver(t *testing.T) {
	f := newFixture(t)
	mirror := t.TempDir()
	for _, version := range []string{"1.0.0", "2.0.0"} {
		f.write("text", mirror, filepath.FromSlash(mirrorPaths(source)[0]), version, hostPlatform, program)
	}
	f.opts.PluginPath = []string{mirror}
	f.opts.ReadOnly = true
	in := New(f.opts)
	defer in.Close()
	_, err := in.Resolve(t.Context(), source, "")
	f.check(err)
	if _, err := in.Resolve(t.Context(), source, "< 2"); diag.CodeOf(err) != "provider-version" || errors.Is(err, ErrRelocked) {
		t.Errorf("got %v", err)
	}
}

func TestReadOnlyUnpacksNothing(t *testing.T) {
	f := newFixture(t)
	mirror := t.TempDir()
	f.write(string(testregistry.Zip(t, program, "text")), mirror, filepath.FromSlash(mirrorPaths(source)[0]), release{source, "1.0.0", hostPlatform}.archiveName())
	f.opts.PluginPath = []string{mirror}
	f.lacksWhenReadOnly()
	f.opts.ReadOnly = false
	f.gets("", "1.0.0")
}
