package ampnode

import (
	"context"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"ampsim/ampnode/store"
	"ampsim/bynet"
	"ampsim/internal/catalog"
	"ampsim/internal/row"
	"ampsim/internal/rowhash"
)

// checkCopy reads every row. The coordinator holds writers off meanwhile.
func (n *node) checkCopy(ctx context.Context, step bynet.CopyStep) (check bynet.CopyCheck, _ error) {
	t, err := n.enter(ctx, step.Epoch)
	if err != nil {
		return check, err
	}
	defer t.done()
	slice := store.Slice{Table: step.Table.ID, Primary: step.Slice}
	recorded, err := n.store.Stats(slice)
	if err != nil {
		return check, err
	}
	cursor, err := n.store.Scan(slice, nil)
	if err != nil {
		return check, err
	}
	defer cursor.Close()
	c := checker{table: step.Table, keyer: rowhash.NewKeyer(step.Table), hashMap: t.epoch.hashMap, slice: step.Slice}
	err = row.Each(&interruptible{cursor, t, 0}, func(r row.Row) error {
		c.see(cursor.ID().Hash, r)
		check.Sum += xxh3.HashSeed(r, cursor.ID().Uniq)
		return nil
	})
	if t.Err() != nil {
		return check, t.Err()
	}
	report := func(bad bool, format string, args ...any) {
		if bad {
			check.Problems = append(check.Problems, n.name+": "+fmt.Sprintf(format, args...))
		}
	}
	report(err != nil, "cannot read on after %d rows: %v", c.found.Rows, err)
	report(err == nil && c.found != recorded, "holds %d rows in %d bytes, but records %d rows in %d bytes", c.found.Rows, c.found.Bytes, recorded.Rows, recorded.Bytes)
	report(c.misfiled > 0, "%d rows are filed under a hash that is not theirs", c.misfiled)
	report(c.strays > 0, "%d rows belong on another AMP", c.strays)
	report(c.repeats > 0, "%d rows repeat a unique primary index", c.repeats)
	check.Rows, check.Corrupt = c.found.Rows, store.IsCorruption(err)
	return check, nil
}

// checker counts the rows that are not where, or what, their table's definition says.
type checker struct {
	table   *catalog.Table
	keyer   *rowhash.Keyer
	hashMap catalog.HashMap
	slice   int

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
	if c.hashMap.Primary(hash.Bucket()) != c.slice {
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
