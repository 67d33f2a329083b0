package bynet

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/vmihailenco/msgpack/v5"

	"ampsim/internal/dberr"
)

// A node that is working on a request says so every heartbeat. A caller that hears nothing for the
// network's Silence gives the connection up, so no wait on a frozen node lasts longer.
const heartbeat = 100 * time.Millisecond

// LinkError means that a connection failed. Whether the request took effect is unknown.
type LinkError struct {
	Address string
	Err     error
}

func (e *LinkError) Error() string { return fmt.Sprintf("no answer from %s: %v", e.Address, e.Err) }

// Is hides every cause but one: a closed socket's io.EOF must never pass for the end of a stream.
func (e *LinkError) Is(target error) bool { return target == ErrStranger && errors.Is(e.Err, target) }

// IsLinkError reports whether err's chain holds a LinkError.
func IsLinkError(err error) bool {
	_, ok := errors.AsType[*LinkError](err)
	return ok
}

// Transient reports whether a request may succeed if it is made again.
func Transient(err error) bool { return IsLinkError(err) || dberr.CodeOf(err) == dberr.Unavailable }

// Conn carries one call at a time.
type Conn struct {
	socket  net.Conn
	silence time.Duration
	in      frameReader

	writing sync.Mutex
	out     frameWriter
}

func newConn(socket net.Conn) *Conn {
	return &Conn{
		socket:  socket,
		silence: DefaultSilence,
		in:      frameReader{from: bufio.NewReader(socket), decoder: msgpack.NewDecoder(nil)},
		out:     frameWriter{encoder: msgpack.NewEncoder(nil)},
	}
}

// Place is where a node is: at an address, or behind the node there.
type Place struct {
	Address string
	// Relayed is the node's name, if Address is another's.
	Relayed string
}

// Connect opens a connection for calls.
func (n Network) Connect(ctx context.Context, place Place, channel Channel) (*Conn, error) {
	var socket net.Conn
	var err error
	if place.Relayed == "" {
		socket, err = n.Dial(ctx, place.Address, channel)
	} else {
		socket, err = n.DialThrough(ctx, place.Address, place.Relayed, channel)
	}
	if err != nil {
		return nil, &LinkError{place.Address, err}
	}
	conn := newConn(socket)
	conn.silence = n.MaxSilence()
	return conn, nil
}

// Close ends the connection, and any call on it.
func (c *Conn) Close() { c.socket.Close() }

func (c *Conn) broken(err error) error {
	c.Close()
	return &LinkError{c.socket.RemoteAddr().String(), err}
}

func (c *Conn) write(tag byte, message any) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	frame, err := c.out.build(tag, message)
	if err != nil {
		return dberr.New(dberr.LimitExceeded, "Cannot send a message: %v.", err)
	}
	if _, err := frame.WriteTo(c.socket); err != nil {
		return c.broken(err)
	}
	return nil
}

// request starts a call.
func (c *Conn) request(method byte, message any) error {
	if err := c.socket.SetWriteDeadline(time.Now().Add(c.silence)); err != nil {
		return c.broken(err)
	}
	return c.write(method, message)
}

// answer decodes the next answer into message if it has the wanted tag, and reports whether it had.
func (c *Conn) answer(want byte, message any) (bool, error) {
	for {
		if err := c.socket.SetReadDeadline(time.Now().Add(c.silence)); err != nil {
			return false, c.broken(err)
		}
		tag, err := c.in.next()
		switch {
		case err != nil:
		case tag == tagWorking:
			continue
		case tag == tagError:
			refusal := new(dberr.Error)
			if err = c.in.decode(refusal); err == nil {
				return false, refusal
			}
		case tag == want:
			err = c.in.decode(message)
		}
		if err != nil {
			return false, c.broken(err)
		}
		return tag == want, nil
	}
}

// Line is where a call gets its connection: a Conn, or a Peer's pool.
type Line interface {
	take(ctx context.Context) (*Conn, error)
	// give returns a connection on which the call has ended cleanly.
	give(*Conn)
}

func (c *Conn) take(context.Context) (*Conn, error) { return c, nil }
func (c *Conn) give(*Conn)                          {}

// Peer is a node that takes concurrent calls, each on a connection of its own.
type Peer struct {
	Network Network
	Place   Place
	Channel Channel

	mu     sync.Mutex
	idle   []*Conn
	closed bool
}

const maxIdleConns = 16

func (p *Peer) take(ctx context.Context) (*Conn, error) {
	p.mu.Lock()
	if last := len(p.idle) - 1; last >= 0 {
		defer p.mu.Unlock()
		conn := p.idle[last]
		p.idle = p.idle[:last]
		return conn, nil
	}
	p.mu.Unlock()
	return p.Network.Connect(ctx, p.Place, p.Channel)
}

func (p *Peer) give(conn *Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed || len(p.idle) == maxIdleConns {
		conn.Close()
		return
	}
	p.idle = append(p.idle, conn)
}

// Close closes the idle connections, and the others as their calls end.
func (p *Peer) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, conn := range p.idle {
		conn.Close()
	}
	p.idle, p.closed = nil, true
}
