package plan

import (
	"cmp"
	"slices"
	"strings"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/types"
	"ampsim/parsing-engine/algebra"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/step"
	"ampsim/parsing-engine/syntax"
)

// scope is the names that one query block, or one ON, can see.
type scope struct {
	parent  *scope
	sources []*source
	// rel is the sources, joined.
	rel   *algebra.Rel
	items []*selectItem
	// open lets a column name a table that is not in FROM, which is then joined in.
	open bool
	// qualified hides the columns from names that have no table.
	qualified bool
}

// source is a table, a view or a derived table in a scope.
type source struct {
	// name has no database if it is an alias.
	name    catalog.Name
	rel     *algebra.Rel
	columns []column
	// base is set if each of its rows is one row of a stored table.
	base *algebra.Table
}

type column struct {
	// name is the text of an expression that has no name, and then unnamed is set.
	name, title string
	unnamed     bool
	value       *expr.Expr
}

// shownType gives a bare NULL a type.
func (c column) shownType() types.Type {
	t := c.value.Type
	t.Kind = cmp.Or(t.Kind, types.Integer)
	return t
}

func (b *binder) enter(parent *scope, open bool) {
	b.scope = &scope{parent: parent, rel: algebra.OneRow, open: open}
}

// rowOf returns a source whose columns are a table's, with the given values.
func rowOf(t *catalog.Table, name catalog.Name, value func(i int) *expr.Expr) *source {
	s := &source{name: name}
	for i, c := range t.Columns {
		s.columns = append(s.columns, column{name: c.Name, title: cmp.Or(c.Title, c.Name), value: value(i)})
	}
	return s
}

// cellsOf gives the values of a table's row whose columns have the given ids.
func cellsOf(t *catalog.Table, ids []algebra.ID) func(int) *expr.Expr {
	return func(i int) *expr.Expr { return expr.Cell(ids[i], t.Columns[i].Type) }
}

func (s *source) is(name catalog.Name) bool {
	return catalog.SameName(name.Table, s.name.Table) && (name.Database == "" || catalog.SameName(name.Database, s.name.Database))
}

func (s *source) names() (names []string) {
	for _, c := range s.columns {
		names = append(names, c.name)
	}
	return names
}

func (s *source) find(name string) *column {
	for i := range s.columns {
		if catalog.SameName(s.columns[i].name, name) {
			return &s.columns[i]
		}
	}
	return nil
}

// lookUp returns the column that a name means in one scope, if any, and whether its table is there.
func (b *binder) lookUp(s *scope, c *syntax.Column) (found *column, hasTable bool) {
	for _, from := range s.sources {
		if (c.Table.Table != "" || s.qualified) && !from.is(c.Table) {
			continue
		}
		next := from.find(c.Name)
		if next == nil && from.base != nil && catalog.SameName(c.Name, "PARTITION") {
			next = &column{name: "PARTITION", title: "PARTITION", value: b.partitionNumber(from.base.Levels)}
		}
		if found != nil && next != nil {
			b.Failf(dberr.AmbiguousColumn, "Column '%s' is ambiguous; put its table's name before it.", c.Name)
		}
		found, hasTable = cmp.Or(found, next), c.Table.Table != ""
	}
	return found, hasTable
}

// resolve prefers a column to an alias of the same name, and either to a column of an outer query.
func (b *binder) resolve(c *syntax.Column) *expr.Expr {
	for s := b.scope; s != nil; s = s.parent {
		found, hasTable := b.lookUp(s, c)
		if found != nil {
			return found.value
		} else if hasTable {
			return b.Failf(dberr.NoSuchColumn, "Column %s not found in %s.", c.Name, c.Table)
		} else if item := s.aliased(c); item != nil && s == b.scope && !item.binding {
			return b.bindItem(item)
		}
	}
	if c.Table.Table != "" && b.scope != nil && b.scope.open {
		b.joinIn(b.open(syntax.TableRef{Name: c.Table}))
		if found, _ := b.lookUp(b.scope, c); found != nil {
			return found.value
		}
	}
	var names []string
	for s := b.scope; s != nil; s = s.parent {
		for _, from := range s.sources {
			names = append(names, from.name.String())
		}
	}
	if names == nil {
		return b.Failf(dberr.NoSuchColumn, "Column %s not found: there is no table here.", c.Name)
	}
	return b.Failf(dberr.NoSuchColumn, "Column %s not found in %s.", strings.TrimPrefix(c.Table.Table+"."+c.Name, "."), strings.Join(names, " or "))
}

// joinIn adds a source to the scope, in a product with the others.
func (b *binder) joinIn(from *source) {
	b.declare(from)
	b.scope.multiply(from.rel)
}

func (s *scope) multiply(rel *algebra.Rel) {
	if s.rel != algebra.OneRow {
		rel = algebra.Join(step.Inner, s.rel, rel, nil)
	}
	s.rel = rel
}

func (b *binder) declare(from *source) {
	s := b.scope
	if slices.ContainsFunc(s.sources, func(other *source) bool { return other.name.Key() == from.name.Key() }) {
		b.Failf(dberr.TableRepeated, "%s is in FROM twice; give one of them an alias.", from.name)
	} else if len(s.sources) == MaxJoined {
		b.Failf(dberr.LimitExceeded, "A query joins more than the limit of %d tables.", MaxJoined)
	}
	s.sources = append(s.sources, from)
}

// binding binds stored text, or other expressions that see just some sources.
func (b *binder) binding(sources ...*source) (restore func()) {
	restore = b.restore()
	b.scope = &scope{sources: sources}
	return restore
}

func (b *binder) parse(text string) syntax.Expr {
	e, err := syntax.ParseExpr(text)
	b.Fail(err)
	return e
}
