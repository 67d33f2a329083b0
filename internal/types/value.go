package types

import (
	"math"
	"time"
	"unicode/utf8"
)

// family groups the types whose values are held alike.
type family uint8

const (
	nullFamily family = iota
	exactFamily
	floatFamily
	textFamily
	bytesFamily
	dateFamily
	timeFamily
	timestampFamily
	intervalFamily
)

// Value is one SQL value. The zero Value is NULL. A string shares the bytes that it was made from.
type Value struct {
	// n is an exact number without its point, a float's bits, days or microseconds in UTC.
	n     Int128
	bytes []byte
	// size is the scale of an exact number, or the length to which a CHAR or BYTE is padded.
	size int32
	// zone is minutes east of UTC.
	zone   int16
	family family
}

// NewInt returns a whole number.
func NewInt(n int64) Value { return Value{family: exactFamily, n: Int128Of(n)} }

// NewDecimal returns the exact number unscaled × 10^-scale.
func NewDecimal(unscaled Int128, scale int) Value {
	return Value{family: exactFamily, n: unscaled, size: int32(scale)}
}

// NewFloat returns a FLOAT. SQL has no infinity or NaN: every Cast refuses them as an overflow.
func NewFloat(f float64) Value {
	if f == 0 {
		f = 0 // not -0
	}
	return Value{family: floatFamily, n: Int128{Lo: math.Float64bits(f)}}
}

func finite(f float64) (Value, error) {
	if math.IsInf(f, 0) || math.IsNaN(f) {
		return Value{}, errOverflow
	}
	return NewFloat(f), nil
}

// NewText returns a character string that shares text, which is UTF-8.
func NewText(text []byte) Value { return Value{family: textFamily, bytes: text} }

// NewString returns a character string.
func NewString(s string) Value { return NewText([]byte(s)) }

// NewBytes returns a byte string that shares b.
func NewBytes(b []byte) Value { return Value{family: bytesFamily, bytes: b} }

// NewTimestamp returns t, to the microsecond and with its zone's offset.
func NewTimestamp(t time.Time) Value {
	_, offset := t.Zone()
	return Value{family: timestampFamily, n: Int128Of(t.UnixMicro()), zone: int16(offset / 60)}
}

// IsNull reports whether v is NULL.
func (v Value) IsNull() bool { return v.family == nullFamily }

// Int returns a value of an integer type.
func (v Value) Int() int64 { return int64(v.n.Lo) }

// Decimal returns an exact number as unscaled × 10^-scale.
func (v Value) Decimal() (unscaled Int128, scale int) { return v.n, int(v.size) }

// Float returns the float64 nearest to any number.
func (v Value) Float() float64 {
	if v.family == floatFamily {
		return math.Float64frombits(v.n.Lo)
	}
	return v.exact().float()
}

// exact returns any number as a decimal.
func (v Value) exact() exact {
	if v.family == floatFamily {
		return exactOf(math.Float64frombits(v.n.Lo))
	}
	return exact{v.n, int(v.size)}
}

// Bytes returns a character or byte string, with the padding of a CHAR or BYTE. Do not change it.
func (v Value) Bytes() []byte {
	if v.padding() <= 0 {
		return v.bytes
	}
	return v.appendPadded(make([]byte, 0, len(v.bytes)+v.padding()))
}

func (v Value) appendPadded(dst []byte) []byte {
	return appendRepeated(append(dst, v.bytes...), v.pad(), v.padding())
}

func (v Value) padding() int {
	if v.family == textFamily && v.size > 0 {
		return int(v.size) - utf8.RuneCount(v.bytes)
	}
	return int(v.size) - len(v.bytes)
}

// pad is the byte that extends a string.
func (v Value) pad() byte {
	if v.family == textFamily {
		return ' '
	}
	return 0
}

func trimPadding(b []byte, pad byte) []byte {
	for len(b) > 0 && b[len(b)-1] == pad {
		b = b[:len(b)-1]
	}
	return b
}

// Clone returns a value that outlives the row that v was decoded from.
func (v Value) Clone() Value {
	v.bytes = append([]byte(nil), v.bytes...)
	return v
}
