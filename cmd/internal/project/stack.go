package project

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/engine/engine/cfg"
	"github.com/engine/engine/cmd/internal/tfinit"
	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/textfile"
)

// ReadsTerraformSettings reports whether Terraform's environment variables hold in
// dir. They do wherever there is no script, since a saved plan is applied without
// its .tf files.
func ReadsTerraformSettings(dir string) bool { return Detect(dir) != Starlark }

// A stackChoice is a stack's name, and the flag, variable or file that gave it.
type stackChoice struct {
	name    string
	chooser string // empty if nothing chose, and the stack is the default one
}

// The choosers that are the engine's own. The others are Terraform's.
const (
	stackFlag     = "-stack"
	stackVariable = "ENGINE_STACK"
)

// selectionFile names the selected workspace, in Terraform's data folder.
const selectionFile = "environment"

// ChosenStack reads the stack that [Open] would, and nothing else. flag is [Options.Stack].
func ChosenStack(flag *string, dir string) (*cfg.Stack, error) {
	choice, err := chooseStack(flag, dir)
	if err != nil {
		return nil, err
	}
	return choice.load(dir)
}

// chooseStack returns the stack that the flag, the environment or Terraform's
// selected workspace names for the project in dir.
func chooseStack(flag *string, dir string) (stackChoice, error) {
	if flag != nil {
		return stackChoice{*flag, stackFlag}, nil
	}
	workspace, err := terraformWorkspace(dir)
	if err != nil {
		return stackChoice{}, err
	}
	ours := os.Getenv(stackVariable)
	switch {
	case ours != "" && workspace.name != "" && ours != workspace.name:
		// Either may be a leftover, and a wrong guess could destroy a stack.
		return stackChoice{}, diag.Errorf(diag.Pos{}, "ambiguous-stack", "ENGINE_STACK names the stack %q, and %s names %q", ours, workspace.chooser, workspace.name).
			WithHint("Unset one of them, or choose with -stack.")
	case ours != "":
		return stackChoice{ours, stackVariable}, nil
	case workspace.name != "":
		return workspace, nil
	}
	return stackChoice{name: cfg.DefaultStack}, nil
}

// terraformWorkspace returns the workspace that Terraform was told to use in dir, or
// zero. As in Terraform, TF_WORKSPACE beats what `terraform workspace select` saved.
func terraformWorkspace(dir string) (stackChoice, error) {
	if !ReadsTerraformSettings(dir) {
		return stackChoice{}, nil
	}
	if name := os.Getenv("TF_WORKSPACE"); name != "" {
		return stackChoice{name, "TF_WORKSPACE"}, nil
	}
	file := tfinit.DataFile(selectionFile)
	path := file
	if !filepath.IsAbs(file) {
		path = filepath.Join(dir, file)
	}
	text, err := textfile.ReadAs(path, file)
	if errors.Is(err, fs.ErrNotExist) {
		return stackChoice{}, nil
	}
	if err != nil {
		return stackChoice{}, diag.Errorf(diag.Pos{}, "ambiguous-stack", "cannot tell which Terraform workspace is selected: %v", err).
			WithHint("Choose the stack with -stack.")
	}
	name := strings.TrimSpace(text)
	if name == "" || name == cfg.DefaultStack {
		// Selecting the default workspace is how one undoes a selection.
		return stackChoice{}, nil
	}
	return stackChoice{name, "`terraform workspace select` (" + filepath.ToSlash(file) + ")"}, nil
}

// load is [loadStack] with errors that name the variable or file behind them.
func (c stackChoice) load(dir string) (*cfg.Stack, error) {
	stack, err := loadStack(dir, c.name)
	if c.chooser == "" || c.chooser == stackFlag {
		return stack, err
	}
	if err == nil && c.chooser != stackVariable {
		err = checkNotMovedIn(dir, stack)
	}
	if err == nil {
		return stack, nil
	}
	problems := diag.From(err)
	for _, d := range problems {
		d.Related = append(d.Related, diag.Note{Text: c.chooser + " chose this stack."})
	}
	return nil, problems
}

// checkNotMovedIn refuses a selected workspace that only Terraform knows, if the default stack has
// a state of the engine's own. The first release ignored the selection, so it pushed that very
// workspace's state to the default stack, and Terraform's copy has been stale ever since.
func checkNotMovedIn(dir string, workspace *cfg.Stack) error {
	if workspace.Name == cfg.DefaultStack || slices.Contains(cfg.StackNames(dir), workspace.Name) || hasOwnState(dir, workspace) {
		return nil
	}
	defaultStack, err := cfg.LoadStack(dir, cfg.DefaultStack)
	if err != nil || !hasOwnState(dir, defaultStack) {
		return err
	}
	return diag.Errorf(diag.Pos{}, "ambiguous-stack", "the workspace %q is Terraform's, but its objects may have moved into the engine's default stack", workspace.Name).
		WithHint("If they have, add -stack default, or undo the selection. To use Terraform's state, add -stack %[1]s, or create an empty %[1]s.stack.toml.", workspace.Name)
}

// WarnOfForgottenStack warns if nothing chose a stack, and the default one seems unused.
func (p *Project) WarnOfForgottenStack(ctx context.Context) {
	if !p.StackChosen {
		p.State.warnIfUnused(ctx)
	}
}
