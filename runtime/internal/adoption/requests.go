// Package adoption finds what a program imports, and refuses an import that would delete
// its object or manage it twice.
package adoption

import (
	"errors"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/engine/engine/internal/diag"
	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/lang/ir"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/runtime/internal/declared"
	"github.com/engine/engine/runtime/internal/memo"
	"github.com/engine/engine/runtime/internal/object"
	"github.com/engine/engine/runtime/internal/redact"
	"github.com/engine/engine/runtime/internal/run"
	"github.com/engine/engine/runtime/internal/view"
	"github.com/engine/engine/stateref"
)

// ErrUnknown says that what to import is not known until apply.
var ErrUnknown = errors.New("the import is not known yet")

// Requests gives the import of each instance. It serves one view, and is safe for
// concurrent use.
type Requests struct {
	index   *declared.Index
	secrets *redact.Secrets
	// byTemplate holds what the import blocks of each resource name.
	byTemplate memo.Map[stateref.Address, map[stateref.Address]libraries.ImportRequest]
}

// NewRequests returns the imports of the run's program.
func NewRequests(r *run.Run) *Requests { return &Requests{index: r.Index, secrets: r.Log.Secrets()} }

// For returns the import that the program names for in, or nil.
func (rs *Requests) For(v *view.View, in *object.Instance) (*libraries.ImportRequest, error) {
	if x := in.Node.Lifecycle.ImportID; x != 0 {
		id, err := v.Eval(in, x)
		if err != nil || id.IsNull() {
			return nil, err
		}
		rs.secrets.Note(id)
		text, err := idText(in, id)
		return &libraries.ImportRequest{ID: text}, err
	}
	if len(rs.index.Imports(in.Address())) == 0 {
		return nil, nil
	}
	targets, err := rs.byTemplate.Get(in.Address().Template(), func() (map[stateref.Address]libraries.ImportRequest, error) { return rs.ofBlocks(v, in) })
	if req, ok := targets[in.Address()]; ok {
		return &req, nil
	}
	return nil, err
}

// ofBlocks evaluates the import blocks of in's resource in order, up to the first that fails. Its
// error is that of each instance which no earlier block names.
func (rs *Requests) ofBlocks(v *view.View, in *object.Instance) (map[stateref.Address]libraries.ImportRequest, error) {
	all := map[stateref.Address]libraries.ImportRequest{}
	for _, im := range rs.index.Imports(in.Address()) {
		targets, err := rs.ofBlock(v, in, im)
		if err != nil {
			return all, err
		}
		for address, req := range targets {
			if _, earlier := all[address]; !earlier {
				all[address] = req
			}
		}
	}
	return all, nil
}

// ofBlock evaluates an import block. in is any instance of its resource.
func (rs *Requests) ofBlock(v *view.View, in *object.Instance, im ir.Import) (map[stateref.Address]libraries.ImportRequest, error) {
	list, err := v.Evaluator().Value(im.Targets, nil)
	if err != nil {
		return nil, err
	}
	rs.secrets.Note(list)
	if !quick.Known(quick.Unmarked(list)) {
		return nil, ErrUnknown
	}
	targets := map[stateref.Address]libraries.ImportRequest{}
	for _, item := range itemsOf(list) {
		fields := quick.Unmarked(item).AsValueMap()
		to, err := parseTarget(im, item.GetAttr("to"))
		if err != nil {
			return nil, err
		}
		if _, twice := targets[to.Address]; twice {
			return nil, Twice(im, to)
		}
		var req libraries.ImportRequest
		if given, ok := fields["identity"]; ok && !given.IsNull() {
			req.Identity, err = decodeIdentity(in, im, given)
		} else {
			req.ID, err = idText(in, fields["id"])
		}
		if err != nil {
			return nil, err
		}
		targets[to.Address] = req
	}
	return targets, nil
}

func idText(in *object.Instance, id cty.Value) (string, error) {
	text, err := convert.Convert(quick.Unmarked(id), cty.String)
	switch {
	case err == nil && !text.IsKnown():
		return "", ErrUnknown
	case err != nil || text.IsNull() || text.AsString() == "":
		return "", in.Errorf("bad-import", "the ID to import must be a string that is not empty")
	}
	return text.AsString(), nil
}

func decodeIdentity(in *object.Instance, im ir.Import, given cty.Value) (cty.Value, error) {
	if ty := given.Type(); in.Schema.Identity == nil || !ty.IsObjectType() && !ty.IsMapType() {
		return cty.NilVal, diag.Errorf(im.Pos, "bad-import", "%s cannot be imported by this identity", in.Type).WithHint("Give an id instead.")
	}
	decoded, problems := in.Schema.Identity.Decode(given.AsValueMap(), true)
	if len(problems) > 0 {
		return cty.NilVal, diag.Errorf(im.Pos, "bad-import", "identity: %v", problems[0])
	}
	return decoded, nil
}
