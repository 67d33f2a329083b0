package gossip

import (
	"context"
	"net"
	"sync"
	"testing"
	"time"

	"ampsim/bynet"
)

// start returns a node, and the function that stops it and cuts its connections as death would.
func start(t *testing.T, name, address string, seeds ...string) (*Group, func()) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	g := New(Endpoint{
		Network: bynet.Network{Secret: []byte("secret")}, Listener: mortal{listener, ctx}, Advertise: listener.Addr().String(),
		Seeds: func() []string { return seeds },
	}, name)
	var serving sync.WaitGroup
	serving.Go(func() { _ = g.Serve(ctx, func() bynet.Identity { return bynet.Identity{} }, bynet.Channels{}) })
	t.Cleanup(serving.Wait)
	return g, func() {
		cancel()
		serving.Wait()
		listener.Close()
	}
}

type mortal struct {
	net.Listener
	life context.Context
}

func (m mortal) Accept() (net.Conn, error) {
	conn, err := m.Listener.Accept()
	if err == nil {
		context.AfterFunc(m.life, func() { conn.Close() })
	}
	return conn, err
}

func TestASeedThatRestartsAtItsAddressIsJoinedAgain(t *testing.T) {
	seed, stop := start(t, "pe0", "127.0.0.1:0")
	amp, _ := start(t, "amp0", "127.0.0.1:0", seed.Self.Address)
	for range 3 {
		// Left to itself, memberlist takes five seconds at the least to give up on the earlier run.
		for late := time.After(4 * time.Second); seed.Find("amp0") != amp.Self; {
			select {
			case <-seed.Changed:
			case <-late:
				t.Fatal("the seed has not heard of the AMP")
			}
		}
		stop()
		seed, stop = start(t, "pe0", seed.Self.Address)
	}
}
