package libraries

import (
	"context"
	"io"

	"github.com/zclconf/go-cty/cty"
)

// A taskBinding is the binding of a data source or an action.
type taskBinding interface {
	nodeBinding
	run(ctx context.Context, config any, args cty.Value, log io.Writer) (cty.Value, error)
}

type typedTask[C, In, Out any] struct {
	*shape[In, Out]
	call func(context.Context, C, In, io.Writer) (Out, error)
}

func (t *typedTask[C, In, Out]) run(ctx context.Context, config any, args cty.Value, log io.Writer) (cty.Value, error) {
	in, err := t.checkedInputs(args)
	if err != nil {
		return cty.NilVal, err
	}
	out, err := t.call(ctx, configAs[C](config), in, log)
	if err != nil {
		return cty.NilVal, err
	}
	return t.result(args, out), nil
}
