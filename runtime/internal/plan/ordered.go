package plan

import (
	"runtime"

	"golang.org/x/sync/errgroup"
)

// A sink takes the next piece of a payload, and may keep it.
type sink func(piece []byte) error

// An encoder makes one stretch of a payload.
type encoder func(out sink) error

// mostHeld is the number of bytes at which an encoder stops to pass on what it has made.
const mostHeld = 2 << 20

// encodeInOrder runs encoders side by side, and gives out their pieces as if they had run one
// after another. One that is ahead of its turn waits, so little is in memory at any time.
func encodeInOrder(out sink, encoders []encoder) error {
	var g errgroup.Group
	g.SetLimit(runtime.GOMAXPROCS(0))
	previous := make(chan struct{})
	close(previous)
	for _, encode := range encoders {
		h := holder{out: out, turn: previous}
		done := make(chan struct{})
		previous = done
		g.Go(func() error {
			defer close(done)
			err := encode(h.hold)
			<-h.turn // even after a failure, or the next encoder would overtake the earlier ones
			if err != nil {
				return err
			}
			return h.flush()
		})
	}
	return g.Wait()
}

// A holder keeps the pieces of one encoder until its turn.
type holder struct {
	out    sink
	turn   <-chan struct{} // closed when all earlier encoders are done
	pieces [][]byte
	size   int
}

func (h *holder) hold(piece []byte) error {
	h.pieces = append(h.pieces, piece)
	h.size += len(piece)
	if h.size < mostHeld {
		return nil
	}
	return h.flush()
}

func (h *holder) flush() error {
	<-h.turn
	for _, piece := range h.pieces {
		if err := h.out(piece); err != nil {
			return err
		}
	}
	h.pieces = nil
	h.size = 0
	return nil
}
