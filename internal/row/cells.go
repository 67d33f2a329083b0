package row

import "encoding/binary"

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

// AppendTo appends all the cells to r.
func (c Cells) AppendTo(r Row) Row {
	for _, payload := range c {
		r = r.With(payload)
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
