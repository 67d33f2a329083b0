package expr

import (
	"ampsim/internal/dberr"
	"ampsim/internal/row"
	"ampsim/internal/types"
)

// Program evaluates a list of expressions over one row at a time. It serves one goroutine.
//
// An expression that fails yields NULL and sets Err, so a caller checks once for each row.
type Program struct {
	exprs []*Expr
	evals []eval
	// cells holds the current row's payloads, up to the last one that an expression reads.
	cells [][]byte
	err   error
}

// eval is a compiled expression. Its result is valid until it runs again.
type eval func() types.Value

// Compile prepares expressions that hold no aggregate.
func Compile(exprs ...*Expr) (*Program, error) {
	p := &Program{exprs: exprs}
	p.evals = p.compileAll(exprs)
	return p, p.err
}

// Predicate compiles a condition into a test for one goroutine. A nil condition holds for every row.
func Predicate(condition *Expr) (func(row.Row) (bool, error), error) {
	if condition == nil {
		return func(row.Row) (bool, error) { return true, nil }, nil
	}
	p, err := Compile(condition)
	return func(r row.Row) (bool, error) {
		p.Load(r)
		holds := isTrue(p.Value(0))
		return holds && p.err == nil, p.err
	}, err
}

// Load makes r the current row, and clears Err.
func (p *Program) Load(r row.Row) {
	for i := range p.cells {
		p.cells[i], r = r.Cut()
	}
	p.err = nil
}

// Err returns the first failure on the current row.
func (p *Program) Err() error { return p.err }

// Value evaluates expression i. The result is valid until the next Load.
func (p *Program) Value(i int) types.Value { return p.evals[i]() }

// AppendCells appends to r the cells of the first n expressions.
func (p *Program) AppendCells(r row.Row, n int) row.Row {
	for i := range n {
		r = p.AppendCell(r, i)
	}
	return r
}

// AppendCell appends to r the cell of expression i.
func (p *Program) AppendCell(r row.Row, i int) row.Row {
	e := p.exprs[i]
	if e.IsCell() && p.cells[e.Cell] != nil {
		return row.AppendCell(r, p.cells[e.Cell])
	}
	return types.Append(r, e.Type, p.evals[i]())
}

// checked passes a value on, or records its error and yields NULL.
func (p *Program) checked(v types.Value, err error) types.Value {
	if err != nil {
		return p.fail(err)
	}
	return v
}

func (p *Program) fail(err error) types.Value {
	if p.err == nil {
		p.err = err
	}
	return types.Value{}
}

func (p *Program) compileAll(exprs []*Expr) []eval {
	evals := make([]eval, len(exprs))
	for i, e := range exprs {
		evals[i] = p.compile(e)
	}
	return evals
}

func (p *Program) compile(e *Expr) eval {
	quick := p.narrowed(e)
	if quick == nil {
		return p.compileGeneral(e)
	}
	var general eval
	return func() types.Value {
		switch n := quick(); {
		case n == narrowNull:
			return types.Value{}
		case n != wide:
			return types.NewDecimal(types.Int128Of(n), e.Type.Scale)
		case general == nil:
			general = p.compileGeneral(e)
		}
		return general()
	}
}

func (p *Program) compileGeneral(e *Expr) eval {
	switch e.Op {
	case opConstant:
		v, _ := e.Value()
		return func() types.Value { return v }
	case opCell:
		for len(p.cells) <= e.Cell {
			p.cells = append(p.cells, nil)
		}
		return func() types.Value { return types.Decode(e.Type, p.cells[e.Cell]) }
	}
	if compile := compilers[e.Op]; compile != nil {
		return compile(p, e, p.compileAll(e.Args))
	}
	p.fail(dberr.New(dberr.Internal, "The operation %q cannot be evaluated.", e.Op))
	return nil
}

// strict evaluates the arguments, and yields NULL if one of them is, or else what f makes of them.
func strict(args []eval, f func([]types.Value) types.Value) eval {
	values := make([]types.Value, len(args))
	return func() types.Value {
		for i, arg := range args {
			if values[i] = arg(); values[i].IsNull() {
				return types.Value{}
			}
		}
		return f(values)
	}
}
