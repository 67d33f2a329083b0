package exec

import (
	"encoding/binary"
	"sort"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/row"
	"ampsim/internal/rowhash"
	"ampsim/internal/spill"
	"ampsim/internal/types"
	"ampsim/parsing-engine/step"
)

// maxSynonymBytes is how many bytes of one hash's new rows are compared with the table's at a time.
const maxSynonymBytes = 8 << 20

// adder stores rows that come in the order of their ids and keys.
type adder struct {
	*Run
	*step.Add
	keyer  *rowhash.Keyer
	cursor Cursor
	// fresh is set while the slice has no rows but those that the adder knows of.
	fresh bool
	out   func(row.Row) error

	// pending is rows of one partition and hash, whose bytes are in arena.
	id      catalog.RowID
	pending []arrival
	arena   []byte
	address []byte
	passed  row.Row
}

type arrival struct {
	key uint64
	// stored is the start of whole.
	whole, stored row.Row
	// repeats is set if another row is the same, and clashes if a different one has its unique key.
	repeats, clashes bool
}

func (x *Run) add(in source, n *step.Node) source {
	a := &adder{Run: x, Add: n.Add, keyer: rowhash.NewKeyer(x.Target)}
	width := len(x.Target.Columns)
	var r row.Row
	order := func(key []byte, cells row.Cells) []byte {
		var partition int64
		if x.Target.Partitioning != nil {
			partition, _ = types.DecodeNarrow(cells[a.Partition])
		}
		r = cells[:width].AppendTo(r[:0])
		return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint32(key, uint32(partition)), a.keyer.Key(r))
	}
	return func(out sink) (err error) {
		if a.out = x.rows(n.Width, out); x.Target.NoPI() {
			err = in(func(cells row.Cells) error {
				r = cells.AppendTo(r[:0])
				return a.take(0, 0, r)
			})
		} else {
			err = x.sortRecords(in, 0, order, func(record spill.Record) error {
				return a.take(uint64(binary.BigEndian.Uint32(record.Key)), binary.BigEndian.Uint64(record.Key[4:]), record.Value)
			})
		}
		if err != nil {
			return err
		}
		return a.flush()
	}
}

// begin clears a slice that is empty anyway, since what follows a clearing is stored in blocks.
func (a *adder) begin() (err error) {
	if a.Alone {
		if a.fresh, err = a.Host.Empty(); a.fresh && err == nil {
			_, err = a.Host.Clear()
		}
	}
	if err == nil {
		a.cursor, err = a.Host.Open(a.Target.ID)
	}
	return err
}

func (a *adder) take(partition, key uint64, whole row.Row) (err error) {
	id := catalog.RowID{Partition: partition, Hash: catalog.RowHash(key >> 32)}
	switch {
	case a.cursor == nil:
		err = a.begin()
	case id != a.id:
		err = a.flush()
	case len(a.arena) > min(maxSynonymBytes, a.Space.Budget/4):
		if err = a.flush(); err == nil { // the rest of the hash must meet these too
			a.fresh = false
			a.cursor, err = a.Host.Open(a.Target.ID)
		}
	}
	start := len(a.arena)
	a.id, a.arena = id, append(a.arena, whole...)
	next := arrival{key: key, whole: a.arena[start:]}
	next.stored = next.whole.First(len(a.Target.Columns))
	for i := a.firstWith(key); i < len(a.pending) && a.compares() && !next.repeats && !next.clashes; i++ {
		a.meet(&next, a.pending[i].stored)
	}
	a.pending = append(a.pending, next)
	return err
}

func (a *adder) compares() bool { return a.Target.Unique || !a.Target.Multiset }

func (a *adder) firstWith(key uint64) int {
	return sort.Search(len(a.pending), func(i int) bool { return a.pending[i].key >= key })
}

func (a *adder) meet(next *arrival, other row.Row) {
	if a.keyer.SameRow(next.stored, other) {
		next.repeats = true
	} else if a.Target.Unique && a.keyer.SameKey(next.stored, other) {
		next.clashes = true
	}
}

// meetTable compares the pending rows with the table's, and returns the first id for them.
func (a *adder) meetTable() (catalog.RowID, error) {
	if a.fresh {
		return catalog.RowID{Partition: a.id.Partition, Hash: a.id.Hash, Uniq: 1}, nil
	}
	if a.compares() {
		a.cursor.Seek(a.id.Synonyms())
		if err := row.Each(a.cursor, func(stored row.Row) error {
			key := a.keyer.Key(stored)
			for i := a.firstWith(key); i < len(a.pending) && a.pending[i].key == key; i++ {
				a.meet(&a.pending[i], stored)
			}
			return a.tick()
		}); err != nil {
			return a.id, err
		}
	}
	return a.cursor.NewID(a.id)
}

func (a *adder) flush() error {
	if len(a.pending) == 0 {
		return nil
	}
	id, err := a.meetTable()
	for _, next := range a.pending {
		switch table := a.Target; {
		case err != nil:
		case next.repeats && !table.Multiset && a.SkipDuplicates:
		case next.clashes || next.repeats && table.Unique:
			err = dberr.New(dberr.DuplicateKey, "Duplicate unique prime key error in %s.", table.Name)
		case next.repeats:
			err = dberr.New(dberr.DuplicateRow, "Duplicate row error in %s.", table.Name)
		default:
			a.address = catalog.Address{RowID: id, Slice: a.Slice, Size: len(next.stored)}.Append(a.address[:0])
			a.passed = append(a.passed[:0], next.whole...).With(a.address)
			if err = a.put(id, 0, next.stored); err == nil {
				err = a.out(a.passed)
			}
			id.Uniq++
		}
	}
	a.pending, a.arena = a.pending[:0], a.arena[:0]
	return err
}
