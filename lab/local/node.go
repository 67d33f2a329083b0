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
}

// Run claims the node's folder, listens, publishes the address and calls serve with a folder for its data.
// It returns when serve does, or without waiting for it if the folder is removed.
func (n Node) Run(serve func(dir string, endpoint gossip.Endpoint) error) error {
	self := n.Folder.process(n.Name)
	if err := self.create(); err != nil {
		return err
	}
	present, err := self.claim()
	if err != nil {
		return err
	}
	// Kill leaves its marker and then looks for the lock, so one of the two sees the other.
	if self.marked(killedMarker) && os.Getppid() == n.Folder.supervisor().pid() {
		return nil
	}
	endpoint, err := n.listen()
	if err != nil {
		return err
	}
	if err := replaceFile(self.path(addressFile), []byte(endpoint.Advertise)); err != nil {
		return err
	}
	done := make(chan error, 1)
	go func() { done <- serve(self.path(dataFolder), endpoint) }()
	for watch := time.Tick(watchInterval); present(); {
		select {
		case err := <-done:
			return err
		case <-watch:
		}
	}
	return errFolderRemoved
}

func (n Node) listen() (gossip.Endpoint, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", n.Listen)
	if err != nil {
		return gossip.Endpoint{}, err
	}
	if n.Advertise == "" && listener.Addr().(*net.TCPAddr).IP.IsUnspecified() {
		listener.Close()
		return gossip.Endpoint{}, fmt.Errorf("%s is every interface, which others cannot dial; give --advertise HOST:PORT too", n.Listen)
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
