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
	span   catalog.Span
	key    []byte
	id     catalog.RowID
	// taken is the layer whose row Next returned. It moves on only at the next call.
	taken *layer
	// alone is set when the rest of the span is in that layer, and is wanted whole.
	alone bool
}

// layer is an iterator, standing at a row.
type layer struct {
	*pebble.Iterator
	prefix prefix
	valid  bool
	id     catalog.RowID
	row    row.Row
	// rest is what follows the row in its block.
	rest Block
}

// Open returns a cursor, which must Seek before it is read.
func (s *Store) Open(slice Slice) (*Cursor, error) {
	return open(s.db, slice.prefix(blockKeys), slice.prefix(rowKeys))
}

func open(from pebble.Reader, prefixes ...prefix) (*Cursor, error) {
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
	return c, nil
}

// Seek moves the cursor to the start of a span, with which it then ends.
func (c *Cursor) Seek(span catalog.Span) {
	c.span = span
	c.seek(span.First)
}

func (c *Cursor) seek(partition uint64) {
	first := catalog.RowID{Partition: partition, Uniq: c.span.Uniq}
	if c.taken, c.alone = nil, false; c.span.Hash != nil {
		first.Hash = *c.span.Hash
	}
	for _, l := range c.layers {
		c.key = l.prefix.key(c.key, first)
		for l.stand(l.SeekGE(c.key)); l.valid && l.id.Compare(first) < 0; {
			l.advance()
		}
	}
}

func (l *layer) stand(valid bool) {
	if l.valid, l.rest = valid, nil; !valid {
		return
	}
	if l.id, l.row = idOf(l.Key()), l.Value(); l.prefix[0] == blockKeys {
		l.id.Hash, l.id.Uniq, l.row, l.rest = Block(l.row).cut()
	}
}

func (l *layer) advance() {
	if len(l.rest) > 0 {
		l.id.Hash, l.id.Uniq, l.row, l.rest = l.rest.cut()
	} else {
		l.stand(l.Next())
	}
}

// Next returns the next row, or io.EOF.
func (c *Cursor) Next() (row.Row, error) {
	if l := c.taken; c.alone && len(l.rest) > 0 {
		c.id.Hash, c.id.Uniq, l.row, l.rest = l.rest.cut()
		return l.row, nil
	}
	for {
		lowest, others, err := c.step()
		switch hash := c.span.Hash; {
		case err != nil:
			return nil, err
		case lowest == nil:
			return nil, io.EOF
		case hash != nil && lowest.id.Hash < *hash:
			c.seek(lowest.id.Partition)
		case hash != nil && lowest.id.Hash > *hash && lowest.id.Partition == c.span.Last:
			return nil, io.EOF
		case hash != nil && lowest.id.Hash > *hash:
			c.seek(lowest.id.Partition + 1)
		default:
			if c.taken, c.id, c.alone = lowest, lowest.id, !others && hash == nil; len(lowest.row) > 0 {
				return lowest.row, nil
			}
		}
	}
}

// step returns the layer with the span's next id, if any has one, and whether others have more.
func (c *Cursor) step() (lowest *layer, others bool, _ error) {
	if c.taken != nil {
		c.taken.advance()
	}
	c.taken, c.alone = nil, false
	for _, l := range c.layers {
		switch {
		case !l.valid, l.id.Partition > c.span.Last:
		case lowest == nil:
			lowest = l
		default:
			order := l.id.Compare(lowest.id)
			if others = true; order == 0 {
				lowest.advance()
			}
			if order <= 0 {
				lowest = l
			}
		}
	}
	// A failed iterator looks like one that has ended, and must not pass for it.
	for _, l := range c.layers {
		if !l.valid && l.Error() != nil {
			return nil, false, explain(l.Error())
		}
	}
	return lowest, others, nil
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
func (c *Cursor) ID() catalog.RowID { return c.id }

// NewID returns an id above those of all the rows with the same partition and hash, without reading through
// them. The cursor must Seek before its next use.
func (c *Cursor) NewID(like catalog.RowID) (catalog.RowID, error) {
	first, last := like, like
	first.Uniq, last.Uniq, like.Uniq = 0, math.MaxUint64, 1
	see := func(id catalog.RowID) bool {
		same := id.Partition == like.Partition && id.Hash == like.Hash
		if same {
			like.Uniq = max(like.Uniq, id.Uniq+1)
		}
		return same
	}
	for _, l := range c.layers {
		if l.prefix[0] == blockKeys {
			// The hash's last rows may open a block whose key is another hash's.
			c.key = l.prefix.key(c.key, last)
			for l.stand(l.SeekGE(c.key)); l.valid && l.id.Compare(last) < 0; l.advance() {
				see(l.id)
			}
		}
		err := l.Error()
		// Going back from a hash that has no key would step over every write since the cursor was opened.
		if c.key = l.prefix.key(c.key, first); l.SeekGE(c.key) && see(idOf(l.Key())) {
			if c.key = l.prefix.key(c.key, last); l.SeekLT(c.key) {
				see(idOf(l.Key()))
			}
		}
		if err := errors.Join(err, l.Error()); err != nil {
			return like, explain(err)
		}
	}
	return like, nil
}

// Close ends the cursor.
func (c *Cursor) Close() (err error) {
	for _, l := range c.layers {
		err = errors.Join(err, l.Close())
	}
	return err
}
