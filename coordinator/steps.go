package coordinator

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"ampsim/bynet"
	"ampsim/coordinator/state"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
)

// within returns a context that also ends with the epoch.
func (e *epoch) within(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancel(ctx)
	unwatch := context.AfterFunc(e.ctx, cancel)
	return ctx, func() {
		unwatch()
		cancel()
	}
}

// check passes on an AMP's refusal. Any other failure ends the epoch, unless the caller caused it by leaving.
func (e *epoch) check(ctx context.Context, amp int, err error) error {
	switch {
	case !bynet.Transient(err):
		return err
	case ctx.Err() != nil:
		return errRecovering
	}
	e.end()
	return dberr.New(dberr.Unavailable, "%s does not answer.", bynet.AMPName(amp))
}

// ask runs a step on some AMPs at once, and returns their replies in the same order.
func ask[Q, R any](ctx context.Context, e *epoch, amps []int, method bynet.Method[Q, R], step func(amp int) Q) ([]R, error) {
	ctx, done := e.within(ctx)
	defer done()
	replies, errs := make([]R, len(amps)), make([]error, len(amps))
	var calls sync.WaitGroup
	for i, amp := range amps {
		calls.Go(func() {
			reply, err := method.Call(ctx, e.links[amp].peer, step(amp))
			replies[i], errs[i] = reply, e.check(ctx, amp, err)
		})
	}
	calls.Wait()
	if i := slices.IndexFunc(errs, bynet.Transient); i >= 0 {
		return nil, errs[i]
	}
	return replies, cmp.Or(errs...)
}

// toAll gives every AMP the same step.
func toAll[Q any](step Q) func(int) Q { return func(int) Q { return step } }

func (l *leader) allAMPs() []int { return l.epoch.Load().amps() }

// ampsFor returns the AMP that owns a row hash, or with nil all of them.
func (l *leader) ampsFor(hash *catalog.RowHash) []int {
	if hash == nil {
		return l.allAMPs()
	}
	return []int{l.replica.State().Cluster.HashMap.Primary(hash.Bucket())}
}

// release tells the settled AMPs what to delete. The others learn it when they settle.
func (e *epoch) release(freed bynet.ReleaseStep) {
	if len(freed.Tables)+len(freed.Jobs) == 0 {
		return
	}
	freed.Epoch = e.number
	settled := slices.DeleteFunc(e.amps(), func(amp int) bool { return !e.links[amp].isSettled() })
	if _, err := ask(e.ctx, e, settled, bynet.Release, toAll(freed)); err != nil {
		e.end()
	}
}

// transaction is the one way that rows change: stage on the AMPs, decide in Raft, publish.
type transaction struct {
	bynet.Txn
	leader *leader
	epoch  *epoch
	amps   []int
}

func (l *leader) begin(e *epoch, amps []int) *transaction {
	return &transaction{bynet.Txn{Epoch: e.number, Serial: l.serial.Add(1)}, l, e, amps}
}

// abort undoes whatever was staged, and returns err. Where an AMP's part is in doubt, or Raft's,
// only a new epoch can settle it.
func (t *transaction) abort(err error) error {
	if bynet.Transient(err) {
		t.epoch.end()
	} else {
		t.resolve(false)
	}
	return err
}

// commit records the verdict, in one entry with what edit writes, and has the AMPs publish.
// The caller holds the tables' locks until it returns.
func (t *transaction) commit(edit func(*state.Draft) error) error {
	draft, err := t.leader.commit(func(d *state.Draft) error {
		if d.Epoch() != t.Epoch {
			return errRecovering
		}
		d.PutVerdict(t.Txn)
		return edit(d)
	})
	if err != nil {
		return t.abort(err)
	}
	// The change is made. An AMP that misses the order publishes when it settles, before it serves.
	if t.resolve(true) {
		t.leader.updating.Lock()
		t.leader.published = append(t.leader.published, t.Txn)
		t.leader.updating.Unlock()
	}
	t.leader.epoch.Load().release(draft.Freed)
	return nil
}

func (t *transaction) resolve(commit bool) (ok bool) {
	_, err := ask(t.epoch.ctx, t.epoch, t.amps, bynet.Resolve, toAll(bynet.Verdict{Txn: t.Txn, Commit: commit}))
	if err != nil {
		t.epoch.end()
	}
	return err == nil
}
