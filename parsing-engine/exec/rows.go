package exec

import (
	"errors"

	"ampsim/internal/dberr"
	"ampsim/internal/row"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/step"
)

func concat(inputs []source) source {
	return func(out sink) error {
		for _, in := range inputs {
			if err := in(out); err != nil {
				return err
			}
		}
		return nil
	}
}

func (x *Run) filter(in source, condition *expr.Expr) source {
	p := x.program()
	holds := p.Test(condition)
	x.fail(p.Err())
	return func(out sink) error {
		return in(func(cells row.Cells) error {
			if p.Bind(cells); holds() && p.Err() == nil {
				return out(cells)
			}
			return p.Err()
		})
	}
}

func (x *Run) assert(in source, assertions []step.Assertion) source {
	p := x.program()
	broken := make([]func() bool, len(assertions))
	for i, a := range assertions {
		broken[i] = p.Test(a.Never)
	}
	x.fail(p.Err())
	return func(out sink) error {
		return in(func(cells row.Cells) error {
			p.Bind(cells)
			for i := range broken {
				if fails := broken[i](); p.Err() != nil {
					return p.Err()
				} else if fails {
					return assertions[i].Error
				}
			}
			return out(cells)
		})
	}
}

func (x *Run) project(in source, project *step.Project) source {
	programs := make([]*expr.Program, len(project.Lists))
	for i, list := range project.Lists {
		programs[i] = x.program(list...)
	}
	made := make(row.Cells, len(project.Lists[0]))
	var buffer row.Row
	return func(out sink) error {
		return in(func(cells row.Cells) error {
			for turn, p := range programs {
				p.Bind(cells)
				buffer = buffer[:0]
				for i, e := range project.Lists[turn] {
					if e.IsCell() {
						made[i] = cells[e.Cell]
						continue
					}
					start := len(buffer)
					if buffer = p.AppendCell(buffer, i); p.Err() != nil && project.Labels != nil {
						return dberr.InColumn(project.Labels[i], p.Err())
					}
					made[i], _ = buffer[start:].Cut()
				}
				if err := p.Err(); err != nil {
					return err
				}
				if err := out(made); err != nil {
					return err
				}
			}
			return nil
		})
	}
}

func limit(in source, count int) source {
	enough := errors.New("enough rows") // its own, since limits nest
	return func(out sink) error {
		left := count
		if left == 0 {
			return nil
		}
		err := in(func(cells row.Cells) error {
			err := out(cells)
			if left--; left == 0 && err == nil {
				return enough
			}
			return err
		})
		if errors.Is(err, enough) {
			return nil
		}
		return err
	}
}
