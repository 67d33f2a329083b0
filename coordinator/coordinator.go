// Package coordinator is the node that clients talk to. It parses their SQL, keeps the catalog and
// the jobs in Raft, sends steps to the AMPs and decides what they have staged.
package coordinator

import (
	"context"
	"errors"
	"net"
	"os"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"ampsim/bynet"
	"ampsim/bynet/gossip"
	"ampsim/coordinator/consensus"
)

// Config is a coordinator's settings and its place in the world.
type Config struct {
	Name     string
	FS       vfs.FS
	Dir      string
	Endpoint gossip.Endpoint
	// AMPs counts only when the cluster is founded.
	AMPs int
	Site Site
}

// Site is what differs between real sites.
type Site struct {
	// Strict refuses unknown users and databases, which are otherwise made on the spot.
	Strict       bool
	CenturyBreak int
	// Latin and Fallback are the defaults of columns and of tables.
	Latin, Fallback bool
	LoadSlots       int
}

// Run runs a coordinator until ctx ends.
func Run(ctx context.Context, config Config) error {
	group := gossip.New(config.Endpoint, gossip.Member{Name: config.Name, PID: os.Getpid(), Boot: time.Now().UnixNano()})
	raftInbox, clients := bynet.NewInbox(), bynet.NewInbox()
	defer clients.Close()
	replica, err := consensus.Open(consensus.Config{
		Name: config.Name, FS: config.FS, Dir: config.FS.PathJoin(config.Dir, "raft"), Inbox: raftInbox,
		Dial: func(ctx context.Context, name string) (net.Conn, error) {
			return config.Endpoint.Network.Dial(ctx, group.Find(name).Address, bynet.Raft)
		},
	})
	if err != nil {
		return err
	}
	if err := config.FS.RemoveAll(config.FS.PathJoin(config.Dir, spillDir)); err != nil {
		return errors.Join(err, replica.Close())
	}
	ctx, stop := context.WithCancel(ctx)
	served := make(chan error, 1)
	go func() {
		defer stop()
		served <- group.Serve(ctx, bynet.Channels{bynet.Raft: raftInbox.Take, bynet.Calls: clients.Take})
	}()
	replica.Lead(ctx, func(term context.Context) { newLeader(config, replica, group).run(term, clients.Conns) })
	return errors.Join(<-served, replica.Close())
}
