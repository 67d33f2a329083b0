package plan

import (
	"errors"
	"fmt"
	"strings"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/row"
	"ampsim/internal/types"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/syntax"
)

func (b *binder) insert(stmt *syntax.Insert) Plan {
	if stmt.AllFields {
		b.Failf(dberr.Syntax, "Syntax error: only a load utility takes INSERT %s.*.", stmt.Table)
	}
	var r row.Row
	for i, value := range b.valuesByColumn(stmt) {
		r = append(r, b.cell(&b.table.Columns[i], value)...)
	}
	if len(r) > row.MaxSize {
		b.Failf(dberr.LimitExceeded, "The row is longer than the limit of %d bytes.", row.MaxSize)
	}
	if checks := b.checks(); b.Err() == nil {
		if passes, err := checks.Compile(); err != nil {
			b.Fail(err)
		} else if column, ok := passes(r); !ok {
			b.Failf(dberr.CheckViolation, "Check constraint violation in %s, column %s.", b.table.Name, column)
		}
	}
	return &Insert{Table: b.table, Row: r}
}

// valuesByColumn returns the value for each column of the table, or nil where it takes its default.
func (b *binder) valuesByColumn(stmt *syntax.Insert) []syntax.Expr {
	values := make([]syntax.Expr, len(b.table.Columns))
	wanted := len(values)
	if stmt.Columns != nil {
		wanted = len(stmt.Columns)
	}
	switch given := len(stmt.Values); {
	case stmt.DefaultValues:
	case given < wanted:
		b.Failf(dberr.TooFewValues, "The INSERT has too few values: %d for %d columns.", given, wanted)
	case given > wanted:
		b.Failf(dberr.TooManyValues, "The INSERT has too many values: %d for %d columns.", given, wanted)
	case stmt.Columns == nil:
		copy(values, stmt.Values)
	default:
		for i, position := range b.positions(stmt.Columns) {
			values[position] = stmt.Values[i]
		}
	}
	return values
}

// cell returns the cell that a constant value gives a column. A nil value is the column's default.
func (b *binder) cell(c *catalog.Column, value syntax.Expr) row.Row {
	if value == nil && c.Default == "" {
		if c.NotNull {
			b.Failf(dberr.MissingValue, "Column %s is NOT NULL and has no default; give it a value.", c.Name)
		}
		return row.AppendNull(nil)
	}
	constants := expr.Binder{Session: b.Session}
	if value == nil {
		var err error
		value, err = syntax.ParseExpr(c.Default)
		constants.Fail(err)
	}
	e := b.withoutAggregate(constants.Convert(constants.Value(value), c.Type), "VALUES")
	b.failIn(c, constants.Err())
	v, err := e.Evaluate()
	b.failIn(c, err)
	if v.IsNull() && c.NotNull {
		b.Failf(dberr.NullInNotNull, "Column %s is NOT NULL, and cannot take a NULL.", c.Name)
	}
	return types.Append(nil, c.Type, v)
}

// failIn fails with err, if there is one, and names the column.
func (b *binder) failIn(c *catalog.Column, err error) {
	if e, ok := errors.AsType[*dberr.Error](err); ok {
		named := *e
		named.Message = fmt.Sprintf("%s (column %s).", strings.TrimSuffix(e.Message, "."), c.Name)
		err = &named
	}
	b.Fail(err)
}
