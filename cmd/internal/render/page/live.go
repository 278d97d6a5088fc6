package page

import (
	_ "embed"
	"encoding/json"
	"io"
	"strings"

	"github.com/engine/engine/cmd/internal/cmdline"
	"github.com/engine/engine/cmd/internal/render/graph"
	"github.com/engine/engine/cmd/internal/render/review"
	"github.com/engine/engine/cmd/internal/render/text"
	"github.com/engine/engine/runtime"
)

var (
	//go:embed live.css
	liveStyles string
	//go:embed steps.js
	stepsScript string
	//go:embed live.js
	liveScript string
)

// Live writes the page on which a run is watched, and returns its content security policy.
// The page starts empty, and reads its sheets and all news from "events" beside it.
func Live(w io.Writer) (policy string, err error) {
	doc := document{Title: "engine", Summary: "Connecting…", Live: true, Vertices: []vertex{}}
	doc.embed(styles+liveStyles, graphScript+pageScript+stepsScript+liveScript)
	doc.Policy += "; connect-src 'self'; base-uri 'none'; form-action 'none'"
	return doc.Policy, doc.execute(w, "page")
}

// A Sheet is what one plan adds to the live page. It never shows a secret. Putting a
// large plan into words takes long, so that is left until a browser asks for the JSON.
type Sheet struct {
	describe func() *document
	vertices graph.Graph
}

// SheetOfPlan returns the first sheet of one project, whose graph is g.
func SheetOfPlan(p *runtime.PlanFile, g graph.Graph, scope cmdline.Scope) Sheet {
	return Sheet{func() *document { return planDocument(p, false, scope) }, g}
}

// SheetOfParts returns the first sheet of several projects, given what [graph.OfParts] did.
func SheetOfParts(parts []review.Part, g graph.Graph, starts []int, scope cmdline.Scope) Sheet {
	return Sheet{func() *document { return partsDocument(parts, starts, false, scope.Below) }, g}
}

// SheetOfRound returns the sheet of a later round. added holds the vertices that
// [graph.Graph.WithRound] added, and start is what it returned.
func SheetOfRound(title string, part review.Part, added graph.Graph, start int, scope cmdline.Scope) Sheet {
	describe := func() *document {
		own := planDocument(part.Plan, false, scope)
		doc := &document{Outputs: own.Outputs}
		for _, notice := range own.Notices {
			doc.Notices = append(doc.Notices, title+": "+notice)
		}
		prefix := ""
		if part.Project != "" {
			prefix = part.Project + ": "
		}
		for _, s := range own.Sections {
			s.Title = text.Clean(title) + " · " + s.Title
			doc.addCards(s, prefix, start)
		}
		return doc
	}
	return Sheet{describe, added}
}

// MarshalJSON returns the sheet as the page's script reads it.
func (s Sheet) MarshalJSON() ([]byte, error) {
	doc := s.describe()
	var notices, cards strings.Builder
	if err := doc.execute(&notices, "notices"); err != nil {
		return nil, err
	}
	if err := doc.execute(&cards, "cards"); err != nil {
		return nil, err
	}
	return json.Marshal(struct {
		Title    string   `json:"title,omitempty"`
		About    string   `json:"about,omitempty"`
		Notices  string   `json:"noticesHTML"`
		Cards    string   `json:"cardsHTML"`
		Vertices []vertex `json:"vertices"`
	}{text.Clean(doc.Title), text.Clean(doc.About), notices.String(), cards.String(), verticesOf(s.vertices)})
}
