package ampnode

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strconv"
	"strings"

	"ampsim/ampnode/spool"
	"ampsim/ampnode/store"
	"ampsim/bynet"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/ledger"
	"ampsim/internal/row"
	"ampsim/internal/rowhash"
	"ampsim/internal/types"
)

// application turns one spool into a slice of each of a job's tables.
type application struct {
	ctx                                 context.Context
	table                               *catalog.Table
	keyer                               *rowhash.Keyer
	gauge                               *gauge
	target, errors, violations, rejects *store.Part
	totals                              ledger.Totals

	// kept holds the rows of the current key that went into the table: nearly always one.
	key     uint64
	kept    []spool.Entry
	seen    int64
	scratch row.Row
}

func (n *node) apply(ctx context.Context, step bynet.ApplyStep) (totals []ledger.Totals, err error) {
	err = n.stage(ctx, step.Txn, func(t *task, change *store.Change) error {
		gauge := newGauge(step.Spools)
		n.setJob(t.epoch, step.Job, nil, gauge)
		var bytes int64
		for _, from := range step.Spools {
			part := func(table catalog.TableID) *store.Part {
				return change.Part(store.Slice{Table: table, Primary: from.Copy.Slice})
			}
			a := &application{
				ctx: t, table: step.Table, keyer: rowhash.NewKeyer(step.Table), gauge: gauge,
				target: part(step.Table.ID), errors: part(step.Errors), violations: part(step.Violations), rejects: part(step.Rejects),
			}
			if err := n.applySpool(a, step.Job, from); err != nil {
				return err
			}
			totals, bytes = append(totals, a.totals), bytes+a.target.Delta.Bytes
		}
		return n.checkRoom(t.epoch, step.Quota, bytes)
	})
	return totals, err
}

func (n *node) applySpool(a *application, job ledger.JobID, from ledger.Spool) error {
	spooled, err := spool.Open(n.disk, job, from)
	if err != nil {
		return err
	}
	defer spooled.Close()
	if a.table.NoPI() {
		err = a.appendUnkeyed(job, spooled)
	} else if err = a.target.Clear(); err == nil { // the table is empty but for the traces of deleted rows
		err = spooled.Sorted(n.spill, a.addKeyed)
	}
	if a.gauge.applied.Add(a.seen % tickEvery); err != nil {
		return err
	}
	if err := drain(spooled.Errors(), a.addError); err != nil {
		return err
	}
	return drain(spooled.Rejects(), a.addReject)
}

// appendUnkeyed gives the rows ids that start at the job's, and so are the same on both copies and above
// all that the table has.
func (a *application) appendUnkeyed(job ledger.JobID, spooled *spool.Reader) error {
	return drain(spooled.Unkeyed(), func(e spool.Entry) error {
		a.totals.Applied++
		return cmp.Or(a.tick(), a.target.AppendAt(store.RowID{Uniq: uint64(job)<<32 + uint64(a.totals.Applied)}, e.Row))
	})
}

func drain(entries *spool.Stream, each func(spool.Entry) error) error {
	for {
		e, err := entries.NextEntry()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = each(e)
		}
		if err != nil {
			return err
		}
	}
}

const tickEvery = 1024

func (a *application) tick() error {
	if a.seen++; a.seen%tickEvery != 0 {
		return nil
	}
	a.gauge.applied.Add(tickEvery)
	return a.ctx.Err()
}

// addKeyed takes rows in the order of key and position, so the earliest record keeps a unique key.
func (a *application) addKeyed(e spool.Entry) error {
	if err := a.tick(); err != nil {
		return err
	}
	if e.Key != a.key {
		a.key, a.kept = e.Key, a.kept[:0]
	}
	for _, earlier := range a.kept {
		switch {
		case a.keyer.SameRow(earlier.Row, e.Row):
			a.totals.Duplicates++
			return nil
		case a.table.Unique && a.keyer.SameKey(earlier.Row, e.Row):
			return a.addViolation(e, earlier.Position)
		}
	}
	if len(a.kept) == cap(a.kept) {
		a.kept = append(a.kept, spool.Entry{})
	} else {
		a.kept = a.kept[:len(a.kept)+1]
	}
	kept := &a.kept[len(a.kept)-1]
	kept.Position, kept.Row = e.Position, append(kept.Row[:0], e.Row...)
	a.totals.Applied++
	return a.target.Append(hashOf(e.Key), e.Row)
}

func (a *application) addViolation(e spool.Entry, holder ledger.Position) error {
	a.totals.Violations++
	reason := "Record " + strconv.FormatInt(holder.Record(), 10)
	if holder.Source() != e.Position.Source() {
		reason += " of an earlier file"
	}
	reject := ledger.Reject{Position: e.Position, Code: dberr.DuplicateKey, Reason: reason + " has the same unique primary index."}
	reject.Field, reject.Text = describeKey(a.table, e.Row)
	a.scratch = reject.AppendRow(a.scratch[:0])
	return cmp.Or(a.violations.Append(hashOf(e.Key), e.Row), a.rejects.Append(0, a.scratch))
}

// describeKey returns the names and the values of a row's primary index.
func describeKey(table *catalog.Table, r row.Row) (columns string, values []byte) {
	var names []string
	for i, column := range table.PrimaryIndex {
		var cell []byte
		for at, rest := 0, r; at <= column; at++ {
			cell, rest = rest.Cut()
		}
		if i > 0 {
			values = append(values, ',')
		}
		c := table.Columns[column]
		if names = append(names, c.Name); cell != nil {
			values = types.AppendPlain(values, c.Type, types.Decode(c.Type, cell))
		}
	}
	return strings.Join(names, ","), values
}

func (a *application) addError(e spool.Entry) error {
	a.totals.Errors++
	return a.errors.Append(0, e.Row)
}

func (a *application) addReject(e spool.Entry) error {
	if e.Kind == spool.MalformedReject {
		a.totals.Malformed++
	}
	return a.rejects.Append(0, e.Row)
}
