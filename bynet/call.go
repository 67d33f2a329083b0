package bynet

import (
	"context"
	"io"
)

// Method is a call with a request Q and a reply R. Its value is its number on the wire.
type Method[Q, R any] byte

// Stream is a call whose answer is a series of parts P.
type Stream[Q, P any] byte

// None is the request or reply of a call that has none.
type None struct{}

// call is a request that has been sent.
type call struct {
	line    Line
	conn    *Conn
	unwatch func() bool
}

func start(ctx context.Context, line Line, method byte, request any) (*call, error) {
	conn, err := line.take(ctx)
	if err != nil {
		return nil, err
	}
	c := &call{line, conn, context.AfterFunc(ctx, conn.Close)}
	if err := conn.request(method, request); err != nil {
		c.end(err)
		return nil, err
	}
	return c, nil
}

func (c *call) end(err error) {
	if c.unwatch() && !IsLinkError(err) {
		c.line.give(c.conn)
	}
	c.conn = nil
}

// Call sends a request and waits for the reply.
func (m Method[Q, R]) Call(ctx context.Context, line Line, request Q) (R, error) {
	return m.Start(ctx, line, request)()
}

// CallOnce makes a connection for the one call.
func (m Method[Q, R]) CallOnce(ctx context.Context, n Network, place Place, channel Channel, request Q) (R, error) {
	peer := &Peer{Network: n, Place: place, Channel: channel}
	defer peer.Close()
	return m.Call(ctx, peer, request)
}

// Start sends a request and returns the function that waits for the reply, which must be called.
func (m Method[Q, R]) Start(ctx context.Context, line Line, request Q) func() (R, error) {
	c, err := start(ctx, line, byte(m), &request)
	return func() (reply R, _ error) {
		if err == nil {
			_, err = c.conn.answer(tagReply, &reply)
			c.end(err)
		}
		return reply, err
	}
}

// Parts is the answer to a Stream call.
type Parts[P any] struct{ call *call }

// Open sends a request. The caller closes the result.
func (s Stream[Q, P]) Open(ctx context.Context, line Line, request Q) (Parts[P], error) {
	c, err := start(ctx, line, byte(s), &request)
	return Parts[P]{c}, err
}

// Next returns the next part, or io.EOF after the last.
func (p Parts[P]) Next() (part P, err error) {
	if p.call.conn == nil {
		return part, io.EOF
	}
	more, err := p.call.conn.answer(tagPart, &part)
	if more {
		return part, nil
	}
	if p.call.end(err); err == nil {
		err = io.EOF
	}
	return part, err
}

// Close abandons the parts that have not been read.
func (p Parts[P]) Close() {
	if p.call.conn != nil {
		p.call.end(p.call.conn.broken(io.ErrClosedPipe))
	}
}
