package plan

import (
	"strings"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/parsing-engine/algebra"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/step"
	"ampsim/parsing-engine/syntax"
)

// reference is a foreign key, and the table that has it.
type reference struct {
	catalog.ForeignKey
	child *catalog.Table
}

// referring returns the table's own foreign keys that a change could break.
func (b *binder) referring(c change) (keys []catalog.ForeignKey) {
	for _, key := range c.table.ForeignKeys {
		if !key.Soft && c.values != nil && overlap(c.assigned, key.Columns) {
			keys = append(keys, key)
		}
	}
	return keys
}

// referencing returns the foreign keys to the table that a change could break.
func (b *binder) referencing(c change) (references []reference) {
	if c.old == nil {
		return nil
	}
	for _, child := range b.catalog.Children(c.table) {
		for _, key := range child.ForeignKeys {
			if !key.Soft && key.Parent.Key() == c.table.Name.Key() && (c.values == nil || overlap(c.assigned, b.columnsOf(c.table, key.ParentColumns))) {
				references = append(references, reference{key, child})
			}
		}
	}
	return references
}

// present adds a column that tells whether a table has a row whose columns at some positions equal the keys.
func (b *binder) present(rel *algebra.Rel, keys []algebra.ID, t *catalog.Table, positions []int) (*algebra.Rel, *expr.Expr) {
	other, mark := b.stored(t, syntax.ForRead, false), b.planner.NewColumn("", expr.Truth)
	var equal []*expr.Expr
	for i, position := range positions {
		rel = algebra.Filter(rel, expr.NotNull(b.planner.Cell(keys[i])))
		equal = append(equal, b.Compare(syntax.Equal, b.planner.Cell(keys[i]), other.columns[position].value))
	}
	return algebra.Mark(rel, other.rel, expr.And(equal...), mark.Cell), mark
}

func (b *binder) checkParents(c change, key catalog.ForeignKey) {
	parent := c.table
	if key.Parent.Key() != parent.Name.Key() {
		entry, err := b.catalog.Find(key.Parent, "")
		if b.Fail(err); err != nil {
			return
		}
		parent = entry.Table
	}
	rel, found := b.present(c.rows, algebra.Pick(c.new, key.Columns), parent, b.columnsOf(parent, key.ParentColumns))
	b.run(algebra.Assert(rel, step.Assertion{Never: expr.Test(syntax.Not, found), Error: dberr.New(dberr.NoParent,
		"Referential constraint violation: invalid Foreign Key value. %s has no row for (%s) of %s.", parent.Name, strings.Join(c.table.Names(key.Columns), ", "), c.table.Name)}))
}

func (b *binder) checkChildren(c change, r reference) {
	positions := b.columnsOf(c.table, r.ParentColumns)
	rel, keys := c.rows, algebra.Pick(c.old, positions)
	if c.values != nil { // another row may have taken the key over
		var kept *expr.Expr
		rel, kept = b.present(rel, keys, c.table, positions)
		rel = algebra.Filter(rel, expr.Test(syntax.Not, kept))
	}
	rel, orphaned := b.present(rel, keys, r.child, r.Columns)
	b.run(algebra.Assert(rel, step.Assertion{Never: orphaned, Error: dberr.New(dberr.NoParent,
		"Referential constraint violation: cannot delete or update the Parent Key value. Rows of %s refer to it.", r.child.Name)}))
}
