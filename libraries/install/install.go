// Package install finds provider plugins, downloads and verifies them when it
// must, and pins them in the project's engine.lock.toml.
//
// Start with [New]. A provider that is locked and cached costs no request, and
// no hashing while its files are unchanged.
package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/engine/engine/internal/cliconfig"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/libraries/plugin"
)

// hostPlatform names the packages that run here.
const hostPlatform = runtime.GOOS + "_" + runtime.GOARCH

// Options say where providers come from. Only Dir is required.
type Options struct {
	// Dir is the project folder. It holds the lock file, and providers run in it.
	Dir string
	// Builtin lists the libraries that are served as builtin/NAME. Scripts need std.
	Builtin []libraries.Library
	// CacheDir holds packages and schemas. The default is in the user's cache folder.
	CacheDir string
	// PluginPath lists filesystem mirrors. If there are any, nothing is downloaded.
	PluginPath []string
	// MirrorURL is a network mirror to use in place of registries.
	MirrorURL string
	// CLIConfigFile is a CLI configuration of Terraform's. Its dev_overrides apply, and without
	// PluginPath and MirrorURL so do its mirrors.
	CLIConfigFile string
	// AsTerraform looks for that file, and for local providers, where Terraform and OpenTofu do.
	AsTerraform bool
	// Reattach is a value of TF_REATTACH_PROVIDERS.
	Reattach string
	// Upgrade chooses the newest allowed versions, whatever is locked.
	Upgrade bool
	// OnlyLocked refuses to choose a version, and leaves the lock file's providers as they are.
	OnlyLocked bool
	// ReadOnly makes [Installer.Resolve] and its libraries' catalogs do without requests, and
	// write neither the cache nor the lock file. A provider that is not unpacked on this
	// machine gives an error with the code "provider-missing". A locked one is verified as always.
	ReadOnly bool
	// Log takes what providers log at LogLevel or above: trace, debug, info, warn or
	// error. It may hold secrets. Without a level there are no logs.
	LogLevel string
	Log      io.Writer
	// Progress and Warn are optional, and may be called concurrently.
	Progress func(Progress)
	Warn     func(message string)
}

// FromEnv returns the options that the environment gives for the project in dir.
func FromEnv(dir string) Options {
	return Options{
		Dir:           dir,
		CacheDir:      os.Getenv("ENGINE_CACHE_DIR"),
		PluginPath:    filepath.SplitList(os.Getenv("ENGINE_PLUGIN_PATH")),
		MirrorURL:     os.Getenv("ENGINE_PLUGIN_MIRROR"),
		CLIConfigFile: cliconfig.Named(),
		Reattach:      os.Getenv("TF_REATTACH_PROVIDERS"),
		LogLevel:      os.Getenv("ENGINE_LOG"),
		Log:           os.Stderr,
	}
}

// Progress reports on one download: at its start, as bytes arrive, and once with Done set.
type Progress struct {
	Source, Version, Platform string
	// Bytes have arrived, out of Total, which is -1 if the server did not say. They
	// count from zero again if the download has to start over.
	Bytes, Total int64
	// Done is set when the package is installed or, with Failed, given up.
	Done, Failed bool
}

// ErrRelocked is wrapped by the error of [Installer.Resolve] when a constraint
// rules out the version that the same Installer had just chosen, and another fits
// all the constraints. That one is now locked, so starting over will succeed.
var ErrRelocked = diag.Failf("relocked", "run the command again")

// An Installer is a [libraries.Resolver] for plugins and built-in libraries. It is
// safe for concurrent use.
type Installer struct {
	opts      Options
	builtin   libraries.Resolver
	cache     cache
	origin    origin
	attached  map[string]*plugin.Library
	overrides map[string]override
	setupErr  error

	mu          sync.Mutex
	resolutions map[string]*resolution // by source
	made        []*plugin.Library
	// bypassCache is set by AskAgain, and applies to libraries that are made later too.
	bypassCache bool
	// expectCalls is set by ExpectCalls, and likewise.
	expectCalls bool
}

