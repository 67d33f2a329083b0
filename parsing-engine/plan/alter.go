package plan

import (
	"cmp"
	"reflect"
	"slices"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/record"
	"ampsim/internal/types"
	"ampsim/parsing-engine/algebra"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/syntax"
)

// Alteration is a table's new definition, and the program that makes its rows fit.
type Alteration struct {
	Table *catalog.Table
	// Rebuilt is set if the program fills the table anew, for which it needs a new ID.
	Rebuilt bool
	Program *Program
}

// Alter plans an ALTER TABLE, a CREATE INDEX, a DROP INDEX, or the making or dropping of a join index.
func Alter(call Call, old *catalog.Table, cat Catalog) (a Alteration, err error) {
	b := newBinder(call, cat)
	t := old.Clone()
	origins := upTo(len(t.Columns))
	switch stmt := call.Statement.(type) {
	case *syntax.AlterTable:
		origins, a.Rebuilt = b.alter(t, stmt)
	case *syntax.CreateIndex:
		b.addIndexes(t, stmt.Indexes)
	case *syntax.DropIndex:
		b.dropIndex(t, stmt.Index)
	case *syntax.CreateJoinIndex:
		b.addIndex(t, catalog.Index{Columns: b.joinIndex(t, stmt), Join: new(stmt.Name.In(b.database))})
	case *syntax.Drop:
		t.Indexes = slices.DeleteFunc(t.Indexes, func(x catalog.Index) bool { return x.Join != nil && x.Join.Key() == stmt.Name.In(b.database).Key() })
	}
	b.checkStillParent(t)
	b.planner.Locks = append(b.planner.Locks, algebra.Lock{Table: old, Severity: syntax.ForWrite})
	if from := b.stored(old, syntax.ForWrite, true); b.Err() == nil && a.Rebuilt {
		values := make([]*expr.Expr, len(t.Columns))
		for i, origin := range origins {
			values[i] = from.columns[origin].value
		}
		b.change(change{table: t, rows: from.rel, values: values, assigned: upTo(len(values)), rebuilds: true})
	} else {
		b.reindex(from, old, t, true)
		b.reindex(from, t, old, false)
	}
	a.Table = t
	a.Program, err = b.finish()
	return a, err
}

// reindex adds or removes the entries of the indexes that one definition has and the other lacks.
func (b *binder) reindex(from *source, with, without *catalog.Table, remove bool) {
	for _, index := range with.Indexes {
		if !slices.ContainsFunc(without.Indexes, func(other catalog.Index) bool { return reflect.DeepEqual(other, index) }) {
			b.run(algebra.Index(from.rel, from.base.Table, index, from.base.IDs, from.base.Address, remove))
		}
	}
}

func (b *binder) dropIndex(t *catalog.Table, def syntax.Index) {
	positions := b.columnsOf(t, def.Columns)
	i := slices.IndexFunc(t.Indexes, func(x catalog.Index) bool {
		return x.Join == nil && (sameColumns(x.Columns, positions) || def.Name != "" && catalog.SameName(x.Name, def.Name))
	})
	if i < 0 {
		b.Failf(dberr.NoSuchIndex, "%s has no such secondary index.", t.Name)
		return
	}
	t.Indexes = slices.Delete(t.Indexes, i, i+1)
}

// alter returns, for each column that stays, its old position.
func (b *binder) alter(t *catalog.Table, stmt *syntax.AlterTable) (origins []int, rebuilt bool) {
	origins = upTo(len(t.Columns))
	b.dropConstraints(t, stmt)
	for _, rename := range stmt.Renames {
		if positions := b.columnsOf(t, rename[:1]); t.Find(rename[1]) >= 0 && !catalog.SameName(rename[0], rename[1]) {
			b.Failf(dberr.ColumnRepeated, "%s has a column %s already.", t.Name, rename[1])
		} else if positions != nil {
			t.Columns[positions[0]].Name = rename[1]
		}
	}
	for _, name := range stmt.DropColumns {
		for _, i := range b.columnsOf(t, []string{name}) {
			b.dropColumn(t, i)
			origins = slices.Delete(origins, i, i+1)
		}
	}
	added := stmt.Add
	rebuilt = stmt.DropColumns != nil || added.Checks != nil || added.Keys != nil || added.ForeignKeys != nil
	if stmt.Fallback != nil && *stmt.Fallback != t.Fallback {
		t.Fallback, rebuilt = *stmt.Fallback, true
	}
	for _, def := range added.Columns {
		if i := t.Find(def.Name); i >= 0 {
			rebuilt = b.alterColumn(&t.Columns[i], def) || rebuilt
		} else if b.addColumns(t, []syntax.ColumnDef{def}); def.Identity != nil {
			b.Failf(dberr.CannotAlter, "An identity column cannot be added to a table.")
		} else if def.NotNull && def.Default == "" && !def.WithDefault {
			b.Failf(dberr.CannotAlter, "The new column %s is NOT NULL, so it needs a DEFAULT.", def.Name)
		} else {
			rebuilt = rebuilt || def.Default != "" || def.WithDefault
		}
	}
	if b.Err() == nil {
		b.addConstraints(t, added)
		b.validate(t)
	}
	return origins, rebuilt
}

