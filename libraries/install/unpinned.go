package install

import (
	"context"

	"github.com/engine/engine/libraries/plugin"
)

// unpinnedFolder returns the package's folder if nothing is left to verify, and otherwise "".
// That is so for one which the user has unpacked in the plugin path, while no lock file has a
// hash for it. Its hash is then only recorded, and can be no reason to refuse it.
func (in *Installer) unpinnedFolder(ctx context.Context, r release, p pin) string {
	path, local := in.origin.(folders)
	if !local || len(p.Hashes) > 0 {
		return ""
	}
	o, err := path.offer(ctx, r)
	if err != nil || o == nil {
		return ""
	}
	return o.dir
}

// loadUnpinned is [Installer.load] for such a folder. If its files have to be hashed, the
// provider gives its schemas meanwhile. For a large one, each of the two takes a second.
func (in *Installer) loadUnpinned(ctx context.Context, r release, dir string) (*installed, *plugin.Library, error) {
	pkg := &installed{release: r, dir: dir}
	opts, err := in.pluginOptions(pkg)
	if err != nil {
		return nil, nil, err
	}
	names, err := listFiles(dir)
	if err != nil {
		return nil, nil, cannotInstall(r, err)
	}
	var library *plugin.Library
	pkg.contentHash, err = in.cache.remembered(dir, dir, names, func() (string, error) {
		library, err = plugin.NewAndAsk(ctx, opts, func() (string, error) { return hashListed(dir, names, nil) })
		if err != nil {
			return "", err
		}
		return library.Info().Digest, nil
	})
	if err != nil {
		return nil, nil, cannotInstall(r, err)
	}
	if library == nil { // The hash was remembered.
		opts.Info.Digest = pkg.contentHash
		library = plugin.New(opts)
	}
	return pkg, library, in.track(ctx, library)
}
