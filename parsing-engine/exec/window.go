package exec

import (
	"cmp"

	"ampsim/internal/row"
	"ampsim/internal/spill"
	"ampsim/internal/types"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/step"
)

// partition is the rows of one window.
type partition struct {
	*spill.Buckets
	width int
}

// reader reads a partition's rows by number.
type reader struct {
	finger spill.Finger
	cells  row.Cells
}

func (r *reader) at(p partition, number int64) (row.Cells, error) {
	if r.cells == nil {
		r.cells = make(row.Cells, p.width)
	}
	found, err := r.finger.At(p.Buckets, number)
	r.cells.Fill(found)
	return r.cells, err
}

// calculator appends a function's cell for a row. It is called for a partition's rows in order.
type calculator func(dst row.Row, p partition, number int64) (row.Row, error)

func (x *Run) window(in source, n *step.Node) source {
	w, width := n.Window, n.Inputs[0].Width
	readers := make([]reader, 1+len(w.Functions))
	var calculators []calculator
	for i, f := range w.Functions {
		calculators = append(calculators, x.calculator(w, f, &readers[1+i]))
	}
	return func(out sink) (err error) {
		p := partition{spill.NewBuckets(x.Space, nil, 1), width}
		defer func() { err = cmp.Or(err, p.Close()) }()
		var r row.Row
		each := x.rows(n.Width, out)
		flush := func() error {
			err := p.Seal()
			for number := int64(0); number < p.Rows(0) && err == nil; number++ {
				var own row.Row
				own, err = readers[0].finger.At(p.Buckets, number)
				r = append(r[:0], own...)
				for i := 0; i < len(calculators) && err == nil; i++ {
					r, err = calculators[i](r, p, number)
				}
				if err == nil {
					err = each(r)
				}
			}
			for i := range readers {
				readers[i].finger.Reset()
			}
			return cmp.Or(err, p.Empty())
		}
		partitions := boundary{keyOf: sortKey(w.Partition)}
		if err := in(func(cells row.Cells) (err error) {
			if partitions.crossed(cells) {
				err = flush()
			}
			r = cells.AppendTo(r[:0])
			return cmp.Or(err, p.Add(0, r))
		}); err != nil {
			return err
		}
		return flush()
	}
}

func (x *Run) calculator(w *step.Window, f step.Function, rows *reader) calculator {
	switch f.Call.Op {
	case expr.RowNumber, expr.Rank, expr.DenseRank:
		return ranker(w, f.Call, rows)
	case expr.FirstValue, expr.LastValue:
		return x.edge(f, rows)
	}
	a := x.newAggregator([]*expr.Expr{f.Call})
	var total totals
	var next int64 // the first row that is not in the total
	return func(dst row.Row, p partition, number int64) (row.Row, error) {
		first, last := frameOf(f, p, number)
		if number == 0 || first > 0 {
			total, next = a.restart(total), first
		}
		for ; next <= last; next++ {
			cells, err := rows.at(p, next)
			if err = cmp.Or(err, x.tick(), a.accumulate(cells, total)); err != nil {
				return dst, err
			}
		}
		return a.appendTotals(dst, total)
	}
}

func frameOf(f step.Function, p partition, number int64) (first, last int64) {
	return max(0, number+f.Frame.Start), min(p.Rows(0)-1, number+f.Frame.End)
}

func ranker(w *step.Window, call *expr.Expr, rows *reader) calculator {
	peers := boundary{keyOf: sortKey(w.Order)}
	var rank int64
	return func(dst row.Row, p partition, number int64) (_ row.Row, err error) {
		differs := true
		if call.Op != expr.RowNumber {
			var cells row.Cells
			cells, err = rows.at(p, number)
			differs = peers.crossed(cells)
		}
		if number == 0 || differs && call.Op != expr.DenseRank {
			rank = number + 1
		} else if differs {
			rank++
		}
		return types.Append(dst, call.Type, types.NewInt(rank)), err
	}
}

// edge is FIRST_VALUE and LAST_VALUE. Both ends of a frame only move on, and so does its search for a value.
func (x *Run) edge(f step.Function, rows *reader) calculator {
	program := x.program(f.Call.Args[0])
	var cell, candidate row.Row
	var next, found int64
	return func(dst row.Row, p partition, number int64) (row.Row, error) {
		first, last := frameOf(f, p, number)
		if number == 0 {
			next, found = 0, -1
		}
		for next = max(next, first); next <= last && (f.Call.Op == expr.LastValue || found < first); next++ {
			cells, err := rows.at(p, next)
			program.Bind(cells)
			if candidate = program.AppendCell(candidate[:0], 0); err != nil || program.Err() != nil {
				return dst, cmp.Or(err, program.Err())
			}
			if payload, _ := candidate.Cut(); payload != nil || !f.IgnoreNulls {
				cell, candidate, found = candidate, cell, next
			}
		}
		if found < first {
			return row.AppendNull(dst), nil
		}
		return append(dst, cell...), nil
	}
}
