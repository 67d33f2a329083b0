package plan

import (
	"fmt"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/types"
	"ampsim/parsing-engine/syntax"
)

// Teradata's limits on a table.
const (
	MaxColumns      = 2048
	MaxIndexColumns = 64
)

func (b *binder) createTable(stmt *syntax.CreateTable) Plan {
	if len(stmt.Columns) == 0 || len(stmt.Columns) > MaxColumns {
		b.Failf(dberr.LimitExceeded, "A table has 1 to %d columns.", MaxColumns)
		return nil
	}
	t := b.table
	for _, def := range stmt.Columns {
		if b.find(def.Name) >= 0 {
			b.Failf(dberr.ColumnRepeated, "Column %s is defined twice.", def.Name)
		}
		t.Columns = append(t.Columns, b.columnOf(def))
	}
	t.Multiset = stmt.Multiset || stmt.NoPrimaryIndex
	t.Fallback = stmt.Fallback != nil && *stmt.Fallback
	t.Checks = stmt.Checks
	b.primaryIndex(stmt)
	b.checks()
	return &CreateTable{Table: *t, FallbackStated: stmt.Fallback != nil}
}

func (b *binder) columnOf(def syntax.ColumnDef) catalog.Column {
	c := catalog.Column{Name: def.Name, Type: def.Type.Resolve(b.DefaultLatin), Title: def.Title, NotNull: def.NotNull, Default: def.Default}
	b.failIn(&c, c.Type.Validate())
	if def.WithDefault {
		c.Default = systemDefault(c.Type)
	}
	if c.Default != "" {
		b.cell(&c, nil)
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

// primaryIndex takes the declared index, else the one key, else the first column.
func (b *binder) primaryIndex(stmt *syntax.CreateTable) {
	t, index := b.table, stmt.PrimaryIndex
	for _, key := range stmt.Keys {
		for _, i := range b.positions(key.Columns) {
			if !t.Columns[i].NotNull {
				b.Failf(dberr.NullableKey, "Column %s is in a PRIMARY KEY or UNIQUE constraint, so it must be NOT NULL.", t.Columns[i].Name)
			}
		}
		if index != nil || stmt.NoPrimaryIndex {
			b.Fail(dberr.Unsupported("A secondary index, which a PRIMARY KEY or UNIQUE beside the primary index needs,"))
		}
		index = &syntax.Index{Columns: key.Columns, Unique: true}
	}
	switch {
	case stmt.NoPrimaryIndex && stmt.Set:
		b.Failf(dberr.Syntax, "Syntax error: a table with NO PRIMARY INDEX cannot be a SET table.")
	case stmt.NoPrimaryIndex:
	case index == nil:
		t.PrimaryIndex = []int{0}
	case len(index.Columns) > MaxIndexColumns:
		b.Failf(dberr.LimitExceeded, "An index has at most %d columns.", MaxIndexColumns)
	default:
		t.PrimaryIndex, t.Unique = b.positions(index.Columns), index.Unique
	}
}
