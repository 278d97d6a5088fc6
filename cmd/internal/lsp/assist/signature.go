package assist

import (
	"slices"
	"unicode/utf16"

	"go.lsp.dev/protocol"

	"github.com/engine/engine/cmd/internal/lsp/meaning"
	"github.com/engine/engine/cmd/internal/lsp/source"
)

// longSignature is the number of parameters from which a signature shows only those that
// are required or given. A resource can have a hundred.
const longSignature = 16

// Signature describes the innermost call around a position of which anything is known.
func Signature(r Request, at protocol.Position) *protocol.SignatureHelp {
	for item := r.doc.ItemAt(r.doc.Offset(at)); item != nil && item.In != nil; item = item.In.In {
		if item.In.Kind != source.Call {
			continue
		}
		switch callee := r.reader.Receiver(r.doc, item.In); {
		case len(callee.Params()) > 0:
			return signatureOf(callee, item)
		case callee != nil && callee.Kind == meaning.Function:
			// The parameters of the call around it would mislead.
			return &protocol.SignatureHelp{Signatures: []protocol.SignatureInformation{{Label: callee.Summary, Documentation: protocol.String(callee.Doc)}}}
		}
	}
	return nil
}

func signatureOf(callee *meaning.Thing, item *source.Item) *protocol.SignatureHelp {
	params := slices.Clone(callee.Params())
	end := ")"
	if len(params) >= longSignature {
		params = slices.DeleteFunc(params, func(p *meaning.Thing) bool {
			return !p.Required && !p.ByPosition && item.In.Argument(spelling(p.Name)) == nil
		})
		end = ", ...)"
	}
	signature := protocol.SignatureInformation{Label: callee.Name + "(", Documentation: protocol.String(callee.Doc)}
	for i, p := range params {
		if i > 0 {
			signature.Label += ", "
		}
		start := units(signature.Label)
		signature.Label += parameterLabel(p)
		signature.Parameters = append(signature.Parameters, protocol.ParameterInformation{
			Label: protocol.ParameterInformationLabelTuple{start, units(signature.Label)}, Documentation: plain(p.Summary, p.Doc),
		})
	}
	signature.Label += end
	return &protocol.SignatureHelp{Signatures: []protocol.SignatureInformation{signature}, ActiveParameter: protocol.NewNullable(active(params, item))}
}

func parameterLabel(p *meaning.Thing) string {
	switch {
	case p.Variadic:
		return "*" + p.Name
	case p.OtherKeywords:
		return "**" + p.Name
	case !p.ByPosition && p.ByKeyword:
		return spelling(p.Name) + "="
	}
	return p.Name
}

// active returns the index of the parameter that an item gives, or len(params) for none.
func active(params []*meaning.Thing, item *source.Item) uint32 {
	position := slices.Index(item.In.Items, item)
	afterKeyword := slices.ContainsFunc(item.In.Items[:position+1], func(other *source.Item) bool { return other.Key != nil })
	for i, p := range params {
		byKeyword := item.Key != nil && p.ByKeyword && item.Key.Text == spelling(p.Name)
		byPosition := !afterKeyword && p.ByPosition && (i == position || p.Variadic && i < position)
		// What takes the other keywords comes last.
		if byKeyword || byPosition || item.Key != nil && p.OtherKeywords {
			return uint32(i)
		}
	}
	return uint32(len(params))
}

func units(text string) uint32 { return uint32(len(utf16.Encode([]rune(text)))) }
