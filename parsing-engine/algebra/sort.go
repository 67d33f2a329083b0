package algebra

import (
	"fmt"
	"slices"

	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/step"
)

// Order is one column of an order.
type Order struct {
	Column                ID
	Descending, NullsLast bool
}

// Ascending returns the plain order of some columns.
func Ascending(ids []ID) []Order { return mapped(ids, func(id ID) Order { return Order{Column: id} }) }

func orderColumns(order []Order) []ID { return mapped(order, func(o Order) ID { return o.Column }) }

func (p *Planner) sortKeys(f *flow, order []Order) []step.SortKey {
	return mapped(order, func(o Order) step.SortKey {
		return step.SortKey{Cell: f.at(o.Column), Type: p.columns[o.Column].t, Descending: o.Descending, NullsLast: o.NullsLast}
	})
}

func (p *Planner) sort(f *flow, order []Order) *flow {
	return f.then(step.Node{Sort: &step.Sort{Keys: p.sortKeys(f, order)}}, f.columns, "sort them by "+p.names(orderColumns(order)))
}

// first keeps each slice's first rows.
func (p *Planner) first(f *flow, order []Order, count int) *flow {
	n := step.Node{Sort: &step.Sort{Keys: p.sortKeys(f, order), Top: count}}
	if count == 0 {
		n = step.Node{Limit: &count}
	}
	f = f.then(n, f.columns, fmt.Sprintf("keep the first %d by %s", count, p.names(orderColumns(order))))
	f.rows = min(f.rows, float64(count))
	return f
}

// Top keeps the first rows. The input reads no outer query.
func Top(in *Rel, order []Order, count int) *Rel { return over(in, top{in, order, count}, nil) }

type top struct {
	in    *Rel
	order []Order
	count int
}

func (o top) lower(p *Planner, need Set, filters []*expr.Expr) *flow {
	need = need.plus(Reads(filters...)).With(orderColumns(o.order)...)
	f := p.first(p.narrow(p.lower(o.in, need), need), o.order, o.count)
	if !f.together() {
		f = p.first(p.gather(f), o.order, o.count)
	}
	return f.filter(filters)
}

func (top) within(*domain) *Rel { return nil }

// Function gives a new column the value of a window function.
type Function struct {
	Column ID
	step.Function
}

// Window adds a column for each function, over the rows that agree in partition.
func Window(in *Rel, partition []ID, order []Order, functions ...Function) *Rel {
	o := window{in, partition, order, functions}
	return over(in, o, o.reads(), mapped(functions, func(f Function) ID { return f.Column })...)
}

type window struct {
	in        *Rel
	partition []ID
	order     []Order
	functions []Function
}

func (o window) reads() Set {
	return Reads(mapped(o.functions, func(f Function) *expr.Expr { return f.Call })...).With(o.partition...).With(orderColumns(o.order)...)
}

func (o window) lower(p *Planner, need Set, filters []*expr.Expr) *flow {
	need = need.plus(Reads(filters...)).plus(o.reads())
	f := p.group(p.narrow(p.lower(o.in, need), need), o.partition)
	partition := Ascending(o.partition)
	if order := slices.Concat(partition, o.order); len(order) > 0 {
		f = p.sort(f, order)
	} else { // a frame's rows must not depend on how they arrived
		f = f.then(step.Node{Sort: &step.Sort{}}, f.columns, "")
	}
	node, columns := &step.Window{Partition: p.sortKeys(f, partition), Order: p.sortKeys(f, o.order)}, slices.Clone(f.columns)
	for _, function := range o.functions {
		function.Call = placed(function.Call, f.columns)
		node.Functions, columns = append(node.Functions, function.Function), append(columns, function.Column)
	}
	return f.then(step.Node{Window: node}, columns, "work out window functions").filter(filters)
}

func (o window) within(d *domain) *Rel {
	return Window(d.push(o.in), slices.Concat(d.columns[:1], o.partition), o.order, o.functions...)
}