// A resolution is what has been asked for, and found, for one source.
type resolution struct {
	mu          sync.Mutex
	constraints constraints
	library     *plugin.Library
	chosen      bool // the version was picked now, not read from the lock file
}

// New returns an Installer. It reads the CLI configuration, and nothing else until a provider is needed.
func New(opts Options) *Installer {
	in := &Installer{opts: opts, builtin: libraries.NewSet(opts.Builtin...), cache: newCache(opts.CacheDir, opts.ReadOnly), resolutions: map[string]*resolution{}}
	block, configErr := readInstallation(opts)
	var originErr, overrideErr, attachErr error
	in.origin, originErr = newOrigin(opts, block, in.warnf)
	if opts.ReadOnly {
		in.origin = withoutNetwork(in.origin)
	}
	in.overrides, overrideErr = overridesOf(block, opts.Dir)
	in.attached, attachErr = plugin.Reattach(opts.Reattach)
	in.made = slices.Collect(maps.Values(in.attached))
	in.setupErr = errors.Join(configErr, originErr, overrideErr, attachErr, checkLogLevel(opts.LogLevel))
	return in
}

func checkLogLevel(level string) error {
	if slices.Contains([]string{"", "off", "trace", "debug", "info", "warn", "error"}, strings.ToLower(level)) {
		return nil
	}
	return diag.Failf("bad-environment", "ENGINE_LOG is %q, and must be trace, debug, info, warn, error or off", level)
}

func (in *Installer) warnf(format string, args ...any) {
	if in.opts.Warn != nil {
		in.opts.Warn(fmt.Sprintf(format, args...))
	}
}

// Resolve returns the locked version of a provider or, locking it, the newest
// that the constraint allows.
func (in *Installer) Resolve(ctx context.Context, source, constraint string) (libraries.Library, error) {
	source, err := libraries.CanonicalSource(source)
	if strings.HasPrefix(source, "builtin/") {
		return in.builtin.Resolve(ctx, source, constraint)
	}
	if err := errors.Join(err, in.setupErr); err != nil {
		return nil, err
	}
	if library := in.attached[source]; library != nil {
		return library, nil
	}
	wanted, err := parseConstraints(constraint)
	if err != nil {
		return nil, diag.Failf("provider-install", "provider %s: %w", source, err)
	}
	res := in.resolutionOf(source)
	res.mu.Lock()
	defer res.mu.Unlock()
	if o, overridden := in.overrides[source]; overridden {
		err = in.useOverride(ctx, res, source, o)
	} else {
		err = in.satisfy(ctx, res, source, wanted)
	}
	if err != nil {
		return nil, err
	}
	return res.library, nil
}

func (in *Installer) resolutionOf(source string) *resolution {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.resolutions[source] == nil {
		in.resolutions[source] = &resolution{}
	}
	return in.resolutions[source]
}

