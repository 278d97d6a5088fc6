package runtime

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/libraries"
	"github.com/engine/engine/runtime/internal/objchange"
	"github.com/engine/engine/stateref"
)

// fetch reads a data source or opens an ephemeral, if all that it needs is known.
func (w *world) fetch(s *site) (cty.Value, error) {
	if on, err := w.enabled(s); err != nil || !on.RawEquals(cty.True) {
		return w.absent(s)
	}
	config, err := w.config(s)
	if err != nil {
		return cty.NilVal, err
	}
	c, err := w.conn(s.provider)
	if err != nil || c == nil || !quick.Known(config) {
		return s.unknown(), err
	}
	if s.node.Kind == stateref.Ephemeral {
		return w.open(s, c, config)
	}
	return w.read(s, c, config)
}

func (r *run) validate(s *site, c *conn, config cty.Value) error {
	return c.call(s, func(p libraries.Provider) libraries.Diagnostics {
		return p.Validate(r.ctx, s.Address.Kind, s.typ, plain(config))
	})
}

// read reads a data source.
func (w *world) read(s *site, c *conn, config cty.Value) (v cty.Value, err error) {
	meta, err := w.meta(s)
	if err == nil {
		err = w.validate(s, c, config)
	}
	if err != nil {
		return cty.NilVal, err
	}
	ctx, cancel := w.deadline(s)
	defer cancel()
	err = c.call(s, func(p libraries.Provider) (diags libraries.Diagnostics) {
		v, diags = p.ReadData(ctx, libraries.DataRequest{Type: s.typ, Config: plain(config), Meta: meta})
		return diags
	})
	if err != nil {
		return cty.NilVal, overdue(ctx, s, err)
	}
	return w.complete(s, v, config)
}

// tolerate turns the failed read of a tolerant data source into warnings.
func (r *run) tolerate(s *site, err error) error {
	if !s.node.Tolerant {
		return err
	}
	for _, d := range s.place().claim(err) {
		r.warn(d)
	}
	return nil
}

// complete checks and marks the result of a data source, action or ephemeral.
func (r *run) complete(s *site, v, config cty.Value) (cty.Value, error) {
	v, err := s.conform(v)
	if err != nil {
		return cty.NilVal, err
	}
	if v.IsNull() || !quick.Known(v) {
		return cty.NilVal, s.misbehaved("returned no complete result", &objchange.Violation{Text: "is null or partly unknown"})
	}
	v = markResult(s.schema.Block, v, config)
	r.secrets.note(v)
	return v, nil
}
