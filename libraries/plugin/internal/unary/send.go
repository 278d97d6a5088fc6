package unary

import (
	"context"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"
	"google.golang.org/grpc/status"
)

// send opens a call, and queues its body as the server's windows allow. It stops
// early if the call or ctx ends.
func (c *Conn) send(ctx context.Context, path string, body []byte) (*call, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch c.await(ctx, func() bool { return c.refusal != nil || uint32(len(c.calls)) < c.maxCalls }); {
	case ctx.Err() != nil:
		return nil, status.FromContextError(ctx.Err()).Err()
	case c.refusal != nil:
		return nil, c.refusal
	}
	s := c.open(path)
	for len(body) > 0 {
		c.await(ctx, func() bool { return c.calls[s.id] != s || min(c.window, s.window) > 0 })
		if c.calls[s.id] != s { // the server answered early, and must not wait for the rest
			c.queue(c.framer.WriteRSTStream(s.id, http2.ErrCodeCancel))
			break
		}
		if ctx.Err() != nil {
			break
		}
		n := min(int64(len(body)), frameSize, c.window, s.window)
		c.queue(c.framer.WriteData(s.id, n == int64(len(body)), body[:n]))
		body, c.window, s.window = body[n:], c.window-n, s.window-n
	}
	return s, nil
}

func (c *Conn) open(path string) *call {
	s := &call{id: c.nextID, window: c.callWindow, done: make(chan struct{})}
	c.calls[s.id], c.nextID = s, c.nextID+2
	c.block.Reset()
	for _, field := range [...]hpack.HeaderField{
		{Name: ":method", Value: "POST"}, {Name: ":scheme", Value: "http"}, {Name: ":path", Value: path},
		{Name: ":authority", Value: "localhost"}, {Name: "content-type", Value: "application/grpc"}, {Name: "te", Value: "trailers"},
	} {
		_ = c.encoder.WriteField(field) // it writes to memory
	}
	c.queue(c.framer.WriteHeaders(http2.HeadersFrameParam{StreamID: s.id, BlockFragment: c.block.Bytes(), EndHeaders: true}))
	return s
}

// await waits, with the mutex held, until ready or the end of ctx.
func (c *Conn) await(ctx context.Context, ready func() bool) {
	if ready() {
		return
	}
	defer context.AfterFunc(ctx, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.room.Broadcast()
	})()
	for !ready() && ctx.Err() == nil {
		c.room.Wait()
	}
}

// queue takes the result of putting a frame in out, and has that sent.
func (c *Conn) queue(err error) {
	if err != nil {
		c.refuse(0, "cannot frame a request: "+err.Error())
	}
	select {
	case c.queued <- struct{}{}:
	default:
	}
}

// write is the only one to wait for the socket, so a frozen server holds up no caller.
func (c *Conn) write() {
	var batch []byte
	for {
		select {
		case <-c.queued:
		case <-c.broken:
			return
		}
		c.mu.Lock()
		batch = append(batch[:0], c.out.Bytes()...)
		c.out.Reset()
		c.mu.Unlock()
		if len(batch) == 0 {
			continue
		}
		if _, err := c.socket.Write(batch); err != nil {
			return // read takes the replies that did come, and then fails too
		}
	}
}
