package types

import (
	"bytes"
	"fmt"
	"strconv"
	"time"

	"ampsim/internal/dberr"
)

// Unit is a field of an INTERVAL. The numbers are stored on disk.
type Unit uint8

// The units, largest first.
const (
	Year Unit = iota + 1
	Month
	Day
	Hour
	Minute
	Second
)

// MaxIntervalPrecision is the most digits in an interval's first field.
const MaxIntervalPrecision = 4

// UnitNames is indexed by Unit.
var UnitNames = []string{Year: "YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND"}

var (
	unitSizes = [...]int64{Year: 12, 1, microsPerDay, 60 * microsPerMinute, microsPerMinute, microsPerSecond}
	// unitMarks holds what is written before each field but the first.
	unitMarks = [...]byte{Month: '-', Hour: ' ', Minute: ':', Second: ':'}

	errInterval         = dberr.New(dberr.InvalidInterval, "Invalid interval.")
	errIntervalOverflow = dberr.New(dberr.IntervalOverflow, "Interval field overflow: the value has more digits than its type.")
)

// Size returns the unit in months, or else in microseconds.
func (u Unit) Size() int64 { return unitSizes[u] }

// InMonths reports whether t is an interval of years and months.
func (t Type) InMonths() bool { return t.Kind == Interval && t.From <= Month }

// NewInterval returns so many months or microseconds as a value of type t, less what t has no field for.
func NewInterval(n int64, t Type) (Value, error) {
	if max(n, -n)/t.From.Size() >= int64(pow10[t.Precision].Lo) {
		return Value{}, errIntervalOverflow
	}
	return Value{family: intervalFamily, n: Int128Of(n - n%(t.To.Size()/int64(pow10[t.Scale].Lo)))}, nil
}

// Field returns one of the fields of an interval of type t, with the interval's sign. SECOND is in microseconds.
func (v Value) Field(t Type, u Unit) int64 {
	n := v.Int()
	if u > t.From {
		n %= (u - 1).Size()
	}
	if u == Second {
		return n
	}
	return n / u.Size()
}

func (t Type) intervalName() string {
	name := fmt.Sprintf("INTERVAL %s(%d)", UnitNames[t.From], t.Precision)
	switch {
	case t.From == Second:
		return fmt.Sprintf("INTERVAL SECOND(%d,%d)", t.Precision, t.Scale)
	case t.To == Second:
		return fmt.Sprintf("%s TO SECOND(%d)", name, t.Scale)
	case t.To != t.From:
		return name + " TO " + UnitNames[t.To]
	}
	return name
}

func (t Type) intervalWidth() int {
	return len("-") + t.Precision + len(":00")*int(t.To-t.From) + min(t.Scale, 1) + t.Scale
}

func appendInterval(dst []byte, t Type, n int64) []byte {
	if n < 0 {
		dst, n = append(dst, '-'), -n
	}
	dst = strconv.AppendInt(dst, n/t.From.Size(), 10)
	for u := t.From + 1; u <= t.To; u++ {
		dst = appendZeroPadded(append(dst, unitMarks[u]), uint64(n%(u-1).Size()/u.Size()), 2)
	}
	if t.Scale > 0 {
		dst = appendZeroPadded(append(dst, '.'), uint64(n%microsPerSecond)/pow10[MaxSecondScale-t.Scale].Lo, t.Scale)
	}
	return dst
}

func parseInterval(text []byte, t Type) (Value, error) {
	rest, negative := bytes.CutPrefix(bytes.TrimPrefix(text, []byte("+")), []byte("-"))
	number := func() (n int64, digits int) {
		for ; digits < min(len(rest), MaxSecondScale) && isDigit(rest[digits]); digits++ {
			n = n*10 + int64(rest[digits]-'0')
		}
		rest = rest[digits:]
		return n, digits
	}
	var total int64
	for u := t.From; u <= t.To; u++ {
		marked := true
		if u > t.From {
			rest, marked = bytes.CutPrefix(rest, []byte{unitMarks[u]})
		}
		n, digits := number()
		if !marked || digits == 0 || u > t.From && n*u.Size() >= (u-1).Size() {
			return Value{}, errInterval
		}
		total += n * u.Size()
	}
	if t.To == Second && bytes.HasPrefix(rest, []byte(".")) {
		rest = rest[1:]
		n, digits := number()
		total += n * int64(pow10[MaxSecondScale-digits].Lo)
	}
	if len(rest) > 0 {
		return Value{}, errInterval
	}
	if negative {
		total = -total
	}
	return NewInterval(total, t)
}

// intervalConverts takes two types of which one is an interval.
func intervalConverts(from, to Type) bool {
	if to.Kind != Interval {
		from, to = to, from
	}
	return from.IsText() || from.IsExact() && to.From == to.To || from.Kind == Interval && from.InMonths() == to.InMonths()
}

// applyInterval converts between an interval and an interval or a number.
func (c *Cast) applyInterval(v Value) (Value, error) {
	switch {
	case c.to.Kind != Interval:
		whole, err := Calculate(Divide, Type{Kind: Number, Floating: true}, NewInt(v.Int()), NewInt(c.fromUnit.Size()))
		if err == nil {
			v, _, err = whole.exact().fit(noTail, &c.to)
		}
		return v, err
	case v.isNumber():
		var err error
		if v, err = Calculate(Multiply, Type{Kind: BigInt}, v, NewInt(c.to.From.Size())); err != nil {
			return v, errIntervalOverflow
		}
	}
	return NewInterval(v.Int(), c.to)
}

// MomentAt returns the DATE, TIME or TIMESTAMP that a clock in a zone shows. The clock's location is UTC.
func MomentAt(clock time.Time, zone int, t Type) (Value, error) {
	if clock.Year() < 1 || clock.Year() > 9999 {
		return Value{}, invalid(t.Kind)
	}
	step := int64(pow10[MaxSecondScale-t.Scale].Lo)
	return fitMoment(clock.UnixMicro()-timeOfDay(clock.UnixMicro())%step, int16(zone), &t)
}

// AddMonths moves a clock, and reports whether its day had to give way to the last of a shorter month.
func AddMonths(clock time.Time, months int64) (moved time.Time, clamped bool) {
	const beyondAnyDate = 12 * 10_000
	if moved = clock.AddDate(0, int(min(max(months, -beyondAnyDate), beyondAnyDate)), 0); moved.Day() == clock.Day() {
		return moved, false
	}
	return moved.AddDate(0, 0, -moved.Day()), true
}
