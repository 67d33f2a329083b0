package plan

import (
	"cmp"

	"ampsim/internal/dberr"
	"ampsim/internal/row"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/syntax"
)

// Checks are a table's CHECK constraints, bound to its rows.
type Checks []Check

// Check is a bound CHECK constraint.
type Check struct {
	// Column is the column that the constraint was written on, or else the first that it reads.
	Column    string     `msgpack:"column"`
	Condition *expr.Expr `msgpack:"condition"`
}

// Compile returns a test, for one goroutine, that gives the Column of the first check that a row fails.
// A row passes a check that is NULL for it, and fails one that cannot be evaluated.
func (checks Checks) Compile() (func(row.Row) (column string, ok bool), error) {
	conditions := make([]*expr.Expr, len(checks))
	for i, check := range checks {
		conditions[i] = check.Condition
	}
	p, err := expr.Compile(conditions...)
	return func(r row.Row) (string, bool) {
		p.Load(r)
		for i := range checks {
			if v := p.Value(i); p.Err() != nil || !v.IsNull() && v.Int() == 0 {
				return checks[i].Column, false
			}
		}
		return "", true
	}, err
}

func (b *binder) checks() (checks Checks) {
	defer func() { b.Resolve = b.column }()
	for _, stored := range b.table.Checks {
		check := Check{Column: stored.Column}
		b.Resolve = func(c *syntax.Column) *expr.Expr {
			e := b.column(c)
			if e.IsCell() {
				check.Column = cmp.Or(check.Column, b.table.Columns[e.Cell].Name)
			}
			if stored.Column != "" && !sameName(c.Name, stored.Column) {
				b.Failf(dberr.Syntax, "Syntax error: the CHECK on column %s cannot read %s; make it a constraint of the table.", stored.Column, c.Name)
			}
			return e
		}
		condition, err := syntax.ParseExpr(stored.Condition)
		b.Fail(err)
		check.Condition = b.where(condition)
		checks = append(checks, check)
	}
	return checks
}
