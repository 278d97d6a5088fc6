package libraries

import (
	"fmt"
	"reflect"

	"github.com/zclconf/go-cty/cty"
)

type funcBinding interface {
	binding
	function() *Function
	invoke(args []cty.Value) (cty.Value, error)
}

// funcResult makes a function's result, which may have any type, a field.
type funcResult[Out any] struct {
	Value Out `engine:"function_result"`
}

type typedFunc[In, Out any] struct {
	*shape[In, funcResult[Out]]
	call func(In) (Out, error)
}

func newTypedFunc[In, Out any](call func(In) (Out, error)) (funcBinding, error) {
	s, err := newShape[In, funcResult[Out]]()
	return &typedFunc[In, Out]{s, call}, err
}

func (t *typedFunc[In, Out]) function() *Function {
	fn := &Function{Returns: t.outputs.Fields[0].Type()}
	for _, f := range t.inputs.Fields {
		fn.Params = append(fn.Params, Param{Name: f.Name, Type: f.Type(), AllowNull: f.Optional})
	}
	return fn
}

func (t *typedFunc[In, Out]) invoke(args []cty.Value) (cty.Value, error) {
	if len(args) != len(t.inputs.Fields) {
		return cty.NilVal, fmt.Errorf("it takes %d arguments, not %d", len(t.inputs.Fields), len(args))
	}
	named := make(map[string]cty.Value, len(args))
	for i, f := range t.inputs.Fields {
		named[f.Name] = args[i]
	}
	in, err := t.checkedInputs(cty.ObjectVal(named))
	if err != nil {
		return cty.NilVal, err
	}
	out, err := t.call(in)
	if err != nil {
		return cty.NilVal, err
	}
	return t.outputs.Fields[0].Encode(reflect.ValueOf(funcResult[Out]{out})), nil
}
