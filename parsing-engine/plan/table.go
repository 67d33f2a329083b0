package plan

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/types"
	"ampsim/parsing-engine/algebra"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/syntax"
)

// Teradata's limits on a table.
const (
	MaxColumns      = 2048
	MaxIndexColumns = 64
)

// Define returns the table that a CREATE TABLE makes, and the program that fills it. The table has no ID yet.
func Define(call Call, stmt *syntax.CreateTable, cat Catalog) (*catalog.Table, *Program, error) {
	b := newBinder(call, cat)
	t, contents := &catalog.Table{Name: stmt.Name.In(b.database)}, result{}
	elements := stmt.TableElements
	switch {
	case stmt.Like != nil:
		contents = b.like(t, *stmt.Like, stmt.PrimaryIndex == nil && !stmt.NoPrimaryIndex && stmt.Indexes == nil)
	case stmt.As != nil:
		contents = b.unordered(b.query(stmt.As, true))
		if elements.Columns == nil {
			b.asSource(contents, t.Name, nil)
		}
		for _, c := range contents.columns {
			t.Columns = append(t.Columns, catalog.Column{Name: c.name, Type: c.shownType()})
			if own := &t.Columns[len(t.Columns)-1].Type; own.IsText() || own.IsBytes() {
				own.Length = min(max(own.Length, 1), own.MaxLength())
			}
		}
	}
	if t.Columns != nil && elements.Columns != nil {
		b.redefine(t, elements.Columns)
		elements.Columns = nil
	}
	b.addColumns(t, elements.Columns)
	if t.Lifetime, t.PreserveRows = stmt.Lifetime, stmt.PreserveRows; stmt.Set || stmt.Multiset {
		t.Multiset = stmt.Multiset
	}
	if stmt.Fallback != nil {
		t.Fallback = *stmt.Fallback
	}
	if b.Err() == nil {
		elements.Keys = b.primaryIndex(t, stmt, elements.Keys)
		b.addConstraints(t, elements)
		b.addIndexes(t, stmt.Indexes)
		b.validate(t)
	}
	if stmt.WithData && t.Lifetime == catalog.GlobalTemporary {
		b.syntaxError("a global temporary table is made WITH NO DATA")
	} else if stmt.WithData {
		b.change(change{table: t, rows: contents.rel, values: contents.values(), assigned: upTo(len(t.Columns)), skipDuplicates: true, rebuilds: true})
	}
	program, err := b.finish()
	return t, program, err
}

// like copies another table's definition, less its foreign keys and identity, and returns its rows.
func (b *binder) like(t *catalog.Table, name catalog.Name, withIndexes bool) result {
	from := b.open(syntax.TableRef{Name: name})
	if !from.rel.IsScan() || !from.is(catalog.Name{Table: from.base.Name.Table}) {
		b.Failf(dberr.NotATable, "'%s' is not a table; write AS (SELECT * FROM %[1]s).", name)
		return result{}
	}
	old := from.base.Clone()
	t.Columns, t.Checks, t.Multiset, t.Fallback = old.Columns, old.Checks, old.Multiset, old.Fallback
	for i := range t.Columns {
		t.Columns[i].Identity, t.Columns[i].Comment = nil, ""
	}
	if withIndexes {
		t.PrimaryIndex, t.Unique, t.IndexName, t.Partitioning = append([]int{}, old.PrimaryIndex...), old.Unique, old.IndexName, old.Partitioning
		t.Indexes = slices.DeleteFunc(old.Indexes, func(x catalog.Index) bool { return x.Join != nil })
	}
	return result{rel: from.rel, columns: from.columns}
}

// redefine gives copied columns their stated names and attributes.
func (b *binder) redefine(t *catalog.Table, definitions []syntax.ColumnDef) {
	copied := t.Columns
	if t.Columns = nil; len(definitions) != len(copied) {
		b.syntaxError("the table names %d columns, but its source has %d", len(definitions), len(copied))
		return
	}
	for i, def := range definitions {
		b.addColumns(t, []syntax.ColumnDef{restated(def, copied[i].Type)})
	}
}

// restated fills in a definition that gives only attributes.
func restated(def syntax.ColumnDef, t types.Type) syntax.ColumnDef {
	stated := def.Type
	if stated.Kind == types.Null {
		def.Type = syntax.DataType{Type: t, HasCharset: true}
		def.Type.Format, def.Type.Uppercase = cmp.Or(stated.Format, t.Format), stated.Uppercase || t.Uppercase
		if stated.HasCase {
			def.Type.CaseSpecific = stated.CaseSpecific
		}
	}
	return def
}

func (b *binder) addColumns(t *catalog.Table, definitions []syntax.ColumnDef) {
	for _, def := range definitions {
		switch {
		case len(t.Columns) == MaxColumns:
			b.Failf(dberr.LimitExceeded, "A table has 1 to %d columns.", MaxColumns)
			return
		case t.Find(def.Name) >= 0:
			b.Failf(dberr.ColumnRepeated, "Column %s is defined twice.", def.Name)
		case def.Identity != nil && t.IdentityColumn() >= 0:
			b.syntaxError("a table has only one identity column")
		}
		t.Columns = append(t.Columns, b.columnOf(def))
	}
}

