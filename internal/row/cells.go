package row

import (
	"encoding/binary"
	"slices"
)

// Cells is a row cut into its payloads, with nil for NULL.
type Cells [][]byte

// Fill cuts as many cells off r as c has room for.
func (c Cells) Fill(r Row) {
	at := 0
	for i := range c {
		if at >= len(r) {
			clear(c[i:])
			return
		}
		switch header := int(r[at]); header {
		case nullHeader:
			c[i], at = nil, at+1
		case longHeader:
			end := at + 5 + int(binary.LittleEndian.Uint32(r[at+1:]))
			c[i], at = r[at+5:end], end
		default:
			c[i], at = r[at+1:at+header], at+header
		}
	}
}

// With appends a cell, which is NULL for a nil payload.
func (r Row) With(payload []byte) Row {
	if payload == nil {
		return AppendNull(r)
	}
	return AppendCell(r, payload)
}

// AppendTo appends all the cells to r, whose spare capacity it may overwrite.
func (c Cells) AppendTo(r Row) Row {
	for _, payload := range c {
		if at, size := len(r), len(payload); size > 0 && size < WordSize && cap(r)-at >= WordSize {
			binary.LittleEndian.PutUint64(r[at:at+WordSize], Word(payload)<<8|uint64(size+1))
			r = r[:at+1+size]
		} else {
			r = r.With(payload)
		}
	}
	return r
}

// Pick appends to r the cells at some positions.
func (c Cells) Pick(r Row, positions []int) Row {
	for _, i := range positions {
		r = r.With(c[i])
	}
	return r
}

// Select cuts the cells at some rising positions off r.
func (c Cells) Select(r Row, positions []int) {
	at, next := 0, 0
	for i, position := range positions {
		at, next = r.Skip(at, position-next), position+1
		if at < len(r) && r[at] != nullHeader && r[at] != longHeader {
			end := at + int(r[at])
			c[i], at = r[at+1:end], end
		} else {
			c[i], _ = r[at:].Cut()
			at = r.Skip(at, 1)
		}
	}
}

// Skip returns the offset that lies so many cells on. Each step waits for the one before, so it
// reads the headers itself: adding offsets is twice as quick as Cut.
func (r Row) Skip(at, cells int) int {
	for ; cells > 0 && at < len(r); cells-- {
		switch header := int(r[at]); header {
		case nullHeader:
			at++
		case longHeader:
			at += 5 + int(binary.LittleEndian.Uint32(r[at+1:]))
		default:
			at += header
		}
	}
	return at
}

// First returns the row's first cells.
func (r Row) First(cells int) Row { return r[:r.Skip(0, cells)] }

// AppendCells is Append for a row that has been cut. It may overwrite the batch's spare capacity.
func (b Batch) AppendCells(c Cells) Batch {
	at := len(b)
	b = Batch(c.AppendTo(Row(append(b, 0))))
	if size := len(b) - at - 1; size < 0x80 {
		b[at] = byte(size)
		return b
	}
	var length [binary.MaxVarintLen64]byte
	return slices.Replace(b, at, at+1, binary.AppendUvarint(length[:0], uint64(len(b)-at-1))...)
}
