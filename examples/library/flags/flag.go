package flags

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/engine/engine/libraries"
)

// Inputs are the arguments of a flag.
type Inputs struct {
	Name    string `engine:"name,replace" doc:"The flag's name, in any case."`
	Percent int    `default:"0" doc:"The share of users for whom it is on."`
}

// Outputs are what a flag gives.
type Outputs struct {
	Path     string `doc:"The flag's file."`
	Revision int    `doc:"How often it has been written."`
}

// State is a flag as the engine records it.
type State = libraries.State[Inputs, Outputs]

// Flag is the resource flags_flag.
type Flag struct{}

// The engine finds optional methods by their signatures, so have the compiler check them.
var _ interface {
	libraries.InputValidator[Config, Inputs]
	libraries.InputEquivalencer[Inputs]
	libraries.ResourcePlanModifier[Config, Inputs, Outputs]
	libraries.Migrator[Inputs, Outputs]
	libraries.Importer[Config, Inputs, Outputs]
} = Flag{}

// Validate checks what needs no config.
func (in Inputs) Validate() error {
	if in.Name == "" || strings.ContainsAny(in.Name, `/\`) {
		return libraries.Invalid("name", "it must not be empty or hold a slash")
	}
	return nil
}

// ValidateInputs checks what does.
func (Flag) ValidateInputs(_ context.Context, c Config, in Inputs) error {
	if in.Percent < 0 || in.Percent > c.MaxPercent {
		return libraries.Invalid("percent", "it must be from 0 to %d", c.MaxPercent)
	}
	return nil
}

func write(c Config, in Inputs, revision int) (Outputs, error) {
	path := c.path(in.Name)
	return Outputs{path, revision}, os.WriteFile(path, []byte(strconv.Itoa(in.Percent)), 0o644)
}

// Create writes the flag's file.
func (Flag) Create(_ context.Context, c Config, in Inputs) (Outputs, error) { return write(c, in, 1) }

// Read also understands the files that version 1 wrote.
func (Flag) Read(_ context.Context, _ Config, s *State) error {
	text, err := os.ReadFile(s.Outputs.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return libraries.ErrNotFound
	} else if err != nil {
		return err
	}
	s.Inputs.Percent, err = strconv.Atoi(strings.NewReplacer("true", "100", "false", "0").Replace(strings.TrimSpace(string(text))))
	return err
}

// Update writes the file again.
func (Flag) Update(_ context.Context, c Config, in Inputs, prior, _ State) (Outputs, error) {
	return write(c, in, prior.Outputs.Revision+1)
}

// Delete removes the file.
func (Flag) Delete(_ context.Context, _ Config, s State) error {
	if err := os.Remove(s.Outputs.Path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// EquivalentInput keeps a change of case from replacing a flag.
func (Flag) EquivalentInput(name string, prior, next Inputs) bool {
	return name == "name" && strings.EqualFold(prior.Name, next.Name)
}

// ModifyPlan tells the plan that an update changes the revision, and not the path.
func (Flag) ModifyPlan(_ context.Context, _ Config, plan *libraries.ResourcePlan[Inputs, Outputs]) error {
	if plan.Changed("percent") {
		plan.MarkUnknown("revision")
	}
	return nil
}

// Import adopts a flag by its name.
func (Flag) Import(_ context.Context, c Config, name string) (State, error) {
	return State{Inputs: Inputs{Name: name}, Outputs: Outputs{c.path(name), 1}}, nil
}

// SchemaVersion goes up whenever stored attributes change their name or meaning.
func (Flag) SchemaVersion() int64 { return 1 }

// Migrate reads the state of the library's first release, whose schema version was 0.
func (Flag) Migrate(old libraries.OldState) (State, error) {
	var v1 struct {
		Name, Path string
		Enabled    bool
	}
	err := old.Decode(&v1)
	s := State{Inputs: Inputs{Name: v1.Name}, Outputs: Outputs{v1.Path, 1}}
	if v1.Enabled {
		s.Inputs.Percent = 100
	}
	return s, err
}
