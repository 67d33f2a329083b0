package plan

import (
	"cmp"
	"strconv"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/types"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/syntax"
)

// bindQuery also returns the cells of the result, in which a bare NULL still has no type.
func bindQuery(stmt *syntax.Select, cat Catalog, s Session) (q *Query, result []*expr.Expr, err error) {
	b := &queryBinder{binder: newBinder(nil, "", s)}
	if from := stmt.From; from != nil {
		b.alias = from.Alias
		if b.table, err = cat.Table(from.Name.In(s.Database)); err != nil {
			return nil, nil, err
		}
	}
	q = &Query{Table: b.table}
	b.lock(q, stmt.Locks, cat)
	result = b.query(q, stmt)
	return q, result, b.Err()
}

// queryBinder lets every clause use the aliases of the select list, as Teradata does.
type queryBinder struct {
	*binder
	items []*selectItem
}

type selectItem struct {
	syntax.SelectItem
	bound   *expr.Expr
	binding bool
}

// selection is a bound query, over the rows of its table.
type selection struct {
	where, having *expr.Expr
	groupBy       []*expr.Expr
	// outputs are the select list, and then whatever only ORDER BY needs.
	outputs  []*expr.Expr
	visible  int
	distinct bool
	order    []SortKey // over outputs
	top      *int
}

func (b *queryBinder) query(q *Query, stmt *syntax.Select) (result []*expr.Expr) {
	b.Resolve = b.columnOrAlias
	b.expand(stmt.Items)
	sel := &selection{visible: len(b.items), distinct: stmt.Distinct, top: stmt.Top}
	for _, item := range b.items {
		sel.outputs = append(sel.outputs, b.counted(b.bindItem(item)))
		q.Columns = append(q.Columns, b.describe(item))
	}
	sel.where = b.where(stmt.Where)
	b.checkWidth(len(stmt.GroupBy))
	for _, key := range stmt.GroupBy {
		sel.groupBy = append(sel.groupBy, b.withoutAggregate(b.positionOrValue(key, "GROUP BY"), "GROUP BY"))
	}
	if stmt.Having != nil {
		sel.having = b.Condition(stmt.Having)
	}
	for _, item := range stmt.OrderBy {
		b.orderBy(sel, item)
	}
	if b.Err() == nil {
		q.Hash = b.pinnedHash(sel.where)
		q.AMPStep, q.FinalStep = b.steps(sel)
	}
	return cellsFor(sel.outputs[:sel.visible], 0)
}

// expand fills the select list, with each star written out.
func (b *queryBinder) expand(items []syntax.SelectItem) {
	for _, item := range items {
		switch star, isStar := item.Expr.(*syntax.Star); {
		case !isStar:
			for c, ok := item.Expr.(*syntax.Cast); ok; c, ok = c.Value.(*syntax.Cast) {
				item.Alias = cmp.Or(item.Alias, c.Named)
			}
			b.items = append(b.items, &selectItem{SelectItem: item})
		case b.table == nil:
			b.noSuchColumn("*")
		default:
			b.checkQualifier(star.Table)
			for _, c := range b.table.Columns {
				b.items = append(b.items, &selectItem{SelectItem: syntax.SelectItem{Expr: &syntax.Column{Name: c.Name}}})
			}
		}
		if b.checkWidth(len(b.items)); b.Err() != nil {
			return
		}
	}
}

func (b *queryBinder) bindItem(item *selectItem) *expr.Expr {
	if item.bound == nil {
		if item.binding {
			return b.noSuchColumn(item.Alias)
		}
		item.binding = true
		item.bound = b.Value(item.Expr)
	}
	return item.bound
}

func (b *queryBinder) aliased(c *syntax.Column) *selectItem {
	for _, item := range b.items {
		if c.Table == (catalog.Name{}) && sameName(item.Alias, c.Name) {
			return item
		}
	}
	return nil
}

// columnOrAlias prefers a column of the table to an alias of the same name.
func (b *queryBinder) columnOrAlias(c *syntax.Column) *expr.Expr {
	if b.find(c.Name) < 0 {
		if item := b.aliased(c); item != nil {
			return b.bindItem(item)
		}
	}
	return b.column(c)
}

// describe names a column of the result. A converted column keeps its name.
func (b *queryBinder) describe(item *selectItem) Column {
	name, heading := item.Text, ""
	var title *string
	inner := item.Expr
	for c, ok := inner.(*syntax.Cast); ok; c, ok = inner.(*syntax.Cast) {
		inner, title = c.Value, cmp.Or(title, c.Title)
	}
	if c, ok := inner.(*syntax.Column); ok {
		if i := b.find(c.Name); i >= 0 {
			name, heading = b.table.Columns[i].Name, b.table.Columns[i].Title
		}
	}
	column := Column{Name: cmp.Or(item.Alias, name), Title: cmp.Or(item.Alias, heading, name), Type: item.bound.Type}
	if title != nil {
		column.Title = *title
	}
	if column.Type.Kind == types.Null {
		column.Type.Kind = types.Integer
	}
	return column
}

func (b *queryBinder) positionOrValue(e syntax.Expr, clause string) *expr.Expr {
	literal, ok := e.(*syntax.Literal)
	if !ok || literal.Kind != types.Number {
		return b.Value(e)
	}
	position, err := strconv.Atoi(literal.Text)
	if err != nil || position < 1 || position > len(b.items) {
		return b.Failf(dberr.BadPosition, "%s %s is not a position in the select list, which has %d columns.", clause, literal.Text, len(b.items))
	}
	return b.items[position-1].bound
}

// orderBy adds a sort key. Here a bare alias wins over a column of the same name.
func (b *queryBinder) orderBy(sel *selection, item syntax.OrderItem) {
	var key *expr.Expr
	if c, ok := item.Expr.(*syntax.Column); ok && b.aliased(c) != nil {
		key = b.aliased(c).bound
	} else {
		key = b.positionOrValue(item.Expr, "ORDER BY")
	}
	cell := b.intern(&sel.outputs, b.counted(key))
	if sel.distinct && cell >= sel.visible {
		b.Failf(dberr.NotSelected, "With DISTINCT, ORDER BY takes only what is in the select list.")
	}
	sel.order = append(sel.order, SortKey{Cell: cell, Type: key.Type, Descending: item.Descending, NullsLast: !item.NullsFirst})
}
