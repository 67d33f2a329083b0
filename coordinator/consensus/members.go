package consensus

import (
	"context"
	"net"
	"strings"
	"time"

	"github.com/hashicorp/raft"

	"ampsim/bynet"
)

// Member is a coordinator with one particular folder. A coordinator that comes back empty has
// forgotten its votes and its log, so it is another member.
type Member struct{ Name, Disk string }

func (m Member) String() string { return m.Name + "/" + m.Disk }

func memberOf(id string) Member {
	name, disk, _ := strings.Cut(id, "/")
	return Member{name, disk}
}

func (m Member) server() raft.Server {
	return raft.Server{ID: raft.ServerID(m.String()), Address: raft.ServerAddress(m.String())}
}

// Joined reports whether the replica has ever been part of a group.
func (r *Replica) Joined() bool { return r.raft.CurrentTerm() > 0 }

// Found makes a new group. Exactly one of its members calls it.
func (r *Replica) Found(members []Member) error {
	var configuration raft.Configuration
	for _, m := range members {
		configuration.Servers = append(configuration.Servers, m.server())
	}
	if err := r.raft.BootstrapCluster(configuration).Error(); err != nil {
		return err
	}
	return r.stand()
}

// Admit makes a member a voter, in place of any other of its name, and reports whether it was not one.
func (r *Replica) Admit(m Member) (bool, error) {
	for _, server := range r.raft.GetConfiguration().Configuration().Servers {
		switch old := memberOf(string(server.ID)); {
		case old == m:
			return false, nil
		case old.Name == m.Name:
			if err := await(r.raft.RemoveServer(server.ID, 0, commitTimeout).Error); err != nil {
				return false, err
			}
		}
	}
	return true, await(r.raft.AddVoter(m.server().ID, m.server().Address, 0, commitTimeout).Error)
}

// streamLayer gives Raft its channel of the node's port. A connection opens with the member that it is
// meant for, and is answered only by that member.
type streamLayer struct {
	*bynet.Inbox
	self Member
	dial func(ctx context.Context, name string) (net.Conn, error)
	ctx  context.Context
	stop context.CancelFunc
}

func newStreamLayer(self Member, dial func(context.Context, string) (net.Conn, error)) *streamLayer {
	ctx, stop := context.WithCancel(context.Background())
	return &streamLayer{bynet.NewInbox(), self, dial, ctx, stop}
}

func (s *streamLayer) Addr() net.Addr { return &net.UnixAddr{Net: "bynet", Name: s.self.String()} }

func (s *streamLayer) Close() error {
	s.stop()
	return s.Inbox.Close()
}

func (s *streamLayer) take(conn net.Conn) {
	if meant, err := bynet.ReadLabel(conn); err != nil || meant != s.self.String() {
		conn.Close()
	} else if _, err := conn.Write(bynet.Label("")); err == nil {
		s.Take(conn)
	}
}

const (
	redialPause = 50 * time.Millisecond
	// redialFor keeps failures rare. Raft doubles its pause with each, and a member that came back
	// would then wait up to ten seconds for its entries.
	redialFor = 20 * time.Second
)

func (s *streamLayer) Dial(address raft.ServerAddress, timeout time.Duration) (net.Conn, error) {
	for deadline := time.Now().Add(redialFor); ; time.Sleep(redialPause) {
		conn, err := s.dialOnce(string(address), timeout)
		if err == nil || s.ctx.Err() != nil || time.Now().After(deadline) {
			return conn, err
		}
	}
}

func (s *streamLayer) dialOnce(id string, timeout time.Duration) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(s.ctx, timeout)
	defer cancel()
	conn, err := s.dial(ctx, memberOf(id).Name)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	if _, err = conn.Write(bynet.Label(id)); err == nil {
		_, err = bynet.ReadLabel(conn)
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}
