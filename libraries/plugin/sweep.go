package plugin

import (
	"bytes"
	"io"
	"os"
	"time"
)

// The plugin framework keeps the context of every call, tens of kilobytes, so that
// Stop can cancel it, and lets go of them only at Stop. Those of finished calls are
// cancelled already, so a Stop between calls frees them and does nothing else.
const (
	callsPerSweep = 250
	// sweepPatience is how long new calls are held back for the running ones to end.
	sweepPatience = 10 * time.Millisecond
)

// sweep sends that Stop, unless a call goes on running. The caller holds the mutex.
func (in *instance) sweep(s *server) {
	in.sweeping = true
	defer func() {
		in.sweeping = false
		in.changed.Broadcast()
	}()
	late := false
	defer time.AfterFunc(sweepPatience, func() {
		in.mu.Lock()
		defer in.mu.Unlock()
		late = true
		in.changed.Broadcast()
	}).Stop()
	for s.running > 0 && !late {
		in.changed.Wait()
	}
	if s.running == 0 && s.stop(in.ctx) == nil {
		s.served = 0
	}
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
