package expr

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/row"
	"ampsim/internal/rowhash"
	"ampsim/internal/types"
	"ampsim/parsing-engine/syntax"
)

// compiler makes the eval of e out of those of its arguments, which the binder has given fit types.
type compiler func(p *Program, e *Expr, args []eval) eval

var compilers = map[Op]compiler{
	Op(syntax.And): connective(false), Op(syntax.Or): connective(true), Op(syntax.Not): not, Op(syntax.IsNull): isNull,

	Op(syntax.Equal): comparison, Op(syntax.NotEqual): comparison, Op(syntax.Less): comparison,
	Op(syntax.LessOrEqual): comparison, Op(syntax.Greater): comparison, Op(syntax.GreaterOrEqual): comparison,

	opShift: shift, opUnshift: shift, opDifference: difference, opScale: scaleInterval, opRange: rangeNumber,
	opIdentity: identity, opTryCast: cast, opExact: exact, opPlain: plain, "GREATEST": greatest, "LEAST": greatest, "INDEX": index,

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
	if op != opCast {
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
		if err != nil && e.Op == opTryCast {
			return types.Value{}
		}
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

func greatest(_ *Program, e *Expr, args []eval) eval {
	order := func(a, b types.Value) int { return types.Compare(a, b, e.Type.CaseSpecific) }
	return strict(args, func(v []types.Value) types.Value {
		if e.Op == "LEAST" {
			return slices.MinFunc(v, order)
		}
		return slices.MaxFunc(v, order)
	})
}

func exact(_ *Program, e *Expr, args []eval) eval {
	var cells row.Row
	return func() types.Value {
		cells = cells[:0]
		for i, arg := range args {
			cells = types.Append(cells, e.Args[i].Type, arg())
		}
		cells = append(cells, 1) // since trailing zeros count as padding
		return types.NewBytes(cells)
	}
}

const opPlain Op = "plain text"

// plain writes a number with no zero before its point.
func plain(_ *Program, e *Expr, args []eval) eval {
	return strict(args, func(v []types.Value) types.Value {
		digits, negative := strings.CutPrefix(string(types.AppendPlain(nil, e.Args[0].Type, v[0])), "-")
		if digits = cmp.Or(strings.TrimLeft(digits, "0"), "0"); negative {
			digits = "-" + digits
		}
		return types.NewString(digits)
	})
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
	if t := e.Args[0].Type; t.Kind == types.Interval {
		field = func(v types.Value) int { return int(v.Field(t, types.Unit(slices.Index(types.UnitNames, e.Modifier)))) }
	}
	return strict(args, func(v []types.Value) types.Value {
		return types.NewDecimal(types.Int128Of(int64(field(v[0]))), e.Type.Scale)
	})
}

func hashRow(_ *Program, _ *Expr, args []eval) eval {
	values := make([]types.Value, len(args))
	var hash [4]byte
	return func() types.Value {
		for i, arg := range args {
			values[i] = arg()
		}
		binary.BigEndian.PutUint32(hash[:], uint32(rowhash.Of(values)))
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

const opIdentity Op = "identity"

// Numbered returns an identity column's value for the row with an ordinal, once so many numbers have been used.
func (b *Binder) Numbered(id *catalog.Identity, used int64, ordinal *Expr) *Expr {
	return b.node(Node{Op: opIdentity, Type: bigIntType, Identity: id}, Constant(bigIntType, types.NewInt(used)), ordinal)
}

func identity(p *Program, e *Expr, args []eval) eval {
	return strict(args, func(v []types.Value) types.Value {
		n, ok := e.Identity.Value(v[0].Int() + v[1].Int() - 1)
		if !ok {
			return p.fail(ErrNumbersUsedUp)
		}
		return types.NewInt(n)
	})
}

// ErrNumbersUsedUp is the failure of an identity column that does not cycle.
var ErrNumbersUsedUp = dberr.New(dberr.NumberingExhausted, "Numbering for the identity column is over its limit.")
