package unary

import (
	"bufio"
	"cmp"
	"errors"
	"math"
	"net/url"
	"strconv"

	"golang.org/x/net/http2"
	"golang.org/x/net/http2/hpack"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// read takes the server's frames until the connection fails.
func (c *Conn) read() {
	defer close(c.broken)
	defer c.socket.Close()
	framer := http2.NewFramer(nil, bufio.NewReaderSize(c.socket, 64<<10))
	framer.ReadMetaHeaders = hpack.NewDecoder(defaultTableSize, nil)
	framer.SetReuseFrames()
	for c.receive(framer.ReadFrame()) {
	}
}

// receive reports whether more frames can follow.
func (c *Conn) receive(frame http2.Frame, err error) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if bad, ok := errors.AsType[http2.StreamError](err); ok {
		if s := c.calls[bad.StreamID]; s != nil {
			c.abandon(s, status.Errorf(codes.Internal, "bad reply: %v", err))
		}
		return true
	}
	if err != nil {
		c.refuse(0, "the connection was lost: "+err.Error())
		return false
	}
	header := frame.Header()
	if header.Type == http2.FrameData {
		if c.received += header.Length; c.received > receiveWindow/2 {
			c.queue(c.framer.WriteWindowUpdate(0, c.received))
			c.received = 0
		}
	}
	if header.StreamID == 0 {
		c.take(frame)
	} else if s := c.calls[header.StreamID]; s != nil {
		c.takeFor(s, frame)
	}
	return true
}

func (c *Conn) take(frame http2.Frame) {
	switch f := frame.(type) {
	case *http2.SettingsFrame:
		if !f.IsAck() {
			if !c.settled {
				c.settled, c.maxCalls = true, math.MaxUint32
			}
			_ = f.ForeachSetting(c.set) // set does not fail
			c.queue(c.framer.WriteSettingsAck())
			c.room.Broadcast()
		}
	case *http2.PingFrame:
		if !f.IsAck() {
			c.queue(c.framer.WritePing(true, f.Data))
		}
	case *http2.WindowUpdateFrame:
		c.window += int64(f.Increment)
		c.room.Broadcast()
	case *http2.GoAwayFrame:
		c.refuse(f.LastStreamID, "the server is shutting down")
	}
}

func (c *Conn) set(setting http2.Setting) error {
	switch setting.ID {
	case http2.SettingInitialWindowSize:
		for _, s := range c.calls {
			s.window += int64(setting.Val) - c.callWindow
		}
		c.callWindow = int64(setting.Val)
	case http2.SettingMaxConcurrentStreams:
		c.maxCalls = setting.Val
	case http2.SettingHeaderTableSize:
		c.encoder.SetMaxDynamicTableSizeLimit(min(setting.Val, defaultTableSize))
	}
	return nil
}

func (c *Conn) takeFor(s *call, frame http2.Frame) {
	switch f := frame.(type) {
	case *http2.DataFrame:
		if s.reply = append(s.reply, f.Data()...); f.StreamEnded() {
			c.end(s, status.Error(codes.Internal, "the reply has no status"))
		}
	case *http2.MetaHeadersFrame:
		if f.StreamEnded() {
			c.end(s, outcome(f.Fields))
		}
	case *http2.WindowUpdateFrame:
		s.window += int64(f.Increment)
		c.room.Broadcast()
	case *http2.RSTStreamFrame:
		c.end(s, status.Errorf(codes.Internal, "the server ended the call with %v", f.ErrCode))
	}
}

// outcome reads the status that ends a call.
func outcome(trailer []hpack.HeaderField) error {
	code, message := codes.Internal, ""
	for _, field := range trailer {
		switch field.Name {
		case "grpc-status":
			if n, err := strconv.ParseUint(field.Value, 10, 32); err == nil {
				code = codes.Code(n)
			}
		case "grpc-message":
			message = field.Value
		}
	}
	if code == codes.OK {
		return nil
	}
	if text, err := url.PathUnescape(message); err == nil {
		message = text
	}
	return status.Error(code, cmp.Or(message, "the reply gives no reason"))
}
