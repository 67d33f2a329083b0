package expr

import (
	"encoding/binary"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/rowhash"
	"ampsim/internal/types"
	"ampsim/parsing-engine/syntax"
)

// compiler makes the eval of e out of those of its arguments, which the binder has given fit types.
type compiler func(p *Program, e *Expr, args []eval) eval

var compilers = map[Op]compiler{
	Op(syntax.And): connective(false), Op(syntax.Or): connective(true), Op(syntax.Not): not, Op(syntax.IsNull): isNull,

	Op(syntax.Equal):          comparison(false, true, false),
	Op(syntax.NotEqual):       comparison(true, false, true),
	Op(syntax.Less):           comparison(true, false, false),
	Op(syntax.LessOrEqual):    comparison(true, true, false),
	Op(syntax.Greater):        comparison(false, false, true),
	Op(syntax.GreaterOrEqual): comparison(false, true, true),

	Op(syntax.Add): arithmetic, Op(syntax.Subtract): arithmetic, Op(syntax.Multiply): arithmetic,
	Op(syntax.Divide): arithmetic, Op(syntax.Modulo): arithmetic, Op(syntax.Negate): negate, "ABS": negate,

	opCast: cast, opExplicitCast: cast, opCase: choose, opCoalesce: coalesce, "EXTRACT": extract,

	Op(syntax.Like): like, Op(syntax.Concat): concat, "TRIM": trim, "SUBSTR": substring,
	"UPPER": changeCase, "LOWER": changeCase, "CHARACTER_LENGTH": characterLength,

	"HASHROW": hashRow, "HASHBUCKET": hashBucket, "HASHAMP": hashAMP, "HASHBAKAMP": hashAMP,
}

var arithmeticOperators = map[Op]types.Operator{
	Op(syntax.Add): types.Add, Op(syntax.Subtract): types.Subtract, Op(syntax.Multiply): types.Multiply,
	Op(syntax.Divide): types.Divide, Op(syntax.Modulo): types.Modulo,
}

func truth(holds bool) types.Value {
	if holds {
		return types.NewInt(1)
	}
	return types.NewInt(0)
}

func isTrue(v types.Value) bool { return v.Int() == 1 }

// connective is OR, which one true operand decides, or AND, which one false operand does.
func connective(decisive bool) compiler {
	return func(_ *Program, _ *Expr, args []eval) eval {
		return func() types.Value {
			result := truth(!decisive)
			for _, arg := range args {
				if v := arg(); v.IsNull() {
					result = v
				} else if isTrue(v) == decisive {
					return v
				}
			}
			return result
		}
	}
}

func not(_ *Program, _ *Expr, args []eval) eval {
	return strict(args, func(v []types.Value) types.Value { return truth(!isTrue(v[0])) })
}

func isNull(_ *Program, _ *Expr, args []eval) eval {
	return func() types.Value { return truth(args[0]().IsNull()) }
}

func caseSpecific(args []*Expr) bool { return args[0].Type.CaseSpecific || args[1].Type.CaseSpecific }

func comparison(ifLess, ifEqual, ifGreater bool) compiler {
	return func(_ *Program, e *Expr, args []eval) eval {
		left, right, exactCase := args[0], args[1], caseSpecific(e.Args)
		return func() types.Value {
			a, b := left(), right()
			if a.IsNull() || b.IsNull() {
				return types.Value{}
			}
			order := types.Compare(a, b, exactCase)
			return truth(order < 0 && ifLess || order == 0 && ifEqual || order > 0 && ifGreater)
		}
	}
}

func arithmetic(p *Program, e *Expr, args []eval) eval {
	op, left, right := arithmeticOperators[e.Op], args[0], args[1]
	switch {
	case e.Args[0].Type.Kind != types.Date:
		return func() types.Value { return p.checked(types.Calculate(op, e.Type, left(), right())) }
	case e.Args[1].Type.Kind == types.Date:
		return strict(args, func(v []types.Value) types.Value { return types.NewInt(v[0].Days() - v[1].Days()) })
	case op == types.Subtract:
		return strict(args, func(v []types.Value) types.Value { return p.checked(types.AddDays(v[0], -v[1].Int())) })
	default:
		return strict(args, func(v []types.Value) types.Value { return p.checked(types.AddDays(v[0], v[1].Int())) })
	}
}