// satisfy gives res a library that fits wanted and every earlier constraint. If a
// script asks for ">= 1" and gets 3.0, and a module then asks for "< 3", version 2.x is
// locked instead. The script has already used 3.0, so the error is [ErrRelocked].
func (in *Installer) satisfy(ctx context.Context, res *resolution, source string, wanted constraints) error {
	all := res.constraints.and(wanted)
	earlier := res.library
	if earlier != nil && all.allow(earlier.Info().Version) {
		res.constraints = all
		return nil
	}
	pin, chosen, err := in.choose(ctx, source, all, in.opts.Upgrade || res.chosen)
	if err != nil {
		return err
	}
	r := release{source, pin.Version, hostPlatform}
	var pkg *installed
	var library *plugin.Library
	if dir := in.unpinnedFolder(ctx, r, pin); dir != "" && earlier == nil && in.expectsCalls() {
		pkg, library, err = in.loadUnpinned(ctx, r, dir)
	} else {
		pkg, library, err = in.load(ctx, r, pin)
	}
	if err != nil {
		return err
	}
	if !in.opts.OnlyLocked && !in.opts.ReadOnly && (!pkg.hasOneOf(pin.Hashes) || pin.unsaved) {
		if err := in.lock(pkg, pin.Hashes); err != nil {
			in.warnf("provider %s is not locked: %v", source, err)
		}
	}
	res.library = library
	res.constraints = all
	res.chosen = chosen
	if earlier != nil && in.opts.ReadOnly {
		// With nothing locked, starting over would make the same choice.
		return diag.Failf("provider-version", "provider %s %s does not fit %q, and version %s cannot be locked here",
			source, earlier.Info().Version, wanted, pin.Version)
	}
	if earlier != nil {
		return diag.Failf("provider-version", "provider %s %s does not fit %q, so version %s is now locked instead: %w",
			source, earlier.Info().Version, wanted, pin.Version, ErrRelocked)
	}
	return nil
}

// load returns a package that the pin accepts, and its library.
func (in *Installer) load(ctx context.Context, r release, p pin) (*installed, *plugin.Library, error) {
	pkg, err := in.obtain(ctx, r, p)
	if err != nil {
		return nil, nil, err
	}
	library, err := in.newLibrary(ctx, pkg)
	return pkg, library, err
}

func (in *Installer) newLibrary(ctx context.Context, pkg *installed) (*plugin.Library, error) {
	opts, err := in.pluginOptions(pkg)
	if err != nil {
		return nil, err
	}
	library := plugin.New(opts)
	return library, in.track(ctx, library)
}

func (in *Installer) pluginOptions(pkg *installed) (plugin.Options, error) {
	path, err := findExecutable(pkg.dir, pkg.release)
	return plugin.Options{
		Info: libraries.Info{Source: pkg.source, Version: pkg.version, Digest: pkg.contentHash},
		Path: path, Dir: in.opts.Dir, LogLevel: in.opts.LogLevel, Log: in.opts.Log,
		CacheDir: in.cache.dir, CacheReadOnly: in.cache.readOnly,
	}, err
}

// track makes a new library end with the Installer, and tells it what the others were told.
func (in *Installer) track(ctx context.Context, library *plugin.Library) (err error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.made = append(in.made, library)
	if in.expectCalls {
		library.ExpectCalls()
	}
	if in.bypassCache {
		_, err = library.AskAgain(ctx)
	}
	return err
}

// ExpectCalls says that each provider which is resolved from now on will be asked for its
// catalog, and opened if one of its types is looked up. It may then start ahead of need.
func (in *Installer) ExpectCalls() {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.expectCalls = true
}

func (in *Installer) expectsCalls() bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.expectCalls
}

// AskAgain ends all reliance on cached schemas, which can be stale if a provider
// takes them from a file. It asks the providers whose cached schemas were used, and
// reports whether any answers differently. Compile again if so.
//
// Call it before reporting an error, or first of all in a run that changes anything.
func (in *Installer) AskAgain(ctx context.Context) (changed bool, err error) {
	in.mu.Lock()
	in.bypassCache = true
	made := slices.Clone(in.made)
	in.mu.Unlock()
	for _, library := range made {
		differs, err := library.AskAgain(ctx)
		if err != nil {
			return false, err
		}
		changed = changed || differs
	}
	return changed, nil
}

// Close ends every provider process.
func (in *Installer) Close() error {
	in.mu.Lock()
	defer in.mu.Unlock()
	var closing sync.WaitGroup
	for _, library := range in.made {
		closing.Go(func() { library.Close() })
	}
	closing.Wait()
	// A run over many projects keeps each closed Installer, and must not keep all their schemas.
	in.made = nil
	clear(in.resolutions)
	return nil
}
