package markdown

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/engine/engine/cmd/internal/render/review"
	"github.com/engine/engine/cmd/internal/render/text"
	"github.com/engine/engine/internal/diag"
)

// A section is a heading over one fenced block. Unless it is urgent, it is collapsed.
type section struct {
	title   string
	urgent  bool
	entries []entry
}

// An entry is one thing to say, in a short and a long form.
type entry struct {
	// count is the number of steps or other things that it stands for.
	count       int
	short, long string
	// chosen is the form that there is room for, or empty.
	chosen string
}

func (s *section) add(e entry) { s.entries = append(s.entries, e) }

func (s *section) addLine(line string) { s.add(entry{count: 1, short: block(line), long: block(line)}) }

// addProse adds a message, whose first line is its short form.
func (s *section) addProse(message string) {
	lines := strings.Split(strings.TrimRight(message, "\n"), "\n")
	for i := range lines {
		lines[i] = indent + lines[i]
	}
	s.add(entry{count: 1, short: block(lines[0]), long: block(lines...)})
}

func (d *document) write(w io.Writer) error {
	sections := d.sections()
	for _, s := range sections {
		s.choose(func(e entry) string { return e.long })
	}
	whole := d.text(sections)
	if len(whole) > d.MaxBytes {
		if err := d.fit(sections); err != nil {
			return err
		}
		whole = d.text(sections)
	}
	_, err := io.WriteString(w, whole)
	return err
}

func (s *section) choose(form func(entry) string) {
	for i, e := range s.entries {
		s.entries[i].chosen = form(e)
	}
}

// fit chooses a form for each entry. Room goes first to the names in the urgent sections, then to
// their diffs, then to the other names, and then to those diffs.
func (d *document) fit(sections []*section) error {
	reserved := len(d.head) + len(d.apology())
	for _, s := range sections {
		s.choose(func(entry) string { return "" })
		total, _, _ := s.tally()
		reserved += len(s.frame(total, "", shortfall(total, total)))
	}
	room := d.MaxBytes - reserved
	if room < 0 {
		return diag.Errorf(diag.Pos{}, "usage", "the totals and headings of this plan do not fit in %s", text.Count(d.MaxBytes, "byte")).
			WithHint("Give -max-bytes %d or more.", d.enough(reserved))
	}
	for _, urgent := range []bool{true, false} {
		tier := slices.DeleteFunc(slices.Clone(sections), func(s *section) bool { return s.urgent != urgent })
		room = share(tier, room, (*section).name)
		room = share(tier, room, (*section).expand)
	}
	return nil
}

// enough returns a limit that holds what is reserved, though the apology then names a longer number.
func (d *document) enough(reserved int) int {
	return reserved - len(fmt.Sprint(d.MaxBytes)) + len(fmt.Sprint(reserved)) + 1
}

// share offers each section an equal part of room, so that thousands of destroys cannot crowd
// out one finding, and then offers what is left to each in turn. It returns what nobody took.
func share(sections []*section, room int, take func(s *section, room int) int) int {
	part := room / max(1, len(sections))
	for _, s := range sections {
		room -= take(s, part)
	}
	for _, s := range sections {
		room -= take(s, room)
	}
	return room
}

// name gives entries their short form while there is room, and returns what that took.
func (s *section) name(room int) (used int) {
	for i, e := range s.entries {
		if e.chosen == "" && used+len(e.short) <= room {
			s.entries[i].chosen = e.short
			used += len(e.short)
		}
	}
	return used
}

// expand is [section.name] for the long form of those that have the short one.
func (s *section) expand(room int) (used int) {
	for i, e := range s.entries {
		if more := len(e.long) - len(e.chosen); e.chosen != "" && used+more <= room {
			s.entries[i].chosen = e.long
			used += more
		}
	}
	return used
}

// tally counts all that the section stands for, what of it is only named, and what is left out.
func (s *section) tally() (total, shortened, omitted int) {
	for _, e := range s.entries {
		total += e.count
		if e.chosen == "" {
			omitted += e.count
		} else if e.chosen != e.long {
			shortened += e.count
		}
	}
	return total, shortened, omitted
}

func (d *document) text(sections []*section) string {
	var body strings.Builder
	complete := true
	for _, s := range sections {
		var lines strings.Builder
		for _, e := range s.entries {
			lines.WriteString(e.chosen)
		}
		total, shortened, omitted := s.tally()
		complete = complete && shortened+omitted == 0
		body.WriteString(s.frame(total, lines.String(), shortfall(shortened, omitted)))
	}
	if complete {
		return d.head + body.String()
	}
	return d.head + d.apology() + body.String()
}

func (d *document) apology() string {
	return fmt.Sprintf("\n> Parts are left out to fit %d bytes, as the headings say. `engine show -full FILE` prints the whole plan.\n", d.MaxBytes)
}

// shortfall returns what a heading says of the entries that are not whole.
func shortfall(shortened, omitted int) string {
	counts := review.Totals(review.Total{N: omitted, What: "left out"}, review.Total{N: shortened, What: "without details"})
	if counts == "" {
		return ""
	}
	return ": " + counts
}

func (s *section) frame(total int, lines, shortfall string) string {
	heading := fmt.Sprintf("%s (%d)%s", s.title, total, shortfall)
	fenced := "```diff\n" + strings.TrimRight(lines, "\n") + "\n```\n"
	if s.urgent {
		return "\n#### " + heading + "\n\n" + fenced
	}
	return "\n<details><summary>" + heading + "</summary>\n\n" + fenced + "\n</details>\n"
}
