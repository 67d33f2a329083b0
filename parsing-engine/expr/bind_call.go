package expr

import (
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
	Count: {1, 1, (*Binder).count}, Sum: {1, 1, (*Binder).sum}, "AVG": {1, 1, (*Binder).average},
	Min: {1, 1, (*Binder).extreme}, Max: {1, 1, (*Binder).extreme},

	opCoalesce: {2, math.MaxInt, (*Binder).coalesce}, "NULLIF": {2, 2, (*Binder).nullIf},
	"ZEROIFNULL": {1, 1, (*Binder).zeroAndNull}, "NULLIFZERO": {1, 1, (*Binder).zeroAndNull},
	"ABS":     {1, 1, func(b *Binder, call Node, args []*Expr) *Expr { return b.signChange(call.Op, args[0]) }},
	"EXTRACT": {1, 1, (*Binder).extract},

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
}

// foreignFunctions gives the Teradata spelling of functions from other dialects.
var foreignFunctions = map[string]string{
	"IFNULL": "COALESCE", "ISNULL": "COALESCE", "GETDATE": "CURRENT_TIMESTAMP", "LEN": "CHARACTER_LENGTH",
}

const distinct = "DISTINCT"

func (b *Binder) call(c *syntax.Call) *Expr {
	call := Node{Op: Op(c.Name), Modifier: c.Modifier}
	if op, ok := synonyms[c.Name]; ok {
		call.Op = op
	}
	f, known := functions[call.Op]
	aggregate := call.Op == "AVG" || call.With().IsAggregate()
	switch {
	case foreignFunctions[c.Name] != "":
		return b.Failf(dberr.Syntax, "Syntax error: Teradata has no %s; write %s.", c.Name, foreignFunctions[c.Name])
	case !known:
		return b.Fail(dberr.Unsupported("The function %s", c.Name))
	case len(c.Args) < f.least || len(c.Args) > f.most:
		return b.Failf(dberr.Syntax, "Syntax error: %s does not take %d arguments.", c.Name, len(c.Args))
	case c.Modifier == distinct && !aggregate:
		return b.Failf(dberr.Syntax, "Syntax error: %s does not take DISTINCT.", c.Name)
	}
	if call.Op == Count {
		if star, ok := c.Args[0].(*syntax.Star); ok && *star == (syntax.Star{}) {
			return b.count(call, []*Expr{integerConstant(1)})
		}
	}
	args := b.Values(c.Args)
	if aggregate && args[0].HasAggregate() {
		return b.Failf(dberr.MisplacedAggregate, "An aggregate cannot hold another.")
	}
	return f.bind(b, call, args)
}

// An aggregate's node has the type of its running total. A conversion around it gives the result's.
func (b *Binder) aggregate(op Op, call Node, running types.Type, arg *Expr) *Expr {
	return b.node(Node{Op: op, Type: running, Modifier: call.Modifier}, arg)
}

// IsDistinct reports whether e is an aggregate over distinct values.
func (e *Expr) IsDistinct() bool { return e.Modifier == distinct }

func (b *Binder) count(call Node, args []*Expr) *Expr {
	// Counts are merged by a SUM, which is NULL over no rows.
	total := b.apply(opCoalesce, bigIntType, b.aggregate(Count, call, bigIntType, args[0]), integerConstant(0))
	return b.Convert(total, integerType)
}

func (b *Binder) sum(call Node, args []*Expr) *Expr {
	arg := b.numeric(args[0])
	result, running := types.SumType(arg.Type)
	return b.Convert(b.aggregate(Sum, call, running, arg), result)
}

func (b *Binder) average(call Node, args []*Expr) *Expr {
	if args[0].Type.Kind == types.Date {
		return b.Fail(dberr.Unsupported("AVG of a DATE"))
	}
	arg := b.numeric(args[0])
	_, running := types.SumType(arg.Type)
	sum := b.aggregate(Sum, call, running, arg)
	if running.Kind != types.Number {
		sum = b.Convert(sum, floatType)
	}
	return b.arithmetic(syntax.Divide, sum, b.aggregate(Count, call, bigIntType, arg))
}

func (b *Binder) extreme(call Node, args []*Expr) *Expr {
	return b.apply(call.Op, args[0].Type, args[0]) // DISTINCT changes nothing here
}

func (b *Binder) coalesce(_ Node, args []*Expr) *Expr {
	args, t := b.unify(args)
	return b.apply(opCoalesce, t, args...)
}

func (b *Binder) nullIf(_ Node, args []*Expr) *Expr {
	return b.apply(opCase, args[0].Type, b.compare(syntax.Equal, args[0], args[1]), null, args[0])
}

func (b *Binder) zeroAndNull(call Node, args []*Expr) *Expr {
	arg := b.numeric(args[0])
	args = []*Expr{arg, b.Convert(integerConstant(0), arg.Type)}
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
	if t := args[0].Type; t.Kind == without || !t.IsDateTime() && t.Kind != types.Null {
		return b.Failf(dberr.InvalidOperation, "%s has no %s to extract.", t, call.Modifier)
	}
	if call.Type = integerType; call.Modifier == "SECOND" {
		call.Type = types.Type{Kind: types.Decimal, Precision: 2 + types.MaxSecondScale, Scale: types.MaxSecondScale}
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
		args = append(args, textConstant("\x00"))
	default:
		args = append(args, textConstant(" "))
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
	return b.Convert(textConstant(s), types.Type{Kind: types.VarChar, Length: syntax.MaxNameLength})
}

func (b *Binder) now(call Node, args []*Expr) *Expr {
	t := types.Type{Kind: types.Time, WithZone: true}
	switch call.Op {
	case "TIME":
		hour, minute, second := b.Now.Clock()
		return b.Convert(integerConstant(hour*1e4+minute*1e2+second), types.Type{Kind: types.Float, Format: "99:99:99"})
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
	call.Type = types.Type{Kind: types.Byte, Length: 4}
	if len(args) == 0 {
		return Constant(call.Type, types.NewBytes([]byte{0xFF, 0xFF, 0xFF, 0xFF}))
	}
	return b.node(call, args...)
}

func (b *Binder) hashBucket(call Node, args []*Expr) *Expr {
	if len(args) == 0 {
		return integerConstant(catalog.Buckets - 1)
	}
	return b.apply(call.Op, integerType, b.Convert(args[0], types.Type{Kind: types.Byte, Length: 4}))
}

func (b *Binder) hashAMP(call Node, args []*Expr) *Expr {
	if b.HashMap.AMPs == 0 {
		return b.Fail(dberr.Unsupported("%s outside the database", call.Op))
	}
	if len(args) == 0 {
		return integerConstant(b.HashMap.AMPs - 1)
	}
	call.Type, call.HashMap = integerType, new(b.HashMap)
	return b.node(call, b.Convert(args[0], integerType))
}
