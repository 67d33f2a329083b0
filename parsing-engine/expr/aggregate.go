package expr

import (
	"reflect"
	"slices"
	"strings"

	"ampsim/internal/dberr"
	"ampsim/internal/types"
	"ampsim/parsing-engine/syntax"
)

// Window is a window function's call. Its node's arguments are the function's, then the values that
// partition the rows, then those that order them.
type Window struct {
	// Function is an aggregate or one of the functions below. Modifier is that of its node.
	Function          Op
	Arity, Partitions int
	Order             []syntax.OrderItem // without their expressions
	Frame             syntax.Frame
}

// The functions that only a window has.
const (
	RowNumber  Op = "ROW_NUMBER"
	Rank       Op = "RANK"
	DenseRank  Op = "DENSE_RANK"
	FirstValue Op = "FIRST_VALUE"
	LastValue  Op = "LAST_VALUE"
)

// WholePartition is the frame of a window that states none, even with ORDER BY.
var WholePartition = syntax.Frame{Start: -syntax.Unbounded, End: syntax.Unbounded}

// IsWindow reports whether e is a window function's call.
func (e *Expr) IsWindow() bool { return e.Op == opWindow }

// IsDistinct reports whether e is an aggregate over distinct values.
func (e *Expr) IsDistinct() bool { return e.Modifier == distinct }

// totaller makes the aggregates that one call needs, over a group or else over a window.
type totaller struct {
	*Binder
	name, modifier string
	window         *Window
	// keys are the values that partition and order the window.
	keys []*Expr
}

var aggregates = map[string]func(totaller, *Expr) *Expr{
	"COUNT": totaller.count, "SUM": totaller.sum, "AVG": totaller.average, "MIN": totaller.extreme, "MAX": totaller.extreme,
	"VAR_POP": totaller.spread, "VAR_SAMP": totaller.spread, "STDDEV_POP": totaller.spread, "STDDEV_SAMP": totaller.spread,
}

var windowFunctions = map[string]struct {
	least, most int
	bind        func(totaller, []*Expr) *Expr
}{
	"ROW_NUMBER": {0, 0, totaller.rank}, "RANK": {0, 0, totaller.rank}, "DENSE_RANK": {0, 0, totaller.rank},
	"PERCENT_RANK": {0, 0, totaller.percentRank}, "FIRST_VALUE": {1, 1, totaller.edge}, "LAST_VALUE": {1, 1, totaller.edge},
	"LAG": {1, 3, totaller.neighbour}, "LEAD": {1, 3, totaller.neighbour},
}

func (b *Binder) total(name string, c *syntax.Call) *Expr {
	t, syntaxArgs := totaller{Binder: b, name: name, modifier: c.Modifier}, c.Args
	if name == "COUNT" && len(c.Args) == 1 && reflect.DeepEqual(c.Args[0], &syntax.Star{}) {
		syntaxArgs = []syntax.Expr{&syntax.Literal{Kind: types.Integer, Text: "1"}}
	}
	args := b.Values(syntaxArgs)
	if c.Over != nil {
		t.bindWindow(c.Over)
	}
	f, onlyOver := windowFunctions[name]
	switch {
	case onlyOver && (len(args) < f.least || len(args) > f.most), !onlyOver && len(args) != 1:
		return b.wrongCount(c)
	case onlyOver && (c.Over == nil || c.Over.Order == nil && f.most != 1):
		return b.Failf(dberr.Syntax, "Syntax error: %s needs OVER (ORDER BY ...).", name)
	case c.Over != nil && c.Modifier == distinct:
		return b.Failf(dberr.Syntax, "Syntax error: a window function cannot take DISTINCT.")
	case onlyOver && f.most != 1 && c.Over.Frame != nil:
		return b.Failf(dberr.Syntax, "Syntax error: %s takes no ROWS.", name)
	case slices.ContainsFunc(append(args, t.keys...), func(e *Expr) bool { return e.Has((*Expr).IsWindow) }):
		return b.Failf(dberr.MisplacedWindow, "A window function cannot be inside an aggregate or another window function.")
	case onlyOver:
		return f.bind(t, args)
	case c.Over == nil && args[0].HasAggregate():
		return b.Failf(dberr.MisplacedAggregate, "An aggregate cannot hold another.")
	case c.Modifier == ignoreNulls:
		return b.Failf(dberr.Syntax, "Syntax error: %s does not take %s.", name, c.Modifier)
	case name != "COUNT" || c.Modifier == distinct:
		b.Ordered(args[0])
	}
	return aggregates[name](t, args[0])
}

func (t *totaller) bindWindow(over *syntax.Window) {
	t.window, t.keys = &Window{Partitions: len(over.Partition), Frame: WholePartition}, t.Values(over.Partition)
	if over.Frame != nil {
		t.window.Frame = *over.Frame
	} else if t.name == string(LastValue) && over.Order != nil {
		t.window.Frame.End = 0
	}
	for _, item := range over.Order {
		t.keys, item.Expr = append(t.keys, t.Value(item.Expr)), nil
		t.window.Order = append(t.window.Order, item)
	}
	t.Ordered(t.keys...)
}

