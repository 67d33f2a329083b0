package plan

import (
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/syntax"
)

func (b *binder) insert(stmt *syntax.Insert) Plan {
	if stmt.AllFields {
		b.Failf(dberr.Syntax, "Syntax error: only a load utility takes INSERT %s.*.", stmt.Table)
	}
	values := b.valuesByColumn(stmt)
	set := b.assignment(func(i int, c *catalog.Column) *expr.Expr { return b.constant(c, values[i]) })
	return &Insert{Table: b.table, Row: b.constantRow(set)}
}

func bindInsertSelect(stmt *syntax.InsertSelect, cat Catalog, s Session) (Plan, error) {
	return bindOn(syntax.TableRef{Name: stmt.Table}, cat, s, func(b *binder) Plan {
		q, result, err := bindQuery(stmt.Query, cat, s)
		b.Fail(err)
		values := byColumn(b, stmt.Columns, result)
		set := b.assignment(func(i int, c *catalog.Column) *expr.Expr {
			if values[i] == nil {
				return b.constant(c, nil)
			}
			return b.converted(c, values[i])
		})
		return &InsertSelect{Table: b.table, Query: q, Set: set}
	})
}

// valuesByColumn returns the value for each column of the table, or nil where it takes its default.
func (b *binder) valuesByColumn(stmt *syntax.Insert) []syntax.Expr {
	if stmt.DefaultValues {
		return make([]syntax.Expr, len(b.table.Columns))
	}
	return byColumn(b, stmt.Columns, stmt.Values)
}

// byColumn puts the values of an INSERT in the table's order, and leaves the other columns' zero.
// With no names, there is a value for every column.
func byColumn[T any](b *binder, names []string, values []T) []T {
	placed := make([]T, len(b.table.Columns))
	wanted := len(placed)
	if names != nil {
		wanted = len(names)
	}
	switch given := len(values); {
	case given < wanted:
		b.Failf(dberr.TooFewValues, "The INSERT has too few values: %d for %d columns.", given, wanted)
	case given > wanted:
		b.Failf(dberr.TooManyValues, "The INSERT has too many values: %d for %d columns.", given, wanted)
	case names == nil:
		copy(placed, values)
	default:
		for i, position := range b.positions(names) {
			placed[position] = values[i]
		}
	}
	return placed
}
