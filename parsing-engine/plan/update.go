package plan

import (
	"slices"

	"ampsim/internal/catalog"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/syntax"
)

func (b *binder) update(stmt *syntax.Update) Plan {
	assigned := b.positions(stmt.Columns)
	set := b.assignment(func(i int, c *catalog.Column) *expr.Expr {
		switch n := slices.Index(assigned, i); {
		case n < 0:
			return expr.Cell(i, c.Type)
		case stmt.Values[n] == nil:
			return b.constant(c, nil)
		default:
			return b.converted(c, b.withoutAggregate(b.Value(stmt.Values[n]), "SET"))
		}
	})
	where := b.where(stmt.Where)
	u := &Update{Table: b.table, Where: where, Hash: b.pinnedHash(where), Set: set}
	if slices.ContainsFunc(b.table.PrimaryIndex, func(i int) bool { return slices.Contains(assigned, i) }) {
		u.Moved = b.wholeRows(where, u.Hash)
	}
	return u
}

// wholeRows is the query for the table's rows that meet a condition, as they are stored.
func (b *binder) wholeRows(where *expr.Expr, hash *catalog.RowHash) *Query {
	q := &Query{Table: b.table, Hash: hash}
	for _, c := range b.table.Columns {
		q.Columns = append(q.Columns, Column{Name: c.Name, Title: c.Name, Type: c.Type})
	}
	if where != nil {
		q.AMPStep.Operators = []Operator{{Filter: where}}
	}
	return q
}
