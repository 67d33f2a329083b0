package bynet

import (
	"context"
	"errors"
	"io"
	"net"
)

// DialThrough opens a connection to a node by name, carried by the node at another address.
// So one published port serves a whole cluster.
func (n Network) DialThrough(ctx context.Context, address, name string, channel Channel) (net.Conn, error) {
	conn, err := n.Dial(ctx, address, Relay)
	if err != nil {
		return nil, err
	}
	if _, err := conn.Write(append([]byte{byte(channel)}, Label(name)...)); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

// Carry is the other end of DialThrough. It reaches only the nodes that addressOf knows.
func (n Network) Carry(ctx context.Context, from net.Conn, addressOf func(name string) string) {
	defer from.Close()
	var channel [1]byte
	if _, err := io.ReadFull(from, channel[:]); err != nil {
		return
	}
	if name, err := ReadLabel(from); err == nil && addressOf(name) != "" {
		if to, err := n.Dial(ctx, addressOf(name), Channel(channel[0])); err == nil {
			Join(ctx, from, to)
		}
	}
}

// Join passes bytes both ways until either connection closes or ctx ends, and then closes both.
func Join(ctx context.Context, a, b net.Conn) {
	ctx, stop := context.WithCancel(ctx)
	defer a.Close()
	defer b.Close()
	pass := func(to, from net.Conn) {
		defer stop()
		_, _ = io.Copy(to, from)
	}
	go pass(a, b)
	go pass(b, a)
	<-ctx.Done()
}

// Label encodes a short name, to open a connection with.
func Label(name string) []byte {
	name = name[:min(len(name), 255)]
	return append([]byte{byte(len(name))}, name...)
}

// ReadLabel reads a Label, and nothing after it.
func ReadLabel(from io.Reader) (string, error) {
	var label [256]byte
	_, err := io.ReadFull(from, label[:1])
	name := label[1 : 1+int(label[0])]
	if err == nil {
		_, err = io.ReadFull(from, name)
	}
	return string(name), err
}
