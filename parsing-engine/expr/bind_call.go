package expr

import (
	"cmp"
	"math"
	"slices"
	"time"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/types"
	"ampsim/parsing-engine/syntax"
)

// function says how to bind a call, whose Node has the function's name and modifier.
type function struct {
	least, most int // arguments
	bind        func(b *Binder, call Node, args []*Expr) *Expr
}

var functions = map[Op]function{
	opCoalesce: {2, math.MaxInt, (*Binder).coalesce}, "NULLIF": {2, 2, (*Binder).nullIf},
	"ZEROIFNULL": {1, 1, (*Binder).zeroAndNull}, "NULLIFZERO": {1, 1, (*Binder).zeroAndNull},
	"ABS":     {1, 1, func(b *Binder, call Node, args []*Expr) *Expr { return b.signChange(call.Op, args[0]) }},
	"EXTRACT": {1, 1, (*Binder).extract}, "TO_CHAR": {1, 2, (*Binder).toChar},
	"NVL2": {3, 3, (*Binder).nvl2}, "DECODE": {3, math.MaxInt, (*Binder).decode},
	"GREATEST": {1, math.MaxInt, (*Binder).greatest}, "LEAST": {1, math.MaxInt, (*Binder).greatest},
	"MOD":    {2, 2, func(b *Binder, _ Node, args []*Expr) *Expr { return b.Calculate(syntax.Modulo, args[0], args[1]) }},
	"CONCAT": {2, math.MaxInt, func(b *Binder, _ Node, args []*Expr) *Expr { return b.concat(args) }},
	"INDEX": {2, 2, func(b *Binder, call Node, args []*Expr) *Expr {
		return b.apply(call.Op, integerType, each(args, b.text)...)
	}},
	"SESSION": {0, 0, func(b *Binder, _ Node, _ []*Expr) *Expr { return Integer(b.Number) }},

	"TRIM": {1, 2, (*Binder).trim}, "SUBSTR": {2, 3, (*Binder).substring},
	"UPPER": {1, 1, (*Binder).changeCase}, "LOWER": {1, 1, (*Binder).changeCase},
	"CHARACTER_LENGTH": {1, 1, (*Binder).characterLength},

	"USER":         {0, 0, func(b *Binder, _ Node, _ []*Expr) *Expr { return b.name(b.User) }},
	"DATABASE":     {0, 0, func(b *Binder, _ Node, _ []*Expr) *Expr { return b.name(b.Database) }},
	"CURRENT_DATE": {0, 0, (*Binder).now}, "TIME": {0, 0, (*Binder).now},
	"CURRENT_TIME": {0, 1, (*Binder).now}, "CURRENT_TIMESTAMP": {0, 1, (*Binder).now},

	"HASHROW": {0, math.MaxInt, (*Binder).hashRow}, "HASHBUCKET": {0, 1, (*Binder).hashBucket},
	"HASHAMP": {0, 1, (*Binder).hashAMP}, "HASHBAKAMP": {0, 1, (*Binder).hashAMP},
}

var synonyms = map[string]Op{
	"AVE": "AVG", "AVERAGE": "AVG", "MINIMUM": Min, "MAXIMUM": Max, "SUBSTRING": "SUBSTR",
	"CHAR_LENGTH": "CHARACTER_LENGTH", "CHARACTERS": "CHARACTER_LENGTH", "CHARS": "CHARACTER_LENGTH",
	"CHARACTER": "CHARACTER_LENGTH", "CHAR": "CHARACTER_LENGTH", "CURRENT_USER": "USER", "DATE": "CURRENT_DATE",
	"NVL": opCoalesce, "CEIL": "CEILING", "BYTES": "OCTET_LENGTH", "BYTE": "OCTET_LENGTH", "TD_MONTH_END": "LAST_DAY",
}

// foreignFunctions gives the Teradata spelling of functions from other dialects.
var foreignFunctions = map[string]string{
	"IFNULL": "COALESCE", "ISNULL": "COALESCE", "GETDATE": "CURRENT_TIMESTAMP", "LEN": "CHARACTER_LENGTH",
}

const (
	distinct    = "DISTINCT"
	ignoreNulls = "IGNORE NULLS"
)

func (b *Binder) wrongCount(c *syntax.Call) *Expr {
	return b.Failf(dberr.Syntax, "Syntax error: %s does not take %d arguments.", c.Name, len(c.Args))
}

