package object

import (
	"context"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/runtime/internal/objchange"
	"github.com/engine/engine/runtime/internal/pace"
	"github.com/engine/engine/runtime/internal/plan"
	"github.com/engine/engine/runtime/internal/redact"
	"github.com/engine/engine/runtime/internal/report"
	"github.com/engine/engine/state"
	"github.com/engine/engine/typecheck"
)

// Loaded is an existing object, brought to the current schema and perhaps read again.
type Loaded struct {
	// Object is as the provider gave it, without marks.
	Object libraries.Object
	// Stored and Value are marked: the object as state had it, and as it is.
	Stored, Value cty.Value
	Drifted, Gone bool
	// SecretID says that it was imported by an ID that gives a secret away.
	SecretID bool

	// read says that the provider was asked how the object is now.
	read bool
}

// Describe copies into step what loading found.
func (l *Loaded) Describe(step *plan.Step) {
	step.Before = l.Value
	step.Drifted = l.Drifted
	step.Gone = l.Gone
	if l.SecretID {
		step.Import = redact.Mask
	}
	if l.Drifted || l.Gone {
		step.Stored = l.Stored
	}
}

// Refreshed returns old as it should now be stored, or nil if it is gone.
func (l *Loaded) Refreshed(in *Instance, old *state.Object) (*state.Object, error) {
	if l.Gone {
		return nil, nil
	}
	base := *old
	base.Arrived = old.Arrived && !l.read
	if l.Drifted {
		base.Applied = ""
	}
	return in.Encode(base, l.Value, l.Object)
}

// Upgrade brings old to the instance's type and schema version, and reads nothing.
func (r Remote) Upgrade(old *state.Object) (*Loaded, error) {
	former := r.in.formerValue(old)
	upgraded, err := r.upgrade(old)
	if err != nil {
		return nil, err
	}
	stored := redact.MaskAfterReshape(r.in.MarkStored(upgraded.Value, old), former)
	return &Loaded{Object: upgraded, Stored: stored, Value: stored}, nil
}

// Refresh is [Remote.Upgrade], and then asks how the object is now.
func (r Remote) Refresh(old *state.Object, meta Meta) (*Loaded, error) {
	l, err := r.Upgrade(old)
	if err != nil {
		return nil, err
	}
	upgraded := l.Object.Value
	l.Object, err = r.read(l.Object, meta)
	if err != nil {
		return nil, err
	}
	now := l.Object.Value
	l.read = true
	l.Gone = now.IsNull()
	if l.Gone && r.in.Rebinds(old) {
		was := ir.Provider{Library: libraries.Info{Source: old.Binding.Library}, Alias: old.Binding.Alias}
		return nil, r.in.Errorf("rebound-gone", "the object was made through %s, and %s cannot find it", &was, r.in.Provider).
			WithHint("That is probably another account or region. Go back to the old provider or, if the object is really gone, run %s.", diag.Forget.For(r.in.Address().String()))
	}
	if l.Gone && old.Arrived {
		return nil, r.in.Errorf("arrived-gone", "the object was moved here from another stack, and %s cannot find it", r.in.Provider).
			WithHint("It probably looks in another account, region or folder than that stack's did. Configure it as that one was or, if the object is really gone, run %s.", diag.Forget.For(r.in.Address().String()))
	}
	if now.RawEquals(upgraded) {
		l.Object.Value = upgraded // one copy is enough
		return l, nil
	}
	l.Value = typecheck.Mask(r.in.MarkStored(now, old), typecheck.MaskedPaths(l.Stored))
	l.Value = redact.MaskAfterReshape(l.Value, r.in.formerValue(old))
	l.Drifted = !l.Gone && objchange.Drifted(upgraded, now)
	return l, nil
}

// formerValue returns old as it was stored, if that was for another type or schema
// version, under which its stored paths may no longer lead to its secrets. The former
// schema may call more of it sensitive than state does, if Terraform wrote the state.
func (in *Instance) formerValue(old *state.Object) cty.Value {
	if old.Binding.Type == in.Type && old.SchemaVersion == in.Schema.Version {
		return cty.EmptyObjectVal
	}
	former := *in
	former.Type = old.Binding.Type
	if old.Binding.Library == in.Provider.Decl.Library.Source && former.findSchema(in.Address().Kind) == nil {
		if v, ok := former.Decode(old); ok {
			return v
		}
	}
	v := Guess(old)
	in.secrets().Note(v)
	return v
}

