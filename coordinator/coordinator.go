// Package coordinator is the node that clients talk to. The leader parses their SQL, keeps the catalog
// and the jobs in Raft, sends steps to the AMPs and decides what they have staged. The other
// coordinators keep copies of that state, and pass their clients on to the leader.
package coordinator

import (
	"context"
	"errors"
	"net"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"ampsim/bynet"
	"ampsim/bynet/gossip"
	"ampsim/coordinator/consensus"
	"ampsim/internal/dberr"
)

// Config is a coordinator's settings and its place in the world.
type Config struct {
	Name     string
	FS       vfs.FS
	Dir      string
	Endpoint gossip.Endpoint
	// Coordinators is 1, 3 or 5. AMPs counts only when the cluster is founded.
	Coordinators, AMPs int
	Site               Site
	// Clock gives SQL its date and time.
	Clock func() time.Time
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

// node is a coordinator, whether or not it leads.
type node struct {
	config  Config
	group   *gossip.Group
	replica *consensus.Replica
	// leader is set while this node leads and serves.
	leader atomic.Pointer[leader]
	// unfounded says what keeps an empty coordinator from founding a cluster.
	unfounded atomic.Pointer[obstacle]
}

// Run runs a coordinator until ctx ends.
func Run(ctx context.Context, config Config) (err error) {
	n := &node{config: config, group: gossip.New(config.Endpoint, config.Name)}
	network := config.Endpoint.Network
	n.replica, err = consensus.Open(consensus.Config{
		Name: config.Name, FS: config.FS, Dir: config.FS.PathJoin(config.Dir, "raft"), Silence: network.MaxSilence(),
		Dial: func(ctx context.Context, name string) (net.Conn, error) { return n.dial(ctx, name, bynet.Raft) },
	})
	if err != nil {
		return err
	}
	if err := config.FS.RemoveAll(n.spill().Dir); err != nil {
		return errors.Join(err, n.replica.Close())
	}
	ctx, stop := context.WithCancel(ctx)
	served := make(chan error, 1)
	go func() {
		defer stop()
		served <- n.group.Serve(ctx, n.describe, bynet.Channels{
			bynet.Raft:        n.replica.Take,
			bynet.Calls:       func(conn net.Conn) { n.receive(ctx, conn, true) },
			bynet.LeaderCalls: func(conn net.Conn) { n.receive(ctx, conn, false) },
		})
	}()
	go n.found(ctx)
	n.replica.Lead(ctx, n.lead)
	return errors.Join(<-served, n.replica.Close())
}

func (n *node) describe() bynet.Identity {
	return bynet.Identity{Disk: n.replica.Self.Disk, Joined: n.replica.Joined(), Serving: n.replica.Leader() != "", Leads: n.leader.Load() != nil}
}

func (n *node) dial(ctx context.Context, name string, channel bynet.Channel) (net.Conn, error) {
	address := n.group.Find(name).Address
	if address == "" {
		return nil, errors.New(name + " has not joined")
	}
	return n.config.Endpoint.Network.Dial(ctx, address, channel)
}

// leaderWait is how long a client waits for a leader before it is told that there is none.
const leaderWait = 100 * time.Millisecond

// receive serves a client as leader, passes it on to the leader, or tells it why it must wait.
func (n *node) receive(ctx context.Context, conn net.Conn, mayPassOn bool) {
	waiting, cancel := context.WithTimeout(ctx, leaderWait)
	defer cancel()
	for ; waiting.Err() == nil; time.Sleep(time.Millisecond) {
		if l := n.leader.Load(); l != nil {
			l.serve(conn)
			return
		}
		if leader := n.replica.Leader(); mayPassOn && leader != "" && leader != n.config.Name {
			reaching, cancel := context.WithTimeout(ctx, 3*leaderWait)
			toLeader, err := n.dial(reaching, leader, bynet.LeaderCalls)
			if cancel(); err == nil {
				bynet.Join(ctx, conn, toLeader)
				return
			}
			break
		}
	}
	h := bynet.Handlers{}
	bynet.Status.Handle(h, n.statusWithoutLeader)
	bynet.Ready.Handle(h, func(context.Context, bynet.None) (bynet.None, error) { return bynet.None{}, n.noLeader() })
	h.Answer(ctx, conn)
}

func (n *node) noLeader() error {
	if obstacle := n.unfounded.Load(); obstacle != nil && !n.replica.Joined() {
		return dberr.New(dberr.Unavailable, "%s", obstacle.reason)
	}
	if count := n.config.Coordinators; count > 1 {
		return dberr.New(dberr.Unavailable, "The coordinators have no leader. Nothing is decided without a quorum: %d of the %d.", count/2+1, count)
	}
	return errRecovering
}
