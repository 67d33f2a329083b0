package plan

import (
	"slices"

	"ampsim/internal/types"
	"ampsim/parsing-engine/algebra"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/step"
	"ampsim/parsing-engine/syntax"
)

// window is the functions that share a partitioning and an order.
type window struct {
	partition []algebra.ID
	order     []algebra.Order
	functions []algebra.Function
}

// windows works out a block's window functions, and reports whether it has any.
func (b *binder) windows(k *block) bool {
	var calls, inputs []*expr.Expr
	var columns []algebra.ID
	k.rewrite(func(e *expr.Expr) *expr.Expr {
		if !e.IsWindow() {
			return nil
		}
		i := b.intern(&calls, e)
		if i == len(columns) {
			columns = append(columns, b.planner.NewColumn("", e.Type).Cell)
		}
		for _, arg := range e.Args {
			b.intern(&inputs, arg)
		}
		return b.planner.Cell(columns[i])
	})
	rel, ids := b.compute(k.rel, inputs, nil)
	var windows []*window
	add := func(w *window) {
		if same := slices.IndexFunc(windows, func(other *window) bool {
			return slices.Equal(other.partition, w.partition) && slices.Equal(other.order, w.order)
		}); same >= 0 {
			windows[same].functions = append(windows[same].functions, w.functions...)
		} else {
			windows = append(windows, w)
		}
	}
	for i, call := range calls {
		var args []algebra.ID
		for _, arg := range call.Args {
			args = append(args, ids[b.intern(&inputs, arg)])
		}
		for _, w := range b.windowsOf(call, args, columns[i]) {
			add(w)
		}
	}
	for _, w := range windows {
		rel = algebra.Window(rel, w.partition, w.order, w.functions...)
	}
	k.rel = rel
	return calls != nil
}

func (b *binder) windowsOf(call *expr.Expr, args []algebra.ID, column algebra.ID) []*window {
	over := call.Window
	f := step.Function{
		Call: expr.Node{Op: over.Function, Type: call.Type}.With(b.planner.Cells(args[:over.Arity])...), Frame: over.Frame, IgnoreNulls: call.Modifier != "",
	}
	w := &window{partition: args[over.Arity:][:over.Partitions], functions: []algebra.Function{{Column: column, Function: f}}}
	for i, item := range over.Order {
		w.order = append(w.order, ordering(args[over.Arity+over.Partitions+i], item))
	}
	if !f.Call.IsAggregate() || f.Frame.End < syntax.Unbounded || f.Frame.Start == -syntax.Unbounded {
		return []*window{w}
	}
	// A total from each row to the end is a running total, backwards. Numbering the rows turns ties round too.
	number := b.planner.NewColumn("", types.Type{Kind: types.BigInt})
	w.functions = []algebra.Function{{Column: number.Cell, Call: expr.Node{Op: expr.RowNumber, Type: number.Type}.With()}}
	f.Frame = syntax.Frame{Start: -f.Frame.End, End: -f.Frame.Start}
	return []*window{w, {w.partition, []algebra.Order{{Column: number.Cell, Descending: true}}, []algebra.Function{{Column: column, Function: f}}}}
}
