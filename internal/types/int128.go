package types

import (
	"ampsim/internal/row"
	"cmp"
	"encoding/binary"
	"math/big"
	"math/bits"
	"strconv"
)

// Int128 is a two's complement integer, wide enough for 38 digits.
type Int128 struct {
	Hi int64
	Lo uint64
}

// Int128Of widens n.
func Int128Of(n int64) Int128 { return Int128{n >> 63, uint64(n)} }

// Int128FromBytes reads up to 16 bytes of little-endian two's complement.
func Int128FromBytes(b []byte) Int128 {
	if len(b) <= 8 {
		return Int128Of(readInt(b))
	}
	return Int128{readInt(b[8:]), binary.LittleEndian.Uint64(b)}
}

func readInt(b []byte) int64 {
	unused := uint(64 - 8*len(b))
	return int64(row.Word(b)<<unused) >> unused
}

var pow10 = func() (p [MaxPrecision + 1]Int128) {
	p[0].Lo = 1
	for i := 1; i < len(p); i++ {
		p[i], _ = p[i-1].mul(Int128{Lo: 10})
	}
	return p
}()

func (a Int128) isInt64() bool { return a.Hi == int64(a.Lo)>>63 }

func (a Int128) isZero() bool { return a == Int128{} }

func (a Int128) sign() int { return a.compare(Int128{}) }

func (a Int128) compare(b Int128) int {
	if a.Hi != b.Hi {
		return cmp.Compare(a.Hi, b.Hi)
	}
	return cmp.Compare(a.Lo, b.Lo)
}

func (a Int128) negateIf(negate bool) Int128 {
	if !negate {
		return a
	}
	lo, borrow := bits.Sub64(0, a.Lo, 0)
	return Int128{-a.Hi - int64(borrow), lo}
}

func (a Int128) abs() Int128 { return a.negateIf(a.Hi < 0) }

func (a Int128) add(b Int128) (sum Int128, ok bool) {
	lo, carry := bits.Add64(a.Lo, b.Lo, 0)
	hi := a.Hi + b.Hi + int64(carry)
	return Int128{hi, lo}, (a.Hi^hi)&(b.Hi^hi) >= 0
}

func (a Int128) mul(b Int128) (product Int128, ok bool) {
	x, y := a.abs(), b.abs()
	if y.Hi != 0 {
		x, y = y, x
	}
	hi, lo := bits.Mul64(x.Lo, y.Lo)
	over, cross := bits.Mul64(uint64(x.Hi), y.Lo)
	hi, carry := bits.Add64(hi, cross, 0)
	return Int128{int64(hi), lo}.negateIf(a.Hi^b.Hi < 0), y.Hi == 0 && over|carry|hi>>63 == 0
}

// shift multiplies by a power of ten that is not negative.
func (a Int128) shift(places int) (shifted Int128, ok bool) {
	if places == 0 || places > MaxPrecision {
		return a, places == 0 || a.isZero()
	}
	return a.mul(pow10[places])
}

// divide treats a as unsigned.
func (a Int128) divide(d uint64) (quotient Int128, remainder uint64) {
	if a.Hi == 0 {
		return Int128{Lo: a.Lo / d}, a.Lo % d
	}
	lo, remainder := bits.Div64(uint64(a.Hi)%d, a.Lo, d)
	return Int128{int64(uint64(a.Hi) / d), lo}, remainder
}

// hasAtMost reports whether a has no more than so many digits.
func (a Int128) hasAtMost(digits int) bool {
	m := a.abs()
	return m.Hi >= 0 && m.compare(pow10[digits]) < 0
}

// digits counts decimal digits; zero has none.
func (a Int128) digits() int {
	m := a.abs()
	length := bits.Len64(m.Lo)
	if m.Hi != 0 {
		length = 64 + bits.Len64(uint64(m.Hi))
	}
	estimate := length * 1233 >> 12 // 1233/4096 is just under log10(2)
	if a.hasAtMost(estimate) {
		return estimate
	}
	return estimate + 1
}

// appendDigits appends the digits of a's magnitude.
func (a Int128) appendDigits(dst []byte) []byte {
	m := a.abs()
	if m.Hi == 0 {
		return strconv.AppendUint(dst, m.Lo, 10)
	}
	const lowDigits = 19
	high, low := m.divide(pow10[lowDigits].Lo)
	return appendZeroPadded(strconv.AppendUint(dst, high.Lo, 10), low, lowDigits)
}

func appendZeroPadded(dst []byte, n uint64, width int) []byte {
	dst = appendRepeated(dst, '0', width-max(1, Int128{Lo: n}.digits()))
	return strconv.AppendUint(dst, n, 10)
}

func appendRepeated(dst []byte, b byte, count int) []byte {
	for range count {
		dst = append(dst, b)
	}
	return dst
}

func (a Int128) big() *big.Int {
	n := big.NewInt(a.Hi)
	return n.Lsh(n, 64).Add(n, new(big.Int).SetUint64(a.Lo))
}
