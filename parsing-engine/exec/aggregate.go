package exec

import (
	"bytes"
	"unsafe"

	"ampsim/internal/row"
	"ampsim/internal/types"
	"ampsim/parsing-engine/expr"
)

// total is the state of one aggregate in one group.
type total struct {
	// small is a count, or an exact sum without its point. any is set once that has had a value.
	small int64
	any   bool
	// rest is for what does not fit there.
	rest *rest
}

type rest struct {
	// value is the least or greatest value so far, or the part of a sum that is not in small.
	value types.Value
	// cell holds the bytes of a least or greatest value.
	cell row.Row
}

// aggregator works out some aggregates.
type aggregator struct {
	aggregates []*expr.Expr
	// program has the argument of each, and narrow its quick form, if it has one.
	program *expr.Program
	narrow  []func() int64
	scratch row.Row
	// textSize counts the bytes that totals have taken for their rests.
	textSize int
}

func (x *Run) newAggregator(aggregates []*expr.Expr) *aggregator {
	args := make([]*expr.Expr, len(aggregates))
	for i, aggregate := range aggregates {
		args[i] = aggregate.Args[0]
	}
	a := &aggregator{aggregates: aggregates, program: x.program(args...), narrow: make([]func() int64, len(args))}
	for i, aggregate := range aggregates {
		if aggregate.Op == expr.Sum && aggregate.Type.IsExact() && !aggregate.Type.Floating && aggregate.Type.Scale == args[i].Type.Scale {
			a.narrow[i] = a.program.Narrow(args[i])
		}
	}
	return a
}

// accumulate adds a row to the totals of its group. It sums in 64 bits while it can, which is nearly always.
func (a *aggregator) accumulate(cells row.Cells, totals []total) (err error) {
	a.program.Bind(cells)
	for i, aggregate := range a.aggregates {
		t := &totals[i]
		if narrow := a.narrow[i]; narrow != nil {
			if n := narrow(); n == expr.NarrowNull {
				continue
			} else if sum := t.small + n; n != expr.Wide && (sum > t.small) == (n > 0) {
				t.small, t.any = sum, true
				continue
			}
		}
		switch v := a.program.Value(i); {
		case v.IsNull():
		case aggregate.Op == expr.Count:
			t.small++
		case aggregate.Op == expr.Sum:
			r := a.restOf(t, types.NewInt(0))
			if r.value, err = types.Calculate(types.Add, aggregate.Type, r.value, v); err != nil {
				return err
			}
		default:
			a.keepExtreme(a.restOf(t, types.Value{}), aggregate, v)
		}
	}
	return a.program.Err()
}

func (a *aggregator) restOf(t *total, start types.Value) *rest {
	if t.rest == nil {
		t.rest = &rest{value: start}
		a.textSize += int(unsafe.Sizeof(rest{}))
	}
	return t.rest
}

// keepExtreme does MIN and MAX. Of equal values it keeps the least cell, whichever came first.
func (a *aggregator) keepExtreme(t *rest, aggregate *expr.Expr, v types.Value) {
	order := -1
	if !t.value.IsNull() {
		if order = types.Compare(v, t.value, aggregate.Type.CaseSpecific); aggregate.Op == expr.Max {
			order = -order
		}
	}
	if order > 0 {
		return
	}
	if a.scratch = types.Append(a.scratch[:0], aggregate.Type, v); order == 0 && bytes.Compare(a.scratch, t.cell) >= 0 {
		return
	}
	a.textSize += max(0, len(a.scratch)-cap(t.cell))
	t.cell = append(t.cell[:0], a.scratch...)
	payload, _ := t.cell.Cut()
	t.value = types.Decode(aggregate.Type, payload)
}

func (a *aggregator) appendTotals(r row.Row, totals []total) (_ row.Row, err error) {
	for i, aggregate := range a.aggregates {
		var v types.Value
		t := &totals[i]
		if t.any || aggregate.Op == expr.Count {
			v = types.NewDecimal(types.Int128Of(t.small), aggregate.Type.Scale)
		}
		if t.rest != nil && t.any {
			v, err = types.Calculate(types.Add, aggregate.Type, v, t.rest.value)
		} else if t.rest != nil {
			v = t.rest.value
		}
		if err != nil {
			return r, err
		}
		r = types.Append(r, aggregate.Type, v)
	}
	return r, nil
}
