package assist

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/engine/engine/cmd/internal/lsp/meaning"
	"github.com/engine/engine/cmd/internal/lsp/source"
)

// Completion lists what may be written at a position. The editor narrows the list by
// what has been typed.
func Completion(r Request, at protocol.Position) []protocol.CompletionItem {
	offset := r.doc.Offset(at)
	list := completions{Request: r, items: []protocol.CompletionItem{}}
	word := r.doc.WordAt(offset)
	start := offset
	if word != nil {
		start = word.Word.Start
	}
	switch {
	case r.doc.InComment(offset), word != nil && word.Kind == source.Number:
	case word != nil && word.Kind == source.Field:
		// A dict's key such as "a-b" cannot follow a dot.
		fields := slices.Clone(r.reader.Before(r.doc, word).Fields())
		list.add(slices.DeleteFunc(fields, func(f *meaning.Thing) bool { return !source.IsWord(f.Name) }), spelling)
	case word != nil && word.Kind == source.String:
		list.inString(word, offset)
	case word != nil && word.Kind == source.Keyword:
		list.add(r.missingKeys(word.In), spelling)
	default:
		item := r.doc.ItemAt(offset)
		if item != nil && (item.IsEmpty() || start <= item.Code.Start) {
			if list.keys(item) {
				break
			}
		}
		list.add(r.reader.Visible(r.doc, offset), asItIs)
	}
	return inOrder(list.items)
}

type completions struct {
	Request
	items []protocol.CompletionItem
}

func asItIs(name string) string { return name }

// keys adds those that may begin an item, and reports whether nothing else may.
func (c *completions) keys(item *source.Item) (only bool) {
	keys := c.missingKeys(item)
	switch item.In.Kind {
	case source.Call:
		c.add(keys, func(name string) string { return spelling(name) + "=" })
		afterKeyword := slices.ContainsFunc(item.In.Items, func(other *source.Item) bool {
			return other.Key != nil && other.Span.Start < item.Span.Start
		})
		return len(keys) > 0 && afterKeyword
	case source.Dict:
		c.add(keys, func(name string) string { return `"` + name + `": ` })
	}
	return false
}

// missingKeys lists the keywords or keys that the other items have not given.
func (r Request) missingKeys(item *source.Item) []*meaning.Thing {
	return slices.DeleteFunc(slices.Clone(r.reader.Receiver(r.doc, item.In).Params()), func(p *meaning.Thing) bool {
		given := argument(item.In, p.Name)
		return !p.ByKeyword || given != nil && given != item
	})
}

// inString completes a path or a name in a load, a dict's key, or the key of an index.
func (c *completions) inString(literal *source.Expr, offset int) {
	item := literal.In
	start := literal.Word.Start + len(`"`)
	if item == nil || item.In == nil || offset < start || offset > start+len(literal.Text) {
		return
	}
	switch brackets := item.In; {
	case namesFile(literal):
		c.paths(literal, offset)
	case brackets.Calls("load"):
		written, _ := brackets.Items[0].Value.Literal()
		if loaded := c.project.Load(c.doc, written); loaded != nil {
			c.add(c.reader.Exports(loaded), asItIs)
		}
	case brackets.Kind == source.Dict && item.Code.Start == literal.Span.Start:
		c.add(c.missingKeys(item), asItIs)
	case brackets.Kind == source.Index:
		fields := slices.Clone(c.reader.Of(c.doc, brackets.Of).Fields())
		c.add(slices.DeleteFunc(fields, func(f *meaning.Thing) bool { return f.Kind == meaning.Function }), asItIs)
	}
}

// paths adds what may take the place of one part of a path: in "lib/si‸te.star", of site.star.
// An editor's own idea of a word would end at the dot.
func (c *completions) paths(literal *source.Expr, offset int) {
	start := literal.Word.Start + len(`"`)
	if !strings.HasPrefix(c.doc.Text[start:], literal.Text) {
		return // It is raw, or has three quotes.
	}
	folder, _ := path.Split(c.doc.Text[start:offset])
	// A string whose closing quote is not typed yet runs on over code, which must stay.
	rest := regexp.MustCompile(`^[\pL\pN_.-]*/?`).FindString(c.doc.Text[offset:])
	part := source.Span{Start: start + len(folder), End: offset + len(rest)}
	for _, name := range c.project.Entries(c.doc, folder) {
		kind := protocol.CompletionItemKindFile
		if strings.HasSuffix(name, "/") {
			kind = protocol.CompletionItemKindFolder
		}
		if !strings.ContainsAny(name, "\"'\\\n") {
			c.items = append(c.items, protocol.CompletionItem{Label: name, Kind: kind, TextEdit: new(c.doc.Edit(part, name))})
		}
	}
}

// add appends things. An item says no more than it must, since there may be thousands.
func (c *completions) add(things []*meaning.Thing, written func(name string) string) {
	for _, t := range things {
		item := protocol.CompletionItem{Label: t.Name, Kind: completionKind(t.Kind)}
		if text := written(t.Name); text != t.Name {
			item.InsertText.Set(text)
		}
		if t.Summary != "" {
			item.Detail.Set(t.Summary)
		}
		if t.Doc != "" {
			item.Documentation = protocol.String(t.Doc)
		}
		if t.Deprecated {
			item.Tags = []protocol.CompletionItemTag{protocol.CompletionItemTagDeprecated}
		}
		c.items = append(c.items, item)
	}
}

// inOrder keeps an editor from sorting by name, since what is required comes first.
func inOrder(items []protocol.CompletionItem) []protocol.CompletionItem {
	if !slices.IsSortedFunc(items, func(a, b protocol.CompletionItem) int { return strings.Compare(a.Label, b.Label) }) {
		for i := range items {
			items[i].SortText.Set(fmt.Sprintf("%05d", i))
		}
	}
	return items
}

func completionKind(kind meaning.Kind) protocol.CompletionItemKind {
	switch kind {
	case meaning.Function:
		return protocol.CompletionItemKindFunction
	case meaning.Module:
		return protocol.CompletionItemKindModule
	case meaning.Type:
		return protocol.CompletionItemKindClass
	case meaning.Member:
		return protocol.CompletionItemKindField
	case meaning.Input:
		return protocol.CompletionItemKindConstant
	}
	return protocol.CompletionItemKindVariable
}