func (r Remote) upgrade(old *state.Object) (upgraded libraries.Object, err error) {
	in := r.in
	if old.Binding.Type == in.Type && old.SchemaVersion > in.Schema.Version {
		return upgraded, in.Errorf("newer-state", "state holds version %d of %s, and %s knows only version %d", old.SchemaVersion, in.Type, in.Provider, in.Schema.Version).
			WithHint("Use the provider version that wrote it, or a later one.")
	}
	if len(old.Sensitive) > 0 {
		in.NoteSecrets(Guess(old)) // the provider may quote what it fails to decode
	}
	stored := libraries.Stored{
		Version: old.SchemaVersion, Attributes: old.Attributes, Flat: old.Flat,
		Private: old.Private, Identity: old.Identity, IdentityVersion: old.IdentityVersion,
	}
	err = r.call(func(ctx context.Context, p libraries.Provider) (diags libraries.Diagnostics) {
		if old.Binding.Type != in.Type {
			upgraded, diags = p.Move(ctx, libraries.MoveRequest{Type: in.Type, FromSource: old.Binding.Library, FromType: old.Binding.Type, Stored: stored})
			return diags
		}
		upgraded, diags = p.Upgrade(ctx, in.Type, stored)
		return diags
	})
	if err == nil {
		upgraded.Value, err = in.conform(upgraded.Value)
	}
	if err == nil && (upgraded.Value.IsNull() || !quick.Known(upgraded.Value)) {
		err = in.Misbehaved("could not decode the stored object", &objchange.Violation{Text: "came back null or partly unknown"})
	}
	return upgraded, err
}

// read asks how prior is now. A null value means that it is gone.
func (r Remote) read(prior libraries.Object, meta Meta) (now libraries.Object, err error) {
	req := libraries.ReadRequest{Type: r.in.Type, Prior: prior}
	req.Meta, err = meta(r.in)
	if err != nil {
		return now, err
	}
	err = r.request(pace.Read, func(ctx context.Context, p libraries.Provider) (diags libraries.Diagnostics) {
		now, diags = p.Read(ctx, req)
		return diags
	})
	if err == nil {
		now.Value, err = r.in.conform(now.Value)
	}
	if err == nil && !quick.Known(now.Value) {
		err = r.in.Misbehaved("read an incomplete object", &objchange.Violation{Text: "is partly unknown"})
	}
	return now, err
}

// Import finds and reads an existing object that state does not hold.
func (r Remote) Import(req libraries.ImportRequest, meta Meta) (*Loaded, error) {
	in := r.in
	req.Type = in.Type
	var found libraries.Object
	err := r.request(pace.Import, func(ctx context.Context, p libraries.Provider) (diags libraries.Diagnostics) {
		found, diags = p.Import(ctx, req)
		return diags
	})
	if err == nil {
		found.Value, err = in.conform(found.Value)
	}
	if err == nil && !found.Value.IsNull() {
		in.secrets().Note(in.Schema.Block.MarkSensitive(found.Value)) // the read may quote the ID
		found, err = r.read(found, meta)
	}
	if err != nil {
		return nil, in.withoutID(req.ID, err)
	}
	if found.Value.IsNull() {
		return nil, in.Errorf("import-missing", "cannot import %q: there is no such object", in.secrets().Redact(req.ID)).
			WithHint("Check the ID, and that %s points at the right account and region.", in.Provider)
	}
	value := in.MarkStored(found.Value, &state.Object{})
	// The ID tends to come back in attributes that the schema does not call sensitive.
	leaked := in.leakedBy(req, value)
	value = redact.MaskCopies(value, leaked)
	return &Loaded{Object: found, Stored: value, Value: value, SecretID: req.ID != "" && len(leaked) > 0}, nil
}

// withoutID hides what a provider says of a failed import if the ID holds a secret. It may
// quote any piece of the ID, which no search for the secret would find.
func (in *Instance) withoutID(id string, err error) error {
	if in.secrets().Redact(id) == id {
		return err
	}
	problems := report.Prefixed("", diag.From(err))
	for _, d := range problems {
		if d.Code == "provider" && d.Address == in.Name() {
			d.Summary = "the import failed"
			d.Detail = "The provider's message is not shown, because the ID is sensitive."
		}
	}
	return problems
}

// leakedBy returns the secrets that the ID or identity of an import gives away, and the
// IDs that do so.
func (in *Instance) leakedBy(req libraries.ImportRequest, imported cty.Value) (leaked []string) {
	ids := []string{req.ID}
	if req.ID == "" && !req.Identity.IsNull() {
		ids = redact.Texts(req.Identity.Mark(typecheck.Masked))
	}
	for _, id := range ids {
		if secrets := slices.Concat(redact.InID(id, redact.Texts(imported)), in.secrets().Within(id)); len(secrets) > 0 {
			leaked = slices.Concat(leaked, secrets, []string{id})
		}
	}
	return leaked
}
