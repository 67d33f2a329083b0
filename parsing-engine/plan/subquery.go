package plan

import (
	"slices"

	"ampsim/internal/dberr"
	"ampsim/internal/types"
	"ampsim/parsing-engine/algebra"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/step"
	"ampsim/parsing-engine/syntax"
)

// subquery is a bound one. It stands in an expression as a node whose arguments are the values that are
// compared with its rows, and then the outer columns that it reads; attach turns that into a join.
type subquery struct {
	result
	scalar bool
	op     syntax.Operator
	// compared counts the values.
	compared int
}

func (b *binder) subquery(e syntax.Expr) *expr.Expr {
	var s subquery
	var q syntax.Query
	var args []*expr.Expr
	switch e := e.(type) {
	case *syntax.Subquery:
		q, s.scalar = e.Query, true
	case *syntax.Quantified:
		q, s.op, s.compared, args = e.Query, e.Op, len(e.Values), b.Values(e.Values)
	}
	if sel, ok := q.(*syntax.Select); ok && (sel.Top != nil || sel.Sample != nil) {
		return b.Failf(dberr.MisplacedTop, "TOP and SAMPLE are not allowed in a subquery; put it in a derived table.")
	}
	s.result = b.query(q, false)
	t, wanted := expr.Truth, s.compared
	switch {
	case b.Err() != nil:
		return expr.Null
	case s.scalar:
		t, wanted = s.columns[0].value.Type, 1
	case wanted > 1 && s.op != syntax.Equal:
		return b.syntaxError("several values compare with a subquery only by IN, NOT IN or = ANY")
	}
	if wanted > 0 && wanted != len(s.columns) {
		return b.syntaxError("the subquery has %d columns, where %d are wanted", len(s.columns), wanted)
	}
	b.subqueries = append(b.subqueries, s)
	return expr.Node{Op: expr.Subquery, Type: t, Cell: len(b.subqueries) - 1}.With(append(args, b.planner.Cells(s.rel.Free.IDs())...)...)
}

func isSubquery(e *expr.Expr) bool { return e.Op == expr.Subquery }

// filter keeps the rows for which a condition is true. Subqueries see only those that the rest of it lets by.
func (b *binder) filter(rel *algebra.Rel, condition *expr.Expr) *algebra.Rel {
	parts := condition.Operands(syntax.And)
	rel = algebra.Filter(rel, slices.DeleteFunc(slices.Clone(parts), func(e *expr.Expr) bool { return e.Has(isSubquery) })...)
	for _, part := range parts {
		switch {
		case isSubquery(part): // unknown is as good as false
			rel, part = b.joinSubquery(rel, part, false)
		case part.Has(isSubquery):
			rel, part = b.attach(rel, part)
		default:
			continue
		}
		rel = algebra.Filter(rel, part)
	}
	return rel
}

// attach joins the subqueries of an expression to rel, and has the expression read their results.
func (b *binder) attach(rel *algebra.Rel, e *expr.Expr) (*algebra.Rel, *expr.Expr) {
	e = e.Rewrite(func(part *expr.Expr) (value *expr.Expr) {
		if isSubquery(part) {
			rel, value = b.joinSubquery(rel, part, true)
		}
		return value
	})
	return rel, e
}

func (b *binder) joinSubquery(rel *algebra.Rel, node *expr.Expr, tellUnknown bool) (*algebra.Rel, *expr.Expr) {
	s := b.subqueries[node.Cell]
	if s.scalar {
		if !rel.Columns.Has(s.columns[0].value.Cell) { // as it does if an alias has brought the subquery before
			rel = algebra.Join(step.Single, rel, s.rel, nil)
		}
		return rel, s.columns[0].value
	}
	var tests, leftNulls, rightNulls []*expr.Expr
	for i, value := range node.Args[:s.compared] {
		rel, value = b.attach(rel, value)
		tests = append(tests, b.Compare(s.op, value, s.columns[i].value))
		leftNulls, rightNulls = append(leftNulls, expr.IsNull(value)), append(rightNulls, expr.IsNull(s.columns[i].value))
	}
	exists := func(conditions ...*expr.Expr) *expr.Expr {
		mark := b.planner.NewColumn("", expr.Truth)
		rel = algebra.Mark(rel, s.rel, expr.And(conditions...), mark.Cell)
		return mark
	}
	found := exists(tests...)
	if !tellUnknown || tests == nil {
		return rel, found
	}
	// With no match, the answer is unknown if a NULL on either side hides one.
	var undecided *expr.Expr
	if len(tests) > 1 {
		undecided = expr.IsNull(expr.And(tests...))
	}
	unknown := expr.Or(exists(expr.Or(rightNulls...), undecided), exists(expr.Or(leftNulls...), undecided))
	return rel, expr.Or(found, expr.And(unknown, expr.Constant(expr.Truth, types.Value{})))
}
