package libraries

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/libraries/internal/bind"
)

// State is one object's arguments and outputs.
type State[In, Out any] struct {
	Inputs  In
	Outputs Out
}

// A Resource manages the objects of one type, with a library's config C. Each
// method should return soon after ctx ends.
type Resource[C, In, Out any] interface {
	// Create makes an object. See [ErrIncomplete] for one that is half made.
	Create(ctx context.Context, config C, in In) (Out, error)
	// Read changes state to what it observes, or returns [ErrNotFound].
	Read(ctx context.Context, config C, state *State[In, Out]) error
	// Update makes the object match in. prior is what the last Create or Update
	// left, and observed what Read saw since. Only the outputs that a
	// [ResourcePlanModifier] named may differ from those observed.
	Update(ctx context.Context, config C, in In, prior, observed State[In, Out]) (Out, error)
	Delete(ctx context.Context, config C, state State[In, Out]) error
}

// An InputValidator is a [Resource] that checks inputs with the config at hand,
// whenever a change is planned with all of them known.
type InputValidator[C, In any] interface {
	ValidateInputs(ctx context.Context, config C, in In) error
}

// An InputEquivalencer is a [Resource] that knows when two spellings of an
// argument mean the same, so that no change is planned.
type InputEquivalencer[In any] interface {
	// EquivalentInput is asked about each known argument that is set and differs.
	EquivalentInput(name string, prior, next In) bool
}

// A ResourcePlanModifier is a [Resource] that says which outputs an update will
// change. It is asked for every plan but a delete's, even if no argument changed.
type ResourcePlanModifier[C, In, Out any] interface {
	ModifyPlan(ctx context.Context, config C, plan *ResourcePlan[In, Out]) error
}

// Versioned is a [Resource] whose schema version is not zero.
type Versioned interface {
	SchemaVersion() int64
}

// A Migrator is a [Versioned] resource that reads the state of older versions.
type Migrator[In, Out any] interface {
	Versioned
	Migrate(old OldState) (State[In, Out], error)
}

// A Mover is a [Resource] that can take over objects of other types.
type Mover[In, Out any] interface {
	MoveFrom(old OldState) (State[In, Out], error)
}

// An Importer is a [Resource] that can adopt an existing object.
type Importer[C, In, Out any] interface {
	// Import returns enough state for Read to find the object.
	Import(ctx context.Context, config C, id string) (State[In, Out], error)
}

// OldState is an object that was stored under another schema.
type OldState struct {
	Source     string // the library or provider; set only for a [Mover]
	Type       string
	Version    int64
	Attributes json.RawMessage // arguments and outputs, in one object
}

// Decode sets the struct that target points to from the attributes that its
// fields name, by the same tags as inputs and outputs.
func (o OldState) Decode(target any) error {
	dst := reflect.ValueOf(target)
	if dst.Kind() != reflect.Pointer || dst.IsNil() {
		return fmt.Errorf("OldState.Decode needs a pointer to a struct, not %T", target)
	}
	fields, err := bind.For(dst.Type().Elem())
	if err != nil {
		return err
	}
	object, err := unmarshalObject(o.Attributes, fields)
	if err != nil {
		return err
	}
	return fields.Decode(object, dst.Elem())
}

// A ResourcePlan is a change that is being planned. On a create every output
// starts unknown; otherwise each starts as it was observed. Its methods take
// attribute names, and panic on one that the type lacks.
type ResourcePlan[In, Out any] struct {
	// Inputs holds a zero value wherever an argument is not yet known.
	Inputs In
	// Observed is nil for a create.
	Observed *State[In, Out]

	shape   *shape[In, Out]
	prior   cty.Value
	planned map[string]cty.Value
	replace []cty.Path
}

// Input returns an argument as planned, with its unknown parts.
func (p *ResourcePlan[In, Out]) Input(name string) cty.Value {
	return p.planned[mustField(p.shape.inputs, "argument", name).Name]
}

// Changed reports whether an argument differs from what was observed, or may yet.
func (p *ResourcePlan[In, Out]) Changed(name string) bool {
	v := p.Input(name)
	return p.Observed == nil || !v.RawEquals(p.prior.GetAttr(name))
}

// MarkUnknown says that outputs will be known only after apply.
func (p *ResourcePlan[In, Out]) MarkUnknown(outputs ...string) {
	for _, name := range outputs {
		p.planned[name] = cty.UnknownVal(mustField(p.shape.outputs, "output", name).Type())
	}
}

// SetOutput promises what an output will be.
func (p *ResourcePlan[In, Out]) SetOutput(name string, v cty.Value) {
	p.planned[mustField(p.shape.outputs, "output", name).Name] = v
}

// RequireReplace says that the change to an argument needs a new object.
func (p *ResourcePlan[In, Out]) RequireReplace(name string) {
	p.replace = append(p.replace, cty.GetAttrPath(mustField(p.shape.inputs, "argument", name).Name))
}

func mustField(fields *bind.Struct, role, name string) *bind.Field {
	f := fields.Field(name)
	if f == nil {
		panic(fmt.Sprintf("the type has no %s %q", role, name))
	}
	return f
}
