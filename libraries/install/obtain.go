package install

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/engine/engine/internal/diag"
)

// An installed package is unpacked, in the cache or in a mirror.
type installed struct {
	release
	dir         string
	contentHash string   // "h1:", of the files
	archiveHash string   // "zh:", of the archive, if it came as one
	siblings    []string // as in [offer]
	// entriesHash is the "h1:" of the archive's entries, where that is not contentHash.
	entriesHash string
}

// hashes returns all that the package is known by.
func (pkg *installed) hashes() []string {
	return slices.DeleteFunc([]string{pkg.contentHash, pkg.entriesHash, pkg.archiveHash}, func(h string) bool { return h == "" })
}

// hasOneOf reports whether any of hashes is the package's.
func (pkg *installed) hasOneOf(hashes []string) bool {
	return slices.ContainsFunc(pkg.hashes(), func(h string) bool { return slices.Contains(hashes, h) })
}

// obtain returns a package that the pin accepts.
func (in *Installer) obtain(ctx context.Context, r release, p pin) (*installed, error) {
	if _, local := in.origin.(folders); !local && !p.acceptsAnyHash {
		if pkg := in.cache.find(r, p.Hashes); pkg != nil {
			return pkg, nil
		}
	}
	o, err := in.findOffer(ctx, r)
	if err != nil {
		return nil, err
	}
	pkg, err := in.accept(ctx, r, o, p, "")
	if err == nil && len(p.Hashes) > 0 && !pkg.hasOneOf(p.Hashes) {
		in.warnf("%s has a hash that was not locked before: %s", r, pkg.contentHash)
	}
	return pkg, err
}

func (in *Installer) findOffer(ctx context.Context, r release) (*offer, error) {
	o, err := in.origin.offer(ctx, r)
	if err == nil && o == nil {
		return nil, diag.Errorf(diag.Pos{}, "provider-missing", "%s is not in %s", r, searched(in.origin, r.source)).
			WithHint("If that is the right place to look, choose a version that it has, with `version=` and %s.", diag.UpgradeProviders)
	}
	return o, cannotInstall(r, err)
}

func cannotInstall(r release, err error) error {
	var worded *diag.Diagnostic
	if err == nil || errors.As(err, &worded) {
		return err
	}
	return diag.Failf("provider-install", "cannot install %s: %w", r, err)
}

// accept installs what is offered. If keep is set, a download is also saved there.
func (in *Installer) accept(ctx context.Context, r release, o *offer, p pin, keep string) (pkg *installed, err error) {
	if o.dir != "" {
		pkg = &installed{release: r, dir: o.dir}
		pkg.contentHash, err = in.cache.hashFolder(o.dir, o.dir, nil)
	} else {
		pkg, err = in.acceptArchive(ctx, r, o, p, keep)
	}
	if err != nil {
		return nil, cannotInstall(r, err)
	}
	pkg.siblings = o.siblings
	return pkg, p.check(pkg)
}

func (in *Installer) acceptArchive(ctx context.Context, r release, o *offer, p pin, keep string) (pkg *installed, err error) {
	known := o.hashes
	if o.file != "" {
		hash, err := in.cache.hashArchive(o.file)
		if err != nil {
			return nil, err
		}
		known = []string{hash}
	}
	// A receipt may lack the entriesHash that the pin holds. Only the archive can tell that.
	serves := func(cached *installed) bool { return cached != nil && keep == "" && p.check(cached) == nil }
	if pkg := in.cache.find(r, known); serves(pkg) {
		return pkg, nil
	}
	stage, err := in.cache.stage(ctx, r)
	if err != nil {
		return nil, err
	}
	defer stage.close()
	// Another run may have installed it while this one waited.
	if pkg := in.cache.find(r, known); serves(pkg) {
		return pkg, nil
	}
	pkg = &installed{release: r}
	archive := o.file
	if archive != "" {
		pkg.archiveHash = known[0]
	} else {
		meter := &meter{Progress: Progress{Source: r.source, Version: r.version, Platform: r.platform, Total: -1}, report: in.opts.Progress}
		defer func() { meter.finish(err) }()
		archive = cmp.Or(keep, filepath.Join(stage.dir, "archive.zip"))
		pkg.archiveHash, err = downloadTo(ctx, archive, o, meter)
		if err != nil {
			return nil, err
		}
	}
	return pkg, stage.install(ctx, pkg, archive, known, p)
}

// install unpacks the archive, and moves it into the cache once every check has passed.
func (s *stagingArea) install(ctx context.Context, pkg *installed, archive string, promised []string, p pin) (err error) {
	// The origin promises the hash of the archive or that of its files. Only for the
	// second is an archive unpacked before it is known to be the right one.
	errChanged := diag.Failf("provider-unverified", "the download does not match its published checksum")
	intact := len(promised) == 0 || slices.Contains(promised, pkg.archiveHash)
	if !intact && !slices.ContainsFunc(promised, isContentHash) {
		return errChanged
	}
	sums, err := unpack(ctx, archive, s.files(), pkg.release)
	if err != nil {
		return err
	}
	pkg.dir = s.cache.files(pkg)
	pkg.contentHash, err = s.cache.hashFolder(s.files(), pkg.dir, sums)
	if err != nil {
		return err
	}
	pkg.entriesHash, err = hashEntries(archive, sums)
	if err != nil {
		return err
	}
	if !intact && !pkg.hasOneOf(promised) {
		return errChanged
	}
	if err := p.check(pkg); err != nil {
		return err
	}
	return s.commit(pkg)
}
