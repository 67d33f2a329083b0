package store

import (
	"errors"
	"io"
	"math"

	"github.com/cockroachdb/pebble/v2"

	"ampsim/internal/catalog"
	"ampsim/internal/kv"
	"ampsim/internal/row"
)

// Cursor reads a copy's rows in id order, as they were when it was opened. It merges the loaded
// blocks with the rows that were written or deleted one by one.
type Cursor struct {
	copy         Copy
	blocks, rows *pebble.Iterator
	last         catalog.RowHash
	key          []byte

	// block is what is left of the current block, and single the id that rows stands at, if any.
	block     []byte
	single    RowID
	hasSingle bool
	// stale is set when rows stands at what Next returned, which is valid until the next call.
	stale bool
	id    RowID
}

// Scan opens a cursor on the rows of one hash, or with nil on all of them.
func (s *Store) Scan(c Copy, hash *catalog.RowHash) (*Cursor, error) {
	blocks, err := s.db.NewIter(kv.Prefix(c.prefix(nil, blockKeys)))
	if err != nil {
		return nil, err
	}
	rows, err := blocks.Clone(pebble.CloneOptions{IterOptions: kv.Prefix(c.prefix(nil, rowKeys))})
	if err != nil {
		return nil, errors.Join(err, blocks.Close())
	}
	cursor := &Cursor{copy: c, blocks: blocks, rows: rows}
	if hash == nil {
		cursor.seek(0, math.MaxUint32)
	} else {
		cursor.Seek(*hash)
	}
	return cursor, nil
}

// Seek moves the cursor to the rows of one hash.
func (c *Cursor) Seek(hash catalog.RowHash) { c.seek(hash, hash) }

func (c *Cursor) seek(first, last catalog.RowHash) {
	c.last, c.stale, c.block = last, false, nil
	c.key = c.copy.key(c.key[:0], rowKeys, RowID{Hash: first})
	c.standAtSingle(c.rows.SeekGE(c.key))
	c.key[0] = blockKeys
	if c.blocks.SeekGE(c.key) {
		c.block = c.blocks.Value()
	}
	for len(c.block) > 0 {
		id, _, rest := cutBlock(c.block)
		if id.Hash >= first {
			break
		}
		c.block = rest
	}
}

func (c *Cursor) standAtSingle(valid bool) {
	if c.hasSingle = valid; valid {
		c.single = idOf(c.rows.Key())
	}
}

// Next returns the next row, or io.EOF.
func (c *Cursor) Next() (row.Row, error) {
	for {
		if c.stale {
			c.stale = false
			c.standAtSingle(c.rows.Next())
		}
		if len(c.block) == 0 && c.blocks.Valid() && c.blocks.Next() {
			c.block = c.blocks.Value()
		}
		// A failed iterator looks like one that has ended, and must not pass for it.
		if len(c.block) == 0 && c.blocks.Error() != nil {
			return nil, c.blocks.Error()
		}
		if !c.hasSingle && c.rows.Error() != nil {
			return nil, c.rows.Error()
		}
		r, ok := c.step()
		if !ok || c.id.Hash > c.last {
			return nil, io.EOF
		}
		if len(r) > 0 {
			return r, nil
		}
	}
}

// step takes the lower of the two rows in hand. A deleted row is empty.
func (c *Cursor) step() (r row.Row, ok bool) {
	if len(c.block) > 0 {
		id, r, rest := cutBlock(c.block)
		if !c.hasSingle || id.compare(c.single) < 0 {
			c.id, c.block = id, rest
			return r, true
		}
		if id == c.single {
			c.block = rest
		}
	}
	if !c.hasSingle {
		return nil, false
	}
	c.id, c.stale = c.single, true
	return c.rows.Value(), true
}

// ID returns the id of the row that Next returned.
func (c *Cursor) ID() RowID { return c.id }

// NewID returns an id above those of all the hash's rows, without reading through them.
// The cursor must Seek before its next use.
func (c *Cursor) NewID(hash catalog.RowHash) (RowID, error) {
	highest := RowID{Hash: hash}
	see := func(id RowID) {
		if id.Hash == hash {
			highest.Uniq = max(highest.Uniq, id.Uniq)
		}
	}
	end := c.copy.key(nil, rowKeys, RowID{hash, math.MaxUint64})
	if c.rows.SeekLT(end) {
		see(idOf(c.rows.Key()))
	}
	if end[0] = blockKeys; c.blocks.SeekGE(end) {
		for block := c.blocks.Value(); len(block) > 0; {
			var id RowID
			id, _, block = cutBlock(block)
			see(id)
		}
	}
	err := c.blocks.Error()
	if c.blocks.SeekLT(end) {
		see(idOf(c.blocks.Key()))
	}
	highest.Uniq++
	return highest, errors.Join(err, c.blocks.Error(), c.rows.Error())
}

// Close ends the cursor.
func (c *Cursor) Close() error { return errors.Join(c.rows.Close(), c.blocks.Close()) }
