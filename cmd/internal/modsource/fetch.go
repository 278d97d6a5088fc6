// Package modsource fetches Terraform modules and shared libraries from git, registries,
// URLs and buckets, and pins them in the project's lock file.
//
// Start with [Fetcher] for modules, and with [Libraries] for the files that scripts load.
// A package is unpacked once, in a folder of the project that is named after its
// content. While that folder and the pin exist, fetching touches no network.
package modsource

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/lockfile"
	"github.com/engine/engine/internal/registry"
)

// Folder holds the fetched packages. It is relative to the project, and safe to delete.
const Folder = ".engine/modules"

// A Fetcher gets the modules of one project. It is not safe for concurrent use.
type Fetcher struct {
	// Dir is the project folder.
	Dir string
	// Upgrade resolves each source afresh, whatever is pinned.
	Upgrade bool
	// Offline makes no request and writes nothing; see [ErrNotCached].
	Offline bool

	client  registry.Client
	fetched map[string]string // lock key to folder
}

// Fetch returns the folder of the module at source, relative to the project. A
// constraint is allowed only with a registry address.
func (f *Fetcher) Fetch(ctx context.Context, text, constraint string) (string, error) {
	src, err := parse(text)
	if err != nil {
		return "", err
	}
	if src.kind != fromRegistry && constraint != "" {
		return "", diag.Errorf(diag.Pos{}, "module-source", "only a registry module has versions").WithHint("Remove the version. A git URL takes ?ref=TAG.")
	}
	key := strings.TrimSpace(src.key() + " " + constraint)
	dir, ok := f.fetched[key]
	if !ok {
		dir, err = f.install(ctx, key, src, constraint)
		if err != nil {
			return "", fmt.Errorf("cannot fetch the module %s: %w", src, err)
		}
		if f.fetched == nil {
			f.fetched = map[string]string{}
		}
		f.fetched[key] = dir
	}
	return f.inside(dir, src.subdir)
}

func (f *Fetcher) install(ctx context.Context, key string, src source, constraint string) (string, error) {
	lock, err := lockfile.Read(f.Dir)
	if err != nil {
		return "", err
	}
	pin, pinned := lock.Modules[key]
	if pinned && !f.Upgrade && f.cache().has(folderOf(pin)) {
		return f.inside(folderOf(pin), pin.Subdir)
	}
	if f.Offline {
		return "", ErrNotCached
	}
	if f.Upgrade {
		pin = lockfile.Module{}
	}
	pin, err = f.download(ctx, src, constraint, pin)
	if err != nil {
		return "", err
	}
	if err := lockfile.Update(f.Dir, func(lock *lockfile.File) { lock.Modules[key] = pin }); err != nil {
		return "", err
	}
	return f.inside(folderOf(pin), pin.Subdir)
}

func folderOf(pin lockfile.Module) string {
	return fmt.Sprintf("%s/%.8x", Folder, sha256.Sum256([]byte(pin.Commit+" "+pin.Hash)))
}

func (f *Fetcher) cache() cache { return cache{f.Dir, Folder} }

// inside finds subdir in a package.
func (f *Fetcher) inside(dir, subdir string) (string, error) {
	subdir, err := f.cache().expand(dir, subdir)
	if err != nil {
		return "", err
	}
	if subdir != "" && (!filepath.IsLocal(subdir) || !f.cache().has(path.Join(dir, subdir))) {
		return "", fmt.Errorf("the module's package has no folder %q", subdir)
	}
	return path.Join(dir, subdir), nil
}

// download puts a package in its folder, and returns its pin. Unless want is zero, it
// asks for that version or commit, and refuses a package that differs from it.
func (f *Fetcher) download(ctx context.Context, src source, constraint string, want lockfile.Module) (got lockfile.Module, err error) {
	// Only a source that the user wrote may lie on this machine.
	allowLocal := src.kind == fromGit
	var w web
	if src.kind == fromRegistry {
		w.registry, err = f.client.Discover(ctx, src.host(), "modules.v1")
		if err != nil {
			return got, err
		}
		src, got.Version, err = locate(ctx, w.registry, src, constraint, want.Version)
		if err != nil {
			return got, err
		}
		got.Subdir = src.subdir
	}
	src, err = w.follow(ctx, src)
	if err != nil {
		return got, err
	}
	if src.subdir != "" {
		got.Subdir = path.Join(src.subdir, got.Subdir)
	}
	work, err := f.cache().scratch()
	if err != nil {
		return got, err
	}
	defer os.RemoveAll(work)
	if src.kind == fromGit {
		got.Commit, err = checkOutModule(ctx, f.Dir, work, src, want.Commit, allowLocal)
	} else {
		got.Hash, err = unpack(ctx, w, work, src)
	}
	if err != nil {
		return got, err
	}
	if want != (lockfile.Module{}) && got != want {
		return got, fmt.Errorf("its content differs from what %s pins; if that is expected, run `engine providers lock -upgrade`", lockfile.Name)
	}
	return got, f.cache().keep(work, folderOf(got))
}

func checkOutModule(ctx context.Context, project, work string, src source, commit string, allowLocal bool) (string, error) {
	g, err := newGit(ctx, project, work, src, allowLocal)
	if err != nil {
		return "", err
	}
	return g.checkOut(cmp.Or(commit, src.query.Get("ref"), "HEAD"))
}
