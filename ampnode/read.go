package ampnode

import (
	"context"
	"fmt"
	"slices"

	"ampsim/ampnode/spool"
	"ampsim/ampnode/store"
	"ampsim/bynet"
	"ampsim/internal/catalog"
	"ampsim/internal/row"
	"ampsim/internal/rowhash"
	"ampsim/parsing-engine/exec"
	"ampsim/parsing-engine/plan"
)

func (n *node) scan(ctx context.Context, request bynet.ScanStep, send func(bynet.Bin) error) error {
	step, err := bynet.Unpack[plan.Step](request.Step)
	if err != nil {
		return err
	}
	t, err := n.enter(ctx, request.Epoch)
	if err != nil {
		return err
	}
	defer t.done()
	var input row.Reader
	if from := request.Spool; from != nil {
		spooled, err := spool.Open(n.disk, from.Job, from.Segments)
		if err != nil {
			return err
		}
		defer spooled.Close()
		if input = spooled.Errors(); from.Rejects {
			input = spooled.Rejects()
		}
	} else {
		cursor, err := n.store.Scan(n.own(request.Table), request.Hash)
		if err != nil {
			return err
		}
		defer cursor.Close()
		input = cursor
	}
	// The rows are fixed now, so a slow reader need not hold up a new epoch.
	t.leave()
	if err := send(nil); err != nil {
		return err
	}
	output, err := exec.Open(step, []row.Reader{&interruptible{input, t, 0}}, n.spill)
	if err != nil {
		return err
	}
	defer output.Close()
	return row.Batches(output, func(batch row.Batch) error { return send(bynet.Bin(batch)) })
}

// interruptible ends a stream of rows soon after a context ends.
type interruptible struct {
	rows  row.Reader
	ctx   context.Context
	count int
}

func (r *interruptible) Next() (row.Row, error) {
	if r.count++; r.count%4096 == 0 && r.ctx.Err() != nil {
		return nil, r.ctx.Err()
	}
	return r.rows.Next()
}

func (n *node) countRows(ctx context.Context, step bynet.TableStep) (int64, error) {
	t, err := n.enter(ctx, step.Epoch)
	if err != nil {
		return 0, err
	}
	defer t.done()
	stats, err := n.store.Stats(n.own(step.Table.ID))
	return stats.Rows, err
}

// checkTable reads every row. The coordinator holds writers off meanwhile.
func (n *node) checkTable(ctx context.Context, step bynet.TableStep) (check bynet.TableCheck, _ error) {
	t, err := n.enter(ctx, step.Epoch)
	if err != nil {
		return check, err
	}
	defer t.done()
	recorded, err := n.store.Stats(n.own(step.Table.ID))
	if err != nil {
		return check, err
	}
	cursor, err := n.store.Scan(n.own(step.Table.ID), nil)
	if err != nil {
		return check, err
	}
	defer cursor.Close()
	c := checker{table: step.Table, keyer: rowhash.NewKeyer(step.Table), hashMap: t.epoch.hashMap, amp: n.number}
	err = row.Each(&interruptible{cursor, t, 0}, func(r row.Row) error {
		c.see(cursor.ID().Hash, r)
		return nil
	})
	if t.Err() != nil {
		return check, t.Err()
	}
	report := func(bad bool, format string, args ...any) {
		if bad {
			check.Problems = append(check.Problems, bynet.AMPName(n.number)+": "+fmt.Sprintf(format, args...))
		}
	}
	report(err != nil, "cannot read on after %d rows: %v", c.found.Rows, err)
	report(err == nil && c.found != recorded, "holds %d rows in %d bytes, but records %d rows in %d bytes", c.found.Rows, c.found.Bytes, recorded.Rows, recorded.Bytes)
	report(c.misfiled > 0, "%d rows are filed under a hash that is not theirs", c.misfiled)
	report(c.strays > 0, "%d rows belong on another AMP", c.strays)
	report(c.repeats > 0, "%d rows repeat a unique primary index", c.repeats)
	check.Rows = c.found.Rows
	return check, nil
}

// checker counts the rows that are not where, or what, their table's definition says.
type checker struct {
	table   *catalog.Table
	keyer   *rowhash.Keyer
	hashMap catalog.HashMap
	amp     int

	found                     store.Stats
	misfiled, strays, repeats int64
	hash                      catalog.RowHash
	synonyms                  []row.Row
}

func (c *checker) see(filed catalog.RowHash, r row.Row) {
	c.found.Rows++
	c.found.Bytes += int64(len(r))
	if c.table.NoPI() {
		return
	}
	hash := hashOf(c.keyer.Key(r))
	if hash != filed {
		c.misfiled++
	}
	if c.hashMap.Primary(hash.Bucket()) != c.amp {
		c.strays++
	}
	if !c.table.Unique {
		return
	}
	if hash != c.hash {
		c.hash, c.synonyms = hash, c.synonyms[:0]
	}
	if slices.ContainsFunc(c.synonyms, func(other row.Row) bool { return c.keyer.SameKey(r, other) }) {
		c.repeats++
	} else {
		c.synonyms = append(c.synonyms, slices.Clone(r))
	}
}
