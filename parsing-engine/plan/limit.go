package plan

import (
	"math"
	"strconv"

	"ampsim/internal/dberr"
	"ampsim/internal/types"
	"ampsim/parsing-engine/algebra"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/syntax"
)

// limit applies SAMPLE or TOP.
func (b *binder) limit(r result, stmt *syntax.Select) result {
	if (stmt.Sample != nil || stmt.Top != nil) && !r.rel.Free.Empty() {
		b.Failf(dberr.MisplacedTop, "TOP and SAMPLE are not allowed in a subquery.")
	}
	if stmt.Sample != nil {
		random := b.Value(&syntax.Call{Name: "RANDOM", Args: []syntax.Expr{number("0"), number("2147483647")}})
		rel, ids := b.compute(r.rel, []*expr.Expr{random}, nil)
		if count, err := strconv.Atoi(stmt.Sample.Text); err == nil {
			r.rel = algebra.Top(rel, algebra.Ascending(ids), count)
		} else {
			r.rel = b.ranked(rel, algebra.Ascending(ids), expr.RowNumber, ":place <= ROUND(:rows * "+b.share(stmt.Sample, 1)+")")
		}
	}
	top := stmt.Top
	if top == nil {
		return r
	}
	order, function := r.order, expr.RowNumber
	if order == nil { // any rows would do, but they must always be the same ones
		order = algebra.Ascending(r.ids()[:1])
	} else if top.WithTies {
		function = expr.Rank
	}
	count, err := strconv.Atoi(top.Count.Text)
	switch {
	case top.Percent:
		r.rel = b.ranked(r.rel, order, function, "(:place - 1) * 100.0 < :rows * "+b.share(top.Count, 100))
	case err != nil:
		b.syntaxError("TOP takes a whole number of rows, not %s", top.Count.Text)
	case function == expr.Rank:
		r.rel = b.ranked(r.rel, order, function, ":place <= "+top.Count.Text)
	default:
		r.order, r.top = order, &count
	}
	if r.top == nil && r.order != nil { // which lets a derived table have its ORDER BY
		r.top = new(math.MaxInt)
	}
	return r
}

func number(text string) syntax.Expr { return &syntax.Literal{Kind: types.Number, Text: text} }

func (b *binder) share(n *syntax.Literal, whole float64) string {
	if f, _ := strconv.ParseFloat(n.Text, 64); f > whole {
		b.syntaxError("%s is more than the whole, which is %v", n.Text, whole)
	}
	return n.Text
}

// ranked keeps the rows that meet a condition on their :place in an order, and the number of :rows.
func (b *binder) ranked(rel *algebra.Rel, order []algebra.Order, function expr.Op, condition string) *algebra.Rel {
	place, rows := b.function(function), b.function(expr.Count, expr.Integer(1))
	defer func(saved map[string]*expr.Expr) { b.call.parameters = saved }(b.call.parameters)
	b.call.parameters = map[string]*expr.Expr{"PLACE": b.planner.Cell(place.Column), "ROWS": b.planner.Cell(rows.Column)}
	return algebra.Filter(algebra.Window(rel, nil, order, place, rows), b.Condition(b.parse(condition)))
}

// function returns a new column that counts or ranks the rows of a partition.
func (b *binder) function(op expr.Op, args ...*expr.Expr) algebra.Function {
	call := expr.Node{Op: op, Type: types.Type{Kind: types.BigInt}}.With(args...)
	return algebra.Function{Column: b.planner.NewColumn("", call.Type).Cell, Call: call, Frame: expr.WholePartition}
}

// numbered adds a column that numbers the rows of each partition.
func (b *binder) numbered(rel *algebra.Rel, partition []algebra.ID, order []algebra.Order) (*algebra.Rel, *expr.Expr) {
	f := b.function(expr.RowNumber)
	return algebra.Window(rel, partition, order, f), b.planner.Cell(f.Column)
}
