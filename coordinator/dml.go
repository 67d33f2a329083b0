package coordinator

import (
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"ampsim/bynet"
	"ampsim/coordinator/state"
	"ampsim/internal/catalog"
	"ampsim/internal/row"
	"ampsim/internal/rowhash"
	"ampsim/internal/spill"
	"ampsim/parsing-engine/plan"
)

// lockToWrite locks a table, or one hash of it, that may be written.
func (t *transaction) lockToWrite(ctx context.Context, table *catalog.Table, hash *catalog.RowHash) error {
	if table == fastlog {
		return errFastlogChange
	}
	if err := t.lock(ctx, writeLock, table, hash); err != nil {
		return err
	}
	_, err := usable(t.leader.replica.State(), table)
	return err
}

// write runs a step on one copy of each slice, which sends its writes to the other. It counts the rows.
// Only the end of the epoch interrupts it, so that a client who leaves puts nothing in doubt.
func write[Q any](t *transaction, table *catalog.Table, on []int, method bynet.Method[Q, int64], step func(bynet.Target) Q) (total int64, _ error) {
	places, err := t.place(table, on)
	if err != nil {
		return 0, err
	}
	room := quota(t.leader.replica.State(), table.Name.Database)
	var workers []catalog.Copy
	mirrors := map[int]*int{}
	for _, copies := range places {
		if workers = append(workers, copies[0]); len(copies) > 1 {
			mirrors[copies[1].Slice] = &copies[1].AMP
		}
	}
	t.involve(slices.Concat(places...))
	counts, err := ask(t.epoch.ctx, t.epoch, workers, method, func(c catalog.Copy) Q {
		return step(bynet.Target{Txn: t.Txn, Table: table, Slice: c.Slice, Mirror: mirrors[c.Slice], Quota: room})
	})
	if err != nil {
		return 0, t.heal(table, err)
	}
	for i, count := range counts {
		if total += count; count > 0 {
			t.noteWritten(table, places[i])
		}
	}
	return total, nil
}

// writePlan runs a plan.Delete or a plan.Update.
func writePlan(t *transaction, table *catalog.Table, hash *catalog.RowHash, method bynet.Method[bynet.WriteStep, int64], p plan.Plan) (int64, error) {
	packed, err := bynet.Pack(p)
	if err != nil {
		return 0, err
	}
	t.changes(table)
	return write(t, table, t.slices(hash), method, func(target bynet.Target) bynet.WriteStep { return bynet.WriteStep{Target: target, Plan: packed} })
}

// changes has the verdict note that a table's rows are no longer just a load's result.
func (t *transaction) changes(table *catalog.Table) {
	if !slices.Contains(t.changed, table.ID) {
		t.changed = append(t.changed, table.ID)
		t.effects = append(t.effects, func(d *state.Draft) error { return noteWrite(d, table) })
	}
}

func (t *transaction) insertRows(table *catalog.Table, slice int, rows row.Batch, skipDuplicates bool) (int64, error) {
	t.changes(table)
	return write(t, table, []int{slice}, bynet.InsertRows, func(target bynet.Target) bynet.InsertStep {
		return bynet.InsertStep{Target: target, Rows: bynet.Bin(rows), SkipDuplicates: skipDuplicates}
	})
}

func (s *statement) insert(ctx context.Context, t *transaction, p *plan.Insert) (err error) {
	// A NoPI table's rows go to any slice. They all have hash 0, and the lock on that guards their ids.
	hash, slice := catalog.RowHash(0), int(t.Serial%uint64(len(t.epoch.links)))
	if !p.Table.NoPI() {
		hash = catalog.RowHash(rowhash.NewKeyer(p.Table).Key(p.Row) >> 32)
		slice = t.slices(&hash)[0]
	}
	if err := t.lockToWrite(ctx, p.Table, &hash); err != nil {
		return err
	}
	s.outcome.Count, err = t.insertRows(p.Table, slice, row.Batch{}.Append(p.Row), false)
	return err
}

