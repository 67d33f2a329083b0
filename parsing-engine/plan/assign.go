package plan

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/row"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/syntax"
)

// Assignment makes a row of a table out of an input row.
type Assignment struct {
	Table   catalog.Name     `msgpack:"table"`
	Columns []catalog.Column `msgpack:"columns"`
	// Values has an entry for each column, of that column's type.
	Values []*expr.Expr `msgpack:"values"`
	Checks Checks       `msgpack:"checks,omitempty"`
}

// Compile returns the assignment as a function for one goroutine. Its result has a cell for every
// column, meets the table's constraints, uniqueness aside, and is valid until the next call.
func (a Assignment) Compile() (func(row.Row) (row.Row, error), error) {
	p, valuesErr := expr.Compile(a.Values...)
	passes, checksErr := a.Checks.Compile()
	var r row.Row
	return func(input row.Row) (row.Row, error) {
		p.Load(input)
		r = r[:0]
		for i := range a.Columns {
			c, start := &a.Columns[i], len(r)
			if r = p.AppendCell(r, i); p.Err() != nil {
				return nil, inColumn(c, p.Err())
			}
			if payload, _ := r[start:].Cut(); payload == nil && c.NotNull {
				return nil, dberr.New(dberr.NullInNotNull, "Column %s is NOT NULL, and cannot take a NULL.", c.Name)
			}
		}
		if len(r) > row.MaxSize {
			return nil, dberr.New(dberr.LimitExceeded, "The row is longer than the limit of %d bytes.", row.MaxSize)
		}
		if column, ok := passes(r); !ok {
			return nil, dberr.New(dberr.CheckViolation, "Check constraint violation in %s, column %s.", a.Table, column)
		}
		return r, nil
	}, cmp.Or(valuesErr, checksErr)
}

// assignment makes each column of the table take what value gives it.
func (b *binder) assignment(value func(i int, c *catalog.Column) *expr.Expr) Assignment {
	a := Assignment{Table: b.table.Name, Columns: b.table.Columns, Checks: b.checks()}
	for i := range a.Columns {
		a.Values = append(a.Values, value(i, &a.Columns[i]))
	}
	return a
}

// constantRow works out an assignment that reads no input.
func (b *binder) constantRow(a Assignment) row.Row {
	assign, err := a.Compile()
	if b.Fail(err); b.Err() != nil {
		return nil
	}
	r, err := assign(nil)
	b.Fail(err)
	return r
}

// cell returns the cell that a constant value gives a column. A nil value is the column's default.
func (b *binder) cell(c *catalog.Column, value syntax.Expr) row.Row {
	return b.constantRow(Assignment{Columns: []catalog.Column{*c}, Values: []*expr.Expr{b.constant(c, value)}})
}

// constant binds a column's value, which can name no column. A nil value is the column's default.
func (b *binder) constant(c *catalog.Column, value syntax.Expr) *expr.Expr {
	constants := expr.Binder{Session: b.Session}
	switch {
	case value != nil:
	case c.Default != "":
		var err error
		value, err = syntax.ParseExpr(c.Default)
		constants.Fail(err)
	case c.NotNull:
		return b.Failf(dberr.MissingValue, "Column %s is NOT NULL and has no default; give it a value.", c.Name)
	default:
		value = &syntax.Literal{}
	}
	e := constants.Value(value)
	b.failIn(c, constants.Err())
	return b.converted(c, b.withoutAggregate(e, "VALUES"))
}

// converted gives e a column's type.
func (b *binder) converted(c *catalog.Column, e *expr.Expr) *expr.Expr {
	conversion := expr.Binder{Session: b.Session}
	e = conversion.Convert(e, c.Type)
	b.failIn(c, conversion.Err())
	return e
}

// failIn fails with err, if there is one, and names the column.
func (b *binder) failIn(c *catalog.Column, err error) { b.Fail(inColumn(c, err)) }

func inColumn(c *catalog.Column, err error) error {
	e, ok := errors.AsType[*dberr.Error](err)
	if !ok {
		return err
	}
	named := *e
	named.Message = fmt.Sprintf("%s (column %s).", strings.TrimSuffix(e.Message, "."), c.Name)
	return &named
}
