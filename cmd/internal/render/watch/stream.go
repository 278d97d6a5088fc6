package watch

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"
)

// pause is the least time between two reports, which gathers the changes of a fast run.
const pause = 100 * time.Millisecond

// A cursor says how much of the board a browser has been sent.
type cursor struct{ version, sheets, problems int }

// A report is what has changed, as the page's script reads it.
type report struct {
	// Now is the time since the board was opened, in milliseconds.
	Now      int64        `json:"now"`
	Run      runReport    `json:"run"`
	Steps    []stepReport `json:"steps"`
	Problems []problem    `json:"problems"`
}

// news is all that one browser lacks.
type news struct {
	sheets []func() ([]byte, error)
	report report
	// more is closed once there is more.
	more <-chan struct{}
}

// read returns what is new since the cursor, and moves that on.
func (b *Board) read(at *cursor) news {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.changed == nil {
		b.changed = make(chan struct{})
	}
	n := news{sheets: slices.Clone(b.sheets[at.sheets:]), more: b.changed, report: report{
		Now: time.Since(b.opened).Milliseconds(), Run: b.course.report(),
		Steps: b.steps.since(at.version), Problems: append([]problem{}, b.problems[at.problems:]...),
	}}
	*at = cursor{b.version, len(b.sheets), len(b.problems)}
	return n
}

// stream sends the board as server-sent events, until the run has ended or the browser has
// left. It holds no lock while it writes. Once hurry is closed, it makes no more pauses.
func stream(ctx context.Context, w http.ResponseWriter, board *Board, hurry <-chan struct{}) error {
	w.Header().Set("Content-Type", "text/event-stream")
	// A chunked body that the engine's exit cuts off is an error, at which a busy browser may
	// drop what it has yet to read. Without chunks, the body simply ends with its connection.
	w.Header().Set("Transfer-Encoding", "identity")
	var at cursor
	for {
		n := board.read(&at)
		if err := n.write(w); err != nil {
			return err
		}
		if err := http.NewResponseController(w).Flush(); err != nil || n.report.Run.Ended {
			return err
		}
		select {
		case <-time.After(pause):
		case <-hurry:
		}
		select {
		case <-n.more:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (n news) write(w io.Writer) error {
	for _, sheet := range n.sheets {
		if err := writeEvent(w, "sheet", sheet); err != nil {
			return err
		}
	}
	return writeEvent(w, "report", func() ([]byte, error) { return json.Marshal(n.report) })
}

// writeEvent relies on JSON having no line breaks, which would end the event.
func writeEvent(w io.Writer, name string, encode func() ([]byte, error)) error {
	data, err := encode()
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "event: %s\ndata: %s\n\n", name, data)
	return err
}
