package bind

import (
	"encoding/json"
	"reflect"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/internal/quick"
	"github.com/engine/engine/typecheck"
)

// Decode sets the zero struct dst from the attributes of object, which may have
// others too. Nulls take their defaults. An error is a [cty.PathError].
func (s *Struct) Decode(object cty.Value, dst reflect.Value) error {
	for _, f := range s.Fields {
		v := object.GetAttr(f.Name)
		if f.HasDefault() && v.IsNull() {
			v = f.Default
		}
		if err := f.codec.decode(v, dst.FieldByIndex(f.index)); err != nil {
			return cty.GetAttrPath(f.Name).NewError(err)
		}
	}
	return nil
}

// Encode adds the fields of the struct src to attrs.
func (s *Struct) Encode(src reflect.Value, attrs map[string]cty.Value) {
	for _, f := range s.Fields {
		attrs[f.Name] = f.Encode(src)
	}
}

// Encode returns the field's value in the struct src. It is null if the field
// is write-only, or optional and empty.
func (f *Field) Encode(src reflect.Value) cty.Value {
	v := src.FieldByIndex(f.index)
	empty := v.IsZero() || (v.Kind() == reflect.Map || v.Kind() == reflect.Slice) && v.Len() == 0
	if f.WriteOnly || f.Optional && !f.HasDefault() && empty {
		return cty.NullVal(f.codec.ty)
	}
	return f.codec.encode(v)
}

// Same reports whether the field means the same in the structs a and b.
func (f *Field) Same(a, b reflect.Value) bool { return f.Encode(a).RawEquals(f.Encode(b)) }

// Fill returns the field's value v with the defaults in place, at every depth.
func (f *Field) Fill(v cty.Value) cty.Value {
	switch c := f.codec; {
	case f.HasDefault() && v.IsNull():
		return f.Default
	case c.object == nil:
		return v
	case c.nesting == typecheck.NestSingle:
		return c.object.fill(v)
	}
	return quick.MapElements(v, func(_, item cty.Value) cty.Value { return f.codec.object.fill(item) })
}

func (s *Struct) fill(object cty.Value) cty.Value {
	return quick.MapElements(object, func(name, v cty.Value) cty.Value { return s.Field(name.AsString()).Fill(v) })
}

// Unmarshal adds the fields of a stored object to attrs. At every depth, a field that
// is missing takes its default, and a stored attribute that is no field is ignored.
func (s *Struct) Unmarshal(stored map[string]json.RawMessage, attrs map[string]cty.Value) error {
	for _, f := range s.Fields {
		v, err := f.codec.unmarshal(stored[f.Name])
		if err != nil {
			return cty.GetAttrPath(f.Name).NewErrorf("the stored value is not a %s", f.codec.ty.FriendlyName())
		}
		attrs[f.Name] = f.Fill(v)
	}
	return nil
}

func (c *codec) unmarshal(data json.RawMessage) (cty.Value, error) {
	switch {
	case data == nil:
		return cty.NullVal(c.ty), nil
	case c.ty == cty.String && data[0] == '"':
		var text string
		err := json.Unmarshal(data, &text)
		return cty.StringVal(text), err
	case c.object != nil:
		data = c.prune(data)
	}
	return quick.Unmarshal(data, c.ty)
}

// prune drops the stored attributes that are no longer fields. It leaves data of
// the wrong shape for the decoder to refuse.
func (c *codec) prune(data json.RawMessage) json.RawMessage {
	var items []json.RawMessage
	var named map[string]json.RawMessage
	switch kind := c.goType.Kind(); {
	case c.object == nil:
	case kind == reflect.Pointer:
		return c.elem.prune(data)
	case kind == reflect.Slice && json.Unmarshal(data, &items) == nil:
		for i, item := range items {
			items[i] = c.elem.prune(item)
		}
		data, _ = json.Marshal(items)
	case kind != reflect.Slice && json.Unmarshal(data, &named) == nil:
		for name, item := range named {
			if kind == reflect.Map {
				named[name] = c.elem.prune(item)
			} else if f := c.object.Field(name); f != nil {
				named[name] = f.codec.prune(item)
			} else {
				delete(named, name)
			}
		}
		data, _ = json.Marshal(named)
	}
	return data
}