func (b *Binder) call(c *syntax.Call) *Expr {
	op := cmp.Or(synonyms[c.Name], Op(c.Name))
	f, special := functions[op]
	switch {
	case aggregates[string(op)] != nil || windowFunctions[string(op)].bind != nil:
		return b.total(string(op), c)
	case foreignFunctions[c.Name] != "":
		return b.Failf(dberr.Syntax, "Syntax error: Teradata has no %s; write %s.", c.Name, foreignFunctions[c.Name])
	case !special && scalars[op].run == nil:
		return b.Fail(dberr.Unsupported("The function %s", c.Name))
	case c.Modifier == distinct || c.Modifier == ignoreNulls || c.Over != nil:
		return b.Failf(dberr.Syntax, "Syntax error: %s does not take %s.", c.Name, cmp.Or(c.Modifier, "OVER"))
	case special && (len(c.Args) < f.least || len(c.Args) > f.most):
		return b.wrongCount(c)
	}
	args := b.Values(c.Args)
	dated := len(args) > 0 && args[0].Type.IsDateTime()
	switch {
	case special:
		return f.bind(b, Node{Op: op, Modifier: c.Modifier}, args)
	case dated && op == "TRUNC":
		op = opTruncateDate
	case dated && op == "ROUND", op == "TO_NUMBER" && len(args) > 1:
		return b.Fail(dberr.Unsupported("This form of %s", op))
	}
	return b.scalar(op, c, args)
}

func (b *Binder) toChar(_ Node, args []*Expr) *Expr {
	switch t := args[0].Type; {
	case len(args) == 2 && t.IsDateTime():
		return b.scalar(opWriteDate, nil, args)
	case len(args) == 2:
		return b.scalar(opWriteNumber, nil, args)
	case t.IsNumeric():
		return b.apply(opPlain, pictured, b.Convert(args[0], numberType))
	case t.Kind == types.Date:
		return b.scalar(opWriteDate, nil, append(args, Text("YYYY/MM/DD")))
	}
	return b.text(args[0])
}

func (b *Binder) nvl2(_ Node, args []*Expr) *Expr {
	results, _ := b.Unify(args[1:])
	return If(IsNull(args[0]), results[1], results[0])
}

// decode is a CASE in which NULL matches NULL.
func (b *Binder) decode(_ Node, args []*Expr) *Expr {
	var tests, results, branches []*Expr
	for pair := range slices.Chunk(args[1:], 2) {
		if results = append(results, pair[len(pair)-1]); len(pair) == 2 {
			tests = append(tests, Or(b.Compare(syntax.Equal, args[0], pair[0]), And(IsNull(args[0]), IsNull(pair[0]))))
		}
	}
	results, t := b.Unify(append(results, Null))
	for i, test := range tests {
		branches = append(branches, test, results[i])
	}
	return b.apply(opCase, t, append(branches, results[len(tests)])...)
}

func (b *Binder) greatest(call Node, args []*Expr) *Expr {
	b.Ordered(args...)
	args, t := b.Unify(args)
	return b.apply(call.Op, t, args...)
}

func (b *Binder) coalesce(_ Node, args []*Expr) *Expr {
	args, t := b.Unify(args)
	return b.apply(opCoalesce, t, args...)
}

func (b *Binder) nullIf(_ Node, args []*Expr) *Expr {
	return b.apply(opCase, args[0].Type, b.Compare(syntax.Equal, args[0], args[1]), Null, args[0])
}

func (b *Binder) zeroAndNull(call Node, args []*Expr) *Expr {
	arg := b.numeric(args[0])
	args = []*Expr{arg, b.Convert(Integer(0), arg.Type)}
	if call.Op == "NULLIFZERO" {
		return b.nullIf(call, args)
	}
	return b.coalesce(call, args)
}

func (b *Binder) extract(call Node, args []*Expr) *Expr {
	without := types.Date
	if slices.Contains([]string{"YEAR", "MONTH", "DAY"}, call.Modifier) {
		without = types.Time
	}
	t, unit := args[0].Type, types.Unit(slices.Index(types.UnitNames, call.Modifier))
	if inInterval := t.From <= unit && unit <= t.To; !inInterval && (t.Kind == without || !t.IsDateTime() && t.Kind != types.Null) {
		return b.Failf(dberr.InvalidOperation, "%s has no %s to extract.", t, call.Modifier)
	}
	if call.Type = integerType; call.Modifier == "SECOND" {
		call.Type = types.Type{Kind: types.Decimal, Precision: max(2, t.Precision) + types.MaxSecondScale, Scale: types.MaxSecondScale}
	}
	return b.node(call, args...)
}

