package bynet

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"time"
)

// Channel is what a connection is for. A node serves them all on one port.
type Channel byte

// The channels.
const (
	// Calls to a coordinator are passed on to the leader, as LeaderCalls, which go no further.
	Calls Channel = iota
	LeaderCalls
	Probe
	Relay
	Raft
	GossipPackets
	GossipStreams
)

// Network is what it takes to reach a cluster's nodes.
type Network struct {
	Secret []byte
	// Dialer replaces plain TCP when set.
	Dialer func(ctx context.Context, address string) (net.Conn, error)
	// Silence is how long a node may say nothing before it is taken for dead. Zero means DefaultSilence.
	Silence time.Duration
}

// DefaultSilence is long enough that a busy node is not taken for a frozen one.
const DefaultSilence = 5 * time.Second

// MaxSilence returns Silence, or its default.
func (n Network) MaxSilence() time.Duration { return cmp.Or(n.Silence, DefaultSilence) }

// ErrStranger means that the other end is not a node of this cluster.
var ErrStranger = errors.New("it does not hold this cluster's secret, or is not this version of ampsim")

// A greeting opens a connection in each direction. Each side then proves that it holds the secret by
// signing both greetings, the caller first, so that a stranger is given nothing to guess against.
type greeting [len(protocol) + 2 + 16]byte

const protocol = "BYNET/1\n"

func greet(channel Channel, peer net.Addr) (g greeting) {
	rest := g[copy(g[:], protocol):]
	rest[0] = byte(channel)
	if tcp, ok := peer.(*net.TCPAddr); ok && !tcp.IP.IsLoopback() {
		rest[1] = 1
	}
	rand.Read(rest[2:])
	return g
}

func (g *greeting) channel() Channel { return Channel(g[len(protocol)]) }
func (g *greeting) wantsTLS() bool   { return g[len(protocol)+1] != 0 }

// Dial opens an authenticated connection.
func (n Network) Dial(ctx context.Context, address string, channel Channel) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, n.MaxSilence())
	defer cancel()
	raw, err := n.dial(ctx, address)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { raw.Close() })()
	mine := greet(channel, raw.RemoteAddr())
	theirs, err := exchange(raw, mine)
	if err == nil {
		_, err = raw.Write(n.sign("caller", mine[:], theirs[:]))
	}
	if err == nil {
		err = expect(raw, n.sign("node", mine[:], theirs[:]))
	}
	if err != nil {
		raw.Close()
		return nil, err
	}
	if mine.wantsTLS() || theirs.wantsTLS() {
		return n.secure(raw, tls.Client)
	}
	return raw, nil
}

func (n Network) dial(ctx context.Context, address string) (net.Conn, error) {
	if n.Dialer != nil {
		return n.Dialer(ctx, address)
	}
	return new(net.Dialer).DialContext(ctx, "tcp", address)
}

// admit is the node's side of Dial.
func (n Network) admit(raw net.Conn) (net.Conn, Channel, error) {
	defer time.AfterFunc(n.MaxSilence(), func() { raw.Close() }).Stop()
	mine := greet(0, raw.RemoteAddr())
	theirs, err := exchange(raw, mine)
	if err != nil {
		return nil, 0, err
	}
	if err := expect(raw, n.sign("caller", theirs[:], mine[:])); err != nil {
		// A blank proof lets the caller tell a wrong secret from a node that died.
		_, _ = raw.Write(make([]byte, sha256.Size))
		return nil, 0, err
	}
	if _, err := raw.Write(n.sign("node", theirs[:], mine[:])); err != nil {
		return nil, 0, err
	}
	if mine.wantsTLS() || theirs.wantsTLS() {
		raw, err := n.secure(raw, tls.Server)
		return raw, theirs.channel(), err
	}
	return raw, theirs.channel(), nil
}

func exchange(conn net.Conn, mine greeting) (theirs greeting, err error) {
	if _, err := conn.Write(mine[:]); err != nil {
		return theirs, err
	}
	if _, err := io.ReadFull(conn, theirs[:]); err != nil {
		return theirs, err
	}
	if !bytes.HasPrefix(theirs[:], []byte(protocol)) {
		return theirs, ErrStranger
	}
	return theirs, nil
}

func expect(conn net.Conn, proof []byte) error {
	got := make([]byte, len(proof))
	if _, err := io.ReadFull(conn, got); err != nil {
		return err
	}
	if !hmac.Equal(got, proof) {
		return ErrStranger
	}
	return nil
}

func (n Network) sign(purpose string, parts ...[]byte) []byte {
	mac := hmac.New(sha256.New, n.Secret)
	mac.Write([]byte(purpose))
	mac.Write(bytes.Join(parts, nil))
	return mac.Sum(nil)
}

// secure wraps a connection in TLS. Both ends derive the same key from the secret, and accept no other.
func (n Network) secure(raw net.Conn, side func(net.Conn, *tls.Config) *tls.Conn) (net.Conn, error) {
	key := ed25519.NewKeyFromSeed(n.sign("tls"))
	public := key.Public().(ed25519.PublicKey)
	certificate, err := x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{}, public, key)
	if err != nil {
		raw.Close()
		return nil, fmt.Errorf("making a TLS certificate: %w", err)
	}
	return side(raw, &tls.Config{
		MinVersion:         tls.VersionTLS13,
		Certificates:       []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}},
		ClientAuth:         tls.RequireAnyClientCert,
		InsecureSkipVerify: true, // VerifyConnection pins the key instead
		VerifyConnection: func(state tls.ConnectionState) error {
			if !public.Equal(state.PeerCertificates[0].PublicKey) {
				return ErrStranger
			}
			return nil
		},
	}), nil
}