func (b *binder) dropConstraints(t *catalog.Table, stmt *syntax.AlterTable) {
	count := func() int { return len(t.Checks) + len(t.ForeignKeys) + len(t.Indexes) }
	for _, name := range stmt.DropConstraints {
		before := count()
		t.Checks = slices.DeleteFunc(t.Checks, func(c catalog.Check) bool { return catalog.SameName(c.Name, name) })
		t.ForeignKeys = slices.DeleteFunc(t.ForeignKeys, func(k catalog.ForeignKey) bool { return catalog.SameName(k.Name, name) })
		t.Indexes = slices.DeleteFunc(t.Indexes, func(x catalog.Index) bool { return x.Unique && catalog.SameName(x.Name, name) })
		if count() == before {
			b.Failf(dberr.NoSuchIndex, "%s has no constraint %s that can be dropped.", t.Name, name)
		}
	}
	for _, def := range stmt.DropForeignKeys {
		before, positions := count(), b.columnsOf(t, def.Columns)
		t.ForeignKeys = slices.DeleteFunc(t.ForeignKeys, func(k catalog.ForeignKey) bool {
			return slices.Equal(k.Columns, positions) && k.Parent.Key() == def.Parent.In(b.database).Key()
		})
		if count() == before {
			b.Failf(dberr.NoSuchIndex, "%s has no such foreign key.", t.Name)
		}
	}
}

func (b *binder) dropColumn(t *catalog.Table, dropped int) {
	name := t.Columns[dropped].Name
	renumber := func(positions []int) (kept []int) {
		for _, i := range positions {
			if i == dropped {
				b.Failf(dberr.ColumnInUse, "Column %s is in an index or a foreign key, so it cannot be dropped.", name)
			} else if i > dropped {
				i--
			}
			kept = append(kept, i)
		}
		return kept
	}
	t.PrimaryIndex = renumber(t.PrimaryIndex)
	for i := range t.Indexes {
		t.Indexes[i].Columns = renumber(t.Indexes[i].Columns)
	}
	for i := range t.ForeignKeys {
		t.ForeignKeys[i].Columns = renumber(t.ForeignKeys[i].Columns)
	}
	t.Checks = slices.DeleteFunc(t.Checks, func(c catalog.Check) bool { return catalog.SameName(c.Column, name) })
	if t.Columns = slices.Delete(t.Columns, dropped, dropped+1); len(t.Columns) == 0 {
		b.Failf(dberr.CannotAlter, "A table's last column cannot be dropped.")
	}
}

// alterColumn makes the changes that Teradata allows, and reports whether the rows must be looked at.
func (b *binder) alterColumn(c *catalog.Column, def syntax.ColumnDef) (rebuilt bool) {
	old := *c
	if def.Type.Kind != types.Null && !def.Type.HasCharset {
		def.Type.Latin, def.Type.HasCharset = old.Type.Latin, true
	}
	stated := b.columnOf(restated(def, old.Type))
	c.Type, c.Title, c.Default = stated.Type, cmp.Or(stated.Title, old.Title), cmp.Or(stated.Default, old.Default)
	c.Type.Format, c.NotNull = cmp.Or(c.Type.Format, old.Type.Format), stated.NotNull || old.NotNull && !def.Nullable
	widened := old.Type
	widened.Format, widened.CaseSpecific = c.Type.Format, c.Type.CaseSpecific
	if widened.Kind == types.VarChar || widened.Kind == types.VarByte {
		widened.Length = max(widened.Length, c.Type.Length)
	} else if widened.Kind == types.Decimal && record.DecimalSize(widened.Precision) == record.DecimalSize(c.Type.Precision) {
		widened.Precision = max(widened.Precision, c.Type.Precision)
	}
	if widened != c.Type || def.Identity != nil {
		b.Fail(dberr.New(dberr.CannotAlter, "Column %s cannot be altered from %s to %s.", c.Name, old.Type, c.Type).
			WithWayOut("Add a new column and copy the values, or make a new table."))
	}
	return c.NotNull && !old.NotNull || c.Type.CaseSpecific != old.Type.CaseSpecific
}
