package store

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/cockroachdb/pebble/v2"
	"github.com/vmihailenco/msgpack/v5"

	"ampsim/internal/catalog"
	"ampsim/internal/row"
)

// blockSize weighs the cost of loading and scanning, which falls as blocks grow, against that of
// finding one row, which rises. BenchmarkLayout measures both.
const blockSize = 4 << 10

// Change collects one transaction's writes. It ends with Stage, or else with Abandon.
type Change struct {
	ctx   context.Context
	store *Store
	txn   string

	tables []*Table
	// tail takes all but blocks: single rows, then stats, then the deletion of the stage record.
	tail  run
	stage stage
	// size counts the bytes written, and unpaid the row bytes that the simulated disk has yet to be charged.
	size, unpaid int
	large        bool
}

// Begin starts a change. txn names it, in keys and in file names.
func (s *Store) Begin(ctx context.Context, txn string) *Change {
	c := &Change{ctx: ctx, store: s, txn: txn}
	c.tail.change = c
	return c
}

// Table is the part of a Change that falls on one copy.
type Table struct {
	// Stats is what the copy will hold.
	Stats Stats

	change *Change
	copy   Copy
	// used is set if the copy has ever held a row, and touched if this change writes to it.
	used, touched bool
	blocks        run
	block         []byte
	key           []byte
	last          RowID
}

// Table adds a copy to the change.
func (c *Change) Table(of Copy) (*Table, error) {
	t := &Table{change: c, copy: of, blocks: run{change: c}}
	c.tables = append(c.tables, t)
	var err error
	t.used, err = c.store.load(of.prefix(nil, statsKeys), &t.Stats)
	return t, err
}

// Clear deletes every row. It comes before the change's other writes, and on one table at most.
func (t *Table) Clear() error {
	if !t.used {
		return nil
	}
	c := t.change
	c.large = t.Stats.Bytes > smallChange
	c.stage.Cleared = new(span(t.copy, blockKeys))
	t.Stats, t.touched = Stats{}, true
	rows := span(t.copy, rowKeys)
	return c.tail.write(pebble.InternalKeyKindRangeDelete, rows.Start, rows.End)
}

// Put writes one row, in place of the old one if that is not nil. An empty row deletes the old one.
// A change's calls come in id order.
func (t *Table) Put(id RowID, old, r row.Row) error {
	t.count(old, -1)
	t.count(r, 1)
	t.key = t.copy.key(t.key[:0], rowKeys, id)
	return cmp.Or(t.change.tail.write(pebble.InternalKeyKindSet, t.key, r), t.change.pay(len(r)))
}

// AppendFrom makes id the first that Append gives to a row of its hash.
func (t *Table) AppendFrom(id RowID) { t.last = RowID{id.Hash, id.Uniq - 1} }

// Append loads a row. Rows come in hash order, and after all that the copy holds.
func (t *Table) Append(hash catalog.RowHash, r row.Row) error {
	if len(t.block)+len(r) > t.change.store.blockSize {
		if err := t.endBlock(); err != nil {
			return err
		}
	}
	if hash != t.last.Hash {
		t.last = RowID{Hash: hash}
	}
	t.last.Uniq++
	t.block = appendToBlock(t.block, t.last, r)
	t.count(r, 1)
	t.change.unpaid += len(r)
	return nil
}

func (t *Table) count(r row.Row, sign int64) {
	if len(r) > 0 {
		t.touched = true
		t.Stats.Rows += sign
		t.Stats.Bytes += sign * int64(len(r))
	}
}

func (t *Table) endBlock() error {
	if len(t.block) == 0 {
		return nil
	}
	t.key = t.copy.key(t.key[:0], blockKeys, t.last)
	err := t.blocks.write(pebble.InternalKeyKindSet, t.key, t.block)
	t.block = t.block[:0]
	return cmp.Or(err, t.change.pay(0))
}

// pay charges the simulated disk now and then, which also notices when the work is called off.
func (c *Change) pay(bytes int) error {
	const every = 16 << 10
	if c.unpaid += bytes; c.unpaid < every {
		return nil
	}
	bytes, c.unpaid = c.unpaid, 0
	return c.store.disk.Charge(c.ctx, int64(bytes))
}

// Stage makes the change durable, but not visible.
func (c *Change) Stage() error {
	slices.SortFunc(c.tables, func(a, b *Table) int { return cmp.Compare(a.copy.Table, b.copy.Table) })
	runs := []*run{&c.tail}
	for _, t := range c.tables {
		if !t.touched {
			continue
		}
		stats, err := msgpack.Marshal(t.Stats)
		if err := cmp.Or(err, t.endBlock(), c.tail.write(pebble.InternalKeyKindSet, t.copy.prefix(nil, statsKeys), stats)); err != nil {
			return err
		}
		runs = append(runs, &t.blocks)
	}
	if len(runs) == 1 {
		return nil
	}
	// Publishing deletes the stage record in the same atomic write, so it cannot happen twice.
	err := cmp.Or(c.tail.write(pebble.InternalKeyKindDelete, stageKey(c.txn), nil), c.store.disk.Charge(c.ctx, int64(c.unpaid)))
	if err != nil {
		return err
	}
	if c.large {
		err = c.finishFiles(runs)
	} else {
		err = c.finishBatch(runs)
	}
	if err != nil {
		return err
	}
	return c.store.save(stageKey(c.txn), c.stage)
}

func (c *Change) finishFiles(runs []*run) error {
	for _, r := range runs {
		if err := r.finish(); err != nil {
			return err
		}
	}
	return c.store.disk.SyncDir(stagedDir)
}

func (c *Change) finishBatch(runs []*run) (err error) {
	var batch pebble.Batch
	if cleared := c.stage.Cleared; cleared != nil {
		err = batch.DeleteRange(cleared.Start, cleared.End, nil)
	}
	for _, r := range runs {
		err = errors.Join(err, batch.Apply(&r.batch, nil))
	}
	c.stage = stage{Batch: batch.Repr()}
	return err
}

// Abandon frees what a change that was not staged has written.
func (c *Change) Abandon() error {
	c.tail.abandon()
	for _, t := range c.tables {
		t.blocks.abandon()
	}
	return c.store.removeFiles(c.stage.Files)
}
