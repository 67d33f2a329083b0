package plan

import (
	"slices"

	"ampsim/internal/dberr"
	"ampsim/parsing-engine/algebra"
	"ampsim/parsing-engine/expr"
)

// MaxDistinctAggregates bounds the work of a query, in which each makes a row out of every row read.
const MaxDistinctAggregates = 256

// aggregate groups a block's rows, has its expressions read the groups, and applies HAVING.
func (b *binder) aggregate(k *block, keys []*expr.Expr) {
	var aggregates []*expr.Expr
	for _, e := range k.exprs() {
		e.Rewrite(func(part *expr.Expr) *expr.Expr {
			if !part.IsAggregate() {
				return nil
			}
			b.intern(&aggregates, part)
			return part
		})
	}
	own := k.rel.Columns
	rel, keyIDs := b.compute(k.rel, keys, nil)
	totals := make([]algebra.Definition, len(aggregates))
	for i, aggregate := range aggregates {
		if reads := algebra.Reads(aggregate); !reads.Empty() && !reads.Meets(own) {
			b.Fail(dberr.Unsupported("An aggregate that reads only an outer query"))
		}
		totals[i].Column = b.planner.NewColumn("", aggregate.Type).Cell
		rel, totals[i].Value = b.attach(rel, aggregate)
	}
	if slices.ContainsFunc(aggregates, (*expr.Expr).IsDistinct) {
		rel = b.groupByArguments(rel, keyIDs, totals)
	}
	over := func(e *expr.Expr) *expr.Expr {
		if i := slices.IndexFunc(keys, e.Equal); i >= 0 {
			return expr.Cell(keyIDs[i], e.Type)
		} else if i := slices.IndexFunc(aggregates, e.Equal); i >= 0 {
			return b.planner.Cell(totals[i].Column)
		} else if e.IsCell() && own.Has(e.Cell) {
			return b.Failf(dberr.NotGrouped, "Column %s must be in GROUP BY or inside an aggregate.", b.planner.Name(e.Cell))
		}
		return nil
	}
	k.rewrite(over)
	k.rel, k.having = b.filter(algebra.Group(rel, keyIDs, totals), k.having), nil
}

// groupByArguments groups by the keys and the arguments of the DISTINCT aggregates, which leaves each value
// once, and changes the totals to read that. To keep different arguments apart, every row becomes one row
// for each, in which the others are NULL. Only the first feeds the plain aggregates.
func (b *binder) groupByArguments(rel *algebra.Rel, keys []algebra.ID, totals []algebra.Definition) *algebra.Rel {
	var arguments, seen []*expr.Expr
	var first, partial []algebra.Definition
	define := func(value *expr.Expr) *expr.Expr {
		first = append(first, algebra.Definition{Column: b.planner.NewColumn("", value.Type).Cell, Value: value})
		return b.planner.Cell(first[len(first)-1].Column)
	}
	for i, total := range totals {
		aggregate := total.Value
		if !aggregate.IsDistinct() {
			part := b.planner.NewColumn("", aggregate.Type)
			partial = append(partial, algebra.Definition{Column: part.Cell, Value: aggregate.With(define(aggregate.Args[0]))})
			totals[i].Value = algebra.Merging(aggregate, part)
			continue
		}
		n := b.intern(&seen, aggregate.Args[0])
		if n == len(arguments) {
			arguments = append(arguments, define(seen[n]))
		}
		totals[i].Value = expr.Node{Op: aggregate.Op, Type: aggregate.Type}.With(arguments[n])
	}
	if len(arguments) > MaxDistinctAggregates {
		b.Failf(dberr.LimitExceeded, "A query has at most %d DISTINCT aggregates.", MaxDistinctAggregates)
		return rel
	}
	distinct := algebra.Reads(arguments...)
	lists := make([][]algebra.Definition, len(arguments))
	for turn, argument := range arguments {
		for _, d := range first {
			if d.Column != argument.Cell && (turn > 0 || distinct.Has(d.Column)) {
				d.Value = expr.Null
			}
			lists[turn] = append(lists[turn], d)
		}
	}
	return algebra.Group(algebra.Map(rel, lists...), distinct.With(keys...).IDs(), partial)
}
