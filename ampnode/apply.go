package ampnode

import (
	"cmp"
	"context"
	"encoding/binary"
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
	"ampsim/internal/spill"
	"ampsim/internal/types"
	"ampsim/parsing-engine/expr"
)

// application turns one spool into a slice of each of a job's tables.
type application struct {
	ctx                                 context.Context
	table                               *catalog.Table
	keyer                               *rowhash.Keyer
	gauge                               *gauge
	target, errors, violations, rejects *store.Part
	totals                              ledger.Totals
	// partitioned is set for a table with partitions, whose rows need a second sort.
	partitioned *spill.Sorter
	partition   func(row.Row) uint64
	order       []byte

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
		partition, err := partitioner(step.Partition)
		if err != nil {
			return err
		}
		var bytes int64
		for _, from := range step.Spools {
			part := func(table catalog.TableID) *store.Part {
				return change.Part(store.Slice{Table: table, Primary: from.Copy.Slice})
			}
			a := &application{
				ctx: t, table: step.Table, keyer: rowhash.NewKeyer(step.Table), gauge: gauge, partition: partition,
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
		err = a.appendKeyed(n.spill, spooled)
	}
	if a.gauge.applied.Add(a.seen % tickEvery); err != nil {
		return err
	}
	if err := drain(spooled.Errors(), a.addError); err != nil {
		return err
	}
	return drain(spooled.Rejects(), a.addReject)
}

func (a *application) appendKeyed(space spill.Space, spooled *spool.Reader) (err error) {
	if a.table.Partitioning == nil {
		return spooled.Sorted(space, a.addKeyed)
	}
	a.partitioned = spill.NewSorter(space, 0)
	defer func() { err = cmp.Or(err, a.partitioned.Close()) }()
	if err := spooled.Sorted(space, a.addKeyed); err != nil {
		return err
	}
	return a.partitioned.Each(func(r spill.Record) error {
		return a.target.Append(uint64(binary.BigEndian.Uint32(r.Key)), catalog.RowHash(binary.BigEndian.Uint32(r.Key[4:])), r.Value)
	})
}

// partitioner compiles the expression that numbers a row's partition. The row has passed its table's checks.
func partitioner(packed bynet.Packed) (func(row.Row) uint64, error) {
	number, err := bynet.Unpack[*expr.Expr](packed)
	if err != nil {
		return nil, err
	}
	p, err := expr.Compile(number)
	return func(r row.Row) uint64 {
		p.Load(r)
		return uint64(p.Value(0).Int())
	}, err
}

// appendUnkeyed gives the rows ids that start at the job's, and so are the same on both copies and above
// all that the table has.
func (a *application) appendUnkeyed(job ledger.JobID, spooled *spool.Reader) error {
	return drain(spooled.Unkeyed(), func(e spool.Entry) error {
		a.totals.Applied++
		return cmp.Or(a.tick(), a.target.AppendAt(catalog.RowID{Uniq: uint64(job)<<32 + uint64(a.totals.Applied)}, e.Row))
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
	if a.partitioned == nil {
		return a.target.Append(0, hashOf(e.Key), e.Row)
	}
	a.order = binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint32(a.order[:0], uint32(a.partition(e.Row))), e.Key)
	return a.partitioned.Add(spill.Record{Key: a.order, Value: e.Row})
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
	return cmp.Or(a.violations.Append(0, hashOf(e.Key), e.Row), a.rejects.Append(0, 0, a.scratch))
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
	return a.errors.Append(0, 0, e.Row)
}

func (a *application) addReject(e spool.Entry) error {
	if e.Kind == spool.MalformedReject {
		a.totals.Malformed++
	}
	return a.rejects.Append(0, 0, e.Row)
}
