package coordinator

import (
	"context"
	"errors"
	"slices"

	"ampsim/bynet"
	"ampsim/coordinator/state"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/event"
)

// transaction is the one way that anything is locked, and the one way that rows change: the AMPs
// stage them, Raft decides, and the AMPs publish. It lives in one epoch, and ends with close.
type transaction struct {
	bynet.Txn
	leader *leader
	epoch  *epoch
	locker locker

	// involved is where something may have been written or staged, and so needs the verdict.
	involved []catalog.Copy
	// steps counts those that wrote, and effects holds what they do to the replicated state.
	steps   int
	effects []func(*state.Draft) error
	// wrote and changed list what already has its effect.
	wrote   map[tableSlice]bool
	changed []*catalog.Table
	// defined is set once it has run a DDL statement.
	defined bool
	// numbered has the identity numbers used so far, and added about how many rows it has given each table.
	numbered, added map[catalog.TableID]int64
}

type tableSlice struct {
	table catalog.TableID
	slice int
}

func (l *leader) begin(ctx context.Context) (*transaction, error) {
	e, err := l.await(ctx)
	if err != nil {
		return nil, err
	}
	serial := l.serial.Add(1)
	return &transaction{
		Epoch: e.number, Serial: serial, leader: l, epoch: e, locker: locker{age: serial},
		wrote: map[tableSlice]bool{}, numbered: map[catalog.TableID]int64{}, added: map[catalog.TableID]int64{},
	}, nil
}

// progress rises with everything that a rollback would undo.
func (t *transaction) progress() int { return t.steps + len(t.effects) }

// untouched reports whether the transaction has done nothing, and holds nothing.
func (t *transaction) untouched() bool {
	return t.progress() == 0 && !t.defined && !t.epoch.locks.holds(&t.locker)
}

// transact runs work in a transaction of its own, which is rolled back unless work commits it.
func (l *leader) transact(ctx context.Context, work func(*transaction) error) error {
	t, err := l.begin(ctx)
	if err != nil {
		return err
	}
	err = work(t)
	t.close()
	return retryIfVictim(err)
}

// retryIfVictim has the client repeat a request that was a transaction of its own.
func retryIfVictim(err error) error {
	if dberr.CodeOf(err) == dberr.Deadlock {
		return dberr.New(dberr.Unavailable, "The request met a deadlock, and is tried again.")
	}
	return err
}

// lock locks a table, or with a hash just those of its rows.
func (t *transaction) lock(ctx context.Context, mode lockMode, table *catalog.Table, hash *catalog.RowHash) error {
	ctx, done := t.epoch.within(ctx)
	defer done()
	var err error
	if hash == nil {
		err = t.epoch.locks.acquire(ctx, &t.locker, resource{table: table.ID}, mode)
	} else if err = t.epoch.locks.acquire(ctx, &t.locker, resource{table: table.ID}, mode.intent()); err == nil {
		err = t.epoch.locks.acquire(ctx, &t.locker, resource{table.ID, true, *hash}, mode)
	}
	switch {
	case t.epoch.ctx.Err() != nil: // whoever held the lock may have left a verdict unpublished
		return errRecovering
	case errors.Is(err, errVictim):
		t.leader.announce(event.Event{Kind: event.Deadlock, Table: table.Name.String()})
		return dberr.New(dberr.Deadlock, "Transaction ABORTed due to deadlock on %s.", table.Name).WithWayOut("Run it again.")
	case err != nil:
		return dberr.New(dberr.Unavailable, "Another transaction holds a lock on %s.", table.Name)
	}
	return nil
}

// slices lists them all.
func (t *transaction) slices() []int {
	all := make([]int, len(t.epoch.links))
	for slice := range all {
		all[slice] = slice
	}
	return all
}

// place returns, for each slice, the current copies that are up. While the table is locked, they stay so.
func (t *transaction) place(table *catalog.Table, slices []int) (places [][]catalog.Copy, err error) {
	s := t.leader.replica.State()
	if s.Damaged(table.ID) {
		return nil, dberr.New(dberr.Damaged, "%s is damaged: some of its rows were lost with an AMP's disk.", table.Name).
			WithWayOut("Empty it with DELETE FROM %s; or drop it, and load it again.", table.Name)
	}
	places = make([][]catalog.Copy, len(slices))
	for i, slice := range slices {
		if places[i], err = t.epoch.serving(s.Current(table, slice)); err != nil {
			return nil, err
		}
	}
	return places, nil
}

// involve comes before any step that writes or stages on the copies.
func (t *transaction) involve(copies []catalog.Copy) {
	t.steps++
	t.involved = onePerAMP(append(t.involved, copies...))
}

