// Package exec runs the steps of a plan over streams of rows.
package exec

import (
	"errors"
	"io"

	"ampsim/internal/dberr"
	"ampsim/internal/row"
	"ampsim/internal/spill"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/plan"
)

// Rows is the output of a step: a row.Reader for one goroutine.
type Rows struct {
	next    stream
	err     error
	space   spill.Space
	sorters []*spill.Sorter
}

// stream is row.Reader's Next as a function.
type stream func() (row.Row, error)

// Open prepares a step, and reads nothing until the first Next. The inputs stay the caller's to
// close. A step that merges reads from all of its inputs at once, and otherwise from one after another.
func Open(step plan.Step, inputs []row.Reader, space spill.Space) (*Rows, error) {
	rows := &Rows{next: source(step, inputs), space: space.Share(max(1, memoryHolders(step)))}
	for _, op := range step.Operators {
		var err error
		if rows.next, err = rows.apply(op, rows.next); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// Next returns a row that is valid until the next call, or io.EOF after the last.
func (rows *Rows) Next() (r row.Row, err error) {
	if rows.err == nil {
		r, rows.err = rows.next()
	}
	return r, rows.err
}

// Close removes whatever the step spilled.
func (rows *Rows) Close() (err error) {
	for _, sorter := range rows.sorters {
		err = errors.Join(err, sorter.Close())
	}
	rows.err = io.ErrClosedPipe
	return err
}

// memoryHolders counts the sorters and hash tables that share the budget.
func memoryHolders(step plan.Step) (n int) {
	for _, op := range step.Operators {
		if op.Sort != nil {
			n++
		} else if op.Group != nil && op.Group.Partial {
			n += 2
		}
	}
	return n
}

func source(step plan.Step, inputs []row.Reader) stream {
	switch {
	case step.NoTable:
		return limit(func() (row.Row, error) { return nil, nil }, 1)
	case len(inputs) == 1:
		return inputs[0].Next
	case len(step.Merge) > 0:
		return merge(inputs, step.Merge)
	}
	return func() (row.Row, error) {
		for ; len(inputs) > 0; inputs = inputs[1:] {
			if r, err := inputs[0].Next(); !errors.Is(err, io.EOF) {
				return r, err
			}
		}
		return nil, io.EOF
	}
}

func (rows *Rows) apply(op plan.Operator, in stream) (stream, error) {
	switch {
	case op.Filter != nil:
		return filter(in, op.Filter)
	case op.Project != nil:
		return project(in, op.Project)
	case op.Group != nil && op.Group.Partial:
		return rows.groupByHash(in, op.Group)
	case op.Group != nil:
		return groupInOrder(in, op.Group)
	case op.Sort != nil:
		return rows.sort(*op.Sort, func(add sink) error { return drain(in, add) }), nil
	case op.Limit != nil:
		return limit(in, *op.Limit), nil
	}
	return nil, dberr.New(dberr.Internal, "A step holds an operator that this node does not know.")
}

// sink takes rows, and keeps none of their bytes.
type sink func(row.Row) error

func drain(in stream, out sink) error {
	for {
		r, err := in()
		if err == nil {
			err = out(r)
		} else if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func filter(in stream, condition *expr.Expr) (stream, error) {
	holds, err := expr.Predicate(condition)
	return func() (row.Row, error) {
		for {
			r, err := in()
			if err != nil {
				return nil, err
			}
			if keep, err := holds(r); keep || err != nil {
				return r, err
			}
		}
	}, err
}

func project(in stream, lists [][]*expr.Expr) (stream, error) {
	programs := make([]*expr.Program, len(lists))
	for i, list := range lists {
		var err error
		if programs[i], err = expr.Compile(list...); err != nil {
			return nil, err
		}
	}
	var current, out row.Row
	turn := 0
	return func() (_ row.Row, err error) {
		if turn == 0 {
			if current, err = in(); err != nil {
				return nil, err
			}
		}
		p := programs[turn]
		p.Load(current)
		out = p.AppendCells(out[:0], len(lists[turn]))
		turn = (turn + 1) % len(lists)
		return out, p.Err()
	}, nil
}

func limit(in stream, n int) stream {
	return func() (row.Row, error) {
		if n--; n < 0 {
			return nil, io.EOF
		}
		return in()
	}
}
