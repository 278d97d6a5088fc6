package browser

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"testing"
	"time"
)

// A Tab is the page of a running Chromium. It speaks the DevTools protocol over two pipes,
// on which each message is JSON and a zero byte. Whatever goes wrong fails the test.
type Tab struct {
	t       testing.TB
	send    *os.File
	receive *bufio.Reader
	session string
	calls   int
}

type params = map[string]any

// Start starts Chromium with an empty tab, and ends it with the test.
func Start(t testing.TB) *Tab {
	t.Helper()
	in, send, inErr := os.Pipe()
	receive, out, outErr := os.Pipe()
	cmd := Command(t, "--remote-debugging-pipe", "about:blank")
	cmd.ExtraFiles = []*os.File{in, out}
	if err := errors.Join(inErr, outErr, cmd.Start(), in.Close(), out.Close()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		// Chromium exits once the pipe is closed, and stops writing to its profile.
		_ = send.Close()
		_ = cmd.Wait()
		_ = receive.Close()
	})
	tab := &Tab{t: t, send: send, receive: bufio.NewReader(receive)}
	var ids struct{ TargetID, SessionID string }
	tab.call("Target.createTarget", params{"url": "about:blank"}, &ids)
	tab.call("Target.attachToTarget", params{"targetId": ids.TargetID, "flatten": true}, &ids)
	tab.session = ids.SessionID
	return tab
}

func (tab *Tab) call(method string, p params, result any) {
	tab.t.Helper()
	if err := tab.try(method, p, result); err != nil {
		tab.t.Fatalf("%s: %v", method, err)
	}
}

func (tab *Tab) try(method string, p params, result any) error {
	tab.calls++
	request := params{"id": tab.calls, "method": method, "params": p}
	if tab.session != "" {
		request["sessionId"] = tab.session
	}
	data, err := json.Marshal(request)
	if err != nil {
		return err
	}
	if _, err := tab.send.Write(append(data, 0)); err != nil {
		return err
	}
	for {
		data, err := tab.receive.ReadBytes(0)
		if err != nil {
			return err
		}
		var reply struct {
			ID     int
			Result json.RawMessage
			Error  *struct{ Message string }
		}
		switch err := json.Unmarshal(data[:len(data)-1], &reply); {
		case err != nil:
			return err
		case reply.ID != tab.calls: // an event
		case reply.Error != nil:
			return errors.New(reply.Error.Message)
		default:
			return json.Unmarshal(reply.Result, result)
		}
	}
}

// Open begins to load a URL afresh. Nothing of the page before it can be seen afterwards.
func (tab *Tab) Open(url string) {
	tab.t.Helper()
	tab.call("Page.navigate", params{"url": "about:blank"}, new(struct{}))
	tab.Want("location.href", "about:blank")
	tab.call("Page.navigate", params{"url": url}, new(struct{}))
}

// Eval returns the value of a JavaScript expression as a string. It waits for a promise.
func (tab *Tab) Eval(expression string) string {
	tab.t.Helper()
	value, err := tab.eval(expression)
	if err != nil {
		tab.t.Fatalf("%s: %v", expression, err)
	}
	return value
}

func (tab *Tab) eval(expression string) (string, error) {
	var reply struct {
		Result           struct{ Value string }
		ExceptionDetails *struct{ Exception struct{ Description string } }
	}
	script := fmt.Sprintf("Promise.resolve(%s).then(String)", expression)
	err := tab.try("Runtime.evaluate", params{"expression": script, "awaitPromise": true}, &reply)
	if reply.ExceptionDetails != nil {
		err = errors.New(reply.ExceptionDetails.Exception.Description)
	}
	return reply.Result.Value, err
}

// Want waits up to a minute for an expression to have that value. Until then it may also
// fail, as it does while a page loads.
func (tab *Tab) Want(expression, want string) {
	tab.t.Helper()
	deadline := time.Now().Add(time.Minute)
	for {
		got, err := tab.eval(expression)
		if err == nil && got == want {
			return
		}
		if time.Now().After(deadline) {
			tab.t.Fatalf("%s\nis   %q (%v)\nwant %q", expression, got, err, want)
		}
		time.Sleep(25 * time.Millisecond)
	}
}

// Resize gives the page that size, in CSS pixels.
func (tab *Tab) Resize(width, height int) {
	tab.t.Helper()
	tab.call("Emulation.setDeviceMetricsOverride", params{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false}, new(struct{}))
}

// Screenshot returns what is in view, as a PNG.
func (tab *Tab) Screenshot() []byte {
	tab.t.Helper()
	var shot struct{ Data []byte }
	tab.call("Page.captureScreenshot", params{}, &shot)
	return shot.Data
}
