package lsp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"sync"

	"go.lsp.dev/jsonrpc2"
)

// A client sends messages in the order of its calls, and lets a test choose a request's ID
// and take the answer later. It uses encoding/json, to check the server's own encoder.
type client struct {
	stream jsonrpc2.Stream
	lastID int
	// waiting holds a channel for the answer to each request, by its ID as text.
	waiting sync.Map
	closed  chan struct{}
}

// newClient returns a client that hands the parameters of each notification to notified.
func newClient(conn io.ReadWriteCloser, notified func(params []byte)) *client {
	c := &client{stream: jsonrpc2.NewStream(conn), closed: make(chan struct{})}
	go func() {
		defer close(c.closed)
		for {
			m, _, err := c.stream.Read(context.Background())
			if err != nil {
				return
			}
			switch m := m.(type) {
			case *jsonrpc2.Notification:
				notified(m.Params())
			case *jsonrpc2.Response:
				answer, _ := c.waiting.LoadAndDelete(fmt.Sprint(m.ID()))
				answer.(chan *jsonrpc2.Response) <- jsonrpc2.NewResponse(m.ID(), slices.Clone(m.Result()), m.Err())
			}
		}
	}()
	return c
}

// send writes a request whose id is an int or a string, or else a notification.
func (c *client) send(id any, method string, params any) error {
	data, err := json.Marshal(params)
	if err != nil {
		return err
	}
	var m jsonrpc2.Message = jsonrpc2.NewNotification(method, data)
	switch id := id.(type) {
	case int:
		m = jsonrpc2.NewCall(jsonrpc2.NewNumberID(int64(id)), method, data)
	case string:
		m = jsonrpc2.NewCall(jsonrpc2.NewStringID(id), method, data)
	}
	_, err = c.stream.Write(context.Background(), m)
	return err
}

// begin sends a request, and returns the function that waits for its answer.
func (c *client) begin(id any, method string, params any) (wait func(result any) error) {
	answer := make(chan *jsonrpc2.Response, 1)
	c.waiting.Store(fmt.Sprint(id), answer)
	err := c.send(id, method, params)
	return func(result any) error {
		if err != nil {
			return err
		}
		select {
		case <-c.closed:
			return io.ErrClosedPipe
		case m := <-answer:
			if m.Err() != nil || result == nil {
				return m.Err()
			}
			return json.Unmarshal(m.Result(), result)
		}
	}
}

// try sends a request, and waits for its answer.
func (c *client) try(method string, params, result any) error {
	c.lastID++
	return c.begin(c.lastID, method, params)(result)
}
