package bynet

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"testing"

	"ampsim/internal/dberr"
)

const (
	echo  Method[Bin, []byte] = 100
	count Stream[int, int]    = 101
	hang  Method[None, None]  = 102
)

var network = Network{Secret: []byte("the cluster's secret")}

type testNode struct {
	address         string
	hanging, hungUp chan struct{}
}

func startNode(t *testing.T) testNode {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	node := testNode{listener.Addr().String(), make(chan struct{}), make(chan struct{})}
	h := Handlers{}
	echo.Handle(h, func(_ context.Context, b Bin) ([]byte, error) {
		if len(b) == 0 {
			return nil, dberr.New(dberr.NoSuchObject, "nothing").WithWayOut("send something")
		}
		return b, nil
	})
	count.Handle(h, func(_ context.Context, n int, send func(int) error) (err error) {
		for i := 0; i < n && err == nil; i++ {
			err = send(i)
		}
		return err
	})
	hang.Handle(h, func(ctx context.Context, _ None) (None, error) {
		close(node.hanging)
		<-ctx.Done()
		close(node.hungUp)
		return None{}, ctx.Err()
	})
	go func() {
		_ = network.Serve(t.Context(), listener, Channels{Calls: func(c net.Conn) { h.Answer(t.Context(), c) }})
	}()
	return node
}

func mustEcho(t *testing.T, line Line, size int) {
	t.Helper()
	sent := bytes.Repeat([]byte("0123456"), size)[:size]
	if got, err := echo.Call(t.Context(), line, sent); err != nil || !bytes.Equal(got, sent) {
		t.Fatalf("echo of %d bytes: got %d, %v", size, len(got), err)
	}
}

func TestCallsRefusalsAndStreamsShareAConnection(t *testing.T) {
	conn, err := network.Connect(t.Context(), Place{Address: startNode(t).address}, Calls)
	if err != nil {
		t.Fatal(err)
	}
	for _, size := range []int{1, borrowAbove, borrowAbove + 1, 1 << 20} {
		mustEcho(t, conn, size)
	}
	if _, err := echo.Call(t.Context(), conn, nil); err == nil || err.Error() != "3807 nothing send something" || Transient(err) {
		t.Fatalf("refusal: %v", err)
	}
	if _, err := echo.Call(t.Context(), conn, make(Bin, MaxFrame)); dberr.CodeOf(err) != dberr.LimitExceeded {
		t.Fatalf("oversized request: %v", err)
	}
	parts, err := count.Open(t.Context(), conn, 3)
	for want := 0; err == nil; want++ {
		var got int
		if got, err = parts.Next(); err == nil && got != want || err != nil && want != 3 {
			t.Fatalf("part %d: got %d, %v", want, got, err)
		}
	}
	if !errors.Is(err, io.EOF) {
		t.Fatal(err)
	}
	mustEcho(t, conn, 1)
}

func TestAStreamThatIsCutOffDoesNotLookComplete(t *testing.T) {
	near, far := net.Pipe()
	go func() {
		_, _ = newConn(far).in.next()
		far.Close()
	}()
	parts, err := count.Open(t.Context(), newConn(near), 3)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := parts.Next(); errors.Is(err, io.EOF) || !Transient(err) {
		t.Fatalf("got %v", err)
	}
}

func TestABadFrameClosesOnlyItsConnection(t *testing.T) {
	node := startNode(t)
	good := &Peer{Network: network, Place: Place{Address: node.address}}
	mustEcho(t, good, 1)
	frame := func(size int, tag byte, body ...byte) []byte {
		return append(append(binary.BigEndian.AppendUint32(nil, uint32(size)), tag), body...)
	}
	for name, bad := range map[string][]byte{
		"oversized":       frame(MaxFrame+1, byte(echo)),
		"truncated":       frame(100, byte(echo), 0xc4, 98, 1, 2),
		"unknown method":  frame(1, 250, 0xc0),
		"claimed length":  frame(5, byte(echo), 0xc6, 0x7f, 0xff, 0xff, 0xff),
		"deep nesting":    frame(1<<20, byte(echo), bytes.Repeat([]byte{0x91}, 1<<20)...),
		"the wrong shape": frame(1, byte(echo), 0x80),
	} {
		socket, err := network.Dial(t.Context(), node.address, Calls)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = socket.Write(bad)
		if name == "truncated" {
			_ = socket.(*net.TCPConn).CloseWrite()
		}
		if answer, _ := io.ReadAll(socket); len(answer) > 0 {
			t.Errorf("%s: answered with %q", name, answer)
		}
		mustEcho(t, good, 1)
	}
}

func TestAPeerWithoutTheSecretGetsNowhere(t *testing.T) {
	node := startNode(t)
	if _, err := (Network{Secret: []byte("a guess")}).Connect(t.Context(), Place{Address: node.address}, Calls); !errors.Is(err, ErrStranger) {
		t.Fatalf("got %v", err)
	}
	// One that ignores the refusal, and sends a call anyway, hears only the greeting and a blank proof.
	raw, err := net.Dial("tcp", node.address)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := exchange(raw, greet(Calls, raw.RemoteAddr())); err != nil {
		t.Fatal(err)
	}
	_, _ = raw.Write(append(make([]byte, 32), 0, 0, 0, 3, byte(echo), 0xc4, 1, 'x'))
	if answer, _ := io.ReadAll(raw); len(bytes.Trim(answer, "\x00")) > 0 {
		t.Fatalf("answered with %q", answer)
	}
}

// distant is a loopback connection that claims to lead to another host.
type distant struct{ net.Conn }

func (distant) RemoteAddr() net.Addr { return &net.TCPAddr{IP: net.IPv4(192, 0, 2, 1)} }

func TestBeyondLoopbackIsTLS(t *testing.T) {
	remote := network
	remote.Dialer = func(_ context.Context, address string) (net.Conn, error) {
		conn, err := net.Dial("tcp", address)
		return distant{conn}, err
	}
	conn, err := remote.Connect(t.Context(), Place{Address: startNode(t).address}, Calls)
	if err != nil {
		t.Fatal(err)
	}
	mustEcho(t, conn, 100_000)
	if _, ok := conn.socket.(*tls.Conn); !ok {
		t.Fatalf("the connection is a %T", conn.socket)
	}
}

func TestAHandlerIsToldWhenItsCallerLeaves(t *testing.T) {
	node := startNode(t)
	ctx, leave := context.WithCancel(t.Context())
	wait := hang.Start(ctx, &Peer{Network: network, Place: Place{Address: node.address}}, None{})
	<-node.hanging
	leave()
	if _, err := wait(); !IsLinkError(err) {
		t.Fatalf("got %v", err)
	}
	<-node.hungUp
}
