package plan

import (
	"slices"

	"ampsim/parsing-engine/expr"
)

// pipeline lays operators out on the AMPs until one of them needs all the rows, and on the
// coordinator from there on.
type pipeline struct {
	amp, final Step
	gathered   bool
}

func (p *pipeline) add(op Operator) {
	step := &p.amp
	if p.gathered {
		step = &p.final
	}
	step.Operators = append(step.Operators, op)
}

// gather moves on to the coordinator, keeping the order that the rows have.
func (p *pipeline) gather(order []SortKey) {
	if !p.gathered {
		p.final.Merge, p.gathered = order, true
	}
}

func (p *pipeline) filter(condition *expr.Expr) {
	if condition != nil {
		p.add(Operator{Filter: condition})
	}
}

func (p *pipeline) project(lists ...[]*expr.Expr) { p.add(Operator{Project: lists}) }

// group aggregates in parts where the rows are, and then unites the parts.
func (p *pipeline) group(keys, aggregates []*expr.Expr) {
	parts := &Group{Keys: keys, Aggregates: aggregates, Partial: true}
	p.add(Operator{Group: parts})
	p.gather(parts.Order())
	p.add(Operator{Group: &Group{Keys: cellsFor(keys, 0), Aggregates: merging(aggregates, len(keys))}})
}

// cellsFor returns the expressions that read the results of list from a row, from cell first on.
func cellsFor(list []*expr.Expr, first int) []*expr.Expr {
	cells := make([]*expr.Expr, len(list))
	for i, e := range list {
		cells[i] = expr.Cell(first+i, e.Type)
	}
	return cells
}

// merging returns the aggregates that unite partial results, found from cell first on.
func merging(aggregates []*expr.Expr, first int) []*expr.Expr {
	merged := cellsFor(aggregates, first)
	for i, aggregate := range aggregates {
		node := aggregate.Node
		if node.Op == expr.Count {
			node.Op = expr.Sum
		}
		merged[i] = node.With(merged[i])
	}
	return merged
}

// steps splits a query between the AMPs and the coordinator.
func (b *binder) steps(sel *selection) (amp, final Step) {
	p := &pipeline{gathered: b.table == nil, final: Step{NoTable: b.table == nil}}
	p.filter(sel.where)
	outputs := sel.outputs
	if sel.groupBy != nil || sel.having != nil || slices.ContainsFunc(outputs, (*expr.Expr).HasAggregate) {
		outputs = b.aggregate(p, sel)
	}
	if sel.distinct {
		p.group(outputs, nil)
	} else {
		p.project(outputs)
	}
	order, top := sel.order, 0
	if sel.top != nil {
		top = *sel.top
		if order == nil { // any rows would do, but they must always be the same ones
			order = []SortKey{{Type: outputs[0].Type}}
		}
	}
	if order != nil && (sel.top == nil || top > 0) {
		p.add(Operator{Sort: &Sort{Keys: order, Top: top}})
	} else if sel.top != nil {
		p.add(Operator{Limit: sel.top})
	}
	p.gather(order)
	if sel.top != nil {
		p.add(Operator{Limit: sel.top})
	}
	if len(outputs) > sel.visible {
		p.project(cellsFor(outputs[:sel.visible], 0))
	}
	return p.amp, p.final
}