func (b *Binder) trim(call Node, args []*Expr) *Expr {
	args = each(args, b.textOrBytes)
	call.Type = stringType(args[0])
	switch {
	case len(args) == 2 && args[0].Type.IsBytes() != args[1].Type.IsBytes():
		return b.Failf(dberr.InvalidOperation, "TRIM cannot remove %s from %s.", args[1].Type, args[0].Type)
	case len(args) == 2:
	case call.Type.IsBytes():
		args = append(args, Text("\x00"))
	default:
		args = append(args, Text(" "))
	}
	return b.node(call, args...)
}

func (b *Binder) substring(call Node, args []*Expr) *Expr {
	s := b.textOrBytes(args[0])
	bounds := each(args[1:], func(e *Expr) *Expr { return b.Convert(e, integerType) })
	call.Type = stringType(s)
	if length, constant := bounds[len(bounds)-1].Value(); constant && len(bounds) == 2 {
		call.Type.Length = min(call.Type.Length, max(1, int(length.Int())))
	}
	return b.node(call, append([]*Expr{s}, bounds...)...)
}

func (b *Binder) changeCase(call Node, args []*Expr) *Expr {
	s := b.text(args[0])
	t := stringType(s)
	t.Kind, t.Latin = s.Type.Kind, false // the other case of a LATIN letter may not be LATIN
	return b.apply(call.Op, t, s)
}

func (b *Binder) characterLength(call Node, args []*Expr) *Expr {
	if t := args[0].Type; !t.IsText() && t.Kind != types.Null {
		return b.Failf(dberr.InvalidOperation, "CHARACTER_LENGTH needs a character string, not %s.", t)
	}
	return b.apply(call.Op, integerType, args...)
}

func (b *Binder) name(s string) *Expr {
	return b.Convert(Text(s), types.Type{Kind: types.VarChar, Length: syntax.MaxNameLength})
}

func (b *Binder) now(call Node, args []*Expr) *Expr {
	b.ReadClock = true
	t := types.Type{Kind: types.Time, WithZone: true}
	switch call.Op {
	case "TIME":
		hour, minute, second := b.Now.Clock()
		return b.Convert(Integer(hour*1e4+minute*1e2+second), types.Type{Kind: types.Float, Format: "99:99:99"})
	case "CURRENT_DATE":
		today, err := types.NewDate(b.Now.Year(), int(b.Now.Month()), b.Now.Day())
		b.Fail(err)
		return Constant(types.Type{Kind: types.Date}, today)
	case "CURRENT_TIMESTAMP":
		t.Kind, t.Scale = types.Timestamp, types.MaxSecondScale
	}
	if len(args) == 1 {
		scale, _ := args[0].Value()
		t.Scale = int(scale.Int())
	}
	stamp := types.NewTimestamp(b.Now.Truncate(time.Second / time.Duration(math.Pow10(t.Scale))))
	return b.Convert(Constant(types.Type{Kind: types.Timestamp, Scale: t.Scale, WithZone: true}, stamp), t)
}

// With no argument, each hash function gives the highest value that it can.

func (b *Binder) hashRow(call Node, args []*Expr) *Expr {
	b.Ordered(args...)
	call.Type = types.Type{Kind: types.Byte, Length: 4}
	if len(args) == 0 {
		return Constant(call.Type, types.NewBytes([]byte{0xFF, 0xFF, 0xFF, 0xFF}))
	}
	return b.node(call, args...)
}

func (b *Binder) hashBucket(call Node, args []*Expr) *Expr {
	if len(args) == 0 {
		return Integer(catalog.Buckets - 1)
	}
	return b.apply(call.Op, integerType, b.Convert(args[0], types.Type{Kind: types.Byte, Length: 4}))
}

func (b *Binder) hashAMP(call Node, args []*Expr) *Expr {
	if b.HashMap.AMPs == 0 {
		return b.Fail(dberr.Unsupported("%s outside the database", call.Op))
	}
	if len(args) == 0 {
		return Integer(b.HashMap.AMPs - 1)
	}
	call.Type, call.HashMap = integerType, new(b.HashMap)
	return b.node(call, b.Convert(args[0], integerType))
}