func (s *statement) delete(ctx context.Context, t *transaction, p *plan.Delete) (err error) {
	if err := t.lockToWrite(ctx, p.Table, p.Hash); err != nil {
		return err
	}
	if p.Where == nil && s.depth == 0 && s.replica.State().Damaged(p.Table.ID) {
		return t.commit(func(d *state.Draft) error { return errors.Join(renewTable(d, p.Table), s.remember(d)) })
	}
	if s.outcome.Count, err = writePlan(t, p.Table, p.Hash, bynet.DeleteRows, p); err == nil && p.Where == nil {
		clear(t.wrote) // so that a later write undoes this
		t.effects = append(t.effects, func(d *state.Draft) error {
			d.Emptied(p.Table)
			return nil
		})
	}
	return err
}

func (s *statement) updateRows(ctx context.Context, t *transaction, p *plan.Update) (err error) {
	if p.Moved == nil {
		if err := t.lockToWrite(ctx, p.Table, p.Hash); err != nil {
			return err
		}
		s.outcome.Count, err = writePlan(t, p.Table, p.Hash, bynet.UpdateRows, p)
		return err
	}
	return s.redistribute(ctx, t, p.Table, p.Moved, p.Set, &plan.Delete{Table: p.Table, Where: p.Where, Hash: p.Hash})
}

func (s *statement) insertSelect(ctx context.Context, t *transaction, p *plan.InsertSelect) error {
	return s.redistribute(ctx, t, p.Table, p.Query, p.Set, nil)
}

// redistribute makes a table's rows out of a query's, and inserts them where they belong. An UPDATE
// deletes the old ones in between. The query ends before the first write, so it never sees one.
func (s *statement) redistribute(ctx context.Context, t *transaction, table *catalog.Table, q *plan.Query, set plan.Assignment, old *plan.Delete) (err error) {
	assign, err := set.Compile()
	if err != nil {
		return err
	}
	if err := t.lockToWrite(ctx, table, nil); err != nil {
		return err
	}
	sorter := spill.NewSorter(s.spill(), 0)
	defer func() { err = errors.Join(err, sorter.Close()) }()
	keyer, hashMap := rowhash.NewKeyer(table), catalog.HashMap{AMPs: len(t.epoch.links)}
	var order []byte
	var seen uint32
	rows, err := s.openQuery(ctx, t, q)
	if err != nil {
		return err
	}
	defer rows.close()
	err = row.Each(rows, func(from row.Row) error {
		r, err := assign(from)
		if err != nil {
			return err
		}
		// A NoPI table's rows are dealt out in turn.
		key, bucket := uint64(0), seen
		if seen++; !table.NoPI() {
			key = keyer.Key(r)
			bucket = catalog.RowHash(key >> 32).Bucket()
		}
		order = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint16(order[:0], uint16(hashMap.Primary(bucket))), key)
		return sorter.Add(spill.Record{Key: order, Value: r})
	})
	if err == nil && old != nil {
		_, err = writePlan(t, table, old.Hash, bynet.DeleteRows, old)
	}
	if err != nil {
		return err
	}
	sorted, err := sorter.Sorted()
	if err == nil {
		s.outcome.Count, err = t.insertSorted(table, sorted, old == nil)
	}
	return err
}

// insertSorted takes records whose keys start with their slice.
func (t *transaction) insertSorted(table *catalog.Table, next spill.Stream, skipDuplicates bool) (total int64, _ error) {
	const batchSize = 512 << 10
	var batch row.Batch
	for slice := 0; ; {
		record, err := next()
		last := errors.Is(err, io.EOF)
		if err != nil && !last {
			return 0, err
		}
		if len(batch) > 0 && (last || len(batch) > batchSize || int(binary.BigEndian.Uint16(record.Key)) != slice) {
			count, err := t.insertRows(table, slice, batch, skipDuplicates)
			if total, batch = total+count, batch[:0]; err != nil {
				return 0, err
			}
		}
		if last {
			return total, nil
		}
		slice, batch = int(binary.BigEndian.Uint16(record.Key)), batch.Append(record.Value)
	}
}
