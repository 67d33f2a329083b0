package expr

import (
	"cmp"
	"math"
	"math/rand/v2"

	"ampsim/internal/dberr"
	"ampsim/internal/types"
)

var numberFunctions = map[Op]scalar{
	"SQRT": ofFloat(math.Sqrt), "EXP": ofFloat(math.Exp), "LN": ofFloat(math.Log), "LOG": ofFloat(math.Log10),
	"SIN": ofFloat(math.Sin), "COS": ofFloat(math.Cos), "TAN": ofFloat(math.Tan), "ASIN": ofFloat(math.Asin), "ACOS": ofFloat(math.Acos), "ATAN": ofFloat(math.Atan),
	"DEGREES": ofFloat(func(x float64) float64 { return x * 180 / math.Pi }), "RADIANS": ofFloat(func(x float64) float64 { return x * math.Pi / 180 }),
	"POWER": {[]param{asFloat, asFloat}, nil, returns(floatType), func(c *invocation) (types.Value, error) {
		return realResult(math.Pow(c.v[0].Float(), c.v[1].Float()))
	}},
	"SIGN": {[]param{asNumber}, nil, returns(numberType), func(c *invocation) (types.Value, error) { return integer(sign(c.v[0])) }},
	opRandom: {[]param{asInteger, asInteger}, nil, returns(integerType), func(c *invocation) (types.Value, error) {
		if c.int(0) > c.int(1) {
			return badArgument("RANDOM takes its lower bound first.")
		}
		return integer(c.int(0) + rand.IntN(c.int(1)-c.int(0)+1))
	}},
	"ROUND":   rounding(2, func(_, half int) bool { return half >= 0 }),
	"TRUNC":   rounding(2, func(int, int) bool { return false }),
	"CEILING": rounding(1, func(sign, _ int) bool { return sign > 0 }),
	"FLOOR":   rounding(1, func(sign, _ int) bool { return sign < 0 }),
}

func sign(v types.Value) int { return cmp.Compare(types.Compare(v, types.NewInt(0), false), 0) }

func ofFloat(f func(float64) float64) scalar {
	return scalar{[]param{asFloat}, nil, returns(floatType), func(c *invocation) (types.Value, error) { return realResult(f(c.v[0].Float())) }}
}

func realResult(f float64) (types.Value, error) {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return types.Value{}, dberr.New(dberr.BadMathArgument, "Bad argument for a mathematical function: it has no finite result.")
	}
	return types.NewFloat(f), nil
}

// rounding cuts a number off after some places. away is given the sign of what is cut, and how that
// compares with half a unit, and says whether to move a unit further from zero.
func rounding(arity int, away func(sign, half int) bool) scalar {
	result := func(args []*Expr) types.Type {
		t := args[0].Type
		if t.Format = ""; t.Kind == types.Decimal {
			t.Precision = min(t.Precision+1, types.MaxPrecision)
		}
		return t
	}
	return scalar{[]param{asNumber, asInteger}[:arity], []*Expr{Integer(0)}[:arity-1], result, func(c *invocation) (_ types.Value, err error) {
		calc := func(op types.Operator, a, b types.Value) (v types.Value) {
			if err == nil {
				v, err = types.Calculate(op, numberType, a, b)
			}
			return v
		}
		places := 0
		if arity == 2 {
			places = min(max(c.int(1), -types.MaxPrecision), types.MaxPrecision)
		}
		cut := calc(types.Modulo, c.v[0], types.NewDecimal(types.Int128Of(1), places))
		kept, unit := calc(types.Subtract, c.v[0], cut), types.NewDecimal(types.Int128Of(int64(sign(cut))), places)
		if away(sign(cut), sign(cut)*types.Compare(calc(types.Add, cut, cut), unit, false)) {
			kept = calc(types.Add, kept, unit)
		}
		if err != nil {
			return kept, err
		}
		return types.Calculate(types.Add, *c.t, kept, types.NewInt(0))
	}}
}
