// Package page writes a plan or a state as one HTML file that loads nothing else, and the
// page on which a run is watched.
//
// Users' text passes through html/template, and is only ever text or an attribute to
// the script. The page's policy also forbids every script but its own.
package page

import (
	"bufio"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/engine/engine/cmd/internal/cmdline"
	"github.com/engine/engine/cmd/internal/render/diff"
	"github.com/engine/engine/cmd/internal/render/graph"
	"github.com/engine/engine/cmd/internal/render/review"
	"github.com/engine/engine/cmd/internal/render/text"
	"github.com/engine/engine/cmd/internal/render/value"
	"github.com/engine/engine/runtime"
	"github.com/engine/engine/state"
)

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	styles string
	//go:embed graph.js
	graphScript string
	//go:embed page.js
	pageScript string
)

type document struct {
	Title, Summary, About string
	Notices               []string
	Sections              []section
	Outputs               []diff.Line
	Vertices              []vertex
	Revealed              bool
	// Live says that the page starts empty, and is filled from a stream.
	Live bool

	Policy string
	Styles template.CSS
	Script template.JS
}

type section struct {
	Title string
	Cards []card
}

// A card is one object in the list.
type card struct {
	review.Item
	Vertex int
}

// A vertex is a [graph.Vertex] with the names of the groups that it can be drawn in.
type vertex struct {
	graph.Vertex
	Collection string `json:"collection,omitempty"`
	Type       string `json:"type,omitempty"`
}

// Plan writes the page of a plan.
func Plan(w io.Writer, p *runtime.PlanFile, reveal bool, scope cmdline.Scope) error {
	return planDocument(p, reveal, scope).write(w, graph.OfPlan(p))
}

func madeAt(p *runtime.PlanFile) string {
	return "Made " + p.Created.UTC().Format(time.DateTime) + " UTC"
}

func planDocument(p *runtime.PlanFile, reveal bool, scope cmdline.Scope) *document {
	doc := &document{
		Title: "Plan for " + p.Stack, Summary: review.Summary(p), Revealed: reveal,
		About:   madeAt(p) + " · " + p.ID,
		Notices: review.Caveats(p), Outputs: review.Outputs(p, reveal),
	}
	if checks := review.Checks(p); len(checks) > 0 {
		doc.Notices = append(doc.Notices, review.ChecksTitle+"\n"+strings.Join(checks, "\n"))
	}
	for _, section := range review.Policies(p) {
		doc.Notices = append(doc.Notices, strings.Join(append([]string{section.Title}, section.Lines...), "\n"))
	}
	doc.interrupted(review.PlanInterruptions(p), scope)
	for _, warning := range p.Warnings {
		doc.Notices = append(doc.Notices, cmdline.Reword(warning).Error())
	}
	var deletions, changes, drift []card
	for i, s := range p.Steps {
		if s.Drifted || s.Gone {
			drift = append(drift, card{review.Drift(s, reveal), i})
		}
		switch _, shown := review.Of(s); {
		case s.Decision == runtime.Destroy || s.Decision == runtime.Replace:
			deletions = append(deletions, card{review.Change(s, reveal), i})
		case shown:
			changes = append(changes, card{review.Change(s, reveal), i})
		}
	}
	doc.Sections = []section{
		{"Moves", moves(p)}, {"Destroyed or replaced", deletions}, {"Changes", changes}, {"Changed outside the engine", drift},
	}
	return doc
}

func moves(p *runtime.PlanFile) []card {
	steps := map[string]int{}
	for i, s := range p.Steps {
		steps[review.Name(s.Address, s.Deposed)] = i
	}
	var cards []card
	for _, m := range p.Moves {
		id, ok := steps[m.To.String()]
		if !ok {
			id = -1
		}
		cards = append(cards, card{review.Item{Action: review.Action{Word: "move"}, Name: m.From.String() + " -> " + m.To.String()}, id})
	}
	return cards
}

// State writes the page of a state.
func State(w io.Writer, s *state.Snapshot, reveal bool, scope cmdline.Scope) error {
	var cards []card
	for _, a := range s.Addresses() {
		for deposed, o := range s.Entries[a].Objects() {
			item, err := review.Object(a, deposed, o, reveal)
			if err != nil {
				return err
			}
			item.Action.Word = string(a.Kind)
			cards = append(cards, card{item, len(cards)})
		}
	}
	doc := document{
		Title: "State of " + s.Stack, Summary: text.Count(len(cards), "object") + ".", Revealed: reveal,
		Sections: []section{{"Objects", cards}},
	}
	if s.Revision != "" {
		doc.About = "Revision " + s.Revision
	}
	doc.interrupted(review.StateInterruptions(s), scope)
	for _, name := range slices.Sorted(maps.Keys(s.Outputs)) {
		doc.Outputs = append(doc.Outputs, diff.Show(name+" = ", value.Output(s.Outputs[name]), reveal)...)
	}
	return doc.write(w, graph.OfState(s))
}

func (d *document) interrupted(all []review.Interruption, scope cmdline.Scope) {
	for _, interruption := range all {
		d.Notices = append(d.Notices, strings.Join(interruption.Explain(scope), "\n"))
	}
}

func verticesOf(g graph.Graph) []vertex {
	vertices := make([]vertex, len(g))
	for i, v := range g {
		v.Name = text.Clean(v.Name)
		vertices[i] = vertex{v, v.Address.Template().String(), v.Address.Type}
		if v.Project != "" && !v.Address.IsZero() {
			vertices[i].Collection = text.Clean(v.Project) + ": " + vertices[i].Collection
			vertices[i].Type = text.Clean(v.Project) + ": " + v.Address.Type
		}
	}
	return vertices
}

func (d *document) write(w io.Writer, g graph.Graph) error {
	d.Vertices = verticesOf(g)
	d.embed(styles, graphScript+pageScript)
	return d.execute(w, "page")
}

// embed gives the page its styles and script, and a policy that allows only those.
func (d *document) embed(css, script string) {
	// A browser hashes the text after it has unified line ends.
	css = strings.ReplaceAll(css, "\r\n", "\n")
	script = strings.ReplaceAll(script, "\r\n", "\n")
	d.Styles = template.CSS(css)
	d.Script = template.JS(script)
	d.Policy = fmt.Sprintf("default-src 'none'; img-src data:; style-src %s; script-src %s", allow(css), allow(script))
}

// execute writes the template of that name.
func (d *document) execute(w io.Writer, name string) error {
	t, err := template.New("page").Funcs(template.FuncMap{"clean": text.CleanLines, "line": line}).Parse(markup)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w)
	if err := t.ExecuteTemplate(out, name, d); err != nil {
		return err
	}
	return out.Flush()
}

func allow(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// line returns a line of a diff without its remarks.
func line(l diff.Line) string {
	return strings.Repeat("   ", l.Depth) + string(l.Op) + " " + text.Clean(l.Text)
}
