package types

import (
	"encoding/binary"
	"math/bits"

	"ampsim/internal/row"
)

// Cell payloads are a stored format, in which a value of a type has one spelling. An "int" is
// little-endian two's complement in the fewest bytes, and at least one.
//
//	integers, DECIMAL, fixed NUMBER  int: the value × 10^scale
//	floating NUMBER                  int16 scale, then int with no trailing zero digit; 0 has scale 0
//	FLOAT                            8 bytes of little-endian IEEE 754, never -0
//	CHAR, VARCHAR                    UTF-8, in LATIN columns too; CHAR without trailing blanks
//	BYTE, VARBYTE                    the bytes; BYTE without trailing zeros
//	DATE                             int: days since 1970-01-01
//	TIME, TIMESTAMP                  int: microseconds since midnight, or since 1970, in UTC
//	… WITH TIME ZONE                 int16 minutes east of UTC, then the same
//	INTERVAL                         int: months, or microseconds

// Decode returns the value in a cell of type t. A string shares the payload.
func Decode(t Type, payload []byte) Value {
	if payload == nil {
		return Value{}
	}
	v := Value{family: families[t.Kind]}
	switch {
	case t.Kind == Char, t.Kind == Byte:
		v.bytes, v.size = payload, int32(t.Length)
	case t.Kind == VarChar, t.Kind == VarByte:
		v.bytes = payload
	case t.Kind == Float:
		v.n.Lo = binary.LittleEndian.Uint64(payload)
	case t.Floating:
		v.size, v.n = int32(readInt(payload[:2])), Int128FromBytes(payload[2:])
	case t.WithZone:
		v.zone, v.n = int16(readInt(payload[:2])), Int128FromBytes(payload[2:])
	case v.family == exactFamily:
		v.size, v.n = int32(t.Scale), Int128FromBytes(payload)
	default:
		v.n = Int128FromBytes(payload)
	}
	return v
}

var families = [...]family{
	ByteInt: exactFamily, SmallInt: exactFamily, Integer: exactFamily, BigInt: exactFamily,
	Decimal: exactFamily, Number: exactFamily, Float: floatFamily,
	Char: textFamily, VarChar: textFamily, Byte: bytesFamily, VarByte: bytesFamily,
	Date: dateFamily, Time: timeFamily, Timestamp: timestampFamily, Interval: intervalFamily,
}

// Append appends the cell for v, which fits t: it came from Decode, a Cast or Calculate for that type.
func Append(r row.Row, t Type, v Value) row.Row {
	switch {
	case v.IsNull():
		return row.AppendNull(r)
	case t.Kind == Char, t.Kind == Byte:
		return row.AppendCell(r, trimPadding(v.bytes, v.pad()))
	case t.Kind == VarChar, t.Kind == VarByte:
		return row.AppendCell(r, v.Bytes())
	case t.Kind == Float:
		return appendFloatCell(r, v.Float())
	case t.Floating:
		x := v.exact().reduced()
		return appendTaggedCell(r, int16(x.scale), x.n)
	case t.WithZone:
		return appendTaggedCell(r, v.zone, v.n)
	case v.family == exactFamily && int(v.size) != t.Scale:
		x, _, _ := v.exact().round(noTail, t.Scale, t.Kind)
		return appendWideCell(r, x.n)
	}
	return appendWideCell(r, v.n)
}

// AppendCanonical appends a cell, for hashing, that is the same for all values that Compare finds
// equal, whatever their types. For a whole number, and a date or time with no zone, it is the stored cell.
func AppendCanonical(r row.Row, v Value, caseSpecific bool) row.Row {
	switch {
	case v.IsNull():
		return row.AppendNull(r)
	case v.isNumber():
		x := v.exact().reduced()
		if x.scale > 0 || x.wholeDigits() > MaxPrecision {
			return appendTaggedCell(r, int16(x.scale), x.n)
		}
		v.n, _ = x.n.shift(-x.scale)
	case v.family == textFamily && !caseSpecific:
		return appendUpperCell(r, trimPadding(v.bytes, ' '))
	case v.family == textFamily, v.family == bytesFamily:
		return row.AppendCell(r, trimPadding(v.bytes, v.pad()))
	}
	return appendWideCell(r, v.n)
}

// appendUpperCell makes the upper case at the end of r, then moves it up behind its header.
func appendUpperCell(r row.Row, text []byte) row.Row {
	var longestHeader [5]byte
	made := row.Row(AppendUpper(append(r, longestHeader[:]...), text))
	return row.AppendCell(made[:len(r)], made[len(r)+len(longestHeader):])
}

func appendFloatCell(r row.Row, f float64) row.Row {
	return binary.LittleEndian.AppendUint64(append(r, 1+8), NewFloat(f).n.Lo)
}

func intSize(n int64) int { return bits.Len64(uint64(n^n>>63))>>3 + 1 }

// appendIntCell writes a whole word and takes back what it did not need.
func appendIntCell(r row.Row, n int64) row.Row {
	size := intSize(n)
	r = binary.LittleEndian.AppendUint64(append(r, byte(1+size)), uint64(n))
	return r[:len(r)-8+size]
}

func appendWideCell(r row.Row, n Int128) row.Row {
	if n.isInt64() {
		return appendIntCell(r, int64(n.Lo))
	}
	size := 8 + intSize(n.Hi)
	r = binary.LittleEndian.AppendUint64(append(r, byte(1+size)), n.Lo)
	r = binary.LittleEndian.AppendUint64(r, uint64(n.Hi))
	return r[:len(r)-16+size]
}

func appendTaggedCell(r row.Row, tag int16, n Int128) row.Row {
	var buf [17]byte
	cell := appendWideCell(buf[:0], n)
	return append(append(r, cell[0]+2, byte(tag), byte(tag>>8)), cell[1:]...)
}