// changes has the verdict note that a table's rows are no longer just a load's result.
func (t *transaction) changes(table *catalog.Table) {
	if !slices.ContainsFunc(t.changed, func(other *catalog.Table) bool { return other.ID == table.ID }) {
		t.changed = append(t.changed, table)
		t.effects = append(t.effects, func(d *state.Draft) error { return noteWrite(d, table) })
	}
}

// emptied has the verdict note that a table has no rows, unless a later write undoes that.
func (t *transaction) emptied(table *catalog.Table) {
	clear(t.wrote)
	t.effects = append(t.effects, func(d *state.Draft) error {
		d.Emptied(table)
		return nil
	})
}

// number has the verdict count some numbers of a table's identity column as used. The counter is locked.
func (t *transaction) number(table *catalog.Table, count int64) {
	if _, begun := t.numbered[table.ID]; !begun {
		t.numbered[table.ID] = t.leader.replica.State().Find(state.RefTo(table)).Numbered
		t.effects = append(t.effects, func(d *state.Draft) error {
			counted := *d.Table(table.Name)
			counted.Numbered = t.numbered[table.ID]
			d.PutTable(counted)
			return nil
		})
	}
	t.numbered[table.ID] += count
}

// noteWritten has the verdict mark as stale the slice's copies that are not among these.
func (t *transaction) noteWritten(table *catalog.Table, copies []catalog.Copy) {
	if key := (tableSlice{table.ID, copies[0].Slice}); !t.wrote[key] {
		t.wrote[key] = true
		t.effects = append(t.effects, func(d *state.Draft) error {
			if !slices.ContainsFunc(d.Current(table, key.slice), func(c catalog.Copy) bool { return slices.Contains(copies, c) }) {
				return errRecovering
			}
			d.Wrote(table, copies)
			return nil
		})
	}
}

// stage has the AMPs make their workspaces durable.
func (t *transaction) stage() error {
	_, err := ask(t.epoch.ctx, t.epoch, t.involved, bynet.Stage, toAll(t.Txn))
	return err
}

// commit records the verdict on what is staged, in one entry with what edit writes, and has the AMPs publish.
func (t *transaction) commit(edit func(*state.Draft) error) error {
	staged := len(t.involved) > 0
	if staged {
		t.leader.announce(event.Event{Kind: event.Staged})
	}
	draft, err := t.leader.commit(func(d *state.Draft) error {
		err := t.epoch.fence(d.State)
		for _, effect := range append(t.effects, edit) {
			if err == nil {
				err = effect(d)
			}
		}
		if staged {
			d.PutVerdict(t.Txn)
		}
		return err
	})
	if err != nil {
		return err
	}
	if staged {
		t.leader.announce(event.Event{Kind: event.Decided})
		t.publish()
	}
	t.leader.release(draft.Freed)
	return nil
}

// publish cannot fail: an AMP that misses the order publishes when it settles, before it serves.
func (t *transaction) publish() {
	if l := t.leader; t.resolve(true) {
		l.announce(event.Event{Kind: event.Published})
		l.forgetting.Lock()
		defer l.forgetting.Unlock()
		l.published = append(l.published, t.Txn)
	}
}

func (t *transaction) resolve(commit bool) (ok bool) {
	_, err := ask(t.epoch.ctx, t.epoch, t.involved, bynet.Resolve, toAll(bynet.Verdict{Txn: t.Txn, Commit: commit}))
	if t.involved = nil; err != nil {
		t.epoch.end()
	}
	return err == nil
}

// close undoes whatever has not been committed, and frees the locks. A commit in doubt has ended the
// epoch by now, and only the next one can settle that.
func (t *transaction) close() {
	if len(t.involved) > 0 && t.epoch.ctx.Err() == nil {
		t.resolve(false)
	}
	t.epoch.locks.release(&t.locker)
}

// heal turns the corruption of one copy into a retry on the other, if that is current.
func (t *transaction) heal(table *catalog.Table, err error) error {
	bad, corrupt := errors.AsType[corruption](err)
	if !corrupt {
		return err
	}
	_, failure := t.leader.commit(func(d *state.Draft) error {
		if d.Placements[table.ID] == nil || d.LoseCopy(table, bad.Copy) {
			return err
		}
		d.Announce(event.Event{Kind: event.Corruption, Node: bynet.AMPName(bad.AMP), Table: table.Name.String()})
		return t.epoch.fence(d.State)
	})
	if failure != nil {
		return failure
	}
	t.epoch.end()
	return errRecovering
}
