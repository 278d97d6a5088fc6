package ir

import "github.com/engine/engine/internal/diag"

// An Op says what an [Expr] computes.
type Op string

// The operations that the planner looks into. It takes any other to read all
// that its Args read, so every operand of every Op must be in Args.
const (
	// OpRef is the instance of node Ref under the current bindings, which must
	// include the node's innermost Repeat. A disabled node gives null.
	OpRef Op = "ref"
	// OpEachKey and OpEachValue are the current binding of Repeat Ref.
	OpEachKey   Op = "each.key"
	OpEachValue Op = "each.value"
	// OpOver evaluates Args[0] for every binding of Repeat Ref, and gives a dict
	// by key, or a list for a count.
	OpOver Op = "over"
	// OpAt evaluates Args[0] for the binding of Repeat Ref whose key is Args[1].
	// With a known key it reads no other binding.
	OpAt Op = "at"
	// OpPick indexes the container literal Args[0] by Args[1]. With a known key
	// it reads no other element.
	OpPick Op = "pick"
	// OpInput is the input named Text.
	OpInput Op = "input"
	// OpProviderCall calls the function Text of provider Ref with Args.
	OpProviderCall Op = "provider.call"
	// OpHCL evaluates HCL source Text, with its free variables bound to Args.
	OpHCL Op = "hcl"
)

// An Expr is one vertex of the expression graph. Its Args have lower IDs than it.
type Expr struct {
	Op   Op       `json:"op"`
	Text string   `json:"t,omitempty"`
	Ref  int32    `json:"r,omitempty"`
	Args []ExprID `json:"a,omitempty"`
	Pos  diag.Pos `json:"p,omitzero"`
}