// of makes one aggregate. Its node has the type of its running total.
func (t totaller) of(op Op, running types.Type, args ...*Expr) *Expr {
	n := Node{Op: op, Type: running, Modifier: t.modifier}
	if t.window != nil {
		n.Op, n.Window = opWindow, new(*t.window)
		n.Window.Function, n.Window.Arity = op, len(args)
	}
	return t.node(n, append(args, t.keys...)...)
}

func (t totaller) count(arg *Expr) *Expr {
	// Counts are merged by a SUM, which is NULL over no rows.
	return t.Convert(t.apply(opCoalesce, bigIntType, t.of(Count, bigIntType, arg), Integer(0)), integerType)
}

func (t totaller) sum(arg *Expr) *Expr {
	if arg.Type.Kind == types.Interval {
		return t.Fail(dberr.Unsupported("%s of an INTERVAL", t.name))
	}
	arg = t.numeric(arg)
	result, running := types.SumType(arg.Type)
	return t.Convert(t.of(Sum, running, arg), result)
}

func (t totaller) average(arg *Expr) *Expr {
	if arg.Type.Kind == types.Date || arg.Type.Kind == types.Interval {
		return t.Fail(dberr.Unsupported("AVG of %s", arg.Type))
	}
	arg = t.numeric(arg)
	_, running := types.SumType(arg.Type)
	sum := t.of(Sum, running, arg)
	if running.Kind != types.Number {
		sum = t.Convert(sum, floatType)
	}
	return t.Calculate(syntax.Divide, sum, t.of(Count, bigIntType, arg))
}

func (t totaller) extreme(arg *Expr) *Expr {
	t.modifier = "" // DISTINCT changes nothing here
	return t.of(Op(t.name), arg.Type, arg)
}

// spread is a variance or a standard deviation. Its sums have 38 digits, so that they do not cancel.
func (t totaller) spread(arg *Expr) *Expr {
	if t.modifier == distinct {
		return t.Fail(dberr.Unsupported("%s with DISTINCT", t.name))
	}
	x, calc := t.Convert(t.numeric(arg), numberType), t.Calculate
	n, sum, squares := t.of(Count, bigIntType, x), t.of(Sum, numberType, x), t.of(Sum, numberType, calc(syntax.Multiply, x, x))
	freedom := n
	if strings.HasSuffix(t.name, "SAMP") {
		freedom = calc(syntax.Subtract, n, Integer(1))
	}
	variance := t.signChange("ABS", calc(syntax.Divide, calc(syntax.Subtract, calc(syntax.Multiply, n, squares), calc(syntax.Multiply, sum, sum)),
		t.zeroAndNull(Node{Op: "NULLIFZERO"}, []*Expr{calc(syntax.Multiply, n, freedom)})))
	if variance = t.Convert(variance, floatType); strings.HasPrefix(t.name, "STDDEV") {
		return t.apply("SQRT", floatType, variance)
	}
	return variance
}

func (t totaller) rank([]*Expr) *Expr { return t.of(Op(t.name), integerType) }

func (t totaller) percentRank([]*Expr) *Expr {
	less := func(e *Expr) *Expr { return t.Convert(t.Calculate(syntax.Subtract, e, Integer(1)), floatType) }
	before, others := less(t.of(Rank, integerType)), less(t.of(Count, bigIntType, Integer(1)))
	return If(t.Compare(syntax.Equal, before, Integer(0)), before, t.Calculate(syntax.Divide, before, others))
}

func (t totaller) edge(args []*Expr) *Expr { return t.of(Op(t.name), args[0].Type, args[0]) }

// neighbour is LAG or LEAD: the value in a frame of one row, or else the default.
func (t totaller) neighbour(args []*Expr) *Expr {
	args = append(args, []*Expr{nil, Integer(1), Null}[len(args):]...)
	distance, constant := args[1].Value()
	offset := distance.Int()
	switch {
	case !constant || !args[1].Type.IsInteger() || offset < 0:
		return t.Failf(dberr.BadArgument, "The offset of %s must be a whole number from 0.", t.name)
	case t.name == "LAG":
		offset = -offset
	}
	t.window.Frame = syntax.Frame{Start: offset, End: offset}
	function := FirstValue
	switch {
	case t.modifier != ignoreNulls:
	case offset == -1:
		function, t.window.Frame.Start = LastValue, -syntax.Unbounded
	case offset == 1:
		t.window.Frame.End = syntax.Unbounded
	default:
		return t.Fail(dberr.Unsupported("%s with IGNORE NULLS and an offset other than 1", t.name))
	}
	if args[2] == Null {
		return t.of(function, args[0].Type, args[0])
	}
	found := t.of(function, args[0].Type, args[0])
	witness := found
	if t.modifier != ignoreNulls {
		witness = t.of(function, integerType, Integer(1))
	}
	results, _ := t.Unify([]*Expr{args[2], found})
	return If(IsNull(witness), results[0], results[1])
}
