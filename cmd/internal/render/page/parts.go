package page

import (
	"io"
	"slices"

	"github.com/engine/engine/cmd/internal/cmdline"
	"github.com/engine/engine/cmd/internal/render/diff"
	"github.com/engine/engine/cmd/internal/render/graph"
	"github.com/engine/engine/cmd/internal/render/review"
	"github.com/engine/engine/cmd/internal/render/text"
)

// Parts writes the page of a plan of several projects. It has the sections of one plan, so
// that whatever is destroyed in any project comes first. scopeOf gives that of a project.
func Parts(w io.Writer, parts []review.Part, reveal bool, scopeOf func(project string) cmdline.Scope) error {
	g, starts := graph.OfParts(parts)
	return partsDocument(parts, starts, reveal, scopeOf).write(w, g)
}

// partsDocument takes the first vertex of each part from starts.
func partsDocument(parts []review.Part, starts []int, reveal bool, scopeOf func(project string) cmdline.Scope) *document {
	doc := &document{
		Title: "Plan for " + parts[0].Plan.Stack + " of " + text.Count(len(parts), "project"), Summary: review.SummaryOfAll(parts),
		About: madeAt(parts[0].Plan), Revealed: reveal,
	}
	for n, part := range parts {
		own := planDocument(part.Plan, reveal, scopeOf(part.Project))
		prefix := part.Project + ": "
		for _, notice := range own.Notices {
			doc.Notices = append(doc.Notices, prefix+notice)
		}
		for _, s := range own.Sections {
			doc.addCards(s, prefix, starts[n])
		}
		if len(own.Outputs) > 0 {
			doc.Outputs = append(doc.Outputs, diff.Line{Op: diff.Keep, Text: part.Project + ":"})
		}
		for _, line := range own.Outputs {
			line.Depth++
			doc.Outputs = append(doc.Outputs, line)
		}
	}
	return doc
}

// addCards adds those of one project to the section of the same title.
func (d *document) addCards(s section, prefix string, firstVertex int) {
	i := slices.IndexFunc(d.Sections, func(have section) bool { return have.Title == s.Title })
	if i < 0 {
		i = len(d.Sections)
		d.Sections = append(d.Sections, section{Title: s.Title})
	}
	for _, c := range s.Cards {
		c.Name = prefix + c.Name
		if c.Vertex >= 0 {
			c.Vertex += firstVertex
		}
		d.Sections[i].Cards = append(d.Sections[i].Cards, c)
	}
}
