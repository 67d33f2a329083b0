package types

import "bytes"

// maxExponent is past the range of every type, and keeps scales small.
const maxExponent = 100_000

func isDigit(b byte) bool { return b-'0' <= 9 }

func isSign(b byte) bool { return b == '+' || b == '-' }

func trimBlanks(text []byte) []byte {
	for len(text) > 0 && text[0] == ' ' {
		text = text[1:]
	}
	return trimPadding(text, ' ')
}

// parseExact reads a number with no outer blanks. It keeps 38 digits; the rest are the tail.
// Where the text has no point, its last impliedScale digits are the fraction.
func parseExact(text []byte, impliedScale int) (x exact, t tail, ok bool) {
	text, negative := cutSign(text)
	var point, anyDigit, full bool
	for ; len(text) > 0 && text[0]|0x20 != 'e'; text = text[1:] {
		switch b := text[0]; {
		case b == '.' && !point:
			point = true
			continue
		case b == ',' && !point && anyDigit:
			continue
		case !isDigit(b):
			return exact{}, noTail, false
		case x.n.Hi == 0 && x.n.Lo < 1e18:
			x.n.Lo = x.n.Lo*10 + uint64(b-'0')
		case x.n.hasAtMost(MaxPrecision - 1):
			x.n, _ = x.n.shift(1)
			x.n, _ = x.n.add(Int128{Lo: uint64(b - '0')})
		case !full:
			full, t = true, noTail.behind(uint64(b-'0'), 10)
			x.scale--
		default:
			if b != '0' {
				t |= belowHalf // turns none into a little, and half into more than half
			}
			x.scale--
		}
		anyDigit = true
		if point {
			x.scale++
		}
	}
	if !point {
		x.scale += impliedScale
	}
	exponent, ok := parseExponent(text)
	if x.n.isZero() {
		return exact{}, noTail, ok && anyDigit
	}
	return exact{x.n.negateIf(negative), x.scale - exponent}, t, ok
}

// cutSign removes a currency symbol and one sign, which leads or trails.
func cutSign(text []byte) (rest []byte, negative bool) {
	text, hadCurrency := bytes.CutPrefix(text, []byte("$"))
	text = trimBlanks(text)
	switch last := len(text) - 1; {
	case last < 0:
	case isSign(text[0]):
		text, negative = text[1:], text[0] == '-'
	case isSign(text[last]):
		text, negative = text[:last], text[last] == '-'
	}
	if !hadCurrency {
		text = bytes.TrimPrefix(text, []byte("$"))
	}
	return text, negative
}

// parseExponent reads nothing, or an E and a whole number.
func parseExponent(text []byte) (exponent int, ok bool) {
	if len(text) == 0 {
		return 0, true
	}
	digits, sign := text[1:], 1
	if len(digits) > 0 && (isSign(digits[0]) || digits[0] == ' ') { // FLOAT's own format writes 1.5E 000
		if digits[0] == '-' {
			sign = -1
		}
		digits = digits[1:]
	}
	for _, b := range digits {
		if !isDigit(b) {
			return 0, false
		}
		exponent = min(exponent*10+int(b-'0'), maxExponent)
	}
	return sign * exponent, len(digits) > 0
}

// ParseNumber returns the value and the type of a numeric literal. With an exponent it is FLOAT,
// with a point DECIMAL, and otherwise the smallest of BYTEINT, SMALLINT, INTEGER and DECIMAL.
func ParseNumber(literal string) (Value, Type, error) {
	text := []byte(literal)
	x, rest, ok := parseExact(text, 0)
	if !ok {
		return Value{}, Type{}, errBadCharacter
	}
	if bytes.ContainsAny(text, "eE") {
		v, err := finite(x.float())
		return v, Type{Kind: Float}, err
	}
	_, fraction, point := bytes.Cut(text, []byte("."))
	for k := ByteInt; k <= Integer && !point; k++ {
		if v, _, err := x.fit(rest, &Type{Kind: k}); err == nil {
			return v, Type{Kind: k}, nil
		}
	}
	t := Type{Kind: Decimal, Precision: max(1, max(0, x.wholeDigits())+len(fraction)), Scale: len(fraction)}
	if t.Precision > MaxPrecision {
		return Value{}, Type{}, errOverflow
	}
	v, _, err := x.fit(rest, &t)
	return v, t, err
}
