package types

import (
	"encoding/binary"
	"slices"

	"ampsim/internal/row"
)

// Span is where a field lies in a record. Start is negative for NULL.
type Span struct{ Start, End int32 }

// Express converts the plainest fields of a record in one tight loop: short unsigned numbers, ISO
// dates from 1900 to 2099 and ASCII strings that fit. It is where a load spends its time.
type Express []expressColumn

type expressColumn struct {
	shortcut shortcut
	nullable bool
	padded   bool
	scale    uint8
	field    int32
	// most is the largest unscaled number, or the longest string.
	most uint64
}

// Add adds a column that takes a field through a cast from text. With no cast, Append stops there.
func (x Express) Add(c *Cast, field int, nullable bool) Express {
	column := expressColumn{}
	switch {
	case c == nil:
	case c.shortcut == stringShortcut && !c.to.Uppercase:
		column = expressColumn{stringShortcut, nullable, c.to.Kind == Char, 0, int32(field), uint64(min(c.to.Length, row.MaxShortCell))}
	case c.shortcut == exactShortcut && c.to.Scale < 8, c.shortcut == dateShortcut:
		column = expressColumn{c.shortcut, nullable, false, uint8(c.to.Scale), int32(field), c.most}
	}
	return append(x, column)
}

// overrun is how far past the end of a field, or of a cell, Append may reach.
const overrun = 16

// Append appends the cells from column on, and returns the first column that it could not convert.
// ascii says that the record has no other text.
func (x Express) Append(r row.Row, record []byte, fields []Span, ascii bool, column int) (_ row.Row, next int) {
	if cap(record)-len(record) < overrun {
		return r, column
	}
	at := len(r)
	out := slices.Grow(r, len(record)+len(x)*overrun+overrun)
	out, record = out[:cap(out)], record[:cap(record)]
	for ; column < len(x); column++ {
		c := &x[column]
		if c.shortcut == noShortcut {
			break
		}
		field := fields[c.field]
		start, size := int(field.Start), int(field.End-field.Start)
		var n int64
		switch {
		case start < 0 && c.nullable:
			out[at] = 0
			at++
			continue
		case start < 0:
			return out[:at], column
		case c.shortcut == exactShortcut:
			if uint(size-1) >= 8 || size <= int(c.scale) {
				return out[:at], column
			}
			// The digits' values go to the top of a word, so that zeros lead.
			word := (binary.LittleEndian.Uint64(record[start:start+8]) ^ asciiZeros) << (uint(64-8*size) & 63)
			if c.scale > 0 {
				point := uint(56-8*c.scale) & 63
				if byte(word>>point) != '.'^'0' {
					return out[:at], column
				}
				fraction := ^uint64(0xFF) << point
				word = word&fraction | word<<8&^fraction
			}
			if n = int64(joinDigits(word)); !allDigits(word) || uint64(n) > c.most {
				return out[:at], column
			}
		case c.shortcut == dateShortcut:
			// A table, since a call would cost the whole loop its registers.
			text := (*[len("YYYY-MM-DD")]byte)(record[start : start+10])
			year, month, day, ok := threePairs(text[2:], '-')
			century := &usualCenturies[text[1]&1]
			starts := &century.monthStarts[year&127]
			n = int64(starts[month&15]) + int64(day-1)
			if !ok || size != len(text) || [2]byte(text[:]) != century.digits || uint(month-1) >= 12 || day == 0 || n >= int64(starts[(month+1)&15]) {
				return out[:at], column
			}
		default:
			if !ascii || uint64(size-1) >= c.most || c.padded && record[start+size-1] == ' ' || at+size+len(x)*overrun > len(out) {
				return out[:at], column
			}
			out[at] = byte(size + 1)
			for i := 0; i < size; i += overrun {
				*(*[overrun]byte)(out[at+1+i : at+1+i+overrun]) = [overrun]byte(record[start+i : start+i+overrun])
			}
			at += 1 + size
			continue
		}
		cell, size := out[at:at+9], 1+intSize(n)
		cell[0] = byte(size)
		binary.LittleEndian.PutUint64(cell[1:], uint64(n))
		at += size
	}
	return out[:at], column
}

// joinDigits joins a word's eight digits in twos, then fours, then all.
func joinDigits(word uint64) uint64 {
	n := pairDigits(word) & 0x00FF00FF00FF00FF
	n = (n*100 + n>>16) & 0x0000FFFF0000FFFF
	return uint64(uint32(n*10000 + n>>32))
}
