// Package project wires a folder's stack, backend, encrypter and libraries to a
// front end and the Executor. Start with [Open]. A [Project] has three parts: its
// [State], the [Compiler] that makes its program, and the [Runner] that plans and
// applies that. Each opens what it needs on first use, so a command pays for no more.
package project

import (
	"errors"
	"io"
	"path/filepath"
	"time"

	"github.com/engine/engine/cfg"
	"github.com/engine/engine/cmd/internal/modsource"
	"github.com/engine/engine/cmd/internal/tfinit"
	"github.com/engine/engine/cmd/internal/timings"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/lang/policyload"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/libraries/install"
	"github.com/engine/engine/libraries/std"
	"github.com/engine/engine/runtime"
)

// Options are what the command line says about a project.
type Options struct {
	Dir            string
	Stack          *string // nil leaves it to the environment
	Vars, VarFiles []string
	// Policies are added to those of the stack.
	Policies []string
	// Implied holds the inputs of TF_CLI_ARGS, which are weaker than Vars and VarFiles.
	Implied     []cfg.InputFlags
	Parallelism Parallelism // zero leaves it to the stack
	LockTimeout time.Duration
	KeepGoing   bool
	// Rebase and Message are those of [runtime.Executor].
	Rebase  bool
	Message string
	// Upgrade chooses the newest allowed providers, whatever is locked.
	Upgrade bool
	// UpgradeModules does so only for modules and shared libraries.
	UpgradeModules bool
	// OnlyLocked refuses a provider that is not locked.
	OnlyLocked bool
	// Started, if set, is the value of path.cwd in place of Dir.
	Started string
	// Libraries are served as builtin/NAME, beside std.
	Libraries []libraries.Library
	// Stop is closed to ask running steps to end.
	Stop <-chan struct{}
	UI   UI
	// Group is set if the command runs this project together with others.
	Group *Group
}

// A UI hears what happens while a project works.
type UI struct {
	// Note takes a line for the user, such as one that the script printed.
	Note func(line string)
	// Warn takes warnings.
	Warn func(diag.List)
	// Progress reads the events of one phase until the channel is closed.
	Progress func(<-chan runtime.Event)
	// Download hears of providers being fetched, several at once.
	Download func(install.Progress)
	// Log takes providers' logs.
	Log io.Writer
}

// A Project is one stack of one folder. Neither it nor its parts are safe for
// concurrent use.
type Project struct {
	Dir   string // absolute
	Stack *cfg.Stack
	// StackChosen says that a flag, a variable or a selected workspace named the stack.
	StackChosen bool
	// Libraries finds built-in libraries and plugins, and pins the latter.
	Libraries *install.Installer
	// Shared fetches and pins the libraries that scripts load.
	Shared *modsource.Libraries

	State    *State
	Handover Handover
	Compiler *Compiler
	Policies *Policies
	Runner   *Runner

	opts Options
}

// Open reads the stack's file, and nothing else yet.
func Open(o Options) (*Project, error) {
	dir, err := filepath.Abs(o.Dir)
	if err != nil {
		return nil, err
	}
	choice, err := chooseStack(o.Stack, dir)
	if err != nil {
		return nil, err
	}
	stack, err := choice.load(dir)
	if err != nil {
		return nil, err
	}
	installer, err := newInstaller(dir, o)
	if err != nil {
		return nil, err
	}
	p := &Project{Dir: dir, StackChosen: choice.chooser != "", Libraries: installer, opts: o}
	p.Shared = &modsource.Libraries{Dir: dir, Upgrade: o.Upgrade || o.UpgradeModules, Warn: o.UI.Warn}
	p.use(stack)
	return p, nil
}

// use makes the parts that work on stack.
func (p *Project) use(stack *cfg.Stack) {
	o := p.opts
	given := givenInputs{dir: p.Dir, stack: stack, vars: o.Vars, varFiles: o.VarFiles, implied: o.Implied, shared: o.Group != nil}
	p.Stack = stack
	p.State = &State{dir: p.Dir, stack: stack, lockTimeout: o.LockTimeout, ui: o.UI}
	p.Handover = Handover{p.State}
	others := &otherStacks{finder: &upstreamFinder{dir: p.Dir, stack: stack, own: p.State, group: o.Group}}
	p.Compiler = &Compiler{
		dir: p.Dir, stack: stack.Name, libraries: p.Libraries, shared: p.Shared, upgrade: o.Upgrade || o.UpgradeModules, started: o.Started,
		given: given, state: p.State, handover: p.Handover, others: others, ui: o.UI,
	}
	p.Policies = &Policies{stack: stack, given: o.Policies, paths: p.Compiler.Loads(), print: o.UI.Note, sources: map[string]string{}}
	parallelism := o.Parallelism.Or(stack)
	p.Runner = &Runner{
		settings: runtime.Executor{
			Libraries: p.Libraries, Parallelism: parallelism.Steps, AutoParallelism: parallelism.Auto,
			Dir: p.Dir, KeepGoing: o.KeepGoing, Stop: o.Stop, OpenPolicy: policyload.Open,
			Rebase: o.Rebase, Message: o.Message, Checkout: gitCheckout{p.Dir}, Timings: timings.In(p.Libraries.CacheDir()),
		},
		given: given, state: p.State, handover: p.Handover, others: others, shared: p.Shared, policies: p.Policies, progress: o.UI.Progress,
	}
	if o.Group != nil {
		p.Runner.settings.Bound = o.Group.Bound
	}
}

// Close ends every provider process and connection.
func (p *Project) Close() error {
	return errors.Join(p.Libraries.Close(), p.State.close())
}

func newInstaller(dir string, o Options) (*install.Installer, error) {
	plugins := install.FromEnv(dir)
	kept, err := tfinit.PluginDirs(dir)
	if err != nil {
		return nil, err
	}
	if len(kept) > 0 {
		plugins.PluginPath = kept
	}
	plugins.OnlyLocked = o.OnlyLocked
	plugins.Builtin = append([]libraries.Library{std.New(dir)}, o.Libraries...)
	plugins.AsTerraform = Detect(dir) == Terraform
	plugins.Upgrade = o.Upgrade
	plugins.Log = o.UI.Log
	plugins.Progress = o.UI.Download
	plugins.Warn = func(message string) { o.UI.Warn(diag.List{{Warning: true, Summary: message}}) }
	return install.New(plugins), nil
}
