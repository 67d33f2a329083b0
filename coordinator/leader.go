package coordinator

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"ampsim/bynet"
	"ampsim/coordinator/state"
	"ampsim/internal/event"
)

const (
	// outcomeLife is how long the last outcome of a client that never logged off is kept.
	outcomeLife = 24 * time.Hour
	// maxGroup is the most changes that share one Raft entry.
	maxGroup = 256
)

// leader is a coordinator during one term of leadership.
type leader struct {
	*node
	term context.Context

	epoch     atomic.Pointer[epoch]
	serial    atomic.Uint64
	sessions  sessions
	news      news
	proposals chan *proposal

	forgetting sync.Mutex
	// published and loggedOff are what the next change can forget.
	published []bynet.Txn
	loggedOff []bynet.SessionID
}

// lead serves clients, from the term's first epoch until the term ends.
func (n *node) lead(term context.Context) {
	l := &leader{
		node: n, term: term, proposals: make(chan *proposal), news: news{more: make(chan struct{})},
		sessions: sessions{attached: map[bynet.SessionID]*client{}, idleSince: time.Now()},
	}
	var work sync.WaitGroup
	defer work.Wait()
	work.Go(l.commitProposals)
	l.announce(event.Event{Kind: event.Elected})
	if !l.beginEpoch() {
		return
	}
	go l.watchMembers()
	go l.sweepSessions()
	n.leader.Store(l)
	defer n.leader.Store(nil)
	l.watchEpochs()
}

// proposal is a change that is waiting for its turn.
type proposal struct {
	edit  func(*state.Draft) error
	draft *state.Draft
	err   error
	done  chan struct{}
}

// update commits what edit writes, unless it returns an error. Then it has the AMPs free what was dropped.
func (l *leader) update(edit func(*state.Draft) error) error {
	draft, err := l.commit(edit)
	if err == nil {
		l.release(draft.Freed)
	}
	return err
}

// commit runs edit on the latest state, with no other edit running, and commits what it writes.
func (l *leader) commit(edit func(*state.Draft) error) (*state.Draft, error) {
	p := &proposal{edit: edit, done: make(chan struct{})}
	select {
	case l.proposals <- p:
		<-p.done
		return p.draft, p.err
	case <-l.term.Done():
		return nil, errRecovering
	}
}

// commitProposals is group commit: all that came in during one Raft entry go into the next.
func (l *leader) commitProposals() {
	for {
		var group []*proposal
		select {
		case p := <-l.proposals:
			group = append(group, p)
		case <-l.term.Done():
			return
		}
		for more := true; more && len(group) < maxGroup; {
			select {
			case p := <-l.proposals:
				group = append(group, p)
			default:
				more = false
			}
		}
		l.commitGroup(group)
	}
}

func (l *leader) commitGroup(group []*proposal) {
	before := l.replica.State()
	all := &state.Draft{State: before}
	for _, p := range group {
		p.draft = &state.Draft{State: all.State}
		if p.err = p.edit(p.draft); p.err == nil {
			all.Absorb(p.draft)
		}
	}
	var err error
	if all.Change != nil {
		l.tidy(all)
		err = l.replica.Commit(before.Epoch(), all.Change)
	}
	if e := l.epoch.Load(); err != nil && e != nil {
		e.end()
	}
	for _, p := range group {
		if err != nil {
			p.err = err // even a refusal may have rested on another's change
		} else if p.err == nil {
			for _, e := range p.draft.News {
				l.announce(e)
			}
		}
		close(p.done)
	}
}

// tidy adds to a change the forgetting of what nobody can ask about any more.
func (l *leader) tidy(d *state.Draft) {
	l.forgetting.Lock()
	defer l.forgetting.Unlock()
	for _, txn := range l.published {
		d.DropVerdict(txn)
	}
	for _, session := range l.loggedOff {
		d.SetOutcome(session, nil)
	}
	l.published, l.loggedOff = nil, nil
	e := l.epoch.Load()
	for _, txn := range d.Verdicts {
		if e != nil && txn.Epoch < e.number && len(e.everyAMP()) == len(e.links) {
			d.DropVerdict(*txn)
		}
	}
	for session, outcome := range d.Outcomes {
		if time.Since(time.Unix(outcome.UnixTime, 0)) > outcomeLife {
			d.SetOutcome(session, nil)
		}
	}
}
