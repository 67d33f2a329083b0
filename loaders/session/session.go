package session

import (
	"context"
	"crypto/rand"
	"slices"

	"ampsim/bynet"
	"ampsim/internal/types"
)

// Credentials say who logs on. With no user it is the cluster's owner.
type Credentials struct {
	User     string
	Password string
	// ANSIDate is DATEFORM ANSIDATE.
	ANSIDate bool
}

// Session makes one call at a time.
type Session struct {
	cluster      Cluster
	notify       func(string)
	logon        bynet.LogonRequest
	amps         int
	centuryBreak int
	conn         *bynet.Conn
	sequence     uint64
	// relay is the address that AMP sessions go through, if they cannot go straight.
	relay         string
	inTransaction bool
}

// Logon opens a session. notify receives one-line notices: what was made on the spot, or is being waited for.
func Logon(ctx context.Context, cluster Cluster, who Credentials, notify func(string)) (*Session, error) {
	s := &Session{cluster: cluster, notify: notify, logon: bynet.LogonRequest{
		Session: bynet.SessionID(rand.Text()), User: who.User, Password: who.Password, ANSIDate: who.ANSIDate,
	}}
	if err := s.persist(ctx, func() error { return nil }); err != nil {
		return nil, err
	}
	return s, nil
}

// Database returns the default database.
func (s *Session) Database() string { return s.logon.Database }

// Rules returns those by which the session converts text and dates.
func (s *Session) Rules() types.Rules {
	return types.Rules{CenturyBreak: s.centuryBreak, ANSIDate: s.logon.ANSIDate}
}

// AMPs returns the number of AMPs in the cluster.
func (s *Session) AMPs() int { return s.amps }

// InTransaction reports whether the session is between BT and ET.
func (s *Session) InTransaction() bool { return s.inTransaction }

// Reach returns the way to an AMP.
func (s *Session) Reach(door bynet.Door) *bynet.Peer {
	peer := &bynet.Peer{Network: s.cluster.Network, Place: bynet.Place{Address: door.Address}}
	if s.relay != "" {
		peer.Place = bynet.Place{Address: s.relay, Relayed: door.Name}
	}
	return peer
}

// Notify passes notices on to the user.
func (s *Session) Notify(notices ...string) {
	for _, notice := range notices {
		s.notify(notice)
	}
}

// Logoff ends the session. If the coordinator cannot be told, it forgets the session by itself.
func (s *Session) Logoff(ctx context.Context) {
	if s.conn != nil {
		_, _ = bynet.Logoff.Call(ctx, s.conn, bynet.None{})
		s.hangUp()
	}
}

func (s *Session) hangUp() {
	if s.conn != nil {
		s.conn.Close()
	}
	s.conn = nil
}

// try runs a call once, logging on again first if the connection was lost.
func (s *Session) try(ctx context.Context, call func() error) error {
	if s.conn == nil {
		if err := s.logOn(ctx); err != nil {
			return err
		}
	}
	err := call()
	if bynet.IsLinkError(err) {
		s.hangUp()
	}
	return err
}

func (s *Session) logOn(ctx context.Context) error {
	e := s.cluster.connect(ctx)
	var reply bynet.LogonReply
	if e.err == nil {
		reply, e.err = bynet.Logon.Call(ctx, e.conn, s.logon)
	}
	if e.err != nil {
		e.close()
		return e.err
	}
	s.conn, s.amps, s.logon.Database, s.relay = e.conn, reply.AMPs, reply.Database, e.address
	s.centuryBreak = reply.CenturyBreak
	if slices.Contains(reply.Coordinators, e.address) {
		s.relay = ""
	}
	s.Notify(reply.Notices...)
	return nil
}

// persist runs a call until it is answered.
func (s *Session) persist(ctx context.Context, call func() error) error {
	for wait := s.NewWait(); ; {
		err := s.try(ctx, call)
		if err == nil {
			return nil
		}
		if err := wait.Retry(ctx, err); err != nil {
			return err
		}
	}
}

// Call asks the coordinator, and waits for any node that the answer needs.
func Call[Q, R any](ctx context.Context, s *Session, method bynet.Method[Q, R], request Q) (reply R, err error) {
	err = s.persist(ctx, func() (err error) {
		reply, err = method.Call(ctx, s.conn, request)
		return err
	})
	return reply, err
}

// Try asks the coordinator once, for a caller that has its own way to recover.
func Try[Q, R any](ctx context.Context, s *Session, method bynet.Method[Q, R], request Q) (reply R, err error) {
	err = s.try(ctx, func() (err error) {
		reply, err = method.Call(ctx, s.conn, request)
		return err
	})
	return reply, err
}
