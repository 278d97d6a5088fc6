// Package unary makes unary gRPC calls over one local connection.
//
// A large plan is tens of thousands of small calls, on which gRPC's general client
// spends half of the engine's time. This one has no name resolution, balancing,
// retries, streaming or TLS. x/net/http2 does the framing and header coding.
package unary

import (
	"bytes"
	"context"
	"encoding/binary"
	"math"
	"net"
	"sync"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
)

const (
	// These hold until the server's settings say otherwise.
	defaultWindow    = 65535
	defaultTableSize = 4096
	frameSize        = 16384 // which every server takes
	// Replies are never held back, since each has a caller who waits for all of it.
	receiveWindow = math.MaxInt32
	prefixSize    = 5 // before a message: whether it is compressed, and its length
)

// A Conn is a connection to a gRPC server. It is safe for concurrent use.
type Conn struct {
	socket net.Conn
	queued chan struct{} // holds a token while out may have something to write
	broken chan struct{} // closed once the socket is of no more use

	mu       sync.Mutex
	room     sync.Cond // a call that waits to send may now be able to
	out      *bytes.Buffer
	framer   *http2.Framer // writes to out
	block    bytes.Buffer
	encoder  *hpack.Encoder // writes to block
	calls    map[uint32]*call
	nextID   uint32
	received uint32 // bytes since the connection's window was last restored
	refusal  error  // why no call can start

	// These are the server's limits. No call starts until its first settings have come.
	settled            bool
	window, callWindow int64
	maxCalls           uint32
}

// A call is one stream. The Conn's mutex guards it until done is closed.
type call struct {
	id     uint32
	window int64
	reply  []byte
	err    error
	done   chan struct{}
}

// New starts to speak HTTP/2 on socket, which it takes over.
func New(socket net.Conn) *Conn {
	c := &Conn{
		socket: socket, queued: make(chan struct{}, 1), broken: make(chan struct{}),
		out: bytes.NewBufferString(http2.ClientPreface), calls: map[uint32]*call{}, nextID: 1,
		window: defaultWindow, callWindow: defaultWindow,
	}
	c.room.L, c.framer, c.encoder = &c.mu, http2.NewFramer(c.out, nil), hpack.NewEncoder(&c.block)
	c.queue(c.framer.WriteSettings(http2.Setting{ID: http2.SettingEnablePush}, http2.Setting{ID: http2.SettingInitialWindowSize, Val: receiveWindow}))
	c.queue(c.framer.WriteWindowUpdate(0, receiveWindow-defaultWindow))
	go c.write()
	go c.read()
	return c
}

// Close ends the connection, and so fails the running calls.
func (c *Conn) Close() { c.socket.Close() }

// Invoke calls the method at path. Its errors are gRPC statuses; Unavailable says
// that the connection is lost.
func (c *Conn) Invoke(ctx context.Context, path string, request, reply proto.Message) error {
	body, err := proto.MarshalOptions{}.MarshalAppend(make([]byte, prefixSize, 256), request)
	if err != nil {
		return status.Errorf(codes.Internal, "cannot encode the request: %v", err)
	}
	binary.BigEndian.PutUint32(body[1:], uint32(len(body)-prefixSize))
	s, err := c.send(ctx, path, body)
	if err != nil {
		return err
	}
	select {
	case <-s.done:
	case <-ctx.Done():
		c.mu.Lock()
		c.abandon(s, status.FromContextError(ctx.Err()).Err())
		c.mu.Unlock()
	}
	switch {
	case s.err != nil:
		return s.err
	case len(s.reply) < prefixSize || s.reply[0] != 0 || int64(binary.BigEndian.Uint32(s.reply[1:])) != int64(len(s.reply)-prefixSize):
		return status.Error(codes.Internal, "the reply is not one uncompressed message")
	}
	if err := proto.Unmarshal(s.reply[prefixSize:], reply); err != nil {
		return status.Errorf(codes.Internal, "cannot decode the reply: %v", err)
	}
	return nil
}

// end gives s its outcome, unless it has one. The caller holds the mutex.
func (c *Conn) end(s *call, err error) {
	if c.calls[s.id] == s {
		delete(c.calls, s.id)
		s.err = err
		close(s.done)
		c.room.Broadcast()
	}
}

// abandon is end for a call that the server may still be serving.
func (c *Conn) abandon(s *call, err error) {
	if c.calls[s.id] == s {
		c.queue(c.framer.WriteRSTStream(s.id, http2.ErrCodeCancel))
		c.end(s, err)
	}
}

// refuse starts no more calls, and fails those after the one with the ID last.
func (c *Conn) refuse(last uint32, why string) {
	if c.refusal == nil {
		c.refusal = status.Error(codes.Unavailable, why)
	}
	for id, s := range c.calls {
		if id > last {
			c.end(s, c.refusal)
		}
	}
	c.room.Broadcast()
}
