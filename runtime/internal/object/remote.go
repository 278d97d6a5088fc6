package object

import (
	"context"
	"errors"
	"io"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/provisioner"
	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/runtime/internal/digest"
	"github.com/engine/engine/runtime/internal/marks"
	"github.com/engine/engine/runtime/internal/pace"
	"github.com/engine/engine/runtime/internal/provider"
	"github.com/engine/engine/typecheck"
)

// A Remote is an instance with the client through which its provider is asked.
type Remote struct {
	in     *Instance
	client *provider.Client
}

// Via pairs the instance with a client of its provider.
func (in *Instance) Via(client *provider.Client) Remote { return Remote{in, client} }

// QuietlyFor returns a way to another instance of the same provider, which drops warnings.
func (r Remote) QuietlyFor(in *Instance) Remote { return in.Via(r.client.Quiet()) }

// A Meta gives the provider_meta value of an instance, or cty.NilVal. It is a function
// because only some calls need it, and computing it may read other objects.
type Meta func(*Instance) (cty.Value, error)

// NoMeta is the [Meta] for a call that sends no provider_meta.
func NoMeta(*Instance) (cty.Value, error) { return cty.NilVal, nil }

func (r Remote) call(call provider.Call) error {
	return r.client.Call(r.in.Origin, func(ctx context.Context, p libraries.Provider) libraries.Diagnostics {
		if router, ok := p.(libraries.Router); ok {
			p = router.For(r.in.Address())
		}
		return call(ctx, p)
	})
}

// request is call for work that reaches the service behind the provider.
func (r Remote) request(verb pace.Verb, call provider.Call) error {
	return r.call(r.client.Paced(pace.Kind{Verb: verb, Type: r.in.Type}, call))
}

// Start starts and configures the provider, unless that has been done.
func (r Remote) Start() error { return r.client.Start() }

// Digest covers all that decides what the instance should be with config.
func (r Remote) Digest(config cty.Value) string {
	l := r.in.Node.Lifecycle
	bare, sensitive := typecheck.Unmark(marks.WithoutEphemeral(r.in.Schema.Block.ClearWriteOnly(config)))
	labels := []string{r.client.Digest(), r.in.Type, strconv.FormatBool(l.IgnoreAll)}
	for _, p := range sensitive {
		labels = append(labels, "sensitive "+p.String())
	}
	for _, p := range l.IgnoreChanges {
		labels = append(labels, "ignore "+p.String())
	}
	return digest.Of(bare, labels...)
}

// Validate asks the provider's validator about config.
func (r Remote) Validate(config cty.Value) error {
	return r.call(func(ctx context.Context, p libraries.Provider) libraries.Diagnostics {
		return p.Validate(ctx, r.in.Address().Kind, r.in.Type, quick.Unmarked(config))
	})
}

// ReadData validates and reads a data source.
func (r Remote) ReadData(config cty.Value, meta Meta) (cty.Value, error) {
	req := libraries.DataRequest{Type: r.in.Type, Config: quick.Unmarked(config)}
	var err error
	req.Meta, err = meta(r.in)
	if err != nil {
		return cty.NilVal, err
	}
	if err := r.Validate(config); err != nil {
		return cty.NilVal, err
	}
	ctx, cancel := r.in.Deadline(r.client.Context())
	defer cancel()
	if reader := r.in.finder.remote; reader.Serves(r.in.Binding()) {
		v, err := reader.Read(ctx, config)
		if err != nil {
			return cty.NilVal, r.in.Origin().Adopt(err)
		}
		r.in.secrets().Note(v)
		return v, nil
	}
	var v cty.Value
	err = r.request(pace.Query, func(_ context.Context, p libraries.Provider) (diags libraries.Diagnostics) {
		v, diags = p.ReadData(ctx, req)
		return diags
	})
	if err != nil {
		return cty.NilVal, r.in.Overdue(ctx, err)
	}
	return r.in.complete(v, config)
}

// Applied is a provider's answer to a change.
type Applied struct {
	libraries.ApplyReply
	// Certain says that the answer tells what became of the object: the provider was
	// heard from, whatever it said, or was never asked.
	Certain bool
}

// Apply makes the one provider call that changes an object.
func (r Remote) Apply(ctx context.Context, req libraries.ApplyRequest) (Applied, error) {
	req.Type = r.in.Type
	answer := Applied{Certain: true}
	err := r.request(verbOf(req), func(_ context.Context, p libraries.Provider) (diags libraries.Diagnostics) {
		answer.Certain = false // and so it stays if the call panics
		answer.ApplyReply, diags = p.Apply(ctx, req)
		answer.Certain = !diags.NoReply()
		return diags
	})
	var invalid error
	answer.New.Value, invalid = r.in.conform(answer.New.Value)
	answer.Certain = answer.Certain && invalid == nil
	return answer, errors.Join(err, invalid)
}

func verbOf(req libraries.ApplyRequest) pace.Verb {
	switch {
	case req.Prior.IsNull():
		return pace.Create
	case req.Planned.Value.IsNull():
		return pace.Delete
	}
	return pace.Update
}

// PlanAction lets the provider refuse or defer an action, if it wants that say.
func (r Remote) PlanAction(config cty.Value) error {
	return r.call(func(ctx context.Context, p libraries.Provider) libraries.Diagnostics {
		if planner, ok := p.(libraries.ActionPlanner); ok {
			return planner.PlanAction(ctx, r.in.Type, quick.Unmarked(config))
		}
		return nil
	})
}

// Run runs an action, and passes each line that it prints to emit, without secrets.
func (r Remote) Run(ctx context.Context, config cty.Value, emit func(line string)) (cty.Value, error) {
	b := r.in.Schema.Block
	out := &lineWriter{emit: func(line string) { emit(r.in.secrets().Redact(line)) }}
	req := libraries.RunRequest{Type: r.in.Type, Config: quick.Unmarked(config), Output: out}
	if r.mayPrintSecret(config) {
		out.emit("(output hidden, because an argument is sensitive)")
		req.Output = io.Discard
	}
	var value cty.Value
	err := r.request(pace.Run, func(_ context.Context, p libraries.Provider) (diags libraries.Diagnostics) {
		value, diags = p.Run(ctx, req)
		return diags
	})
	out.flush()
	if err != nil {
		return cty.NilVal, err
	}
	value, err = r.in.complete(value, config)
	if err != nil {
		return cty.NilVal, err
	}
	return marks.ActionOutputs(b, value, config), nil
}

// mayPrintSecret reports whether an action is given a secret, which a command can print in
// a form that no search would find. A connection does not count: no command is told of it.
func (r Remote) mayPrintSecret(config cty.Value) bool {
	config = r.in.Schema.Block.MarkSensitive(config)
	if config.IsMarked() || !provisioner.RunBy(r.in.Type).Remote {
		return config.ContainsMarked()
	}
	arguments := config.AsValueMap()
	delete(arguments, provisioner.Connection)
	return cty.ObjectVal(arguments).ContainsMarked()
}
