package coordinator

import (
	"cmp"
	"context"
	"net"
	"sync"
	"time"

	"ampsim/bynet"
	"ampsim/internal/dberr"
	"ampsim/internal/types"
	"ampsim/parsing-engine/plan"
)

// client is one connection, and from its logon on, one session.
type client struct {
	*leader
	id             bynet.SessionID
	user, database string
	rules          types.Rules
	// depth counts the BTs that no ET has matched. open is their transaction, once it has done something.
	depth int
	open  *transaction

	hangUp context.CancelFunc
	gone   chan struct{}
}

func (l *leader) serve(conn net.Conn) {
	ctx, hangUp := context.WithCancel(l.term)
	c := &client{leader: l, hangUp: hangUp, gone: make(chan struct{})}
	defer close(c.gone)
	defer l.sessions.detach(c)
	defer c.rollBack()
	h := bynet.Handlers{}
	bynet.Status.Handle(h, l.status)
	bynet.Ready.Handle(h, func(context.Context, bynet.None) (bynet.None, error) { return bynet.None{}, nil })
	bynet.Events.Handle(h, l.news.follow)
	bynet.Logon.Handle(h, func(_ context.Context, request bynet.LogonRequest) (bynet.LogonReply, error) {
		reply, err := c.logon(request)
		if err == nil {
			c.handleSession(h)
		}
		return reply, err
	})
	h.Answer(ctx, conn)
}

// handleSession adds the calls that need a logon.
func (c *client) handleSession(h bynet.Handlers) {
	delete(h, byte(bynet.Logon))
	bynet.Logoff.Handle(h, c.logoff)
	bynet.Execute.Handle(h, c.execute)
	bynet.Describe.Handle(h, c.describe)
	bynet.Rejects.Handle(h, c.rejects)
	bynet.Verify.Handle(h, c.verify)
	bynet.Abort.Handle(h, c.abort)
	bynet.SetOffline.Handle(h, c.setOffline)
	bynet.BeginLoad.Handle(h, c.beginLoad)
	bynet.Acquire.Handle(h, c.acquire)
	bynet.Checkpoint.Handle(h, c.checkpoint)
	bynet.PauseLoad.Handle(h, c.pauseLoad)
	bynet.EndLoad.Handle(h, c.endLoad)
	bynet.ForgetLoad.Handle(h, c.forgetLoad)
}

func (c *client) logon(request bynet.LogonRequest) (reply bynet.LogonReply, err error) {
	if request.Session == "" {
		return reply, dberr.New(dberr.BadLogon, "The logon names no session.")
	}
	user, notices, err := c.admit(request.User, request.Password)
	if err != nil {
		return reply, err
	}
	c.id, c.user = request.Session, user.Name
	c.database = cmp.Or(request.Database, user.User.DefaultDatabase, user.Name)
	c.rules = types.Rules{CenturyBreak: c.config.Site.CenturyBreak, ANSIDate: request.ANSIDate}
	c.sessions.attach(c)
	reply = bynet.LogonReply{Database: c.database, AMPs: len(c.epoch.Load().links), Notices: notices}
	for _, name := range c.coordinators() {
		reply.Coordinators = append(reply.Coordinators, c.group.Find(name).Address)
	}
	return reply, nil
}

func (c *client) logoff(context.Context, bynet.None) (bynet.None, error) {
	c.rollBack()
	c.sessions.detach(c)
	c.forgetting.Lock()
	defer c.forgetting.Unlock()
	if c.replica.State().Outcomes[c.id] != nil {
		c.loggedOff = append(c.loggedOff, c.id)
	}
	return bynet.None{}, nil
}

func (c *client) planning() plan.Session {
	return plan.Session{
		User: c.user, Database: c.database, Now: time.Now(), Rules: c.rules,
		HashMap: c.replica.State().Cluster.HashMap, DefaultLatin: c.config.Site.Latin,
	}
}

// sessions knows which sessions have a connection.
type sessions struct {
	mu        sync.Mutex
	attached  map[bynet.SessionID]*client
	idleSince time.Time
}

// attach first ends the session's earlier connection, and waits for the request that was on it:
// when the client asks again, that request has either taken effect or never will.
func (s *sessions) attach(c *client) {
	s.mu.Lock()
	earlier := s.attached[c.id]
	s.attached[c.id] = c
	s.mu.Unlock()
	if earlier != nil {
		earlier.hangUp()
		<-earlier.gone
	}
}

func (s *sessions) detach(c *client) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.attached[c.id] == c {
		delete(s.attached, c.id)
		s.idleSince = time.Now()
	}
}

func (s *sessions) isAttached(id bynet.SessionID) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.attached[id] != nil
}

func (s *sessions) idle() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.attached) > 0 {
		return 0
	}
	return time.Since(s.idleSince)
}
