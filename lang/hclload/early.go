package hclload

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/lang/ir"
)

func (m *module) early(attr *hcl.Attribute, ty cty.Type) cty.Value { return m.literal(attr, ty) }

func (r *resource) remoteState() ir.ExprID {
	r.in.refuse(r.decl.DefRange, "terraform_remote_state", "")
	return r.in.broken()
}
