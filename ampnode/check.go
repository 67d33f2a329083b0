package ampnode

import (
	"context"
	"encoding/binary"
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
	partition, err := partitioner(step.Partition)
	if err != nil {
		return check, err
	}
	cursor, err := n.store.Open(slice)
	if err != nil {
		return check, err
	}
	defer cursor.Close()
	c := checker{
		table: step.Table, keyer: rowhash.NewKeyer(step.Table), partition: partition, hashMap: t.epoch.hashMap, slice: step.Slice,
		indexes: map[int]uint64{}, cells: make(row.Cells, len(step.Table.Columns)),
	}
	for _, index := range step.Table.Indexes {
		c.hashers = append(c.hashers, rowhash.NewHasher(rowhash.ColumnsOf(step.Table, index.Columns)))
	}
	cursor.Seek(catalog.Everything)
	err = row.Each(&interruptible{cursor, t, 0}, func(r row.Row) error {
		c.see(cursor.ID(), r)
		check.Sum += digest(step.Slice, cursor.ID(), r)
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
	report(c.misfiled > 0, "%d rows are filed under a hash or a partition that is not theirs", c.misfiled)
	report(c.strays > 0, "%d rows belong on another AMP", c.strays)
	report(c.repeats > 0, "%d rows repeat a unique primary index", c.repeats)
	check.Rows, check.Corrupt, check.Indexes = c.found.Rows, store.IsCorruption(err), c.indexes
	return check, nil
}

// checker counts the rows that are not where, or what, their table's definition says.
type checker struct {
	table     *catalog.Table
	keyer     *rowhash.Keyer
	hashMap   catalog.HashMap
	slice     int
	partition func(row.Row) uint64
	hashers   []*rowhash.Hasher
	cells     row.Cells
	entry     row.Row

	indexes                   map[int]uint64
	found                     store.Stats
	misfiled, strays, repeats int64
	hash                      catalog.RowHash
	synonyms                  []row.Row
}

func digest(slice int, id catalog.RowID, r row.Row) uint64 {
	var place [32]byte
	return xxh3.HashSeed(r, xxh3.Hash(binary.BigEndian.AppendUint64(catalog.Address{RowID: id, Slice: slice}.Append(place[:0]), id.Partition)))
}

// expectEntries counts the entries that a row should have, wherever they belong.
func (c *checker) expectEntries(id catalog.RowID, r row.Row) {
	for i, hasher := range c.hashers {
		c.cells.Fill(r)
		index, value, slice := &c.table.Indexes[i], hasher.Hash(c.cells), c.slice
		if c.entry = hasher.AppendCells(c.entry[:0], c.cells); !index.Local() {
			slice = c.hashMap.Primary(value.Bucket())
		}
		c.indexes[index.Number] += digest(slice, index.EntryID(c.table, value, catalog.Address{RowID: id, Slice: c.slice}), c.entry)
	}
}

func (c *checker) see(id catalog.RowID, r row.Row) {
	if c.found.Bytes += int64(len(r)); id.Index() != 0 {
		c.indexes[id.Index()] -= digest(c.slice, id, r)
		return
	}
	c.found.Rows++
	c.expectEntries(id, r)
	if c.table.NoPI() {
		return
	}
	hash := hashOf(c.keyer.Key(r))
	if hash != id.Hash || c.partition(r) != id.Partition {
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
