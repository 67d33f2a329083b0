package session

import (
	"context"
	"crypto/rand"

	"ampsim/bynet"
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
	cluster  Cluster
	notify   func(string)
	logon    bynet.LogonRequest
	amps     int
	conn     *bynet.Conn
	sequence uint64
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

// AMPs returns the number of AMPs in the cluster.
func (s *Session) AMPs() int { return s.amps }

// Network returns what it takes to reach the AMPs.
func (s *Session) Network() bynet.Network { return s.cluster.Network }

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
	s.conn.Close()
	s.conn = nil
}

// try runs a call once, logging on again first if the connection was lost.
func (s *Session) try(ctx context.Context, call func() error) error {
	if s.conn == nil {
		conn, err := s.cluster.connect(ctx)
		if err != nil {
			return err
		}
		reply, err := bynet.Logon.Call(ctx, conn, s.logon)
		if err != nil {
			conn.Close()
			return err
		}
		s.conn, s.amps, s.logon.Database = conn, reply.AMPs, reply.Database
		s.Notify(reply.Notices...)
	}
	err := call()
	if bynet.IsLinkError(err) {
		s.hangUp()
	}
	return err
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
