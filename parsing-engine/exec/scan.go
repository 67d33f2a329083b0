package exec

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"

	"ampsim/internal/catalog"
	"ampsim/internal/row"
	"ampsim/internal/rowhash"
	"ampsim/parsing-engine/step"
)

func (x *Run) scan(n *step.Node, in []source) source {
	s := n.Scan
	cursor, err := x.Host.Open(s.ID)
	x.fail(err)
	cells := make(row.Cells, n.Width)
	var address []byte
	// read passes a span's rows, or with a uniq just the one that has it.
	read := func(span catalog.Span, uniq uint64, out sink) error {
		for cursor.Seek(span); ; {
			r, err := cursor.Next()
			if err == nil {
				err = x.tick()
			} else if errors.Is(err, io.EOF) {
				return nil
			}
			switch {
			case err != nil:
				return err
			case uniq != 0 && cursor.ID().Uniq > uniq:
				return nil
			case s.Entries:
				address = x.HashMap.RowOf(cursor.ID(), s.NoPI).Append(address[:0])
				cells[0] = address
			case s.Address:
				address = catalog.Address{RowID: cursor.ID(), Slice: x.Slice, Size: len(r)}.Append(address[:0])
				cells[n.Width-1] = address
			}
			cells.Select(r, s.Columns)
			if err := out(cells); err != nil {
				return err
			}
		}
	}
	readSpans := func(hash *catalog.RowHash, out sink) error {
		for _, span := range s.Spans {
			span.Hash = cmp.Or(hash, span.Hash)
			if err := read(span, 0, out); err != nil {
				return err
			}
		}
		return nil
	}
	switch {
	case in == nil:
		return func(out sink) error { return readSpans(nil, out) }
	case s.Keys == nil:
		return func(out sink) error {
			return in[0](func(lead row.Cells) error {
				id := catalog.AddressIn(lead[0]).RowID
				return read(id.Onwards(), id.Uniq, out)
			})
		}
	}
	hashes := x.sort(x.hashes(in[0], s.Keys), 1, 0, func(key []byte, cells row.Cells) []byte { return append(key, cells[0]...) })
	return func(out sink) error {
		var last *catalog.RowHash
		return hashes(func(cells row.Cells) error {
			hash := catalog.RowHash(binary.BigEndian.Uint32(cells[0]))
			if last != nil && *last == hash {
				return nil
			}
			last = &hash
			return readSpans(last, out)
		})
	}
}

// hashes gives the row hash of each row's keys.
func (x *Run) hashes(in source, keys []rowhash.Column) source {
	hasher, hash := rowhash.NewHasher(keys), row.Cells{make([]byte, 4)}
	return func(out sink) error {
		return in(func(cells row.Cells) error {
			binary.BigEndian.PutUint32(hash[0], uint32(hasher.Hash(cells)))
			return out(hash)
		})
	}
}
