package local

import (
	"context"
	"errors"
	"net"
	"time"

	"ampsim/bynet"
)

// published is a node's listener together with a second one, which it does not advertise. A client
// that comes in there has its AMP sessions relayed, as through any forwarded port.
type published struct {
	net.Listener
	public net.Listener
	inbox  *bynet.Inbox
}

func publish(ctx context.Context, own net.Listener, address string) (net.Listener, error) {
	public, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, errors.Join(err, own.Close())
	}
	p := published{own, public, bynet.NewInbox()}
	go p.collect(own)
	go p.collect(public)
	return p, nil
}

func (p published) collect(from net.Listener) {
	for {
		switch conn, err := from.Accept(); {
		case err == nil:
			p.inbox.Take(conn)
		case errors.Is(err, net.ErrClosed):
			return
		default:
			time.Sleep(watchInterval) // running out of file descriptors passes
		}
	}
}

func (p published) Accept() (net.Conn, error) { return p.inbox.Accept() }
func (p published) Close() error {
	return errors.Join(p.Listener.Close(), p.public.Close(), p.inbox.Close())
}
