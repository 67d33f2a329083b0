package plan

import (
	"cmp"
	"slices"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/row"
	"ampsim/parsing-engine/algebra"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/syntax"
)

// Checks are what every row of a table must meet: its CHECK constraints, and having a partition.
type Checks []Check

// Check is a bound constraint.
type Check struct {
	// Column is the column that the constraint was written on, or else the first that it reads.
	Column    string       `msgpack:"column"`
	Condition *expr.Expr   `msgpack:"condition"`
	Error     *dberr.Error `msgpack:"error"`
}

// Compile returns a test, for one goroutine, that gives the Column and Error of the first check that a row fails.
// A row passes a check that is NULL for it, and fails one that cannot be evaluated.
func (checks Checks) Compile() (func(row.Row) (column string, err error), error) {
	conditions := make([]*expr.Expr, len(checks))
	for i, check := range checks {
		conditions[i] = check.Condition
	}
	p, err := expr.Compile(conditions...)
	return func(r row.Row) (string, error) {
		p.Load(r)
		for i := range checks {
			if v := p.Value(i); p.Err() != nil || !v.IsNull() && v.Int() == 0 {
				return checks[i].Column, checks[i].Error
			}
		}
		return "", nil
	}, err
}

// ownColumns binds stored text that may read only a table's row.
func (b *binder) ownColumns(t *catalog.Table, ids []algebra.ID) (restore func()) {
	leave, cat := b.binding(rowOf(t, t.Name, cellsOf(t, ids))), b.catalog
	b.catalog = nil
	return func() {
		leave()
		b.catalog = cat
	}
}

func (b *binder) checks(t *catalog.Table, ids []algebra.ID) (checks Checks) {
	if t.Checks == nil && t.Partitioning == nil {
		return nil
	}
	defer b.ownColumns(t, ids)()
	read := func(e *expr.Expr) []string {
		reads := algebra.Reads(e)
		return t.Names(slices.DeleteFunc(upTo(len(ids)), func(i int) bool { return !reads.Has(ids[i]) }))
	}
	for _, stored := range t.Checks {
		condition := b.where(b.parse(stored.Condition))
		column := cmp.Or(append([]string{stored.Column}, read(condition)...)...)
		checks = append(checks, Check{column, condition, dberr.New(dberr.CheckViolation, "Check constraint violation in %s, column %s.", t.Name, column)})
	}
	for _, level := range b.levels(t, ids) {
		fits := expr.And(expr.NotNull(level.Number), b.Compare(syntax.Greater, level.Number, expr.Integer(0)),
			b.Compare(syntax.LessOrEqual, level.Number, expr.Integer(int(level.Count))))
		checks = append(checks, Check{cmp.Or(read(fits)...), fits, dberr.New(dberr.NoPartition, "Partitioning violation for table %s: the row fits no partition.", t.Name)})
	}
	return checks
}

// plainPartitions is how many a level has that is neither RANGE_N nor CASE_N.
const plainPartitions = 65535

func (b *binder) levels(t *catalog.Table, ids []algebra.ID) (levels []algebra.Level) {
	if t.Partitioning == nil {
		return nil
	}
	defer b.ownColumns(t, ids)()
	// A row's partition must not depend on who asks.
	defer func(s Session) { b.Session = s }(b.Session)
	b.Session = Session{}
	for _, text := range t.Partitioning {
		number := b.perRow(b.Value(b.parse(text)), "PARTITION BY")
		levels = append(levels, algebra.Level{Number: b.Convert(number, expr.Integer(0).Type), Count: int64(cmp.Or(number.Partitions, plainPartitions))})
	}
	return levels
}

// partitionNumber combines the levels, the last counting quickest. With none it is 0.
func (b *binder) partitionNumber(levels []algebra.Level) *expr.Expr {
	number := expr.Integer(0)
	for i, level := range levels {
		if i == 0 {
			number = level.Number
			continue
		}
		before := b.Calculate(syntax.Multiply, b.Calculate(syntax.Subtract, number, expr.Integer(1)), expr.Integer(int(level.Count)))
		number = b.Calculate(syntax.Add, before, level.Number)
	}
	return number
}
