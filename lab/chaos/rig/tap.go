package rig

import (
	"encoding/binary"
	"io"
	"net"
	"sync"

	"ampsim/bynet"
)

// The BYNET as it looks on loopback, where it is not encrypted.
const (
	channelOffset = len("BYNET/1\n")
	// Each side sends a greeting and a proof.
	handshakeSize = channelOffset + 2 + 16 + 32
	headerSize    = 5

	tagReply = 0
	tagError = 1
	tagPart  = 2
)

type frame []byte

func (f frame) size() int { return headerSize + int(binary.BigEndian.Uint32(f)) }
func (f frame) tag() byte { return f[headerSize-1] }

// tap is an accepted connection. If it carries calls, it has a point on each side of their replies.
type tap struct {
	net.Conn
	node *node

	// Only the reader uses these: the handshake so far, and the rest of the current request.
	heard, unread []byte
	// Only the writer uses these: how much it has sent, and the start of a frame.
	sent   int
	unsent frame

	mu           sync.Mutex
	carriesCalls bool
	method       byte
	// decisions is the node's count when the request came.
	decisions int64
	// unwanted counts the answers that a Plant keeps from the caller.
	unwanted int
}

func (t *tap) Read(p []byte) (n int, err error) {
	if missing := handshakeSize - len(t.heard); missing > 0 {
		n, err = t.Conn.Read(p[:min(missing, len(p))])
		if t.heard = append(t.heard, p[:n]...); n == missing {
			channel := bynet.Channel(t.heard[channelOffset])
			t.mu.Lock()
			defer t.mu.Unlock()
			t.carriesCalls = channel == bynet.Calls || channel == bynet.LeaderCalls
		}
		return n, err
	}
	if !t.carriesCalls {
		return t.Conn.Read(p)
	}
	for len(t.unread) == 0 {
		if t.unread, err = t.nextRequest(); err != nil {
			return 0, err
		}
	}
	n = copy(p, t.unread)
	t.unread = t.unread[n:]
	return n, nil
}

func (t *tap) nextRequest() ([]byte, error) {
	request := make(frame, headerSize)
	if _, err := io.ReadFull(t.Conn, request); err != nil {
		return nil, err
	}
	request = append(request, make([]byte, min(request.size()-headerSize, bynet.MaxFrame))...)
	if _, err := io.ReadFull(t.Conn, request[headerSize:]); err != nil {
		return nil, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.method, t.decisions = request.tag(), t.node.decisions.Load()
	return t.tamper(request)
}

func (t *tap) Write(p []byte) (int, error) {
	t.mu.Lock()
	framed := t.carriesCalls && t.sent >= handshakeSize
	t.sent += len(p)
	t.mu.Unlock()
	if !framed {
		return t.Conn.Write(p)
	}
	for t.unsent = append(t.unsent, p...); len(t.unsent) >= headerSize && len(t.unsent) >= t.unsent.size(); {
		answer := t.unsent[:t.unsent.size()]
		t.unsent = t.unsent[len(answer):]
		if err := t.answer(answer); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

func (t *tap) answer(answer frame) error {
	points, wanted := t.classify(answer)
	if !wanted {
		return nil
	}
	t.node.reach(points.before)
	defer t.node.reach(points.after)
	_, err := t.Conn.Write(answer)
	return err
}

func (t *tap) classify(answer frame) (points pair, wanted bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.unwanted > 0:
		if answer.tag() == tagReply || answer.tag() == tagError {
			t.unwanted--
		}
		return points, false
	case answer.tag() != tagReply:
	case t.node.Who != AMP && !t.node.elected.Load(): // it only passes the leader's answer on
	case t.method == byte(bynet.Execute) && t.decisions == t.node.decisions.Load(): // nothing was committed
	default:
		points = replyPoints[t.method]
	}
	return points, true
}
