package exec

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/row"
	"ampsim/internal/rowhash"
	"ampsim/parsing-engine/step"
)

func errRowTooLong(limit int) error {
	return dberr.New(dberr.LimitExceeded, "The row is longer than the limit of %d bytes.", limit)
}

func (x *Run) put(id catalog.RowID, oldSize int, r row.Row) error {
	switch {
	case len(r) > row.MaxLargeSize:
		return errRowTooLong(row.MaxLargeSize)
	case len(r) > row.MaxSize && !x.Target.HasLOB():
		return errRowTooLong(row.MaxSize)
	}
	return x.Host.Put(id, oldSize, r)
}

// passing does something with each row, and then passes it on.
func passing(in source, do sink) source {
	return func(out sink) error {
		return in(func(cells row.Cells) error {
			if err := do(cells); err != nil {
				return err
			}
			return out(cells)
		})
	}
}

func (x *Run) replace(in source, replace *step.Replace) source {
	var r row.Row
	return passing(in, func(cells row.Cells) error {
		at := catalog.AddressIn(cells[replace.Address])
		r = cells.Pick(r[:0], replace.Cells)
		return x.put(at.RowID, at.Size, r)
	})
}

func (x *Run) index(in source, n *step.Node) source {
	index, hasher := n.Index, rowhash.NewHasher(n.Index.Keys)
	if index.Index.Unique && !index.Remove {
		in = x.unique(in, n, hasher)
	}
	var entry row.Row
	return passing(in, func(cells row.Cells) error {
		entry = hasher.AppendCells(entry[:0], cells)
		id := index.Index.EntryID(x.Target, hasher.Hash(cells), catalog.AddressIn(cells[index.Address]))
		if index.Remove {
			return x.Host.Put(id, len(entry), nil)
		}
		return x.Host.Put(id, 0, entry)
	})
}

// unique fails if two rows have one value, or if one has a value that the index has. NULL equals NULL.
// It sorts first, so that it sees the index without the entries that its input removes.
func (x *Run) unique(in source, n *step.Node, hasher *rowhash.Hasher) source {
	index := n.Index
	columns := slices.Clone(index.Keys)
	for i := range columns {
		columns[i].Cell = i
	}
	entryHasher, entry := rowhash.NewHasher(columns), make(row.Cells, len(columns))
	keyOf := func(key []byte, cells row.Cells) []byte {
		key = hasher.AppendKey(binary.BigEndian.AppendUint32(key, uint32(hasher.Hash(cells))), cells)
		return key
	}
	clash := dberr.New(dberr.DuplicateIndexKey, "Secondary index uniqueness violation in %s, on (%s).",
		x.Target.Name, strings.Join(x.Target.Names(index.Index.Columns), ", "))
	values := boundary{keyOf: keyOf}
	var cursor Cursor
	var storedKey row.Row
	return passing(x.sort(in, n.Width, 0, keyOf), func(cells row.Cells) (err error) {
		if !values.crossed(cells) {
			return clash
		}
		if cursor == nil {
			if cursor, err = x.Host.Open(x.Target.ID); err != nil {
				return err
			}
		}
		cursor.Seek(index.Index.Span(hasher.Hash(cells)))
		return row.Each(cursor, func(stored row.Row) error {
			entry.Fill(stored)
			if storedKey = entryHasher.AppendKey(storedKey[:0], entry); bytes.Equal(storedKey, values.key[4:]) {
				return clash
			}
			return nil
		})
	})
}
