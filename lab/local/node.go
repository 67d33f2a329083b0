package local

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"strings"
	"time"

	"ampsim/bynet"
	"ampsim/bynet/gossip"
)

// Node says where this process runs as a node.
type Node struct {
	Folder Folder
	Name   string
	Secret []byte
	Listen string
	// Advertise is the address at which others reach it, if that is not the one it listens on.
	Advertise string
	// Join holds addresses, and the paths of files that hold one.
	Join []string
	// Publish is a second address at which the first coordinator listens, for clients from beyond the
	// machine. They cannot reach the supervisor, so with it every node takes orders itself.
	Publish string
}

// Run claims the node's folder, listens, publishes the address and calls serve with a folder for its data.
// It returns when serve does, or without waiting for it if the folder is removed. A node that has been
// killed by an order does not call it.
func (n Node) Run(ctx context.Context, serve func(ctx context.Context, dir string, endpoint gossip.Endpoint) error) error {
	self := n.Folder.process(n.Name)
	if err := self.create(); err != nil {
		return err
	}
	present, err := self.claim()
	if err != nil {
		return err
	}
	// Kill leaves its marker and then looks for the lock, so one of the two sees the other.
	killed := self.marked(killedMarker)
	takesOrders := n.Publish != "" || !n.supervised()
	if killed && !takesOrders {
		return nil
	}
	if err := self.finishWipe(); err != nil {
		return err
	}
	endpoint, err := n.listen(ctx)
	if err != nil {
		return err
	}
	node := &obedient{process: self, killed: killed}
	if takesOrders {
		endpoint.Control = node.obey
	}
	if err := replaceFile(self.path(addressFile), []byte(endpoint.Advertise)); err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() {
		if killed {
			done <- node.playDead(ctx, endpoint)
		} else {
			done <- serve(ctx, self.path(dataFolder), endpoint)
		}
	}()
	for watch := time.Tick(watchInterval); present(); {
		select {
		case err := <-done:
			return err
		case <-watch:
		}
	}
	return errFolderRemoved
}

// supervised allows for a container's first process, whose parent is 0.
func (n Node) supervised() bool {
	supervisor := n.Folder.supervisor().pid()
	return supervisor != 0 && supervisor == os.Getppid()
}

func (n Node) listen(ctx context.Context) (gossip.Endpoint, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", n.Listen)
	if err != nil {
		return gossip.Endpoint{}, err
	}
	if n.Advertise == "" && listener.Addr().(*net.TCPAddr).IP.IsUnspecified() {
		listener.Close()
		return gossip.Endpoint{}, fmt.Errorf("%s is every interface, which others cannot dial; give --advertise HOST:PORT too", n.Listen)
	}
	if n.Publish != "" && n.Name == bynet.CoordinatorName(0) {
		if listener, err = publish(ctx, listener, n.Publish); err != nil {
			return gossip.Endpoint{}, err
		}
	}
	return gossip.Endpoint{
		Network:   bynet.Network{Secret: n.Secret},
		Listener:  listener,
		Advertise: cmp.Or(n.Advertise, listener.Addr().String()),
		Seeds:     func() []string { return resolve(n.Join...) },
	}, nil
}

// resolve replaces each file by the address in it, and leaves out those not yet written.
func resolve(seeds ...string) (addresses []string) {
	for _, seed := range seeds {
		if _, _, err := net.SplitHostPort(seed); err == nil && !strings.Contains(seed, "/") {
			addresses = append(addresses, seed)
		} else if text, err := os.ReadFile(seed); err == nil {
			addresses = append(addresses, strings.Fields(string(text))...)
		}
	}
	return addresses
}
