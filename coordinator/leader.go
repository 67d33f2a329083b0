package coordinator

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"ampsim/bynet"
	"ampsim/bynet/gossip"
	"ampsim/coordinator/consensus"
	"ampsim/coordinator/state"
)

// outcomeLife is how long the last outcome of a client that never logged off is kept.
const outcomeLife = 24 * time.Hour

// leader is a coordinator during one term of leadership.
type leader struct {
	config  Config
	replica *consensus.Replica
	group   *gossip.Group

	epoch    atomic.Pointer[epoch]
	serial   atomic.Uint64
	locks    locks
	sessions sessions

	// updating is held from reading the state until the change made from it is committed.
	updating sync.Mutex
	// published and loggedOff are what the next change can forget.
	published []bynet.Txn
	loggedOff []bynet.SessionID
}

func newLeader(config Config, replica *consensus.Replica, group *gossip.Group) *leader {
	return &leader{config: config, replica: replica, group: group, sessions: sessions{attached: map[bynet.SessionID]*client{}, idleSince: time.Now()}}
}

// run serves clients, from the term's first epoch until the term ends.
func (l *leader) run(term context.Context, clients <-chan net.Conn) {
	var work sync.WaitGroup
	defer work.Wait()
	if !l.beginEpoch(term) {
		return
	}
	work.Go(func() { l.watchEpochs(term) })
	for {
		select {
		case conn := <-clients:
			work.Go(func() { l.serve(term, conn) })
		case <-term.Done():
			return
		}
	}
}

// update commits what edit writes, unless it returns an error. Then it has the AMPs free what was dropped.
func (l *leader) update(edit func(*state.Draft) error) error {
	draft, err := l.commit(edit)
	if err == nil {
		l.epoch.Load().release(draft.Freed)
	}
	return err
}

func (l *leader) commit(edit func(*state.Draft) error) (*state.Draft, error) {
	l.updating.Lock()
	defer l.updating.Unlock()
	before := l.replica.State()
	draft := &state.Draft{State: before}
	if err := edit(draft); err != nil || draft.Change == nil {
		return draft, err
	}
	l.tidy(draft)
	err := l.replica.Commit(before.Epoch(), draft.Change)
	if e := l.epoch.Load(); err != nil && e != nil {
		e.end()
	}
	return draft, err
}

// tidy adds to a change the forgetting of what nobody can ask about any more.
func (l *leader) tidy(d *state.Draft) {
	for _, txn := range l.published {
		d.DropVerdict(txn)
	}
	for _, session := range l.loggedOff {
		d.SetOutcome(session, nil)
	}
	l.published, l.loggedOff = nil, nil
	e := l.epoch.Load()
	for _, txn := range d.Verdicts {
		if e != nil && txn.Epoch < e.number && len(e.unsettled(e.amps())) == 0 {
			d.DropVerdict(*txn)
		}
	}
	for session, outcome := range d.Outcomes {
		if time.Since(time.Unix(outcome.UnixTime, 0)) > outcomeLife {
			d.SetOutcome(session, nil)
		}
	}
}
