package rowhash

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"ampsim/internal/catalog"
	"ampsim/internal/row"
	"ampsim/internal/types"
)

// Hasher gives the row hash of some of a row's cells, and a key under which equal values meet. It
// serves one goroutine.
type Hasher struct {
	columns []Column
	// stored says, for each column, that its stored cell is the canonical one.
	stored []bool
	words  []byte
	key    row.Cells
	made   row.Row
}

// Column is a cell's position and type.
type Column struct {
	Cell int        `msgpack:"cell"`
	Type types.Type `msgpack:"type"`
}

// ColumnsOf returns some columns of a table's rows.
func ColumnsOf(table *catalog.Table, positions []int) (columns []Column) {
	for _, i := range positions {
		columns = append(columns, Column{i, table.Columns[i].Type})
	}
	return columns
}

// NewHasher compiles the hashing of some columns.
func NewHasher(columns []Column) *Hasher {
	h := &Hasher{columns: columns, words: make([]byte, len(columns)*wordSize), key: make(row.Cells, len(columns))}
	for _, c := range columns {
		h.stored = append(h.stored, storesCanonically(c.Type))
	}
	return h
}

func storesCanonically(t types.Type) bool {
	return t.IsExact() && t.Scale == 0 && !t.Floating || t.IsDateTime() && !t.WithZone
}

// Hash is Of for the columns' values.
func (h *Hasher) Hash(cells row.Cells) catalog.RowHash {
	for i := range h.columns {
		c := &h.columns[i]
		var word uint64
		if payload := cells[c.Cell]; h.stored[i] && payload != nil && len(payload) < wordSize {
			word = row.Word(payload)<<8 | uint64(len(payload)+1)
		} else {
			h.made = types.AppendCanonical(h.made[:0], types.Decode(c.Type, payload), false)
			word = cellWord(h.made)
		}
		binary.LittleEndian.PutUint64(h.words[i*wordSize:], word)
	}
	return catalog.RowHash(xxh3.Hash(h.words) >> 32)
}

// Key returns cells that are the same just for values that compare equal, and whether any is NULL.
// They last until the hasher's next use.
func (h *Hasher) Key(cells row.Cells) (_ row.Cells, hasNull bool) {
	made := h.made[:0]
	for i := range h.columns {
		c := &h.columns[i]
		payload := cells[c.Cell]
		if payload == nil {
			hasNull = true
		} else if start := len(made); !h.stored[i] {
			made = types.AppendCanonical(made, types.Decode(c.Type, payload), c.Type.CaseSpecific)
			payload, _ = made[start:].Cut()
			h.made = made
		}
		h.key[i] = payload
	}
	return h.key, hasNull
}

// AppendKey appends the cells of Key.
func (h *Hasher) AppendKey(r row.Row, cells row.Cells) row.Row {
	key, _ := h.Key(cells)
	return key.AppendTo(r)
}

// AppendCells appends the columns' cells as they are.
func (h *Hasher) AppendCells(r row.Row, cells row.Cells) row.Row {
	for i := range h.columns {
		r = r.With(cells[h.columns[i].Cell])
	}
	return r
}
