package exec

import (
	"bytes"
	"encoding/binary"
	"math"
	"unsafe"

	"ampsim/internal/row"
	"ampsim/internal/types"
	"ampsim/parsing-engine/expr"
)

// totals is the state of one group. It is plain bytes, so that it can lie beside the group's key. For each
// aggregate it has a count, or an exact sum without its point, or expr.NarrowNull; and then the number of its rest, or 0.
type totals []byte

const totalSize = 12

// rest is what does not fit there.
type rest struct {
	// value is the least or greatest value so far, or the part of a sum that is not in its total.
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
	// blank is the totals of no rows.
	blank totals
	rests []rest
	// restSize counts the bytes that they take.
	restSize int
}

func (x *Run) newAggregator(aggregates []*expr.Expr) *aggregator {
	args := make([]*expr.Expr, len(aggregates))
	for i, aggregate := range aggregates {
		args[i] = aggregate.Args[0]
	}
	a := &aggregator{aggregates: aggregates, program: x.program(args...), narrow: make([]func() int64, len(args))}
	for i, aggregate := range aggregates {
		var none int64 = expr.NarrowNull
		if aggregate.Op == expr.Count {
			a.narrow[i], none = a.program.Presence(args[i]), 0
		} else if aggregate.Op == expr.Sum && aggregate.Type.IsExact() && !aggregate.Type.Floating && aggregate.Type.Scale == args[i].Type.Scale {
			a.narrow[i] = a.program.Narrow(args[i])
		}
		a.blank = append(binary.LittleEndian.AppendUint64(a.blank, uint64(none)), 0, 0, 0, 0)
	}
	return a
}

// restart forgets all groups, and makes t the totals of a new one.
func (a *aggregator) restart(t totals) totals {
	clear(a.rests)
	a.rests, a.restSize = a.rests[:0], 0
	return append(t[:0], a.blank...)
}

// accumulate adds a row to the totals of its group. It sums in 64 bits while it can, which is nearly always.
func (a *aggregator) accumulate(cells row.Cells, group totals) error {
	a.program.Bind(cells)
	for i, narrow := range a.narrow {
		t := group[i*totalSize:][:totalSize]
		if narrow != nil {
			n, before := narrow(), int64(binary.LittleEndian.Uint64(t))
			if n == expr.NarrowNull {
				continue
			} else if before == expr.NarrowNull {
				before = 0
			}
			if n != expr.Wide && -roomySum < before && before < roomySum {
				binary.LittleEndian.PutUint64(t, uint64(before+n))
				continue
			}
		}
		if err := a.accumulateAny(t, a.aggregates[i], i); err != nil {
			return err
		}
	}
	return a.program.Err()
}

// roomySum is as large as a sum can be and still take any narrow number.
const roomySum = math.MaxInt64 - types.NarrowMax

func (a *aggregator) accumulateAny(t totals, aggregate *expr.Expr, argument int) (err error) {
	switch v := a.program.Value(argument); {
	case v.IsNull():
	case aggregate.Op == expr.Sum:
		r := a.restOf(t, types.NewInt(0))
		r.value, err = types.Calculate(types.Add, aggregate.Type, r.value, v)
	default:
		a.keepExtreme(a.restOf(t, types.Value{}), aggregate, v)
	}
	return err
}

func (a *aggregator) restOf(t totals, start types.Value) *rest {
	if binary.LittleEndian.Uint32(t[8:]) == 0 {
		a.rests, a.restSize = append(a.rests, rest{value: start}), a.restSize+int(unsafe.Sizeof(rest{}))
		binary.LittleEndian.PutUint32(t[8:], uint32(len(a.rests)))
	}
	return &a.rests[binary.LittleEndian.Uint32(t[8:])-1]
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
	a.restSize += max(0, len(a.scratch)-cap(t.cell))
	t.cell = append(t.cell[:0], a.scratch...)
	payload, _ := t.cell.Cut()
	t.value = types.Decode(aggregate.Type, payload)
}

func (a *aggregator) appendTotals(r row.Row, group totals) (_ row.Row, err error) {
	for i, aggregate := range a.aggregates {
		var v types.Value
		t := group[i*totalSize:]
		if small := int64(binary.LittleEndian.Uint64(t)); small != expr.NarrowNull {
			v = types.NewDecimal(types.Int128Of(small), aggregate.Type.Scale)
		}
		if number := binary.LittleEndian.Uint32(t[8:]); number > 0 && v.IsNull() {
			v = a.rests[number-1].value
		} else if number > 0 {
			v, err = types.Calculate(types.Add, aggregate.Type, v, a.rests[number-1].value)
		}
		if err != nil {
			return r, err
		}
		r = types.Append(r, aggregate.Type, v)
	}
	return r, nil
}
