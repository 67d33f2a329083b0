package coordinator

import (
	"cmp"
	"context"
	"net"
	"slices"
	"sync"
	"time"

	"ampsim/bynet"
	"ampsim/coordinator/dictionary"
	"ampsim/coordinator/state"
	"ampsim/internal/dberr"
	"ampsim/internal/types"
	"ampsim/parsing-engine/plan"
)

// client is one connection, and from its logon on, one session.
type client struct {
	*leader
	// Session changes only under the lock of the leader's sessions.
	dictionary.Session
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
	c.Session = dictionary.Session{
		ID: request.Session, User: user.Name, Database: cmp.Or(request.Database, user.User.DefaultDatabase, user.Name), ANSIDate: request.ANSIDate, Since: time.Now(),
	}
	c.sessions.attach(c)
	reply = bynet.LogonReply{Database: c.Database, AMPs: len(c.epoch.Load().links), CenturyBreak: c.config.Site.CenturyBreak, Notices: notices}
	for _, name := range c.coordinators() {
		reply.Coordinators = append(reply.Coordinators, c.group.Find(name).Address)
	}
	return reply, nil
}

func (c *client) logoff(context.Context, bynet.None) (bynet.None, error) {
	c.rollBack()
	c.sessions.detach(c)
	c.dropTablesOf(c.ID)
	c.forgetting.Lock()
	defer c.forgetting.Unlock()
	if c.replica.State().Outcomes[c.ID] != nil {
		c.loggedOff = append(c.loggedOff, c.ID)
	}
	return bynet.None{}, nil
}

func (c *client) planning() plan.Session {
	return plan.Session{
		User: c.User, Database: c.Database, Number: c.Number(), Now: c.config.Clock().UTC(),
		Rules:   types.Rules{CenturyBreak: c.config.Site.CenturyBreak, ANSIDate: c.ANSIDate},
		HashMap: c.replica.State().Cluster.HashMap, DefaultLatin: c.config.Site.Latin,
	}
}

// dropTablesOf drops a session's temporary tables. If that fails, they are swept up later.
func (l *leader) dropTablesOf(id bynet.SessionID) {
	if len(l.replica.State().TablesOf(id)) > 0 {
		_ = l.update(func(d *state.Draft) error {
			for _, t := range d.TablesOf(id) {
				d.DropTable(t)
			}
			return nil
		})
	}
}

// abandonedAfter is how long a session with no connection keeps its temporary tables: longer than a client tries to come back.
const abandonedAfter = 10 * time.Minute

// sweepSessions drops the tables of the sessions that were away at two looks in a row.
func (l *leader) sweepSessions() {
	for wasAway := map[bynet.SessionID]bool{}; ; {
		away := map[bynet.SessionID]bool{}
		for _, t := range l.replica.State().Tables {
			if id := bynet.SessionID(t.Definition.Name.Session); id != "" && !l.sessions.isAttached(id) {
				if away[id] = true; wasAway[id] {
					l.dropTablesOf(id)
				}
			}
		}
		select {
		case <-time.After(abandonedAfter):
			wasAway = away
		case <-l.term.Done():
			return
		}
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
	earlier := s.attached[c.ID]
	s.attached[c.ID] = c
	s.mu.Unlock()
	if earlier != nil {
		earlier.hangUp()
		<-earlier.gone
	}
}

func (s *sessions) detach(c *client) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.attached[c.ID] == c {
		delete(s.attached, c.ID)
		s.idleSince = time.Now()
	}
}

func (s *sessions) change(edit func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit()
}

func (s *sessions) list() (all []dictionary.Session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.attached {
		all = append(all, c.Session)
	}
	slices.SortFunc(all, func(a, b dictionary.Session) int { return a.Since.Compare(b.Since) })
	return all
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
