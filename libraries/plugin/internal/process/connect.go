package process

import (
	"context"
	"net"
	"runtime"

	goplugin "github.com/hashicorp/go-plugin"
	"google.golang.org/protobuf/proto"

	"github.com/engine/engine/libraries/plugin/internal/unary"
	"github.com/engine/engine/libraries/plugin/internal/wire"
)

// Elsewhere the socket is in a folder that only this user can enter.
const needsTLS = runtime.GOOS == "windows"

// connect starts the provider. go-plugin's own connection carries its prints and
// the request to exit, and the calls too where they need TLS.
func (p *Process) connect(client *goplugin.Client) error {
	protocol, err := client.Client()
	if err != nil {
		return err
	}
	p.Conn.Version = client.NegotiatedVersion()
	if needsTLS {
		conn := protocol.(*goplugin.GRPCClient).Conn
		p.Conn.Invoke = func(ctx context.Context, path string, request, reply proto.Message) error {
			return conn.Invoke(ctx, path, request, reply)
		}
		return nil
	}
	address, err := client.Start() // it has started, so this only tells where
	if err != nil {
		return err
	}
	return p.dial(address.Network(), address.String())
}

func (p *Process) dial(network, address string) error {
	socket, err := net.DialTimeout(network, address, Grace)
	if err != nil {
		return err
	}
	p.direct = unary.New(socket)
	p.Conn.Invoke = p.direct.Invoke
	return nil
}

// Attach connects to a provider that is already running. Close leaves it running.
func Attach(network, address string, version int) (*Process, error) {
	p := &Process{Conn: wire.Conn{Version: version}}
	if err := p.dial(network, address); err != nil {
		return nil, err
	}
	p.close = p.direct.Close
	return p, nil
}
