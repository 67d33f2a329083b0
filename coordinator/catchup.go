package coordinator

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"time"

	"ampsim/bynet"
	"ampsim/coordinator/state"
	"ampsim/internal/catalog"
	"ampsim/internal/event"
)

const catchUpEvery = 200 * time.Millisecond

// keepCatchingUp brings stale copies up to date, one table at a time, while the epoch lasts.
func (l *leader) keepCatchingUp(e *epoch) {
	for pause := catchUpEvery; ; {
		if err := l.catchUpAll(e.ctx, slices.Sorted(maps.Keys(l.replica.State().Placements))...); err == nil || bynet.Transient(err) {
			pause = catchUpEvery
		} else {
			pause = min(2*pause, time.Minute)
			slog.Warn("cannot catch up", "error", err)
		}
		select {
		case <-time.After(pause):
		case <-e.ctx.Done():
			return
		}
	}
}

// catchUpAll goes on past a table that fails, and returns the last failure.
func (l *leader) catchUpAll(ctx context.Context, tables ...catalog.TableID) (err error) {
	for _, id := range tables {
		p := l.replica.State().Placements[id]
		if p == nil || p.Lost {
			continue
		}
		for _, stale := range p.Stale {
			e, table := l.epoch.Load(), p.Stored(id)
			if _, absent := e.serving(l.replica.State().Current(table, stale.Slice)); absent != nil || !e.links[stale.AMP].up.Load() {
				continue
			}
			if failure := l.transact(ctx, func(t *transaction) error { return t.catchUp(ctx, table, stale) }); failure != nil {
				err = failure
			}
		}
	}
	return err
}

// catchUp replaces a stale copy with the current one. Writers wait meanwhile, and readers do not.
func (t *transaction) catchUp(ctx context.Context, table *catalog.Table, stale catalog.Copy) error {
	// The copy has a lock of its own, so that two never replace it at once.
	if err := t.lock(ctx, writeLock, &catalog.Table{Name: table.Name}, new(catalog.RowHash(stale.AMP))); err != nil {
		return err
	}
	if err := t.lock(ctx, readLock, table, nil); err != nil {
		return err
	}
	isStale := func(s *state.State) bool {
		return s.Placements[table.ID] != nil && slices.Contains(s.Placements[table.ID].Stale, stale)
	}
	if !isStale(t.leader.replica.State()) {
		return nil
	}
	from, err := t.place(table, []int{stale.Slice})
	if err != nil {
		return err
	}
	to, err := t.epoch.serving([]catalog.Copy{stale})
	if err != nil {
		return err
	}
	news := event.Event{Kind: event.CatchingUp, Node: bynet.AMPName(stale.AMP), Table: table.Name.String()}
	t.leader.announce(news)
	t.involve(to)
	rows, err := ask(t.epoch.ctx, t.epoch, to, bynet.StageCopy, toAll(bynet.CatchUpStep{Txn: t.Txn, Table: table, Slice: stale.Slice, From: from[0][0].AMP}))
	if err != nil {
		return err
	}
	stillWanted := func(d *state.Draft) error {
		if !isStale(d.State) || t.epoch.ctx.Err() != nil {
			return errChanged
		}
		return nil
	}
	// Readers are not held off, so the copy counts as current only once it has been published.
	if err := t.commit(stillWanted); err != nil {
		return err
	}
	return t.commit(func(d *state.Draft) error {
		if err := stillWanted(d); err != nil {
			return err
		}
		news.Kind, news.Count = event.CaughtUp, rows[0]
		d.Announce(news)
		d.CaughtUp(table, stale)
		return nil
	})
}
