package hclexport

import (
	"bytes"

	"github.com/engine/engine/lang/hclexport/internal/term"
)

// A block is an HCL block, or a file, before it is laid out.
type block struct {
	header     string
	attributes []string
	blocks     []*block
}

func (b *block) add(kind string, labels ...string) *block {
	child := &block{header: kind}
	for _, label := range labels {
		child.header += " " + term.String(label).Text
	}
	b.blocks = append(b.blocks, child)
	return child
}

func (b *block) set(name, text string) { b.attributes = append(b.attributes, name+" = "+text) }

func (b *block) flag(name string, on bool) {
	if on {
		b.set(name, "true")
	}
}

func (b *block) describe(description string, sensitive bool) {
	if description != "" {
		b.set("description", term.String(description).Text)
	}
	b.flag("sensitive", sensitive)
}

func (b *block) empty() bool { return len(b.attributes)+len(b.blocks) == 0 }

func (b *block) writeBody(w *bytes.Buffer) {
	for _, line := range b.attributes {
		w.WriteString(line + "\n")
	}
	for i, child := range b.blocks {
		if i > 0 || len(b.attributes) > 0 {
			w.WriteString("\n")
		}
		if w.WriteString(child.header + " {"); !child.empty() {
			w.WriteString("\n")
			child.writeBody(w)
		}
		w.WriteString("}\n")
	}
}
