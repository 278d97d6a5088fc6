package tfcli

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/engine/engine/cmd/internal/render/text"
	"github.com/engine/engine/cmd/internal/render/value"
	"github.com/engine/engine/state"
	"github.com/engine/engine/typecheck"
)

// Outputs writes each output as name = value. A secret one is masked, unless reveal is set.
func Outputs(w io.Writer, outputs map[string]state.Output, reveal bool) error {
	var b strings.Builder
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		shown := "<sensitive>"
		if reveal || !value.Output(outputs[name]).HasHidden() {
			shown = expression(valueOf(outputs[name]), "")
		}
		fmt.Fprintf(&b, "%s = %s\n", name, shown)
	}
	_, err := io.WriteString(w, text.CleanLines(b.String()))
	return err
}

// Output writes the value of an output that was asked for by name, secret or not.
func Output(w io.Writer, o state.Output) error {
	_, err := fmt.Fprintln(w, text.CleanLines(expression(valueOf(o), "")))
	return err
}

func valueOf(o state.Output) cty.Value {
	if o.Value.IsZero() {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	v, _ := o.Value.UnmarkDeep()
	return v
}

func typeOf(o state.Output) cty.Type { return valueOf(o).Type() }

// expression writes v with the conversions that show its type, as in toset([...]). Its lines
// after the first start with indent.
func expression(v cty.Value, indent string) string {
	switch ty := v.Type(); {
	case v.HasMark(typecheck.Ephemeral):
		return "(ephemeral value)"
	case v.IsMarked():
		return "(sensitive value)"
	case !v.IsKnown():
		return "(known after apply)"
	case v.IsNull():
		return null(ty)
	case ty == cty.String:
		return quoted(v.AsString(), indent)
	case ty.IsPrimitiveType():
		return value.Of(v).Text
	case ty.IsObjectType():
		return elements(v, "{", "}", indent)
	case ty.IsMapType():
		return elements(v, "tomap({", "})", indent)
	case ty.IsListType():
		return elements(v, "tolist([", "])", indent)
	case ty.IsSetType():
		return elements(v, "toset([", "])", indent)
	}
	return elements(v, "[", "]", indent)
}

func null(ty cty.Type) string {
	switch {
	case ty.IsPrimitiveType():
		return "to" + ty.FriendlyName() + "(null)"
	case ty.IsCollectionType():
		kind, of, _ := strings.Cut(ty.FriendlyName(), " ")
		return "to" + kind + "(null) /* " + of + " */"
	case ty == cty.DynamicPseudoType:
		return "null"
	}
	return "null /* " + ty.FriendlyName() + " */"
}

func elements(v cty.Value, opening, closing, indent string) string {
	if v.LengthInt() == 0 {
		return opening + closing
	}
	keyed := v.Type().IsObjectType() || v.Type().IsMapType()
	inner := indent + "  "
	var b strings.Builder
	for key, element := range v.Elements() {
		if keyed {
			fmt.Fprintf(&b, "%s%s = %s\n", inner, quoted(key.AsString(), inner), expression(element, inner))
		} else {
			fmt.Fprintf(&b, "%s%s,\n", inner, expression(element, inner))
		}
	}
	return opening + "\n" + b.String() + indent + closing
}

// quoted writes text of several lines as a heredoc, whose marker is none of those lines.
func quoted(s, indent string) string {
	lines := strings.Split(s, "\n")
	if len(lines) == 1 {
		return strconv.Quote(s)
	}
	marker := "EOT"
	for slices.ContainsFunc(lines, func(line string) bool { return strings.TrimSpace(line) == marker }) {
		marker += "_"
	}
	opening := "<<"
	if indent != "" {
		opening = "<<-"
	}
	return strings.Join(slices.Concat([]string{opening + marker}, lines, []string{marker}), "\n"+indent)
}
