package exec

import (
	"bytes"
	"slices"

	"ampsim/internal/row"
	"ampsim/internal/types"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/plan"
)

// total is the state of one aggregate in one group.
type total struct {
	// value is the least or greatest value so far, or the part of a sum that is not in small.
	value types.Value
	// small is a count, or an exact sum without its point.
	small int64
	// cell holds the bytes of a least or greatest value.
	cell row.Row
}

// aggregator evaluates the keys and the aggregates of a Group.
type aggregator struct {
	*plan.Group
	// program has the keys, and then the argument of each aggregate.
	program *expr.Program
	scratch row.Row
	// textSize counts the bytes that totals have taken for their cells.
	textSize int
}

func newAggregator(g *plan.Group) (*aggregator, error) {
	exprs := slices.Clone(g.Keys)
	for _, aggregate := range g.Aggregates {
		exprs = append(exprs, aggregate.Args[0])
	}
	program, err := expr.Compile(exprs...)
	return &aggregator{Group: g, program: program}, err
}

// load makes r the current row, and appends the cells of its keys.
func (a *aggregator) load(r, key row.Row) row.Row {
	a.program.Load(r)
	return a.program.AppendCells(key, len(a.Keys))
}

// accumulate adds the current row to the totals of its group.
func (a *aggregator) accumulate(totals []total) error {
	for i, aggregate := range a.Aggregates {
		switch v := a.program.Value(len(a.Keys) + i); {
		case v.IsNull():
		case aggregate.Op == expr.Count:
			totals[i].small++
		case aggregate.Op == expr.Sum:
			if err := totals[i].add(&aggregate.Type, v); err != nil {
				return err
			}
		default:
			a.keepExtreme(&totals[i], aggregate, v)
		}
	}
	return a.program.Err()
}

// add sums in 64 bits while it can, which is nearly always.
func (t *total) add(sumType *types.Type, v types.Value) (err error) {
	if t.value.IsNull() {
		t.value = types.NewInt(0)
	}
	if unscaled, scale := v.Decimal(); sumType.Kind != types.Float && scale == sumType.Scale {
		n := int64(unscaled.Lo)
		if sum := t.small + n; unscaled == types.Int128Of(n) && (sum > t.small) == (n > 0) {
			t.small = sum
			return nil
		}
	}
	t.value, err = types.Calculate(types.Add, *sumType, t.value, v)
	return err
}

// keepExtreme does MIN and MAX. Of equal values it keeps the least cell, whichever came first.
func (a *aggregator) keepExtreme(t *total, aggregate *expr.Expr, v types.Value) {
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
	for i, aggregate := range a.Aggregates {
		v, small := totals[i].value, types.NewDecimal(types.Int128Of(totals[i].small), aggregate.Type.Scale)
		switch aggregate.Op {
		case expr.Count:
			v = small
		case expr.Sum:
			if v, err = types.Calculate(types.Add, aggregate.Type, v, small); err != nil {
				return r, err
			}
		}
		r = types.Append(r, aggregate.Type, v)
	}
	return r, nil
}
