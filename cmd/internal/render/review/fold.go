package review

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/engine/engine/cmd/internal/render/diff"
	"github.com/engine/engine/cmd/internal/render/text"
	"github.com/engine/engine/cmd/internal/render/value"
	"github.com/engine/engine/runtime"
)

// A Detail says how much of a plan is written.
type Detail int

// The levels of detail.
const (
	// Folded writes a change once for all the steps that make it, and only the drift that bears on the plan.
	Folded Detail = iota
	// Full writes every step, every value and all drift.
	Full
	// Brief writes one line for each step.
	Brief
)

// Abridge shortens the huge values among lines, unless everything is to be written.
func (d Detail) Abridge(lines []diff.Line) []diff.Line {
	if d == Full {
		return lines
	}
	return diff.Abridge(lines, "-full shows all")
}

// A Fold is one change, with the steps that make it. Its Name is that of the first.
type Fold struct {
	Item
	Steps []*runtime.Step
	// listedBelow is the action of a later fold that has the same steps; see [ListOnce].
	listedBelow string
}

// Changes describes the steps that a reviewer needs to see. A fold has the place of its first step.
func Changes(p *runtime.PlanFile, detail Detail, showSensitive bool) []Fold {
	steps := slices.DeleteFunc(slices.Clone(p.Steps), func(s *runtime.Step) bool {
		_, shown := Of(s)
		return !shown
	})
	return fold(steps, detail, func(s *runtime.Step) comparison { return compareChange(s, showSensitive) })
}

// A comparison is an item whose diff has yet to be made.
type comparison struct {
	// head has all but the lines of the diff. Without a before or an after it is complete.
	head          Item
	before, after *value.Value
	options       diff.Options
}

func (c comparison) item() Item { return c.with(diff.Attributes(c.before, c.after, c.options)) }

func (c comparison) with(lines []diff.Line) Item {
	item := c.head
	if len(item.Lines) > 0 {
		lines = slices.Concat(item.Lines, lines)
	}
	item.Lines = lines
	return item
}

// A likeness is what the steps of one fold have in common.
type likeness struct {
	action     Action
	typ, notes string
	diff       [sha256.Size]byte
}

func fold(steps []*runtime.Step, detail Detail, compare func(*runtime.Step) comparison) []Fold {
	var folds []Fold
	places := map[likeness]int{}
	add := func(item Item, s *runtime.Step) {
		item.Lines = detail.Abridge(item.Lines)
		folds = append(folds, Fold{Item: item, Steps: []*runtime.Step{s}})
	}
	for _, s := range steps {
		c := compare(s)
		// Lines in the head are an imported object, or arguments that outputs stand in for.
		if detail != Folded || len(c.head.Lines) > 0 || s.Import != "" {
			add(c.item(), s)
			continue
		}
		shared := diff.Share(c.before, c.after, c.options)
		like := likeness{c.head.Action, s.Address.Type, fmt.Sprintf("%q", c.head.Notes), shared.Digest}
		if i, found := places[like]; found && !shared.Secret {
			folds[i].join(s, shared)
			continue
		}
		if !shared.Secret {
			places[like] = len(folds)
		}
		if shared.Whole {
			add(c.with(shared.Lines), s)
		} else {
			add(c.item(), s)
		}
	}
	return folds
}

// join adds a step. From the second on, the lines no longer tell of the first one's object.
func (f *Fold) join(s *runtime.Step, shared diff.Shared) {
	if len(f.Steps) == 1 {
		f.Lines = Folded.Abridge(shared.Lines)
	}
	f.Steps = append(f.Steps, s)
}

func nameOf(s *runtime.Step) string { return Name(s.Address, s.Deposed) }

// mostHeadings is the number of steps up to which each step of a fold has its own heading.
const mostHeadings = 8

// Headings returns what follows the action on each of the fold's unindented lines, and the
// indented lines that then say which steps it stands for.
func (f Fold) Headings() (headings, members []string) {
	if len(f.Steps) > mostHeadings {
		headings = []string{fmt.Sprintf("%d of %s, each in the same way", len(f.Steps), f.Steps[0].Address.Type)}
		if f.listedBelow != "" {
			return headings, []string{fmt.Sprintf("# %s and the others that are listed with it under %s, below", f.Name, f.listedBelow)}
		}
		return headings, listAddresses(f.Steps)
	}
	for _, s := range f.Steps {
		headings = append(headings, nameOf(s))
	}
	if len(f.Steps) > 1 {
		members = []string{fmt.Sprintf("# each of these %d in the same way", len(f.Steps))}
	}
	return headings, members
}

// ListOnce spares a fold of drift its list of addresses where a fold of changes, which is
// written below it, has the same list. That is usual, since a plan undoes drift.
func ListOnce(drift, changes []Fold) {
	startedBy := make(map[*runtime.Step]Fold, len(changes))
	for _, f := range changes {
		startedBy[f.Steps[0]] = f
	}
	for i, f := range drift {
		if change := startedBy[f.Steps[0]]; slices.Equal(f.Steps, change.Steps) {
			drift[i].listedBelow = change.Action.Word
		}
	}
}

// Imports reports whether the fold's step adopts its object before it changes it.
func (f Fold) Imports() bool {
	return f.Steps[0].Import != "" && f.Action != Import && f.Action != Drifted && f.Action != Gone
}

// Names names the fold's steps in a few words.
func (f Fold) Names() string {
	names := make([]string, len(f.Steps))
	for i, s := range f.Steps {
		names[i] = nameOf(s)
	}
	return text.Some(names)
}

// Gist says in a few words what the fold is about, and may be empty.
func (f Fold) Gist() string {
	gist := slices.Clone(f.Notes)
	if f.Steps[0].Decision == runtime.Update && f.Action != Gone || f.Action == Drifted {
		if names := changedNames(f.Lines); len(names) > 0 {
			gist = append(gist, text.UpTo(5, names))
		}
	}
	return strings.Join(gist, "; ")
}

// changedNames returns the names of the attributes that lines change.
func changedNames(lines []diff.Line) []string {
	var names []string
	for _, l := range lines {
		if name, _, labelled := strings.Cut(l.Text, " = "); labelled && l.Depth == 0 && l.Op != diff.Keep {
			names = append(names, strings.TrimRight(name, " "))
		}
	}
	return slices.Compact(names)
}
