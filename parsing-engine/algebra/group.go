package algebra

import (
	"slices"

	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/step"
)

// Group makes a row for each set of rows that agree in the keys. With no keys it makes one, even of no rows.
// The values of aggregates are each an expr.Count, Sum, Min or Max, without DISTINCT.
func Group(in *Rel, keys []ID, aggregates []Definition) *Rel {
	r := over(in, group{in, SetOf(keys...).IDs(), aggregates}, Reads(valuesOf(aggregates)...))
	r.Columns = SetOf(keys...).With(columnsOf(aggregates)...)
	return r
}

type group struct {
	in         *Rel
	keys       []ID
	aggregates []Definition
}

// Merging returns the aggregate that unites the partial results of one, which a cell holds.
func Merging(aggregate, cell *expr.Expr) *expr.Expr {
	node := aggregate.Node
	if node.Op == expr.Count {
		node.Op = expr.Sum
	}
	return node.With(cell)
}

// lower aggregates in parts where the rows are, and then brings the parts together.
func (o group) lower(p *Planner, need Set, filters []*expr.Expr) *flow {
	var early []*expr.Expr
	// Text that is grouped together may be told apart by a filter.
	if plain := slices.DeleteFunc(slices.Clone(o.keys), func(id ID) bool { return !p.columns[id].t.IsExact() }); len(plain) > 0 {
		early, filters = sift(filters, SetOf(plain...))
	}
	aggregates := needed(o.aggregates, need.plus(Reads(filters...)))
	f := p.lower(o.in, Reads(valuesOf(aggregates)...).With(o.keys...), early...)
	columns, order := slices.Concat(o.keys, columnsOf(aggregates)), Ascending(o.keys)
	parts := &step.Group{Keys: p.sortKeys(f, order), Partial: true}
	whole := &step.Group{}
	for i, aggregate := range valuesOf(aggregates) {
		parts.Aggregates = append(parts.Aggregates, placed(aggregate, f.columns))
		whole.Aggregates = append(whole.Aggregates, Merging(aggregate, expr.Cell(len(o.keys)+i, aggregate.Type)))
	}
	words := "aggregate them locally"
	if f.rows = max(1, f.rows/4); len(o.keys) > 0 {
		words += " by " + p.names(o.keys)
	} else {
		f.rows = 1
	}
	f = f.then(step.Node{Group: parts}, columns, words)
	f.forgetBeyond(SetOf(o.keys...))
	words = ""
	if !f.groupedBy(SetOf(o.keys...)) {
		f, words = p.group(f, o.keys), "merge the partial aggregates"
	}
	if whole.Keys = p.sortKeys(f, order); len(order) > 0 {
		f = f.then(step.Node{Sort: &step.Sort{Keys: whole.Keys}}, columns, "")
	}
	return f.then(step.Node{Group: whole}, columns, words).filter(filters)
}

func (o group) within(d *domain) *Rel {
	grouped := Group(d.push(o.in), slices.Concat(o.keys, d.columns), o.aggregates)
	if len(o.keys) > 0 {
		return grouped
	}
	// Every outer value has a row. A count that is NULL there is read as 0 anyway.
	right, tie := d.tied(grouped, SetOf(columnsOf(o.aggregates)...))
	return Join(step.Left, d.rel, right, tie)
}
