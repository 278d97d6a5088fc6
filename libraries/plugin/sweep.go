package plugin

import (
	"bytes"
	"context"
	"io"
	"os"
	"time"

	"github.com/engine/engine/libraries/plugin/internal/wire"
)

// The plugin framework keeps the context of every call, tens of kilobytes, so that
// Stop can cancel it, and lets go of them only at Stop. Those of finished calls are
// cancelled already, so a Stop between calls frees them and does nothing else.
const (
	callsPerSweep = 250
	// sweepPatience is how long new calls are held back for the running ones to end.
	sweepPatience = 10 * time.Millisecond
)

// sweep sends that Stop, unless a call goes on running. It waits for the reply
// however long that takes: a Stop that was given up could still reach a stalled
// provider, and cancel the calls sent after it.
func (in *instance) sweep(s *server) {
	swept := false
	if in.awaitIdle(s) {
		reply, err := wire.Stop.Call(in.ctx, s.Conn, wire.Empty{})
		swept = err == nil && reply.Error == ""
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	if swept {
		s.served = 0
	}
	in.sweeping = false
	in.changed.Broadcast()
}

// awaitIdle reports whether the calls of s end within sweepPatience.
func (in *instance) awaitIdle(s *server) bool {
	ctx, cancel := context.WithTimeout(in.ctx, sweepPatience)
	defer cancel()
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.await(ctx, func() bool { return s.running == 0 })
}

// await reports whether ready came true before ctx ended. The caller holds the mutex.
func (in *instance) await(ctx context.Context, ready func() bool) bool {
	if ready() {
		return true
	}
	defer context.AfterFunc(ctx, func() {
		in.mu.Lock()
		defer in.mu.Unlock()
		in.changed.Broadcast()
	})()
	for !ready() && ctx.Err() == nil {
		in.changed.Wait()
	}
	return ready()
}

// onlyFramework reports whether the executable at path serves all its calls through
// the plugin framework. No other may be swept: the older SDK, for one, cancels for
// good a context that it gave to the provider's API client. Go keeps the names of
// functions even in a stripped executable.
func onlyFramework(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	const overlap = 64 // longer than any name
	found, buffer := false, make([]byte, 1<<20)
	for offset := int64(0); ; offset += int64(len(buffer) - overlap) {
		n, err := f.ReadAt(buffer, offset)
		has := func(name string) bool { return bytes.Contains(buffer[:n], []byte(name)) }
		if has("terraform-plugin-sdk") || has("terraform-plugin-mux") {
			return false
		}
		if found = found || has("terraform-plugin-framework/providerserver"); err != nil {
			return found && err == io.EOF
		}
	}
}
