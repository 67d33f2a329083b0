package types

import (
	"math"
	"math/big"

	"ampsim/internal/dberr"
)

// Operator is an arithmetic operator.
type Operator uint8

// The operators.
const (
	Add Operator = iota
	Subtract
	Multiply
	Divide
	Modulo
)

// ResultType returns the type of `a op b` for two numbers, on a system whose MaxDecimal is 38.
// A bare NULL counts as INTEGER.
func ResultType(op Operator, a, b Type) (Type, error) {
	switch widest := max(a.Kind, b.Kind); {
	case widest > Float:
		return Type{}, dberr.New(dberr.InvalidOperation, "Arithmetic needs two numbers, not %s and %s.", a, b)
	case widest != Decimal:
		return Type{Kind: max(widest, Integer), Floating: widest == Number}, nil
	}
	t := Type{Kind: Decimal, Precision: MaxPrecision, Scale: max(a.Scale, b.Scale)}
	switch both := a.Kind == b.Kind; {
	case both && op <= Subtract:
		t.Precision = 1 + t.Scale + max(a.Precision-a.Scale, b.Precision-b.Scale)
	case both && op == Multiply:
		t.Precision, t.Scale = a.Precision+b.Precision, a.Scale+b.Scale
	case op >= Divide && b.Kind != Decimal:
		t.Precision = a.Precision
	}
	if t.Scale > MaxPrecision {
		return Type{}, dberr.New(dberr.NumericOverflow, "The product of %s and %s has more than %d fraction digits.", a, b, MaxPrecision).
			WithWayOut("CAST one of them to a smaller scale.")
	}
	t.Precision = min(t.Precision, MaxPrecision)
	return t, nil
}

// SumType returns the type of SUM over numbers of type t, and the wider type in which to Add its
// running totals, so that an overflow does not depend on the order of the rows.
func SumType(t Type) (result, running Type) {
	running = Type{Kind: Decimal, Precision: MaxPrecision, Scale: t.Scale}
	switch t.Kind {
	case Decimal:
		return running, running
	case Number, Float:
		running = Type{Kind: t.Kind, Floating: t.Kind == Number}
		return running, running
	}
	return Type{Kind: max(t.Kind, Integer)}, running
}

// Negate returns -v as a value of the numeric type t.
func Negate(t Type, v Value) (Value, error) { return Calculate(Subtract, t, NewInt(0), v) }

// Calculate returns `a op b` as a value of the numeric type result. It is NULL if either is.
func Calculate(op Operator, result Type, a, b Value) (Value, error) {
	switch {
	case a.IsNull() || b.IsNull():
		return Value{}, nil
	case op >= Divide && b.n.isZero():
		return Value{}, errDivisionByZero
	case result.Kind == Float:
		return finite(calculateFloat(op, a.Float(), b.Float()))
	case op == Add && result.Kind == Decimal && a.hasScale(result.Scale) && b.hasScale(result.Scale):
		// Running totals come this way, once a row.
		if sum, ok := a.n.add(b.n); ok && sum.hasAtMost(result.Precision) {
			return NewDecimal(sum, result.Scale), nil
		}
	}
	x, y := a.exact(), b.exact()
	if op == Subtract {
		op, y.n = Add, y.n.negateIf(true)
	}
	rest := noTail
	z, ok := calculateNarrow(op, x, y, &result)
	if !ok {
		z, rest = calculateWide(op, x, y)
	}
	v, _, err := z.fit(rest, &result)
	return v, err
}

func (v Value) hasScale(scale int) bool { return v.family == exactFamily && int(v.size) == scale }

func calculateFloat(op Operator, a, b float64) float64 {
	switch op {
	case Add:
		return a + b
	case Subtract:
		return a - b
	case Multiply:
		return a * b
	case Divide:
		return a / b
	}
	return math.Mod(a, b)
}

// calculateNarrow works without allocation, if 128 bits are enough.
func calculateNarrow(op Operator, x, y exact, result *Type) (z exact, ok bool) {
	switch op {
	case Multiply:
		z.n, ok = x.n.mul(y.n)
		return exact{z.n, x.scale + y.scale}, ok
	case Divide:
		return divideNarrow(x, y, result)
	}
	z.scale = max(x.scale, y.scale)
	a, aOK := x.n.shift(z.scale - x.scale)
	b, bOK := y.n.shift(z.scale - y.scale)
	switch {
	case !aOK || !bOK:
	case op == Add:
		z.n, ok = a.add(b)
	case b.isInt64():
		_, remainder := a.abs().divide(b.abs().Lo)
		z.n, ok = Int128{Lo: remainder}.negateIf(a.Hi < 0), true
	}
	return z, ok
}

// divideNarrow finds two digits more than the result keeps: one to round by, and one that is odd
// if anything remains.
func divideNarrow(x, y exact, result *Type) (z exact, ok bool) {
	z.scale = max(result.Scale+2, x.scale-y.scale)
	dividend, ok := x.n.shift(z.scale - x.scale + y.scale)
	if !ok || result.Floating || !y.n.isInt64() {
		return z, false
	}
	quotient, remainder := dividend.abs().divide(y.n.abs().Lo)
	quotient.Lo |= min(remainder, 1)
	return exact{quotient.negateIf(x.n.Hi^y.n.Hi < 0), z.scale}, true
}

// calculateWide returns the first 38 digits of the result, and their tail.
func calculateWide(op Operator, x, y exact) (exact, tail) {
	scale := max(x.scale, y.scale)
	a, b := x.n.big(), y.n.big()
	a.Mul(a, bigPow10(scale-x.scale))
	b.Mul(b, bigPow10(scale-y.scale))
	remainder := new(big.Int)
	switch op {
	case Multiply:
		a, scale = a.Mul(a, b), 2*scale
	case Divide:
		scale = MaxPrecision + 2 + len(b.Text(10))
		a.QuoRem(a.Mul(a, bigPow10(scale)), b, remainder)
	case Modulo:
		a.Rem(a, b)
	default:
		a.Add(a, b)
	}
	digits := a.Append(nil, 10)
	if remainder.Sign() != 0 {
		digits, scale = append(digits, '1'), scale+1
	}
	z, rest, _ := parseExact(digits, scale)
	return z, rest
}

func bigPow10(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }
