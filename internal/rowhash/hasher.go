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
	cell   row.Row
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
	h := &Hasher{columns: columns}
	for _, c := range columns {
		h.stored = append(h.stored, storesCanonically(c.Type))
	}
	return h
}

func storesCanonically(t types.Type) bool {
	return t.IsExact() && t.Scale == 0 && !t.Floating || t.IsDateTime() && !t.WithZone
}

func (h *Hasher) appendCanonical(dst row.Row, cells row.Cells, i int, caseSpecific bool) row.Row {
	c := &h.columns[i]
	if h.stored[i] {
		return dst.With(cells[c.Cell])
	}
	return types.AppendCanonical(dst, types.Decode(c.Type, cells[c.Cell]), caseSpecific)
}

// Hash is Of for the columns' values.
func (h *Hasher) Hash(cells row.Cells) catalog.RowHash {
	h.words = h.words[:0]
	for i := range h.columns {
		h.cell = h.appendCanonical(h.cell[:0], cells, i, false)
		h.words = binary.LittleEndian.AppendUint64(h.words, cellWord(h.cell[:cap(h.cell)], len(h.cell)))
	}
	return catalog.RowHash(xxh3.Hash(h.words) >> 32)
}

// AppendKey appends bytes that are the same just for values that compare equal, and reports whether any is NULL.
func (h *Hasher) AppendKey(key row.Row, cells row.Cells) (_ row.Row, hasNull bool) {
	for i := range h.columns {
		key = h.appendCanonical(key, cells, i, h.columns[i].Type.CaseSpecific)
		hasNull = hasNull || cells[h.columns[i].Cell] == nil
	}
	return key, hasNull
}

// AppendCells appends the columns' cells as they are.
func (h *Hasher) AppendCells(r row.Row, cells row.Cells) row.Row {
	for i := range h.columns {
		r = r.With(cells[h.columns[i].Cell])
	}
	return r
}
