package funcs

import (
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/gocty"
	"golang.org/x/crypto/bcrypt"
)

func (t *Table) impureFuncs() group {
	when := func(known bool, impl body) body {
		if known {
			return impl
		}
		return func([]cty.Value) (cty.Value, error) { return cty.UnknownVal(cty.String), nil }
	}
	text := func(known bool, f func() string) function.Function {
		return define(cty.String, when(known, func([]cty.Value) (cty.Value, error) { return cty.StringVal(f()), nil }))
	}
	return group{
		"bcrypt":        variadic(cty.String, when(t.opts.Applying, hashPassword), str("str"), num("cost")),
		"plantimestamp": text(!t.opts.PlanTime.IsZero(), func() string { return t.opts.PlanTime.UTC().Format(time.RFC3339) }),
		"timestamp":     text(t.opts.Applying, func() string { return time.Now().UTC().Format(time.RFC3339) }),
		"uuid":          text(t.opts.Applying, uuid.NewString),
	}
}

func hashPassword(args []cty.Value) (cty.Value, error) {
	cost := bcrypt.DefaultCost
	if len(args) > 2 {
		return cty.NilVal, errors.New("expected one or two arguments")
	}
	if len(args) == 2 {
		if err := gocty.FromCtyValue(args[1], &cost); err != nil {
			return cty.NilVal, function.NewArgError(1, err)
		}
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(args[0].AsString()), cost)
	return cty.StringVal(string(hash)), err
}
