package view

import (
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/eval"
	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/runtime/internal/object"
	"github.com/engine/engine/stateref"
)

// Meta returns the provider_meta value of in, or cty.NilVal. It is an [object.Meta].
func (v *View) Meta(in *object.Instance) (cty.Value, error) {
	if in.ID == 0 {
		return v.maker.StoredMeta(in)
	}
	return v.metaOf(in, in.Node.Meta, in.Frame)
}

// StoredMeta returns the provider_meta for an object that is known from state, such as
// one to delete. It reads no other object, since that may be gone by now. Terraform allows
// only constants there, and here whatever depends on an object is null.
func (m *Maker) StoredMeta(in *object.Instance) (cty.Value, error) {
	n := m.Index.WithMeta(in.Address(), in.Provider.Decl.Library.Source)
	if n == nil {
		return cty.NilVal, nil
	}
	m.once.Do(func() { m.forMeta = m.Stateless(eval.Blur{}) })
	meta, err := m.forMeta.metaByAddress(in, n)
	if err != nil || meta.Type() == cty.NilType {
		return cty.NilVal, err
	}
	return cty.UnknownAsNull(meta), nil
}

// Meta is [View.Meta] for an instance that may have been found in another view.
func (p *Prior) Meta(in *object.Instance) (cty.Value, error) {
	if in.ID == 0 {
		return p.maker.StoredMeta(in)
	}
	return p.view.metaByAddress(in, in.Node)
}

// metaByAddress evaluates n's provider_meta in the instance of its module that the address
// of in names. It gives none if the value depends on a key that this view does not have.
func (v *View) metaByAddress(in *object.Instance, n *ir.Node) (cty.Value, error) {
	if n.Meta == 0 || v.maker.Levels.Of(n.Meta) == 0 {
		return v.metaOf(in, n.Meta, nil)
	}
	frame, ok := v.moduleFrame(n.Scope, in.Address().Module)
	if !ok {
		return cty.NilVal, nil
	}
	return v.metaOf(in, n.Meta, frame)
}

// moduleFrame returns the frame of the instance of scope that has the path module.
func (v *View) moduleFrame(scope ir.ScopeID, module stateref.Module) (*ir.Frame, bool) {
	var keys []stateref.Key
	id := scope
	for _, call := range slices.Backward(module.Calls()) {
		if v.program.Scope(id).Repeat != 0 {
			keys = append(keys, call.Key)
		}
		id = v.program.Scope(id).Parent
	}
	slices.Reverse(keys)
	return v.Frame(v.program.RepeatIn(scope), keys)
}

func (v *View) metaOf(in *object.Instance, x ir.ExprID, frame *ir.Frame) (cty.Value, error) {
	if x == 0 {
		return cty.NilVal, nil
	}
	catalog, err := in.Provider.Catalog()
	if err != nil {
		return cty.NilVal, err
	}
	if catalog.Meta() == nil {
		return cty.NilVal, in.Errorf("bad-argument", "%s takes no provider_meta", in.Provider)
	}
	given, err := v.ev.Value(x, frame)
	if err != nil {
		return cty.NilVal, in.Origin().Adopt(err)
	}
	meta, problems := catalog.Meta().Decode(quick.Unmarked(given).AsValueMap(), true)
	if len(problems) > 0 {
		return cty.NilVal, in.Errorf("bad-argument", "provider_meta: %v", problems[0])
	}
	return meta, nil
}
