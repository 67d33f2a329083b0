package plan

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/types"
	"ampsim/parsing-engine/algebra"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/syntax"
)

// result is a bound query. Each of its columns is a cell of rel.
type result struct {
	rel     *algebra.Rel
	columns []column
	base    *algebra.Table
	// order and top are set only for a statement's own query.
	order []algebra.Order
	top   *int
}

func (r result) ids() (ids []algebra.ID) {
	for _, c := range r.columns {
		ids = append(ids, c.value.Cell)
	}
	return ids
}

func (r result) values() (values []*expr.Expr) {
	for _, c := range r.columns {
		values = append(values, c.value)
	}
	return values
}

// query binds a query inside the current scope. Only the outermost may be ordered.
func (b *binder) query(q syntax.Query, outermost bool) (r result) {
	switch q := q.(type) {
	case *syntax.With:
		return b.with(q, outermost)
	case *syntax.Compound:
		r = b.compound(q)
	case *syntax.Select:
		r = b.selection(q)
	}
	if outermost {
		return r
	}
	return b.unordered(r)
}

// unordered makes a result's TOP part of its rows.
func (b *binder) unordered(r result) result {
	if r.top != nil {
		r.rel, r.base = algebra.Top(r.rel, r.order, *r.top), nil
	} else if r.order != nil {
		b.syntaxError("ORDER BY is not allowed in a subquery, a derived table, a view or an INSERT, unless it has TOP")
	}
	r.order, r.top = nil, nil
	return r
}

type selectItem struct {
	syntax.SelectItem
	column
	binding bool
}

// block is a SELECT whose clauses are bound, on its way to a result.
type block struct {
	rel             *algebra.Rel
	having, qualify *expr.Expr
	// outputs are the select list, and then whatever only ORDER BY needs.
	outputs []*expr.Expr
}

func (k *block) exprs() []*expr.Expr { return append(slices.Clip(k.outputs), k.having, k.qualify) }

func (k *block) rewrite(replace func(*expr.Expr) *expr.Expr) {
	for i, e := range k.outputs {
		k.outputs[i] = e.Rewrite(replace)
	}
	k.having, k.qualify = k.having.Rewrite(replace), k.qualify.Rewrite(replace)
}

func (b *binder) selection(stmt *syntax.Select) (r result) {
	defer b.restore()()
	b.enter(b.scope, true)
	s, k := b.scope, &block{}
	for _, item := range stmt.Items {
		for c, ok := item.Expr.(*syntax.Cast); ok; c, ok = c.Value.(*syntax.Cast) {
			item.Alias = cmp.Or(item.Alias, c.Named)
		}
		s.items = append(s.items, &selectItem{SelectItem: item})
	}
	b.from(stmt.From)
	b.expandStars()
	for _, item := range s.items {
		k.outputs, r.columns = append(k.outputs, b.counted(b.bindItem(item))), append(r.columns, item.column)
	}
	where := b.where(stmt.Where)
	var keys []*expr.Expr
	for _, key := range stmt.GroupBy {
		b.intern(&keys, b.perRow(b.positionOrValue(key, "GROUP BY"), "GROUP BY"))
	}
	if stmt.Having != nil {
		k.having = b.withoutWindow(b.Condition(stmt.Having), "HAVING")
	}
	if stmt.Qualify != nil {
		k.qualify = b.counted(b.Condition(stmt.Qualify))
	}
	order := b.orderBy(stmt, k)
	if b.Err() != nil {
		return result{rel: algebra.OneRow, columns: r.columns}
	}

	k.rel = b.filter(s.rel, where)
	grouped := keys != nil || k.having != nil || slices.ContainsFunc(k.exprs(), (*expr.Expr).HasAggregate)
	if grouped {
		b.aggregate(k, keys)
	}
	windowed := b.windows(k)
	if !windowed && k.qualify != nil {
		b.syntaxError("QUALIFY needs a window function; use WHERE")
	}
	rel, ids := b.compute(b.filter(k.rel, k.qualify), k.outputs, nil)
	if stmt.Distinct {
		b.Ordered(k.outputs...)
		rel = algebra.Group(rel, ids, nil)
	}
	for i := range r.columns {
		r.columns[i].value = expr.Cell(ids[i], k.outputs[i].Type)
	}
	for _, o := range order {
		o.Column = ids[o.Column]
		r.order = append(r.order, o)
	}
	if r.rel = rel; len(s.sources) == 1 && !grouped && !windowed && !stmt.Distinct && stmt.Sample == nil && stmt.Top == nil {
		r.base = s.sources[0].base
	}
	return b.limit(r, stmt)
}

