package workspace

import (
	"context"
	"errors"
	"strings"
	"sync"

	"golang.org/x/sync/singleflight"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/libraries/install"
	"github.com/engine/engine/libraries/std"
)

// providers gets the schemas of installed providers.
//
// A large provider takes seconds to give them, and each keystroke cancels the work that
// asked. So the asking is done on the side, and goes on for whoever asks next. Which
// version a project uses is looked up every time, since a command may have installed one.
type providers struct {
	ctx     context.Context
	stop    context.CancelFunc
	builtin []libraries.Library

	asking singleflight.Group
	// running is held for reading by each goroutine that may have started a provider.
	running  sync.RWMutex
	catalogs sync.Map // libraries.Info to libraries.Catalog
	// failures keeps a provider that gave no schemas from being started at every keystroke.
	failures sync.Map // libraries.Info to error
}

func newProviders(ctx context.Context, builtin []libraries.Library) *providers {
	ctx, stop := context.WithCancel(ctx)
	return &providers{ctx: ctx, stop: stop, builtin: builtin}
}

func (p *providers) close() {
	p.stop()
	p.running.Lock()
	defer p.running.Unlock()
	p.catalogs.Clear()
}

// A resolver is the [libraries.Resolver] of one project.
type resolver struct {
	*providers
	dir string
}

func (r resolver) Resolve(ctx context.Context, source, constraint string) (libraries.Library, error) {
	key := strings.Join([]string{r.dir, source, constraint}, "\x00")
	answer := r.asking.DoChan(key, func() (any, error) { return r.ask(source, constraint) })
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case got := <-answer:
		if got.Err != nil {
			return nil, got.Err
		}
		return got.Val.(schemasOnly), nil
	}
}

// ask starts the provider if its schemas are not known yet, and ends it again.
func (r resolver) ask(source, constraint string) (schemasOnly, error) {
	r.running.RLock()
	defer r.running.RUnlock()
	if err := r.ctx.Err(); err != nil {
		return schemasOnly{}, err
	}
	// Only the environment says where providers lie. Were a file of the project to, opening
	// a stranger's repository would run a program from it.
	options := install.FromEnv(r.dir)
	options.ReadOnly = true
	options.Builtin = append([]libraries.Library{std.New(r.dir)}, r.builtin...)
	installer := install.New(options)
	defer installer.Close()

	library, err := installer.Resolve(r.ctx, source, constraint)
	if diag.CodeOf(err) == "provider-missing" && !strings.HasPrefix(source, "builtin/") {
		return schemasOnly{}, notInstalled("provider " + source)
	}
	if err != nil {
		return schemasOnly{}, err
	}
	if known, ok := r.catalogs.Load(library.Info()); ok {
		return schemasOnly{library.Info(), known.(libraries.Catalog)}, nil
	}
	if failure, ok := r.failures.Load(library.Info()); ok {
		return schemasOnly{}, failure.(error)
	}
	catalog, err := library.Catalog(r.ctx)
	if err != nil {
		r.failures.Store(library.Info(), err)
		return schemasOnly{}, err
	}
	r.catalogs.Store(library.Info(), catalog)
	return schemasOnly{library.Info(), catalog}, nil
}

// schemasOnly is a library that cannot be opened, and so cannot be configured.
type schemasOnly struct {
	info    libraries.Info
	catalog libraries.Catalog
}

func (l schemasOnly) Info() libraries.Info                               { return l.info }
func (l schemasOnly) Catalog(context.Context) (libraries.Catalog, error) { return l.catalog, nil }

func (schemasOnly) Open(context.Context) (libraries.Provider, error) {
	return nil, errors.New("the language server runs no provider")
}

// ErrNotInstalled is the cause of the problem that only a download would solve.
var ErrNotInstalled = errors.New("not installed")

func notInstalled(what string) error {
	return &diag.Diagnostic{
		Code: "not-installed", Cause: ErrNotInstalled,
		Summary: what + " is not installed, so the script is checked only in part",
		Hint:    "Run `engine validate`, which installs it.",
	}
}