func (b *binder) columnOf(def syntax.ColumnDef) catalog.Column {
	c := catalog.Column{Name: def.Name, Type: def.Type.Resolve(b.DefaultLatin), Title: def.Title, NotNull: def.NotNull, Default: def.Default}
	if c.Type.Kind == types.Null {
		b.syntaxError("column %s needs a data type", c.Name)
	}
	b.Fail(dberr.InColumn(c.Name, c.Type.Validate()))
	if def.WithDefault {
		c.Default = systemDefault(c.Type)
	}
	if c.Default != "" && b.Err() == nil {
		b.cell(&c, nil)
	}
	if def.Identity != nil {
		id, most := *def.Identity, c.Type.NarrowMost()
		if c.Type.Kind == types.BigInt {
			most = math.MaxInt64
		}
		id.Min, id.Max, c.Identity = max(id.Min, -most), min(id.Max, most), &id
		if !c.Type.IsExact() || c.Type.Scale != 0 || c.Default != "" || id.Increment == 0 || id.Start < id.Min || id.Start > id.Max {
			b.syntaxError("the identity column %s needs a whole number type, no DEFAULT, an increment other than 0, and a start within its bounds", c.Name)
		}
	}
	return c
}

// systemDefault is what WITH DEFAULT stands for.
func systemDefault(t types.Type) string {
	switch {
	case t.IsText():
		return "' '"
	case t.IsBytes():
		return "'00'XB"
	case t.Kind == types.Date:
		return "CURRENT_DATE"
	case t.IsDateTime():
		return fmt.Sprintf("CURRENT_%s(%d)", t.Kind, t.Scale)
	}
	return "0"
}

// primaryIndex takes the declared index, else the PRIMARY KEY, else the first UNIQUE, else the first column.
// It returns the keys that need a secondary index.
func (b *binder) primaryIndex(t *catalog.Table, stmt *syntax.CreateTable, keys []syntax.Index) []syntax.Index {
	for _, key := range keys {
		b.checkKey(t, key)
	}
	index := stmt.PrimaryIndex
	if i := max(0, slices.IndexFunc(keys, func(k syntax.Index) bool { return k.Primary })); index == nil && keys != nil && !stmt.NoPrimaryIndex && t.PrimaryIndex == nil {
		index, keys = new(keys[i]), slices.Delete(slices.Clone(keys), i, i+1)
	}
	switch {
	case len(t.Columns) == 0:
		b.Failf(dberr.LimitExceeded, "A table has 1 to %d columns.", MaxColumns)
	case stmt.NoPrimaryIndex && stmt.Set:
		b.syntaxError("a table with NO PRIMARY INDEX cannot be a SET table")
	case stmt.NoPrimaryIndex:
		t.Multiset = true
	case index != nil:
		t.PrimaryIndex, t.Unique, t.IndexName = b.indexed(t, index.Columns), index.Unique, index.Name
	case t.PrimaryIndex == nil:
		t.PrimaryIndex = b.indexed(t, []string{t.Columns[0].Name})
	}
	if stmt.Partitioning != nil {
		t.Partitioning = stmt.Partitioning
	}
	return keys
}

func (b *binder) checkKey(t *catalog.Table, key syntax.Index) {
	for _, i := range b.columnsOf(t, key.Columns) {
		if !t.Columns[i].NotNull {
			b.Failf(dberr.NullableKey, "Column %s is in a PRIMARY KEY or UNIQUE constraint, so it must be NOT NULL.", t.Columns[i].Name)
		}
	}
}

func (b *binder) indexed(t *catalog.Table, names []string) []int {
	if len(names) > MaxIndexColumns {
		b.Failf(dberr.LimitExceeded, "An index has at most %d columns.", MaxIndexColumns)
	}
	positions := b.columnsOf(t, names)
	for _, i := range positions {
		b.Ordered(expr.Cell(i, t.Columns[i].Type))
	}
	return positions
}

// validate binds the table's stored text, and applies the rules that span its parts.
func (b *binder) validate(t *catalog.Table) {
	own := upTo(len(t.Columns))
	for i, check := range b.checks(t, own)[:len(t.Checks)] {
		if on := t.Checks[i].Column; on != "" && !algebra.Reads(check.Condition).Within(algebra.SetOf(t.Find(on))) {
			b.syntaxError("the CHECK on column %s cannot read another; make it a constraint of the table", on)
		}
	}
	b.ReadClock = false
	levels, total := b.levels(t, own), 1.0
	for _, level := range levels {
		if total *= float64(level.Count); total > math.MaxInt32 {
			b.Fail(dberr.Unsupported("Partitioning into more than %d partitions", math.MaxInt32))
		} else if b.ReadClock || level.Number.IsRandom() { // rows would belong in other partitions as time passes
			b.Fail(dberr.Unsupported("Partitioning that depends on the clock"))
		}
	}
	switch {
	case levels != nil && t.NoPI():
		b.syntaxError("PARTITION BY needs a primary index")
	case t.Unique && slices.ContainsFunc(placing(t, own, levels), func(i int) bool { return !slices.Contains(t.PrimaryIndex, i) }):
		b.syntaxError("a UNIQUE PRIMARY INDEX must hold all the partitioning columns; use a UNIQUE INDEX beside a plain one")
	case t.Lifetime != catalog.Permanent && (t.ForeignKeys != nil || t.IdentityColumn() >= 0):
		b.syntaxError("a temporary table has no foreign key and no identity column")
	}
}
