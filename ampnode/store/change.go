package store

import (
	"cmp"
	"context"
	"errors"

	"github.com/cockroachdb/pebble/v2"
	"golang.org/x/sync/errgroup"

	"ampsim/internal/catalog"
	"ampsim/internal/row"
)

// blockSize weighs the cost of loading and scanning, which falls as blocks grow, against that of
// finding one row, which rises. BenchmarkLayout measures both.
const blockSize = 4 << 10

// readSize is how much is read from disk at once. It weighs the same costs.
const readSize = 16 << 10

// Change is one transaction's writes on their way to being staged. It ends with Stage, or else with Abandon.
type Change struct {
	// closing syncs each file while the next is written.
	closing errgroup.Group
	ctx     context.Context
	store   *Store
	txn     string

	parts []*Part
	stage stage
	// size counts the bytes written, and unpaid the row bytes that the simulated disk has yet to be charged.
	size, unpaid int
}

// Begin starts a change. txn names it, in keys and in file names.
func (s *Store) Begin(ctx context.Context, txn string) *Change {
	c := &Change{ctx: ctx, store: s, txn: txn}
	c.closing.SetLimit(2)
	return c
}

// Part is what a Change does to one slice.
type Part struct {
	resizing

	change       *Change
	blocks, rows run
	block        Block
	key          []byte
	last         catalog.RowID
}

// Part adds a slice to the change.
func (c *Change) Part(slice Slice) *Part {
	p := &Part{
		Slice: slice, change: c,
		blocks: run{change: c, prefix: slice.prefix(blockKeys)}, rows: run{change: c, prefix: slice.prefix(rowKeys)},
	}
	c.parts = append(c.parts, p)
	return p
}

// Clear deletes every row that the slice had before the change. It comes before the part's writes.
func (p *Part) Clear() error {
	used, err := p.change.store.load(p.Slice.prefix(statsKeys), new(Stats))
	if p.Cleared = used; used {
		p.blocks.clearFrom, p.rows.clearFrom = p.blocks.prefix, p.rows.prefix
	}
	return err
}

// put writes one row, or with none deletes one. Calls come in id order.
func (p *Part) put(id catalog.RowID, r row.Row) error {
	p.key = p.rows.prefix.key(p.key, id)
	return cmp.Or(p.rows.set(p.key, r), p.change.pay(len(r)))
}

// Append loads a row, under the next id of its partition and hash. Rows come in that order.
func (p *Part) Append(partition uint64, hash catalog.RowHash, r row.Row) error {
	id := catalog.RowID{Partition: partition, Hash: hash, Uniq: 1}
	if hash == p.last.Hash && partition == p.last.Partition {
		id.Uniq += p.last.Uniq
	}
	return p.AppendAt(id, r)
}

// AppendAt loads a row whose id is above all that the slice has. Index entries are too scattered for blocks.
func (p *Part) AppendAt(id catalog.RowID, r row.Row) (err error) {
	if p.Delta.count(id, len(r), 1); id.Index() != 0 {
		return p.put(id, r)
	}
	if len(p.block)+len(r) > p.change.store.blockSize || id.Partition != p.last.Partition {
		err = p.endBlock()
	}
	p.block, p.last = p.block.append(id, r), id
	p.change.unpaid += len(r)
	return err
}

func (p *Part) endBlock() error {
	if len(p.block) == 0 {
		return nil
	}
	p.key = p.blocks.prefix.key(p.key, p.last)
	err := p.blocks.set(p.key, p.block)
	p.block = p.block[:0]
	return cmp.Or(err, p.change.pay(0))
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

func (c *Change) large() bool { return c.size > smallChange }

// Stage makes the change durable, but not visible.
func (c *Change) Stage() error {
	var runs []*run
	for _, p := range c.parts {
		if err := p.endBlock(); err != nil {
			return err
		}
		if p.Cleared || p.key != nil {
			c.stage.Resizings = append(c.stage.Resizings, p.resizing)
		}
		runs = append(runs, &p.blocks, &p.rows)
	}
	if c.stage.Resizings == nil {
		return nil
	}
	finish := c.finishBatch
	if c.large() {
		finish = c.finishFiles
	}
	if err := cmp.Or(c.store.disk.Charge(c.ctx, int64(c.unpaid)), finish(runs)); err != nil {
		return err
	}
	return c.store.save(stageKey(c.txn), c.stage)
}

func (c *Change) finishFiles(runs []*run) (err error) {
	for i := 0; i < len(runs) && err == nil; i++ {
		err = runs[i].finish()
	}
	if err := cmp.Or(err, c.closing.Wait()); err != nil {
		return err
	}
	return c.store.disk.SyncDir(stagedDir)
}

func (c *Change) finishBatch(runs []*run) (err error) {
	var batch pebble.Batch
	for _, r := range runs {
		if r.clearFrom != nil {
			err = errors.Join(err, batch.DeleteRange(r.clearFrom, r.prefix.span().End, nil))
		}
		err = errors.Join(err, batch.Apply(&r.batch, nil))
	}
	c.stage.Batch = batch.Repr()
	return err
}

// Abandon frees what a change that was not staged has written.
func (c *Change) Abandon() error {
	for _, p := range c.parts {
		p.blocks.abandon()
		p.rows.abandon()
	}
	_ = c.closing.Wait() // the files are given up
	return c.store.removeFiles(c.stage.Files)
}
