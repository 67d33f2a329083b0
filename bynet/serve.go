package bynet

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"sync"
	"time"

	"ampsim/internal/dberr"
)

// Channels says who takes the connections of each channel. The taker closes them.
type Channels map[Channel]func(net.Conn)

// Serve admits connections until ctx ends.
func (n Network) Serve(ctx context.Context, listener net.Listener, channels Channels) error {
	defer context.AfterFunc(ctx, func() { listener.Close() })()
	for {
		raw, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return nil
		}
		if err != nil {
			// Running out of file descriptors passes, and must not let a stranger stop the node.
			slog.Warn("cannot accept a connection", "error", err)
			time.Sleep(heartbeat)
			continue
		}
		go func() {
			conn, channel, err := n.admit(raw)
			if take := channels[channel]; err == nil && take != nil {
				take(conn)
				return
			}
			if errors.Is(err, ErrStranger) {
				slog.Warn("refused a connection", "from", raw.RemoteAddr(), "error", err)
			}
			raw.Close()
		}()
	}
}

// Handlers answers calls, by method number.
type Handlers map[byte]func(context.Context, *Conn) error

// Handle makes f answer the method.
func (m Method[Q, R]) Handle(handlers Handlers, f func(context.Context, Q) (R, error)) {
	handlers[byte(m)] = func(ctx context.Context, conn *Conn) error {
		var request Q
		if err := conn.in.decode(&request); err != nil {
			return err
		}
		reply, err := f(ctx, request)
		return conn.finish(&reply, err)
	}
}

// Handle makes f answer the stream.
func (s Stream[Q, P]) Handle(handlers Handlers, f func(_ context.Context, _ Q, send func(P) error) error) {
	handlers[byte(s)] = func(ctx context.Context, conn *Conn) error {
		var request Q
		if err := conn.in.decode(&request); err != nil {
			return err
		}
		return conn.finish(nil, f(ctx, request, func(part P) error { return conn.write(tagPart, &part) }))
	}
}

func (c *Conn) finish(reply any, err error) error {
	if err == nil {
		return c.write(tagReply, reply)
	}
	refusal, ok := errors.AsType[*dberr.Error](err)
	switch {
	case ok:
	case IsLinkError(err), errors.Is(err, context.Canceled):
		refusal = dberr.New(dberr.Unavailable, "The work was interrupted: %v.", err)
	default:
		slog.Error("a request failed", "error", err)
		refusal = dberr.New(dberr.Internal, "A node failed: %v.", err)
	}
	return c.write(tagError, refusal)
}

// Answer serves the calls on one connection until it closes or sends a bad frame. A handler's
// context ends when its caller goes away.
func (handlers Handlers) Answer(ctx context.Context, socket net.Conn) {
	conn := newConn(socket)
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	context.AfterFunc(ctx, conn.Close)
	pulse := newPulse(conn, hangUp)
	for {
		tag, err := conn.in.next()
		if err == nil {
			err = errors.New("unknown method")
			if handle := handlers[tag]; handle != nil {
				pulse.set(true)
				err = handle(ctx, conn)
				pulse.set(false)
			}
		}
		if err != nil {
			if _, network := errors.AsType[net.Error](err); err != io.EOF && !network && !IsLinkError(err) { //nolint:errorlint // a wrapped EOF is a truncated frame
				slog.Warn("closed a connection", "from", socket.RemoteAddr(), "error", err)
			}
			return
		}
	}
}

// pulse sends heartbeats while a handler runs. One that cannot be sent shows that the caller is gone.
type pulse struct {
	mu    sync.Mutex
	on    bool
	timer *time.Timer
}

func newPulse(conn *Conn, hangUp func()) *pulse {
	p := new(pulse)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer = time.AfterFunc(heartbeat, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if !p.on {
			return
		}
		if conn.write(tagWorking, nil) != nil {
			hangUp()
			return
		}
		p.timer.Reset(heartbeat)
	})
	return p
}

func (p *pulse) set(on bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.on = on; on {
		p.timer.Reset(heartbeat)
	} else {
		p.timer.Stop()
	}
}

// Inbox hands a channel's connections to a library that wants to accept them itself.
type Inbox struct {
	Conns  chan net.Conn
	closed chan struct{}
	close  sync.Once
}

// NewInbox returns an open Inbox.
func NewInbox() *Inbox { return &Inbox{Conns: make(chan net.Conn), closed: make(chan struct{})} }

// Take is the Inbox's entry in Channels.
func (b *Inbox) Take(conn net.Conn) {
	select {
	case b.Conns <- conn:
	case <-b.closed:
		conn.Close()
	}
}

// Accept returns the next connection.
func (b *Inbox) Accept() (net.Conn, error) {
	select {
	case conn := <-b.Conns:
		return conn, nil
	case <-b.closed:
		return nil, net.ErrClosed
	}
}

// Close ends Accept, and leaves the node's port open.
func (b *Inbox) Close() error {
	b.close.Do(func() { close(b.closed) })
	return nil
}
