package plan

import (
	"slices"

	"ampsim/internal/dberr"
	"ampsim/internal/types"
	"ampsim/parsing-engine/expr"
)

// MaxDistinctAggregates bounds the work of a query, in which each makes a row out of every row read.
const MaxDistinctAggregates = 256

// aggregate adds the grouping and HAVING of a query, and returns its outputs over the grouped rows.
func (b *binder) aggregate(p *pipeline, sel *selection) []*expr.Expr {
	var plain, distinct []*expr.Expr
	var collect func(e *expr.Expr)
	collect = func(e *expr.Expr) {
		switch {
		case e == nil:
		case e.IsDistinct():
			b.intern(&distinct, e)
		case e.IsAggregate():
			b.intern(&plain, e)
		default:
			for _, arg := range e.Args {
				collect(arg)
			}
		}
	}
	for _, e := range append(slices.Clip(sel.outputs), sel.having) {
		collect(e)
	}
	if len(distinct) > MaxDistinctAggregates {
		b.Failf(dberr.LimitExceeded, "A query has at most %d DISTINCT aggregates.", MaxDistinctAggregates)
	}
	if b.Err() != nil {
		return sel.outputs
	}
	if distinct == nil {
		p.group(sel.groupBy, plain)
	} else {
		b.groupDistinct(p, sel.groupBy, plain, distinct)
	}
	grouped := slices.Concat(sel.groupBy, plain, distinct)
	if sel.having != nil {
		p.filter(b.over(grouped, sel.having))
	}
	return b.allOver(grouped, sel.outputs)
}

// groupDistinct groups twice: by the keys and the arguments of the DISTINCT aggregates, which leaves
// each value once, and then by the keys alone. To keep different arguments apart, every row becomes
// one row for each, in which the others are NULL. Only the first feeds the plain aggregates.
func (b *binder) groupDistinct(p *pipeline, keys, plain, distinct []*expr.Expr) {
	var values, plainArgs, last []*expr.Expr
	for _, aggregate := range distinct {
		arg := aggregate.Args[0]
		cell := expr.Cell(len(keys)+b.intern(&values, arg), arg.Type)
		last = append(last, expr.Node{Op: aggregate.Op, Type: aggregate.Type}.With(cell))
	}
	fineKeys := slices.Concat(keys, values)
	partial := make([]*expr.Expr, len(plain))
	for i, aggregate := range plain {
		plainArgs = append(plainArgs, aggregate.Args[0])
		partial[i] = aggregate.With(expr.Cell(len(fineKeys)+i, plainArgs[i].Type))
	}
	null := expr.Constant(types.Type{}, types.Value{})
	lists := make([][]*expr.Expr, len(values))
	for i, value := range values {
		lists[i] = slices.Concat(keys, slices.Repeat([]*expr.Expr{null}, len(values)))
		lists[i][len(keys)+i] = value
	}
	lists[0] = append(lists[0], plainArgs...)
	p.project(lists...)
	p.group(cellsFor(fineKeys, 0), partial)
	p.add(Operator{Group: &Group{Keys: cellsFor(keys, 0), Aggregates: append(merging(plain, len(fineKeys)), last...)}})
}

// over rewrites e to read rows that hold the results of the expressions in grouped.
func (b *binder) over(grouped []*expr.Expr, e *expr.Expr) *expr.Expr {
	if i := slices.IndexFunc(grouped, e.Equal); i >= 0 {
		return expr.Cell(i, e.Type)
	}
	if e.IsCell() {
		return b.Failf(dberr.NotGrouped, "Column %s must be in GROUP BY or inside an aggregate.", b.table.Columns[e.Cell].Name)
	}
	return e.With(b.allOver(grouped, e.Args)...)
}

func (b *binder) allOver(grouped, list []*expr.Expr) []*expr.Expr {
	rewritten := make([]*expr.Expr, len(list))
	for i, e := range list {
		rewritten[i] = b.over(grouped, e)
	}
	return rewritten
}
