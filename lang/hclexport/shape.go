package hclexport

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/lang/hclexport/internal/term"
)

// asList returns a literal None, dict or list as a literal list without Nones.
func asList(v term.Term) term.Term {
	switch {
	case v.IsNone():
		return term.List()
	case v.IsDict():
		return term.List(v)
	case v.IsList():
		return term.List(slices.DeleteFunc(slices.Clone(v.Items), term.Term.IsNone)...)
	}
	return v
}

// objects returns a late None, dict or list of dicts as a list without nulls.
func objects(v term.Term) term.Term {
	if !v.Nullable() && v.Shape.IsListType() && v.Shape.ElementType().IsObjectType() {
		return v
	}
	return term.Format(cty.List(cty.DynamicPseudoType), "[for item_ in flatten([%v]) : item_ if item_ != null]", v)
}

func withoutNones(v term.Term) term.Term {
	if !v.IsDict() || !slices.ContainsFunc(v.Items, term.Term.IsNone) {
		return v
	}
	var keys []string
	var items []term.Term
	for i, item := range v.Items {
		if !item.IsNone() {
			keys, items = append(keys, v.Keys[i]), append(items, item)
		}
	}
	return term.Dict(keys, items)
}

// leaves lists the types of the dicts that a shape stands for, in any nesting of
// lists. It reports whether there may be others.
func leaves(shape cty.Type) (dicts []cty.Type, open bool) {
	switch {
	case shape.IsObjectType():
		return []cty.Type{shape}, false
	case shape.IsListType() || shape.IsSetType():
		return leaves(shape.ElementType())
	case !shape.IsTupleType():
		return nil, !shape.IsPrimitiveType()
	}
	for _, item := range shape.TupleElementTypes() {
		more, alsoOpen := leaves(item)
		dicts, open = append(dicts, more...), open || alsoOpen
	}
	return dicts, open
}

// keysOf returns those of declared that the dicts of a shape may have, and
// whether that is all of them only for lack of knowledge.
func keysOf(shape cty.Type, declared []string) (names []string, guessed bool) {
	dicts, open := leaves(shape)
	return slices.DeleteFunc(declared, func(name string) bool {
		return !open && !slices.ContainsFunc(dicts, func(ty cty.Type) bool { return ty.HasAttribute(name) })
	}), open
}

// member returns the field name of a late dict, or null if the dict lacks it.
func member(dict term.Term, name string) term.Term {
	dicts, open := leaves(dict.Shape)
	t, shapes := term.Attr(dict, name), []cty.Type{}
	for _, ty := range dicts {
		if ty.HasAttribute(name) {
			shapes = append(shapes, ty.AttributeType(name))
		}
	}
	if open || len(shapes) < len(dicts) {
		t = t.As("try(" + t.Text + ", null)")
	}
	if t.Shape = cty.DynamicPseudoType; !open {
		t.Shape = cty.Tuple(shapes)
	}
	return t
}

// conform spells out the script's shorthands in an attribute's value: a dict for
// a list of one, members left out, and None in a map.
func conform(v term.Term, ty cty.Type, depth int) term.Term {
	switch {
	case v.IsNone():
	case ty.IsMapType() && v.IsDict():
		v = withoutNones(v)
		return term.Dict(v.Keys, each(v.Items, func(item term.Term) term.Term { return conform(item, ty.ElementType(), depth) }))
	case !holdsObjects(ty) || v.Type.Equals(ty):
	case ty.IsObjectType():
		return orNull(v, conformObject(v, ty, depth))
	case !ty.IsMapType() && (v.IsList() || v.IsDict()):
		return term.List(each(asList(v).Items, func(item term.Term) term.Term { return conform(item, ty.ElementType(), depth) })...)
	case ty.IsMapType():
		item := term.Name(term.Variable("entry", depth), cty.DynamicPseudoType, 0)
		return orNull(v, term.Format(ty, "{ for key_, %v in %v : key_ => %v if %[1]v != null }", item, v, conform(item, ty.ElementType(), depth+1)))
	case ty.ElementType().IsObjectType():
		item := term.Name(term.Variable("entry", depth), cty.DynamicPseudoType, 0)
		item.Shape = v.Shape
		return orNull(v, term.For(item, objects(v), conformObject(item, ty.ElementType(), depth+1), term.None))
	}
	return v
}

func conformObject(v term.Term, ty cty.Type, depth int) term.Term {
	names := slices.Sorted(maps.Keys(ty.AttributeTypes()))
	present, _ := keysOf(v.Shape, slices.Clone(names))
	members := make([]term.Term, len(names))
	for i, name := range names {
		if members[i] = v.Get(name); !v.IsDict() && slices.Contains(present, name) {
			members[i] = member(v, name)
		}
		members[i] = conform(members[i], ty.AttributeType(name), depth)
	}
	return term.Dict(names, members)
}

// orNull returns made, or null wherever the value that it was made from is.
func orNull(from, made term.Term) term.Term {
	if !from.Nullable() {
		return made
	}
	return term.Operation(made.Type, "%s == null ? null : %s", from, made)
}

func holdsObjects(ty cty.Type) bool {
	return ty.IsObjectType() || ty.IsCollectionType() && holdsObjects(ty.ElementType())
}
