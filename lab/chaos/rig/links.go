package rig

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// link is a connection that obeys Links.
type link struct {
	net.Conn
	node *node
	// peer is the node that was dialled. It is empty if the connection was accepted.
	peer            string
	readBy, writeBy atomic.Pointer[time.Time]
	closed          chan struct{}
	closing         sync.Once
}

func (n *node) newLink(conn net.Conn, peer string) *link {
	return &link{Conn: conn, node: n, peer: peer, closed: make(chan struct{})}
}

func (n *node) dial(ctx context.Context, address string) (net.Conn, error) {
	peer := n.Names[address]
	if peer == "" {
		return nil, fmt.Errorf("%q is no address of this cluster", address)
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	return n.newLink(conn, peer), nil
}

type tappedListener struct {
	net.Listener
	node *node
}

func (l tappedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &tap{Conn: l.node.newLink(conn, ""), node: l.node}, nil
}

// pass waits until bytes can flow, or the deadline comes.
func (l *link) pass(deadline *time.Time, blocked func(Links) bool) error {
	for {
		order := l.node.order.Load()
		if !blocked(order.Links) && !slices.Contains(order.Links.Cut, l.peer) {
			return nil
		}
		l.node.feel(order, OnLinks)
		var late <-chan time.Time
		if deadline != nil && !deadline.IsZero() {
			late = time.After(time.Until(*deadline))
		}
		select {
		case <-order.replaced:
		case <-l.closed:
			return net.ErrClosed
		case <-late:
			l.Close() // bytes have gone missing from the stream
			return os.ErrDeadlineExceeded
		}
	}
}

func (l *link) Read(p []byte) (int, error) {
	n, err := l.Conn.Read(p)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return n, err
	}
	if err := l.pass(l.readBy.Load(), func(links Links) bool { return links.Deaf }); err != nil {
		return 0, err
	}
	return n, err
}

func (l *link) Write(p []byte) (int, error) {
	if err := l.pass(l.writeBy.Load(), func(links Links) bool { return links.Mute }); err != nil {
		return 0, err
	}
	order := l.node.order.Load()
	if delay := order.Links.Delay; delay > 0 {
		l.node.feel(order, OnLinks)
		time.Sleep(rand.N(delay))
	}
	if odds := order.Links.ResetOneIn; odds > 0 && rand.N(odds) == 0 {
		l.node.feel(order, OnLinks)
		written, _ := l.Conn.Write(p[:rand.N(len(p)+1)])
		_ = l.Conn.(*net.TCPConn).SetLinger(0)
		l.Close()
		return written, &net.OpError{Op: "write", Net: "tcp", Err: syscall.ECONNRESET}
	}
	return l.Conn.Write(p)
}

func (l *link) Close() error {
	l.closing.Do(func() { close(l.closed) })
	return l.Conn.Close()
}

func (l *link) SetDeadline(t time.Time) error {
	return errors.Join(l.SetReadDeadline(t), l.SetWriteDeadline(t))
}

func (l *link) SetReadDeadline(t time.Time) error {
	l.readBy.Store(&t)
	return l.Conn.SetReadDeadline(t)
}

func (l *link) SetWriteDeadline(t time.Time) error {
	l.writeBy.Store(&t)
	return l.Conn.SetWriteDeadline(t)
}
