package plan

import (
	"slices"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/row"
	"ampsim/internal/types"
	"ampsim/parsing-engine/algebra"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/syntax"
)

// target opens the table whose rows a statement changes, perhaps through a view.
func (b *binder) target(ref syntax.TableRef, rights catalog.Rights) (from *source, ok bool) {
	b.changing = rights
	from = b.open(ref)
	return from, b.Err() == nil
}

// assigned returns the positions in the table of some of a target's columns, or with no names of all.
func (b *binder) assigned(target *source, names []string) (positions []int) {
	own := upTo(len(target.columns))
	if names != nil {
		own = b.positions(names, target.names(), target.name)
	}
	for _, i := range own {
		c := target.columns[i]
		if position := slices.Index(target.base.IDs, c.value.Cell); position >= 0 {
			positions = append(positions, position)
		} else {
			b.Failf(dberr.NotUpdatable, "Column %s of %s is worked out, so it cannot be given a value.", c.name, target.name)
		}
	}
	return positions
}

// byColumn puts the values of an INSERT in the table's order, and leaves the other columns' zero.
func byColumn[T any](b *binder, t *catalog.Table, positions []int, values []T) []T {
	placed := make([]T, len(t.Columns))
	switch given, wanted := len(values), len(positions); {
	case given < wanted:
		b.Failf(dberr.TooFewValues, "The INSERT has too few values: %d for %d columns.", given, wanted)
	case given > wanted:
		b.Failf(dberr.TooManyValues, "The INSERT has too many values: %d for %d columns.", given, wanted)
	default:
		for i, position := range positions {
			placed[position] = values[i]
		}
	}
	return placed
}

// given binds the values of an INSERT, in the table's order and with nil for a default.
func (b *binder) given(target *source, stmt *syntax.Insert) []*expr.Expr {
	t := target.base.Table
	if stmt.AllFields {
		b.syntaxError("only a load utility takes INSERT %s.*", stmt.Table)
	}
	values := make([]*expr.Expr, len(t.Columns))
	if !stmt.DefaultValues {
		for i, value := range byColumn(b, t, b.assigned(target, stmt.Columns), stmt.Values) {
			values[i] = b.valueFor(&t.Columns[i], value, "VALUES")
		}
	}
	return values
}

// valueFor binds a column's value, unless it is nil.
func (b *binder) valueFor(c *catalog.Column, value syntax.Expr, place string) (e *expr.Expr) {
	if value != nil {
		b.inColumn(c, func() { e = b.perRow(b.Value(value), place) })
	}
	return e
}

func (b *binder) insert(stmt *syntax.Insert) {
	b.program.Kind = "INSERT"
	target, ok := b.target(syntax.TableRef{Name: stmt.Table}, catalog.Insert)
	if !ok {
		return
	}
	rows := algebra.OneRow
	if f := b.call.firing; f != nil && f.all != nil {
		rows = f.all
	}
	b.add(change{table: target.base.Table, rows: rows, values: b.given(target, stmt), single: rows == algebra.OneRow})
}

func (b *binder) insertSelect(stmt *syntax.InsertSelect) {
	b.program.Kind = "INSERT"
	if target, ok := b.target(syntax.TableRef{Name: stmt.Table}, catalog.Insert); ok {
		t, r := target.base.Table, b.unordered(b.query(stmt.Query, true))
		b.add(change{table: t, rows: r.rel, values: byColumn(b, t, b.assigned(target, stmt.Columns), r.values()), skipDuplicates: true})
	}
}

// add inserts rows. A nil value is the column's default, or its next number.
func (b *binder) add(c change) {
	if i := c.table.IdentityColumn(); i >= 0 && b.Err() == nil {
		b.number(&c, i)
	}
	c.assigned = upTo(len(c.table.Columns))
	b.change(c)
}

// number gives an identity column its values, in an order that depends only on the other columns.
func (b *binder) number(c *change, position int) {
	column, given := &c.table.Columns[position], c.values[position]
	if column.Identity.Always {
		given, c.values[position] = nil, nil
	} else if given != nil {
		if v, constant := given.Value(); constant && !v.IsNull() {
			return
		}
	}
	used, err := b.catalog.Numbered(c.table)
	b.Fail(err)
	ordinal := expr.Integer(1)
	if b.program.Numbers = (&Numbering{Table: c.table}); !c.single {
		var ids []algebra.ID
		for i, value := range c.values {
			if value != nil {
				var id []algebra.ID
				c.rows, id = b.compute(c.rows, []*expr.Expr{value}, nil)
				c.values[i], ids = expr.Cell(id[0], value.Type), append(ids, id...)
			}
		}
		c.rows, ordinal = b.numbered(c.rows, nil, algebra.Ascending(ids))
		c.rows, b.program.Numbers.Step = b.keep(c.rows, algebra.SetOf(ids...).With(ordinal.Cell))
	}
	next := b.Convert(b.Numbered(column.Identity, used, ordinal), column.Type)
	if given != nil {
		given = b.converted(column, c.values[position])
		next = expr.If(expr.IsNull(given), next, given)
	}
	c.values[position] = next
}

// defaultOf binds what a column takes when it is given nothing.
func (b *binder) defaultOf(c *catalog.Column) (e *expr.Expr) {
	switch {
	case c.Default != "":
		b.inColumn(c, func() { e = b.Value(b.parse(c.Default)) })
		return e
	case c.NotNull:
		return b.Failf(dberr.MissingValue, "Column %s is NOT NULL and has no default; give it a value.", c.Name)
	}
	return expr.Null
}

// converted gives a value a column's type. A nil one is the default.
func (b *binder) converted(c *catalog.Column, e *expr.Expr) *expr.Expr {
	if e == nil {
		e = b.defaultOf(c)
	}
	b.inColumn(c, func() { e = b.retyped(e, c.Type) })
	return e
}

// retyped is Convert, but leaves a cell as it is where only the format differs, so that its placement stays known.
func (b *binder) retyped(e *expr.Expr, t types.Type) *expr.Expr {
	plain := e.Type
	if plain.Format = t.Format; plain == t && e.IsCell() {
		return expr.Cell(e.Cell, t)
	}
	return b.Convert(e, t)
}

// inColumn names a column in the failure, if any, of some binding.
func (b *binder) inColumn(c *catalog.Column, bind func()) {
	failed := b.Err() != nil
	if bind(); !failed {
		b.Amend(func(err error) error { return dberr.InColumn(c.Name, err) })
	}
}

// cell returns the cell that a constant gives a column.
func (b *binder) cell(c *catalog.Column, e *expr.Expr) row.Row {
	var v types.Value
	e = b.converted(c, e)
	b.inColumn(c, func() {
		var err error
		if b.Err() == nil {
			v, err = e.Evaluate()
		}
		b.Fail(err)
	})
	if v.IsNull() && c.NotNull {
		b.Fail(nullIn(c))
	}
	return types.Append(nil, c.Type, v)
}

func nullIn(c *catalog.Column) *dberr.Error {
	return dberr.New(dberr.NullInNotNull, "Column %s is NOT NULL, and cannot take a NULL.", c.Name)
}
