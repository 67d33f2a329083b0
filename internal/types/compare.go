package types

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"unicode/utf8"
)

// Compare orders two numbers of any types, two character strings, two byte strings, or two values
// of one of DATE, TIME and TIMESTAMP; cast any other pair first. NULL comes first and equals NULL.
// The shorter string counts as padded, and a FLOAT as the shortest decimal that reads back as it.
func Compare(a, b Value, caseSpecific bool) int {
	switch {
	case a.family == floatFamily && b.family == floatFamily:
		return cmp.Compare(a.Float(), b.Float())
	case a.isNumber() && b.isNumber():
		return a.exact().compare(b.exact())
	case a.family != b.family:
		return cmp.Compare(a.family, b.family)
	case a.family == textFamily && !caseSpecific:
		return compareCaseBlind(a.bytes, b.bytes)
	case a.family == textFamily, a.family == bytesFamily:
		return comparePadded(a.bytes, b.bytes, a.pad())
	}
	return a.n.compare(b.n)
}

func (v Value) isNumber() bool { return v.family == exactFamily || v.family == floatFamily }

func comparePadded(a, b []byte, pad byte) int {
	n := min(len(a), len(b))
	if order := bytes.Compare(a[:n], b[:n]); order != 0 {
		return order
	}
	return compareWithPadding(a[n:], pad) - compareWithPadding(b[n:], pad)
}

func compareWithPadding(s []byte, pad byte) int {
	for _, b := range s {
		if b != pad {
			return cmp.Compare(b, pad)
		}
	}
	return 0
}

func compareCaseBlind(a, b []byte) int {
	for len(a) > 0 && len(b) > 0 {
		x, xSize := utf8.DecodeRune(a)
		y, ySize := utf8.DecodeRune(b)
		if x != y {
			if order := cmp.Compare(upper(x), upper(y)); order != 0 {
				return order
			}
		}
		a, b = a[xSize:], b[ySize:]
	}
	return comparePadded(a, b, ' ')
}

// AppendSortKey appends a key whose byte order is that of Compare among the values of type t.
// No key is a prefix of another, so keys can be joined, and inverted to descend.
func AppendSortKey(dst []byte, t Type, v Value) []byte {
	if v.IsNull() {
		return append(dst, 0)
	}
	dst = append(dst, 1)
	switch {
	case t.Kind == Float:
		word := NewFloat(v.Float()).n.Lo
		return binary.BigEndian.AppendUint64(dst, word^(uint64(int64(word)>>63)|1<<63))
	case t.IsText() && !t.CaseSpecific:
		var buf [128]byte
		return appendStringKey(dst, AppendUpper(buf[:0], v.bytes), ' ')
	case t.IsText(), t.IsBytes():
		return appendStringKey(dst, v.bytes, v.pad())
	case t.Kind == Decimal, t.Kind == Number:
		return appendExactKey(dst, v.exact())
	}
	return binary.BigEndian.AppendUint64(dst, v.n.Lo^1<<63)
}

// appendExactKey writes the sign with the position of the first digit, then 38 digits.
func appendExactKey(dst []byte, x exact) []byte {
	const bias = 1 << 14
	dst = binary.BigEndian.AppendUint16(dst, uint16(1<<15+x.n.sign()*(bias+x.wholeDigits())))
	digits, _ := x.n.shift(max(0, MaxPrecision-x.n.digits()))
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(dst, uint64(digits.Hi)), digits.Lo)
}

// appendStringKey marks each pad byte with whether the rest of the string sorts below, level with
// or above endless padding. Level is the end of the string.
func appendStringKey(dst, s []byte, pad byte) []byte {
	const level = 1
	var mark byte
	s = trimPadding(s, pad)
	for i, b := range s {
		dst = append(dst, b)
		if b == pad {
			if i == 0 || s[i-1] != pad {
				mark = byte(level + compareWithPadding(s[i:], pad))
			}
			dst = append(dst, mark)
		}
	}
	return append(dst, pad, level)
}