// expandStars writes out each star in the select list.
func (b *binder) expandStars() {
	s := b.scope
	var items []*selectItem
	for _, item := range s.items {
		star, isStar := item.Expr.(*syntax.Star)
		if !isStar {
			items = append(items, item)
			continue
		}
		wanted := func(from *source) bool { return star.Table.Table == "" || from.is(star.Table) }
		if star.Table.Table != "" && !slices.ContainsFunc(s.sources, wanted) {
			b.joinIn(b.open(syntax.TableRef{Name: star.Table}))
		} else if s.sources == nil {
			b.Failf(dberr.NoSuchColumn, "Column * not found: there is no table here.")
		}
		for _, from := range s.sources {
			for i := 0; i < len(from.columns) && wanted(from); i++ {
				items = append(items, &selectItem{column: from.columns[i]})
			}
		}
		if b.checkWidth(len(items)); b.Err() != nil {
			break
		}
	}
	b.checkWidth(len(items))
	s.items = items
}

// bindItem binds and names an entry of the select list. A converted column keeps its name.
func (b *binder) bindItem(item *selectItem) *expr.Expr {
	if item.value != nil {
		return item.value
	}
	item.binding = true
	text := strings.Join(strings.Fields(item.Text), " ")
	item.column, item.binding = column{text, text, true, b.Value(item.Expr)}, false
	var title *string
	inner := item.Expr
	for c, ok := inner.(*syntax.Cast); ok; c, ok = inner.(*syntax.Cast) {
		inner, title = c.Value, cmp.Or(title, c.Title)
	}
	if c, ok := inner.(*syntax.Column); ok {
		item.name, item.title, item.unnamed = c.Name, c.Name, false
		if found, _ := b.lookUp(b.scope, c); found != nil {
			item.name, item.title = found.name, found.title
		}
	}
	if item.Alias != "" {
		item.name, item.title, item.unnamed = item.Alias, item.Alias, false
	}
	if call, ok := item.Expr.(*syntax.Call); ok && item.unnamed && aggregateTitles[call.Name] != "" {
		_, arguments, _ := strings.Cut(text, "(")
		item.title = aggregateTitles[call.Name] + "(" + arguments
	}
	if title != nil {
		item.title = *title
	}
	return item.value
}

func (s *scope) aliased(c *syntax.Column) *selectItem {
	for _, item := range s.items {
		if c.Table.Table == "" && catalog.SameName(item.Alias, c.Name) {
			return item
		}
	}
	return nil
}

// position returns the entry of a select list that e numbers, counting from 0, or -1 if it is no number.
func (b *binder) position(e syntax.Expr, clause string, count int) int {
	literal, ok := e.(*syntax.Literal)
	if !ok || literal.Kind != types.Number {
		return -1
	}
	position, err := strconv.Atoi(literal.Text)
	if err != nil || position < 1 || position > count {
		b.Failf(dberr.BadPosition, "%s %s is not a position in the select list, which has %d columns.", clause, literal.Text, count)
		return -1
	}
	return position - 1
}

func (b *binder) positionOrValue(e syntax.Expr, clause string) (value *expr.Expr) {
	if i := b.position(e, clause, len(b.scope.items)); i >= 0 {
		value = b.scope.items[i].value
	} else {
		value = b.Value(e)
	}
	b.Ordered(value)
	return value
}

// orderBy returns an order of positions in the outputs. Here a bare name in the select list wins over a column.
func (b *binder) orderBy(stmt *syntax.Select, k *block) (order []algebra.Order) {
	for _, item := range stmt.OrderBy {
		i := b.position(item.Expr, "ORDER BY", len(b.scope.items))
		if c, ok := item.Expr.(*syntax.Column); ok && c.Table.Table == "" {
			i = slices.IndexFunc(b.scope.items, func(item *selectItem) bool { return catalog.SameName(item.Alias, c.Name) })
		}
		if i < 0 {
			i = b.intern(&k.outputs, b.counted(b.Value(item.Expr)))
		}
		if b.Ordered(k.outputs[i]); stmt.Distinct && i >= len(b.scope.items) {
			b.Failf(dberr.NotSelected, "With DISTINCT, ORDER BY takes only what is in the select list.")
		}
		order = append(order, ordering(i, item))
	}
	return order
}

func ordering(id algebra.ID, item syntax.OrderItem) algebra.Order {
	return algebra.Order{Column: id, Descending: item.Descending, NullsLast: !item.NullsFirst}
}

// aggregateTitles are the spellings that head a report's columns, and that wrappers search it for.
var aggregateTitles = map[string]string{"COUNT": "Count", "SUM": "Sum", "AVG": "Average", "MIN": "Minimum", "MAX": "Maximum"}
