package record

import (
	"encoding/binary"

	"ampsim/internal/types"
)

const (
	// countSize is the bytes of the count before a VARCHAR, and before a FORMATTED or BINARY record.
	countSize = 2
	// maxNumberSize is the bytes of a NUMBER after its count: a scale and a 17-byte integer.
	maxNumberSize = 19
)

// slot is the room that one field takes in a record.
type slot struct {
	// prefix is the bytes of the count that opens the field, or 0 if its size is fixed.
	prefix int
	// size is the fixed size, or the largest count.
	size int
}

// shape is where the fields lie in a record of any format but VARTEXT.
type shape struct {
	indicatorBytes int
	slots          []slot
}

func shapeOf(l Layout) shape {
	s := shape{slots: make([]slot, len(l.Fields))}
	if l.Indicators {
		s.indicatorBytes = indicatorSize(len(l.Fields))
	}
	for i, f := range l.Fields {
		s.slots[i] = slotOf(f.Type, l.ANSIDate)
	}
	return s
}

func indicatorSize(fields int) int { return (fields + 7) / 8 }

func indicatorBit(field int) byte { return 0x80 >> (field % 8) }

func slotOf(t types.Type, ansiDate bool) slot {
	switch t.Kind {
	case types.VarChar, types.VarByte:
		return slot{prefix: countSize, size: t.Length}
	case types.Number:
		return slot{prefix: 1, size: maxNumberSize}
	case types.ByteInt:
		return slot{size: 1}
	case types.SmallInt:
		return slot{size: 2}
	case types.Integer:
		return slot{size: 4}
	case types.BigInt, types.Float:
		return slot{size: 8}
	case types.Decimal:
		return slot{size: DecimalSize(t.Precision)}
	case types.Date:
		if ansiDate {
			return slot{size: len("YYYY-MM-DD")}
		}
		return slot{size: 4}
	case types.Time:
		return slot{size: len("HH:MI:SS") + clockSuffixSize(t)}
	case types.Timestamp:
		return slot{size: len("YYYY-MM-DD HH:MI:SS") + clockSuffixSize(t)}
	}
	return slot{size: t.Length}
}

// DecimalSize returns the bytes of a DECIMAL.
func DecimalSize(precision int) int {
	for i, most := range []int{2, 4, 9, 18} {
		if precision <= most {
			return 1 << i
		}
	}
	return 16
}

func clockSuffixSize(t types.Type) (size int) {
	if t.Scale > 0 {
		size += len(".") + t.Scale
	}
	if t.WithZone {
		size += len("+HH:MI")
	}
	return size
}

// span returns where the field that begins at data[at] keeps its value. Both may lie past the data.
func (s slot) span(data []byte, at int) (start, end int) {
	start = at + s.prefix
	switch {
	case s.prefix == 0:
		return start, start + s.size
	case start > len(data):
		return start, start
	case s.prefix == 1:
		return start, start + int(data[at])
	}
	return start, start + int(binary.LittleEndian.Uint16(data[at:]))
}

// largest is the size of a record whose fields are all full.
func (s shape) largest() int {
	size := s.indicatorBytes
	for _, slot := range s.slots {
		size += slot.prefix + slot.size
	}
	return size
}

// IsText reports whether a field of this type holds characters.
func (l Layout) IsText(t types.Type) bool {
	return t.IsText() || t.IsDateTime() && (t.Kind != types.Date || l.ANSIDate)
}

// plainText reports whether the layout's records are characters and nothing else.
func (l Layout) plainText() bool {
	if l.Format == VarText {
		return true
	}
	for _, f := range l.Fields {
		if !l.IsText(f.Type) || f.Type.Kind == types.VarChar {
			return false
		}
	}
	return !l.Indicators && !l.Format.counted()
}

// counted reports whether each record opens with its size.
func (f Format) counted() bool { return f == Formatted || f == Binary }

// Size returns the most bytes that a value takes in a record, without its count.
func Size(t types.Type, ansiDate bool) int { return slotOf(t, ansiDate).size }
