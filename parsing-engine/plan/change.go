package plan

import (
	"cmp"
	"slices"

	"ampsim/internal/catalog"
	"ampsim/parsing-engine/algebra"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/step"
	"ampsim/parsing-engine/syntax"
)

// change is rows on their way into, through or out of a table. Every statement that writes ends in one.
type change struct {
	table *catalog.Table
	rows  *algebra.Rel
	// old has an id for each column of the rows that go, and address is where they are. It is nil for an insert.
	old     []algebra.ID
	address algebra.ID
	// values has an entry for each column of the rows that come, which is nil for its default. It is nil for a delete.
	values   []*expr.Expr
	assigned []int

	single, skipDuplicates bool
	// rebuilds is set where a table is filled with what it had, which fires no trigger.
	rebuilds bool

	// new has the ids of the values, once they are worked out.
	new []algebra.ID
}

// placing returns the columns on which a row's id depends.
func placing(t *catalog.Table, ids []algebra.ID, levels []algebra.Level) []int {
	columns := slices.Clone(t.PrimaryIndex)
	for _, level := range levels {
		for _, id := range algebra.Reads(level.Number).IDs() {
			columns = append(columns, slices.Index(ids, id))
		}
	}
	return columns
}

func (b *binder) change(c change) {
	if b.Err() != nil {
		return
	}
	if c.values != nil {
		b.assign(&c)
	}
	triggers := b.triggersOf(c)
	var after []trigger
	for _, t := range triggers {
		if t.Before {
			b.before(&c, t)
		} else {
			after = append(after, t)
		}
	}
	b.write(&c)
	own, others := b.referring(c), b.referencing(c)
	if after == nil && own == nil && others == nil {
		b.program.Counted = append(b.program.Counted, b.run(c.rows))
		return
	}
	var last *step.Step
	c.rows, last = b.keep(c.rows, algebra.SetOf(c.old...).With(c.new...))
	b.program.Counted = append(b.program.Counted, last)
	for _, key := range own {
		b.checkParents(c, key)
	}
	for _, reference := range others {
		b.checkChildren(c, reference)
	}
	for _, t := range after {
		b.fired = append(b.fired, func() { b.after(c, t) })
	}
}

// assign works the values out, in their columns' types.
func (b *binder) assign(c *change) {
	for i := range c.values {
		c.values[i] = b.converted(&c.table.Columns[i], c.values[i])
	}
	c.rows, c.new = b.compute(c.rows, c.values, c.table.Names(upTo(len(c.values))))
}

// write checks the new rows, and passes the change through the table and its indexes.
func (b *binder) write(c *change) {
	t, rows := c.table, algebra.NewRows{Table: c.table, IDs: c.new, Address: c.address, Single: c.single, SkipDuplicates: c.skipDuplicates}
	inPlace := false
	if c.new != nil {
		b.constrain(c)
		// Only an insert looks for a duplicate row, so a SET table's rows are deleted and inserted again.
		own := upTo(len(t.Columns))
		inPlace = c.old != nil && (t.Unique || t.Multiset) && !overlap(c.assigned, placing(t, own, b.levels(t, own)))
	}
	if c.new != nil && !inPlace && t.Partitioning != nil {
		rows.Partition = b.partition(c)
	}
	// Entries beside their rows come first, since the rows are there now.
	indexes := slices.DeleteFunc(slices.Clone(t.Indexes), func(x catalog.Index) bool { return inPlace && !overlap(c.assigned, x.Columns) })
	slices.SortStableFunc(indexes, func(x, y catalog.Index) int { return cmp.Compare(rankOf(x), rankOf(y)) })
	index := func(ids []algebra.ID, remove bool) {
		for _, x := range indexes {
			c.rows = algebra.Index(c.rows, t, x, ids, rows.Address, remove)
		}
	}
	switch {
	case inPlace:
		c.rows = algebra.Replace(c.rows, t, c.address, c.new)
		index(c.old, true)
	case c.old != nil:
		c.rows = algebra.Replace(c.rows, t, c.address, nil)
		index(c.old, true)
	}
	if c.new != nil && !inPlace {
		rows.Address = b.planner.NewAddress()
		c.rows = algebra.Add(c.rows, rows)
	}
	if c.new != nil {
		index(c.new, false)
	}
}

func rankOf(x catalog.Index) int {
	if x.Local() {
		return 0
	}
	return 1
}

func (b *binder) constrain(c *change) {
	var assertions []step.Assertion
	for _, i := range c.assigned {
		if v, constant := c.values[i].Value(); c.table.Columns[i].NotNull && (!constant || v.IsNull()) {
			assertions = append(assertions, step.Assertion{Never: expr.IsNull(b.planner.Cell(c.new[i])), Error: nullIn(&c.table.Columns[i])})
		}
	}
	for _, check := range b.checks(c.table, c.new) {
		assertions = append(assertions, step.Assertion{Never: expr.Test(syntax.Not, check.Condition), Error: check.Error})
	}
	c.rows = algebra.Assert(c.rows, assertions...)
}

// partition adds the column of each new row's partition number.
func (b *binder) partition(c *change) algebra.ID {
	rows, ids := b.compute(c.rows, []*expr.Expr{b.partitionNumber(b.levels(c.table, c.new))}, nil)
	c.rows = rows
	return ids[0]
}
