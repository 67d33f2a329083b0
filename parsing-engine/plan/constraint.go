package plan

import (
	"slices"
	"strings"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/parsing-engine/algebra"
	"ampsim/parsing-engine/syntax"
)

func (b *binder) addConstraints(t *catalog.Table, elements syntax.TableElements) {
	t.Checks = append(t.Checks, elements.Checks...)
	for _, key := range elements.Keys {
		b.checkKey(t, key)
		if !t.Unique || !sameColumns(t.PrimaryIndex, b.columnsOf(t, key.Columns)) {
			b.addIndexes(t, []syntax.Index{key})
		}
	}
	for _, key := range elements.ForeignKeys {
		b.addForeignKey(t, key)
	}
}

func sameColumns(a, b []int) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

func (b *binder) addIndexes(t *catalog.Table, indexes []syntax.Index) {
	for _, def := range indexes {
		index := catalog.Index{Name: def.Name, Columns: b.indexed(t, def.Columns), Unique: def.Unique}
		if slices.ContainsFunc(t.Indexes, func(other catalog.Index) bool {
			return other.Join == nil && sameColumns(other.Columns, index.Columns) || def.Name != "" && catalog.SameName(other.Name, def.Name)
		}) {
			b.Failf(dberr.IndexExists, "Another index of %s has the same columns or the same name.", t.Name)
		}
		b.addIndex(t, index)
	}
}

func (b *binder) addIndex(t *catalog.Table, index catalog.Index) {
	if len(t.Indexes) >= catalog.MaxIndexes {
		b.Failf(dberr.LimitExceeded, "A table has at most %d secondary and join indexes.", catalog.MaxIndexes)
	}
	for index.Number = 1; slices.ContainsFunc(t.Indexes, func(other catalog.Index) bool { return other.Number == index.Number }); {
		index.Number++
	}
	t.Indexes = append(t.Indexes, index)
}

// uniqueKeys lists the sets of columns that no two rows share.
func uniqueKeys(t *catalog.Table) (keys [][]int) {
	if t.Unique {
		keys = append(keys, t.PrimaryIndex)
	}
	for _, index := range t.Indexes {
		if index.Unique {
			keys = append(keys, index.Columns)
		}
	}
	return keys
}

func (b *binder) addForeignKey(t *catalog.Table, def syntax.ForeignKey) {
	parent := t
	if def.Parent.In(b.database).Key() != t.Name.Key() {
		if parent = b.permanent(def.Parent); parent == nil {
			return
		}
		b.permit(catalog.References, parent.Name)
		b.planner.Locks = append(b.planner.Locks, algebra.Lock{Table: parent, Severity: syntax.ForWrite})
	}
	keys, own, theirs := uniqueKeys(parent), b.indexed(t, def.Columns), b.columnsOf(parent, def.ParentColumns)
	if def.ParentColumns == nil && keys != nil {
		theirs = keys[0]
	}
	unique := slices.ContainsFunc(keys, func(key []int) bool { return sameColumns(key, theirs) })
	if !slices.EqualFunc(own, theirs, func(i, j int) bool { return t.Columns[i].Type.Kind == parent.Columns[j].Type.Kind }) || !unique && !def.Soft {
		b.Failf(dberr.BadParentKey, "A foreign key needs columns of the same types in %s, with a unique index on them.", parent.Name)
	}
	t.ForeignKeys = append(t.ForeignKeys, catalog.ForeignKey{Name: def.Name, Columns: own, Parent: parent.Name, ParentColumns: parent.Names(theirs), Soft: def.Soft})
}

// permanent finds a table on which other objects may depend, or fails and returns nil.
func (b *binder) permanent(name catalog.Name) *catalog.Table {
	entry, err := b.catalog.Find(name, b.database)
	if err == nil && (entry.Table == nil || entry.Rows != nil || entry.Table.Lifetime != catalog.Permanent) {
		err = dberr.New(dberr.NotATable, "'%s' is not a permanent table.", name)
	}
	if b.Fail(err); err != nil {
		return nil
	}
	return entry.Table
}

// checkStillParent fails if a table has lost the columns or the unique index that a foreign key to it needs.
func (b *binder) checkStillParent(t *catalog.Table) {
	for _, child := range b.catalog.Children(t) {
		if child.Name.Key() == t.Name.Key() {
			child = t
		}
		for _, key := range child.ForeignKeys {
			var positions []int
			for _, name := range key.ParentColumns {
				positions = append(positions, t.Find(name))
			}
			unique := slices.ContainsFunc(uniqueKeys(t), func(key []int) bool { return sameColumns(key, positions) })
			if key.Parent.Key() == t.Name.Key() && (slices.Contains(positions, -1) || !key.Soft && !unique) {
				b.Failf(dberr.HasDependents, "A foreign key of %s needs the unique index on (%s) of %s.", child.Name, strings.Join(key.ParentColumns, ", "), t.Name)
			}
		}
	}
}
