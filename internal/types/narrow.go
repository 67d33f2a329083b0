package types

// A narrow number is an exact one without its point, so small that two can be added in an int64.
const (
	NarrowDigits = 18
	NarrowMax    = 1e18 - 1
)

// NarrowMost returns the largest narrow number that an exact type holds.
func (t Type) NarrowMost() int64 {
	if t.IsInteger() {
		return min(integerMax[t.Kind], NarrowMax)
	}
	return int64(pow10[min(t.Digits(), NarrowDigits)].Lo - 1)
}

// Narrow returns an exact number, if it has the given scale and is narrow.
func (v Value) Narrow(scale int) (n int64, ok bool) {
	n = int64(v.n.Lo)
	return n, v.hasScale(scale) && v.n.isInt64() && -NarrowMax <= n && n <= NarrowMax
}

// DecodeNarrow reads a short cell of an exact type with a fixed point.
func DecodeNarrow(payload []byte) (n int64, ok bool) {
	if len(payload) == 0 || len(payload) >= 8 {
		return 0, false
	}
	return readInt(payload), true
}
