// Package gossip finds a cluster's nodes and their addresses, with memberlist running over the BYNET.
// It only hints at who is alive: the leader believes its own calls.
package gossip

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/memberlist"
	"github.com/vmihailenco/msgpack/v5"

	"ampsim/bynet"
	"ampsim/internal/event"
)

// Member is one run of a node's process.
type Member struct {
	Name    string `msgpack:"name"`
	Address string `msgpack:"address"`
	Boot    int64  `msgpack:"boot"`
}

// id tells apart the runs of one node: memberlist refuses a known name at a new address.
func (m Member) id() string { return fmt.Sprintf("%s@%d", m.Name, m.Boot) }

// Endpoint is a node's place on the network.
type Endpoint struct {
	Network  bynet.Network
	Listener net.Listener
	// Advertise is the address at which others reach Listener.
	Advertise string
	// Seeds returns the addresses of nodes to join. It is asked again and again.
	Seeds func() []string
	// Observe hears of the node's events.
	Observe event.Observer
	// Control, unless nil, carries out bynet.Control. Its context ends when the caller hangs up.
	Control func(context.Context, bynet.Action) error
}

// Group is this node's view of the membership.
type Group struct {
	// Changed receives a value after members come or go.
	Changed chan struct{}
	Self    Member

	endpoint  Endpoint
	transport *transport

	mu      sync.Mutex
	members map[string]Member
	// latest holds each node's last run by its name, even after it has left.
	latest map[string]Member
}

// New returns a group with no members yet.
func New(endpoint Endpoint, name string) *Group {
	g := &Group{
		Changed: make(chan struct{}, 1), Self: Member{name, endpoint.Advertise, time.Now().UnixNano()},
		endpoint: endpoint, members: map[string]Member{}, latest: map[string]Member{},
	}
	g.transport = newTransport(endpoint.Network, g.addressOf)
	return g
}

// Serve answers the given channels on the node's port until ctx ends. It also gossips, relays and
// answers probes there; describe gives the part of an identity that depends on the node's folder.
func (g *Group) Serve(ctx context.Context, describe func() bynet.Identity, channels bynet.Channels) error {
	meta, err := msgpack.Marshal(g.Self)
	if err != nil {
		return err
	}
	config := memberlist.DefaultLANConfig()
	config.Name = g.Self.id()
	config.Transport = g.transport
	config.Delegate = metadata(meta)
	config.Events = events{g}
	config.EnableCompression = false
	config.GossipInterval = 50 * time.Millisecond
	config.DisableTcpPings = true // packets already go over TCP
	config.Logger = slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug)
	list, err := memberlist.Create(config)
	if err != nil {
		return err
	}
	defer list.Shutdown() //nolint:errcheck // it returns nil
	go g.keepJoining(ctx, list)
	channels[bynet.GossipPackets] = g.transport.readPackets
	channels[bynet.GossipStreams] = g.transport.streams.Take
	channels[bynet.Relay] = func(conn net.Conn) {
		g.endpoint.Network.Carry(ctx, conn, func(name string) string { return g.Find(name).Address })
	}
	probes := g.probes(describe)
	channels[bynet.Probe] = func(conn net.Conn) { probes.Answer(ctx, conn) }
	return g.endpoint.Network.Serve(ctx, g.endpoint.Listener, channels)
}

const joinInterval = 250 * time.Millisecond

// keepJoining joins each seed that has restarted, or is not a member: memberlist forgets the dead.
func (g *Group) keepJoining(ctx context.Context, list *memberlist.Memberlist) {
	var watched sync.Map
	for {
		g.mu.Lock()
		known := slices.Collect(maps.Values(g.members))
		g.mu.Unlock()
		for _, seed := range g.endpoint.Seeds() {
			if _, already := watched.LoadOrStore(seed, true); !already {
				go func() {
					defer watched.Delete(seed)
					g.joinAndWatch(ctx, list, seed)
				}()
			} else if !slices.ContainsFunc(known, func(m Member) bool { return m.Address == seed }) {
				go join(list, seed)
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(joinInterval):
		}
	}
}

// joinAndWatch returns when the seed's process ends. Its next may have the same address, and know nobody.
func (g *Group) joinAndWatch(ctx context.Context, list *memberlist.Memberlist, seed string) {
	conn, err := g.endpoint.Network.Dial(ctx, seed, bynet.GossipPackets)
	if err != nil {
		return
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if seed == g.Self.Address || join(list, seed) {
		_, _ = io.Copy(io.Discard, conn)
	}
}

func join(list *memberlist.Memberlist, seed string) (ok bool) {
	_, err := list.Join([]string{seedPrefix + seed + "/" + placeholder})
	return err == nil
}

// Find returns the latest known run of a node, or the zero Member.
func (g *Group) Find(name string) Member {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.latest[name]
}

func (g *Group) addressOf(id string) string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.members[id].Address
}

type events struct{ *Group }

func (e events) NotifyUpdate(*memberlist.Node) {}

func (e events) NotifyJoin(node *memberlist.Node) {
	var m Member
	if msgpack.Unmarshal(node.Meta, &m) == nil {
		e.change(func() {
			e.members[node.Name] = m
			e.elect(m.Name)
		})
	}
}

func (e events) NotifyLeave(node *memberlist.Node) {
	e.change(func() {
		name := e.members[node.Name].Name
		delete(e.members, node.Name)
		e.elect(name)
	})
}

// elect takes a node's newest run among the members, so that a clock set back costs only a delay.
func (e events) elect(name string) {
	var newest Member
	for _, m := range e.members {
		if m.Name == name && m.Boot > newest.Boot {
			newest = m
		}
	}
	if newest.Boot != 0 {
		e.latest[name] = newest
	}
}

func (e events) change(apply func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	apply()
	select {
	case e.Changed <- struct{}{}:
	default:
	}
}

// metadata is the memberlist.Delegate of a node that only says who it is.
type metadata []byte

func (m metadata) NodeMeta(int) []byte           { return m }
func (metadata) NotifyMsg([]byte)                {}
func (metadata) GetBroadcasts(int, int) [][]byte { return nil }
func (metadata) LocalState(bool) []byte          { return nil }
func (metadata) MergeRemoteState([]byte, bool)   {}
