package ampnode

import (
	"context"
	"errors"
	"math"

	"ampsim/ampnode/store"
	"ampsim/bynet"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/row"
	"ampsim/internal/rowhash"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/plan"
)

// stage stages what write puts in a change, or on an error leaves nothing behind.
func (n *node) stage(ctx context.Context, txn bynet.Txn, write func(*task, *store.Change) error) error {
	t, err := n.enter(ctx, txn.Epoch)
	if err != nil {
		return err
	}
	defer t.done()
	change := n.store.Begin(t, txn.String())
	if err = write(t, change); err == nil {
		err = change.Stage()
	}
	if err != nil {
		return errors.Join(err, change.Abandon())
	}
	return nil
}

func (n *node) insert(ctx context.Context, step bynet.InsertStep) (int64, error) {
	return 1, n.stage(ctx, step.Txn, func(_ *task, change *store.Change) error {
		id, err := n.placeFor(step.Table, step.Row)
		if err != nil {
			return err
		}
		if err := errors.Join(n.checkRoom(step.Quota, int64(len(step.Row))), n.disk.CheckRoom(len(step.Row))); err != nil {
			return err
		}
		table, err := change.Table(n.own(step.Table.ID))
		if err != nil {
			return err
		}
		return table.Put(id, nil, step.Row)
	})
}

// placeFor returns the id for a new row, unless the table may not hold it.
func (n *node) placeFor(table *catalog.Table, r row.Row) (id store.RowID, err error) {
	keyer := rowhash.NewKeyer(table)
	var hash catalog.RowHash
	if !table.NoPI() {
		hash = hashOf(keyer.Key(r))
	}
	cursor, err := n.store.Scan(n.own(table.ID), &hash)
	if err != nil {
		return id, err
	}
	defer cursor.Close()
	if table.Unique || !table.Multiset {
		err = row.Each(cursor, func(other row.Row) error {
			switch {
			case table.Unique && keyer.SameKey(r, other):
				return dberr.New(dberr.DuplicateKey, "Duplicate unique prime key error in %s.", table.Name)
			case !table.Multiset && keyer.SameRow(r, other):
				return dberr.New(dberr.DuplicateRow, "Duplicate row error in %s.", table.Name)
			}
			return nil
		})
		if err != nil {
			return id, err
		}
	}
	return cursor.NewID(hash)
}

func (n *node) delete(ctx context.Context, step bynet.DeleteStep) (count int64, err error) {
	del, err := bynet.Unpack[plan.Delete](step.Plan)
	if err != nil {
		return 0, err
	}
	err = n.stage(ctx, step.Txn, func(t *task, change *store.Change) error {
		table, err := change.Table(n.own(del.Table.ID))
		if err != nil {
			return err
		}
		if del.Where == nil {
			count = table.Stats.Rows
			return table.Clear()
		}
		matches, err := expr.Predicate(del.Where)
		if err != nil {
			return err
		}
		cursor, err := n.store.Scan(n.own(del.Table.ID), del.Hash)
		if err != nil {
			return err
		}
		defer cursor.Close()
		return row.Each(&interruptible{cursor, t, 0}, func(r row.Row) error {
			if match, err := matches(r); !match || err != nil {
				return err
			}
			count++
			return table.Put(cursor.ID(), r, nil)
		})
	})
	return count, err
}

// roomIn returns what is left of this AMP's share of a database.
func (n *node) roomIn(quota bynet.Quota) (int64, error) {
	if quota.Bytes == catalog.Unlimited {
		return math.MaxInt64, nil
	}
	room := quota.Bytes
	for _, table := range quota.Tables {
		stats, err := n.store.Stats(n.own(table))
		if err != nil {
			return 0, err
		}
		room -= stats.Bytes
	}
	return room, nil
}

func (n *node) checkRoom(quota bynet.Quota, bytes int64) error {
	room, err := n.roomIn(quota)
	if err == nil && bytes > max(room, 0) {
		return n.full(quota)
	}
	return err
}

func (n *node) full(quota bynet.Quota) error {
	return dberr.New(dberr.DatabaseFull, "No more room in database %s: %s has used its share of the PERM, %d bytes.", quota.Database, bynet.AMPName(n.number), quota.Bytes).
		WithWayOut("Give it more with MODIFY DATABASE %s AS PERM = n; and run this again.", quota.Database)
}
