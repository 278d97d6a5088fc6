package unary

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"testing"

	"golang.org/x/net/http2"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/wrapperspb"
)

func listen(t *testing.T) (net.Listener, *Conn) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	socket, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	c := New(socket)
	t.Cleanup(func() { c.Close(); listener.Close() })
	return listener, c
}

// serve answers each call, through gRPC's own server, with what handle makes of its bytes.
func serve(t *testing.T, handle func(context.Context, []byte) ([]byte, error), opts ...grpc.ServerOption) (*grpc.Server, *Conn) {
	server := grpc.NewServer(append(opts, grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
		var request wrapperspb.BytesValue
		if err := stream.RecvMsg(&request); err != nil {
			return err
		}
		reply, err := handle(stream.Context(), request.Value)
		if err != nil {
			return err
		}
		return stream.SendMsg(wrapperspb.Bytes(reply))
	}))...)
	listener, c := listen(t)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	return server, c
}

func echo(_ context.Context, data []byte) ([]byte, error) { return data, nil }

func ask(ctx context.Context, c *Conn, data []byte) ([]byte, error) {
	var reply wrapperspb.BytesValue
	err := c.Invoke(ctx, "/test.Service/Method", wrapperspb.Bytes(data), &reply)
	return reply.Value, err
}

func echoes(ctx context.Context, c *Conn, data []byte) error {
	got, err := ask(ctx, c, data)
	if err == nil && !bytes.Equal(got, data) {
		return fmt.Errorf("%d bytes came back as %d others", len(data), len(got))
	}
	return err
}

func TestConcurrentCallsOfAnySizeGetTheirOwnReplies(t *testing.T) {
	for name, start := range map[string]func(*testing.T) *Conn{
		"gRPC": func(t *testing.T) *Conn { _, c := serve(t, echo); return c },
		"gRPC, two calls at once and no header table": func(t *testing.T) *Conn {
			_, c := serve(t, echo, grpc.MaxConcurrentStreams(2), grpc.HeaderTableSize(0))
			return c
		},
		"net/http, small windows": func(t *testing.T) *Conn {
			listener, c := listen(t)
			server := &http.Server{Protocols: new(http.Protocols), HTTP2: &http.HTTP2Config{MaxReceiveBufferPerStream: 10_000}}
			server.Protocols.SetUnencryptedHTTP2(true)
			server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("Trailer", "Grpc-Status")
				_, _ = io.Copy(w, r.Body)
				w.Header().Set("Grpc-Status", "0")
			})
			go func() { _ = server.Serve(listener) }()
			t.Cleanup(func() { server.Close() })
			return c
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := start(t)
			var calls errgroup.Group
			for i := range 40 {
				size := []int{0, 1, frameSize - 8, defaultWindow, 300_000}[i%5]
				calls.Go(func() error { return echoes(t.Context(), c, bytes.Repeat([]byte{byte(i)}, size)) })
			}
			if err := calls.Wait(); err != nil {
				t.Fatal(err)
			}
		})
	}
}

func TestAnErrorKeepsItsCodeAndText(t *testing.T) {
	const text = "100% é\nnot+here"
	_, c := serve(t, func(context.Context, []byte) ([]byte, error) { return nil, status.Error(codes.Unimplemented, text) })
	if _, err := ask(t.Context(), c, nil); status.Code(err) != codes.Unimplemented || status.Convert(err).Message() != text {
		t.Errorf("got %v", err)
	}
}

func TestARefusalInMidRequestLeavesTheConnectionUsable(t *testing.T) {
	_, c := serve(t, echo, grpc.MaxRecvMsgSize(200_000))
	for range 5 {
		if err := echoes(t.Context(), c, make([]byte, 1<<20)); status.Code(err) != codes.ResourceExhausted {
			t.Fatalf("got %v", err)
		}
		if err := echoes(t.Context(), c, make([]byte, 100_000)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestCancellingReachesTheServerAndNoOtherCall(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancelled := make(chan struct{})
	_, c := serve(t, func(ctx context.Context, data []byte) ([]byte, error) {
		if string(data) == "wait" {
			cancel()
			<-ctx.Done()
			close(cancelled)
		}
		return data, nil
	})
	if _, err := ask(ctx, c, []byte("wait")); status.Code(err) != codes.Canceled {
		t.Errorf("got %v", err)
	}
	<-cancelled
	if err := echoes(t.Context(), c, []byte("next")); err != nil {
		t.Error(err)
	}
}

func TestAServerThatNeverReadsHoldsUpNoCancelledCall(t *testing.T) {
	ours, theirs := net.Pipe()
	c := New(ours)
	defer c.Close()
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		_ = http2.NewFramer(theirs, nil).WriteSettings()
		// The first frame of the request shows that the call is waiting for room.
		_, _ = io.ReadFull(theirs, make([]byte, frameSize))
		cancel()
	}()
	if _, err := ask(ctx, c, make([]byte, 1<<20)); status.Code(err) != codes.Canceled {
		t.Errorf("got %v", err)
	}
}

func TestAServerThatEnds(t *testing.T) {
	for name, graceful := range map[string]bool{"at once": false, "gracefully": true} {
		t.Run(name, func(t *testing.T) {
			running, release := make(chan struct{}), make(chan struct{})
			server, c := serve(t, func(_ context.Context, data []byte) ([]byte, error) {
				if string(data) == "wait" {
					close(running)
					<-release
				}
				return data, nil
			})
			done := make(chan error)
			go func() { done <- echoes(t.Context(), c, []byte("wait")) }()
			<-running
			want := codes.Unavailable
			if graceful {
				want = codes.OK
				go server.GracefulStop()
			} else {
				server.Stop()
			}
			var refused error
			for refused == nil {
				refused = echoes(t.Context(), c, nil)
			}
			close(release)
			if err := <-done; status.Code(err) != want || status.Code(refused) != codes.Unavailable {
				t.Error(errors.Join(err, refused))
			}
		})
	}
}
