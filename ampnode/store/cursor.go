package store

import (
	"errors"
	"io"
	"math"
	"strings"

	"github.com/cockroachdb/pebble/v2"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/kv"
	"ampsim/internal/row"
)

// Cursor reads a slice's rows in id order, as they were when it was opened. It merges layers: the
// loaded blocks, the rows written or deleted one by one, and a transaction's own writes.
type Cursor struct {
	// layers is in that order. Of equal ids, the last layer's counts.
	layers []*layer
	last   catalog.RowHash
	key    []byte
	id     RowID
	// taken is the layer whose row Next returned. It moves on only at the next call.
	taken *layer
}

// layer is an iterator, standing at a row.
type layer struct {
	*pebble.Iterator
	prefix prefix
	valid  bool
	id     RowID
	row    row.Row
	// rest is what follows the row in its block.
	rest Block
}

// Scan opens a cursor on the rows of one hash, or with nil on all of them.
func (s *Store) Scan(slice Slice, hash *catalog.RowHash) (*Cursor, error) {
	return scan(s.db, hash, slice.prefix(blockKeys), slice.prefix(rowKeys))
}

func scan(from pebble.Reader, hash *catalog.RowHash, prefixes ...prefix) (*Cursor, error) {
	c := new(Cursor)
	for i, p := range prefixes {
		var iter *pebble.Iterator
		var err error
		if i == 0 {
			iter, err = from.NewIter(kv.Prefix(p))
		} else {
			iter, err = c.layers[0].Clone(pebble.CloneOptions{IterOptions: kv.Prefix(p)}) // of the same moment
		}
		if err != nil {
			return nil, errors.Join(err, c.Close())
		}
		c.layers = append(c.layers, &layer{Iterator: iter, prefix: p})
	}
	if hash == nil {
		c.seek(0, math.MaxUint32)
	} else {
		c.Seek(*hash)
	}
	return c, nil
}

// Seek moves the cursor to the rows of one hash.
func (c *Cursor) Seek(hash catalog.RowHash) { c.seek(hash, hash) }

func (c *Cursor) seek(first, last catalog.RowHash) {
	c.last, c.taken = last, nil
	for _, l := range c.layers {
		c.key = l.prefix.key(c.key, RowID{Hash: first})
		for l.stand(l.SeekGE(c.key)); l.valid && l.id.Hash < first; {
			l.advance()
		}
	}
}

func (l *layer) stand(valid bool) {
	switch l.valid, l.rest = valid, nil; {
	case !valid:
	case l.prefix[0] == blockKeys:
		l.id, l.row, l.rest = Block(l.Value()).Cut()
	default:
		l.id, l.row = idOf(l.Key()), l.Value()
	}
}

func (l *layer) advance() {
	if len(l.rest) > 0 {
		l.id, l.row, l.rest = l.rest.Cut()
	} else {
		l.stand(l.Next())
	}
}

// Next returns the next row, or io.EOF.
func (c *Cursor) Next() (row.Row, error) {
	for {
		if c.taken != nil {
			c.taken.advance()
		}
		var lowest *layer
		for _, l := range c.layers {
			switch {
			case !l.valid:
				// A failed iterator looks like one that has ended, and must not pass for it.
				if err := l.Error(); err != nil {
					c.taken = nil
					return nil, explain(err)
				}
			case lowest == nil || l.id.compare(lowest.id) < 0:
				lowest = l
			case l.id == lowest.id:
				lowest.advance()
				lowest = l
			}
		}
		if c.taken = lowest; lowest == nil || lowest.id.Hash > c.last {
			c.taken = nil
			return nil, c.end()
		}
		if c.id = lowest.id; len(lowest.row) > 0 {
			return lowest.row, nil
		}
	}
}

func (c *Cursor) end() error {
	for _, l := range c.layers {
		if err := l.Error(); err != nil {
			return explain(err)
		}
	}
	return io.EOF
}

// IsCorruption reports whether an error came from stored bytes that fail their checksum.
func IsCorruption(err error) bool {
	return pebble.IsCorruptionError(err) || dberr.CodeOf(err) == dberr.Corrupt
}

func explain(err error) error {
	if !pebble.IsCorruptionError(err) {
		return err
	}
	where, _, _ := strings.Cut(err.Error(), "\n")
	return dberr.New(dberr.Corrupt, "Stored rows fail their checksum (%s).", where)
}

// ID returns the id of the row that Next returned.
func (c *Cursor) ID() RowID { return c.id }

// NewID returns an id above those of all the hash's rows, without reading through them.
// The cursor must Seek before its next use.
func (c *Cursor) NewID(hash catalog.RowHash) (RowID, error) {
	next := RowID{hash, 1}
	see := func(id RowID) {
		if id.Hash == hash {
			next.Uniq = max(next.Uniq, id.Uniq+1)
		}
	}
	for _, l := range c.layers {
		if l.prefix[0] == blockKeys {
			// The hash's last rows may open a block whose key is another hash's.
			c.key = l.prefix.key(c.key, RowID{hash, math.MaxUint64})
			for l.stand(l.SeekGE(c.key)); l.valid && l.id.Hash <= hash; l.advance() {
				see(l.id)
			}
		}
		err := l.Error()
		// Going back from a hash that has no key would step over every write since the cursor was opened.
		if c.key = l.prefix.key(c.key, RowID{Hash: hash}); l.SeekGE(c.key) && idOf(l.Key()).Hash == hash {
			if c.key = l.prefix.key(c.key, RowID{hash, math.MaxUint64}); l.SeekLT(c.key) {
				see(idOf(l.Key()))
			}
		}
		if err := errors.Join(err, l.Error()); err != nil {
			return next, explain(err)
		}
	}
	return next, nil
}

// Close ends the cursor.
func (c *Cursor) Close() (err error) {
	for _, l := range c.layers {
		err = errors.Join(err, l.Close())
	}
	return err
}