// negate is unary minus, and ABS, which negates only what is below zero.
func negate(p *Program, e *Expr, args []eval) eval {
	always := e.Op == Op(syntax.Negate)
	return strict(args, func(v []types.Value) types.Value {
		if always || types.Compare(v[0], types.NewInt(0), false) < 0 {
			return p.checked(types.Negate(e.Type, v[0]))
		}
		return v[0]
	})
}

func newCast(op Op, from, to types.Type, rules types.Rules) (*types.Cast, error) {
	if op == opExplicitCast {
		return types.NewExplicitCast(from, to, rules)
	}
	return types.NewCast(from, to, rules)
}

func cast(p *Program, e *Expr, args []eval) eval {
	c, err := newCast(e.Op, e.Args[0].Type, e.Type, e.Rules)
	if err != nil {
		p.fail(err)
	}
	return func() types.Value {
		v, _, err := c.Apply(args[0]())
		return p.checked(v, err)
	}
}

func choose(_ *Program, _ *Expr, args []eval) eval {
	return func() types.Value {
		rest := args
		for ; len(rest) > 1; rest = rest[2:] {
			if isTrue(rest[0]()) {
				return rest[1]()
			}
		}
		return rest[0]()
	}
}

func coalesce(_ *Program, _ *Expr, args []eval) eval {
	return func() (v types.Value) {
		for _, arg := range args {
			if v = arg(); !v.IsNull() {
				break
			}
		}
		return v
	}
}

var dateTimeFields = map[string]func(types.Value) int{
	"YEAR":            func(v types.Value) int { return v.Time().Year() },
	"MONTH":           func(v types.Value) int { return int(v.Time().Month()) },
	"DAY":             func(v types.Value) int { return v.Time().Day() },
	"HOUR":            func(v types.Value) int { return v.Time().Hour() },
	"MINUTE":          func(v types.Value) int { return v.Time().Minute() },
	"SECOND":          func(v types.Value) int { return v.Time().Second()*1e6 + v.Time().Nanosecond()/1e3 },
	"TIMEZONE_HOUR":   func(v types.Value) int { return v.Zone() / 60 },
	"TIMEZONE_MINUTE": func(v types.Value) int { return v.Zone() % 60 },
}

func extract(_ *Program, e *Expr, args []eval) eval {
	field := dateTimeFields[e.Modifier]
	return strict(args, func(v []types.Value) types.Value {
		return types.NewDecimal(types.Int128Of(int64(field(v[0]))), e.Type.Scale)
	})
}

func hashRow(_ *Program, e *Expr, args []eval) eval {
	argTypes, values := make([]types.Type, len(args)), make([]types.Value, len(args))
	for i, arg := range e.Args {
		argTypes[i] = arg.Type
	}
	var hash [4]byte
	return func() types.Value {
		for i, arg := range args {
			values[i] = arg()
		}
		binary.BigEndian.PutUint32(hash[:], uint32(rowhash.Of(argTypes, values)))
		return types.NewBytes(hash[:])
	}
}

func hashBucket(_ *Program, _ *Expr, args []eval) eval {
	return strict(args, func(v []types.Value) types.Value {
		var hash [4]byte
		copy(hash[:], v[0].Bytes())
		return types.NewInt(int64(catalog.RowHash(binary.BigEndian.Uint32(hash[:])).Bucket()))
	})
}

func hashAMP(p *Program, e *Expr, args []eval) eval {
	ampOf := e.HashMap.Primary
	if e.Op == "HASHBAKAMP" {
		ampOf = e.HashMap.Fallback
	}
	return strict(args, func(v []types.Value) types.Value {
		if bucket := v[0].Int(); bucket < 0 || bucket >= catalog.Buckets {
			return p.fail(dberr.New(dberr.BadArgument, "%s takes a bucket from 0 to %d, not %d.", e.Op, catalog.Buckets-1, bucket))
		}
		return types.NewInt(int64(ampOf(uint32(v[0].Int()))))
	})
}
