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
	cells row.Cells
	// cut is where Load cuts a row. It has room up to the last cell that an expression reads.
	cut row.Cells
	err error
}

// eval is a compiled expression. Its result is valid until it runs again.
type eval func() types.Value

// Compile prepares expressions that hold no aggregate.
func Compile(exprs ...*Expr) (*Program, error) {
	p := &Program{exprs: exprs}
	p.evals = p.compileAll(exprs)
	return p, p.err
}

// Bind makes cells the current row, and clears Err.
func (p *Program) Bind(cells row.Cells) { p.cells, p.err = cells, nil }

// Load is Bind for a row that has not been cut.
func (p *Program) Load(r row.Row) {
	p.cut.Fill(r)
	p.Bind(p.cut)
}

// Err returns the first failure on the current row.
func (p *Program) Err() error { return p.err }

// Value evaluates expression i. The result is valid until the next row.
func (p *Program) Value(i int) types.Value { return p.evals[i]() }

// AppendCell appends to r the cell of expression i.
func (p *Program) AppendCell(r row.Row, i int) row.Row {
	e := p.exprs[i]
	if e.IsCell() {
		return r.With(p.cells[e.Cell])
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
		case n == NarrowNull:
			return types.Value{}
		case n != Wide:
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
		for len(p.cut) <= e.Cell {
			p.cut = append(p.cut, nil)
		}
		return func() types.Value { return types.Decode(e.Type, p.cells[e.Cell]) }
	}
	if lookUp := p.inList(e); lookUp != nil {
		return lookUp
	} else if compile := compilers[e.Op]; compile != nil {
		return compile(p, e, p.compileAll(e.Args))
	} else if f, ok := scalars[e.Op]; ok {
		return f.compile(p, e, p.compileAll(e.Args))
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
