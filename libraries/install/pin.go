package install

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/lockfile"
	"github.com/engine/engine/internal/registry"
	"github.com/engine/engine/libraries"
)

// A pin is the version to install, and the hashes that are trusted for it.
type pin struct {
	lockfile.Provider
	unsaved bool // the lock file does not hold it yet
	// acceptsAnyHash is set for an upgrade, and for a platform that is not locked yet.
	acceptsAnyHash bool
}

func (p pin) check(pkg *installed) error {
	if p.acceptsAnyHash || len(p.Hashes) == 0 || pkg.hasOneOf(p.Hashes) {
		return nil
	}
	file := lockfile.Name
	if p.unsaved {
		file = terraformLockName
	}
	d := diag.Errorf(diag.Pos{}, "provider-hash", "the package of %s matches no hash in %s", pkg.release, file)
	d.Detail = "Its hash is " + pkg.contentHash + ". It has changed since it was locked, or was locked only for other platforms."
	return d.WithHint("If you trust it, run %s. To add a platform, run %s where the lock works.", diag.UpgradeProviders, diag.LockPlatform.For(pkg.platform))
}

// choose returns the locked version. If there is none, or upgrade is set, it returns
// the newest that fits, and reports that it chose.
func (in *Installer) choose(ctx context.Context, source string, wanted constraints, upgrade bool) (p pin, chosen bool, err error) {
	p, err = in.locked(source)
	if err != nil {
		return p, false, err
	}
	if p.Version != "" && !upgrade {
		if wanted.allow(p.Version) {
			return p, false, nil
		}
		if !p.unsaved {
			return p, false, diag.Errorf(diag.Pos{}, "provider-version", "provider %s is locked at %s, which does not fit %q", source, p.Version, wanted).
				WithHint("Run %s to choose a version that does.", diag.UpgradeProviders)
		}
	}
	if in.opts.OnlyLocked {
		return p, false, diag.Errorf(diag.Pos{}, "provider-version", "neither %s nor %s has a version of provider %s that fits, and the lock is read-only", lockfile.Name, terraformLockName, source).
			WithHint("Run %s, and commit the lock file.", diag.UpgradeProviders)
	}
	available, err := in.origin.versions(ctx, source)
	if err != nil {
		return p, false, err
	}
	newest := wanted.newest(available)
	if newest == "" {
		return p, false, in.noVersion(source, wanted, sortVersions(available))
	}
	if newest != p.Version {
		p = pin{Provider: lockfile.Provider{Version: newest}, unsaved: true}
	}
	p.acceptsAnyHash = in.opts.Upgrade
	return p, true, nil
}

func (in *Installer) noVersion(source string, wanted constraints, available []string) error {
	if len(available) == 0 {
		return diag.Errorf(diag.Pos{}, "provider-missing", "provider %s for %s is not in %s", source, hostPlatform, searched(in.origin, source)).
			WithHint("%s", in.origin.hint())
	}
	return diag.Errorf(diag.Pos{}, "provider-version", "no version of provider %s in %s fits %q", source, searched(in.origin, source), wanted).
		WithHint("The newest there: %s. A prerelease must be named exactly.", strings.Join(available[max(0, len(available)-5):], ", "))
}

// locked returns the source's entry in the lock file, else in Terraform's, else a zero pin.
func (in *Installer) locked(source string) (pin, error) {
	file, err := lockfile.Read(in.opts.Dir)
	if err != nil {
		return pin{}, err
	}
	entry, ok := file.Providers[source]
	if !ok {
		return in.seed(source)
	}
	if !isVersion(entry.Version) || len(entry.Hashes) == 0 || slices.Contains(entry.Hashes, "") {
		return pin{}, lockfile.Damaged(diag.Pos{}, fmt.Sprintf("provider %s needs a version and hashes", source))
	}
	return pin{Provider: entry}, nil
}

// seed returns the source's entry in Terraform's lock file, or a zero pin.
func (in *Installer) seed(source string) (pin, error) {
	lock, err := readTerraformLock(in.opts.Dir)
	for _, entry := range lock.Providers {
		if canonical, _ := libraries.CanonicalSource(entry.Address); canonical != source || !isVersion(entry.Version) {
			continue
		}
		p := pin{Provider: lockfile.Provider{Version: entry.Version, Hashes: entry.Hashes}, unsaved: true}
		if mayUseRegistry(in.origin, source) && strings.HasPrefix(entry.Address, registry.TerraformHost+"/") && registry.DefaultHost() != registry.TerraformHost {
			// The two public registries serve different builds of one version.
			in.warnf("provider %s keeps version %s from %s, but not its hashes, which are for another registry's build", source, p.Version, terraformLockName)
			p.Hashes = nil
		}
		return p, err
	}
	return pin{}, err
}

// lock records a package's hashes, beside those already trusted for its version.
func (in *Installer) lock(pkg *installed, trusted []string) error {
	return lockfile.Update(in.opts.Dir, func(file *lockfile.File) {
		hashes := slices.Concat(trusted, pkg.siblings, pkg.hashes())
		if old := file.Providers[pkg.source]; old.Version == pkg.version {
			hashes = append(hashes, old.Hashes...)
		}
		slices.Sort(hashes)
		hashes = slices.DeleteFunc(slices.Compact(hashes), func(h string) bool { return h == "" })
		file.Providers[pkg.source] = lockfile.Provider{Version: pkg.version, Hashes: hashes}
	})
}
