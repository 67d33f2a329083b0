package types

import (
	"math"
	"strconv"
)

// exact is the number n × 10^-scale.
type exact struct {
	n     Int128
	scale int
}

// A floating NUMBER that is not zero lies from 1E-130 to just under 1E126.
const (
	maxNumberScale       = 130
	maxNumberWholeDigits = 126
)

// tail says how digits that were cut off compare with half of the last digit kept.
type tail uint8

const (
	noTail tail = iota
	belowHalf
	exactlyHalf
	aboveHalf
)

// behind returns the tail that results from cutting off a further remainder of a unit.
func (t tail) behind(remainder, unit uint64) tail {
	switch half := unit / 2; {
	case remainder == 0 && t == noTail:
		return noTail
	case remainder < half:
		return belowHalf
	case remainder == half && t == noTail:
		return exactlyHalf
	}
	return aboveHalf
}

// round brings x, which is followed by the tail t, to a scale. Integer types drop the fraction,
// NUMBER rounds a half away from zero, and the others round it to even.
func (x exact) round(t tail, scale int, k Kind) (rounded exact, loss Loss, ok bool) {
	if scale > x.scale {
		x.n, ok = x.n.shift(scale - x.scale)
		return exact{x.n, scale}, NoLoss, ok
	}
	m := x.n.abs()
	for places := min(x.scale-scale, MaxPrecision+2); places > 0; places -= NarrowDigits {
		unit := pow10[min(places, NarrowDigits)].Lo
		var remainder uint64
		m, remainder = m.divide(unit)
		t = t.behind(remainder, unit)
	}
	switch {
	case t == noTail:
	case k <= BigInt:
		loss = FractionDropped
	case t == aboveHalf, t == exactlyHalf && (k == Number || m.Lo&1 == 1):
		m, _ = m.add(Int128{Lo: 1})
		fallthrough
	default:
		loss = Rounded
	}
	return exact{m.negateIf(x.n.Hi < 0), scale}, loss, true
}

var integerMax = [...]int64{ByteInt: math.MaxInt8, SmallInt: math.MaxInt16, Integer: math.MaxInt32, BigInt: math.MaxInt64}

// fit makes x a value of an exact type. Only a number of 38 digits has a tail.
func (x exact) fit(t tail, to *Type) (Value, Loss, error) {
	scale := to.Scale
	if to.Floating {
		scale = min(x.scale-max(0, x.n.digits()-MaxPrecision), maxNumberScale)
	}
	x, loss, ok := x.round(t, scale, to.Kind)
	switch {
	case to.Floating:
		x = x.reduced()
		ok = x.wholeDigits() <= maxNumberWholeDigits
	case to.IsInteger():
		n, most := int64(x.n.Lo), integerMax[to.Kind]
		ok = ok && x.n.isInt64() && ^most <= n && n <= most
	default:
		ok = ok && x.n.hasAtMost(to.Digits())
	}
	if !ok {
		return Value{}, NoLoss, errOverflow
	}
	return NewDecimal(x.n, x.scale), loss, nil
}

// reduced removes trailing zeros, which leaves one spelling for each number.
func (x exact) reduced() exact {
	if x.n.isZero() {
		return exact{}
	}
	for m := x.n.abs(); ; x.scale-- {
		shorter, digit := m.divide(10)
		if digit != 0 {
			return exact{m.negateIf(x.n.Hi < 0), x.scale}
		}
		m = shorter
	}
}

// wholeDigits is the position of the first digit: 3 for 123.4, and -1 for 0.05.
func (x exact) wholeDigits() int { return x.n.digits() - x.scale }

func (x exact) compare(y exact) int {
	if x.scale > y.scale {
		return -y.compare(x)
	}
	aligned, ok := x.n.shift(y.scale - x.scale)
	if !ok {
		return x.n.sign()
	}
	return aligned.compare(y.n)
}

// exactOf returns the shortest decimal that reads back as f, which is finite.
func exactOf(f float64) exact {
	var buf [32]byte
	x, _, _ := parseExact(strconv.AppendFloat(buf[:0], f, 'E', -1, 64), 0)
	return x
}

// float returns the nearest float64, which is infinite for a number that is too large.
func (x exact) float() float64 {
	// One division of two exactly held numbers rounds correctly.
	if m := x.n.abs(); m.Hi == 0 && m.Lo < 1<<53 && 0 <= x.scale && x.scale <= NarrowDigits {
		return float64(int64(x.n.Lo)) / float64(pow10[x.scale].Lo)
	}
	var buf [64]byte
	text := strconv.AppendInt(append(x.n.appendDigits(buf[:0]), 'E'), int64(-x.scale), 10)
	f, _ := strconv.ParseFloat(string(text), 64)
	return math.Copysign(f, float64(x.n.Hi))
}

// appendTo writes x with all of its scale and no exponent.
func (x exact) appendTo(dst []byte) []byte {
	if x.n.Hi < 0 {
		dst = append(dst, '-')
	}
	if x.scale <= 0 {
		return appendRepeated(x.n.appendDigits(dst), '0', -x.scale)
	}
	dst = appendRepeated(dst, '0', x.scale+1-max(1, x.n.digits()))
	dst = append(x.n.appendDigits(dst), 0)
	point := len(dst) - 1 - x.scale
	copy(dst[point+1:], dst[point:])
	dst[point] = '.'
	return dst
}
