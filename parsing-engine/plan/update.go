package plan

import (
	"slices"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/parsing-engine/algebra"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/step"
	"ampsim/parsing-engine/syntax"
)

// targetAmong enters the scope of an UPDATE or a DELETE, whose table may be one of those in its FROM.
func (b *binder) targetAmong(ref syntax.TableRef, from []syntax.FromItem, right catalog.Rights) (*source, bool) {
	b.enter(b.outermost, true)
	if i := slices.IndexFunc(from, func(item syntax.FromItem) bool {
		other, ok := item.(*syntax.TableRef)
		return ok && ref.Alias == "" && (other.Alias == "" && other.Name.In(b.database).Key() == ref.Name.In(b.database).Key() ||
			ref.Name.Database == "" && catalog.SameName(other.Alias, ref.Name.Table))
	}); i >= 0 {
		ref, from = *from[i].(*syntax.TableRef), slices.Delete(slices.Clone(from), i, i+1)
	}
	if slices.ContainsFunc(from, func(item syntax.FromItem) bool { _, joins := item.(*syntax.Join); return joins }) {
		b.syntaxError("Teradata takes no JOIN in an UPDATE or a DELETE; list the tables, and join them in WHERE")
	}
	target, ok := b.target(ref, right)
	b.joinIn(target)
	b.from(from)
	return target, ok
}

// once leaves one row for each row of the target, or with fail set refuses a second.
func (b *binder) once(rel *algebra.Rel, target *source, fail bool) *algebra.Rel {
	rel, number := b.numbered(rel, []algebra.ID{target.base.Address}, nil)
	if !fail {
		return algebra.Filter(rel, expr.Test(syntax.Equal, number, expr.Integer(1)))
	}
	return algebra.Assert(rel, step.Assertion{
		Never: expr.Test(syntax.Greater, number, expr.Integer(1)),
		Error: dberr.New(dberr.ManySources, "Target row updated by multiple source rows, in %s.", target.base.Name).
			WithWayOut("Keep one source row for each, as QUALIFY ROW_NUMBER() OVER (PARTITION BY ...) = 1 does."),
	})
}

// removal is the change that deletes some of a target's rows.
func removal(target *source, rows *algebra.Rel) change {
	return change{table: target.base.Table, rows: rows, old: target.base.IDs, address: target.base.Address}
}

// rewrite binds a SET list. The change has no rows yet.
func (b *binder) rewrite(target *source, set syntax.Assignments) change {
	c := removal(target, nil)
	c.assigned = b.assigned(target, set.Columns)
	for i := range c.table.Columns {
		c.values = append(c.values, cellsOf(c.table, c.old)(i))
	}
	for n, i := range c.assigned {
		column := &c.table.Columns[i]
		if c.values[i] = b.valueFor(column, set.Values[n], "SET"); column.Identity != nil && column.Identity.Always {
			b.Failf(dberr.IdentityAssigned, "Column %s is GENERATED ALWAYS, so it cannot be updated.", column.Name)
		}
	}
	return c
}

func (b *binder) update(stmt *syntax.Update) {
	b.program.Kind = "UPDATE"
	target, ok := b.targetAmong(stmt.Table, stmt.From, catalog.Update)
	if !ok {
		return
	}
	c, where := b.rewrite(target, stmt.Set), b.where(stmt.Where)
	if c.rows = b.filter(b.scope.rel, where); len(b.scope.sources) > 1 {
		c.rows = b.once(c.rows, target, true)
	}
	if stmt.Else != nil {
		b.upsert(target, stmt.Else, c, where)
	}
	b.change(c)
}

// upsert checks that both halves are about one row hash of one table.
func (b *binder) upsert(target *source, insert *syntax.Insert, update change, where *expr.Expr) {
	refuse := func(rule string) { b.Failf(dberr.BadUpsert, "Invalid upsert: %s.", rule) }
	t, joins := update.table, len(b.scope.sources) > 1 || where.Has(isSubquery)
	defer b.restore()()
	b.scope = b.outermost
	other, ok := b.target(syntax.TableRef{Name: insert.Table}, catalog.Insert)
	switch {
	case !ok:
		return
	case other.base.ID != t.ID || joins:
		refuse("the UPDATE and the INSERT must name one table, and no other")
		return
	case t.NoPI() || overlap(update.assigned, t.PrimaryIndex):
		refuse("the table needs a primary index, which the UPDATE must not change")
	}
	values := b.given(other, insert)
	for _, i := range t.PrimaryIndex {
		choices := expr.Choices(where.Conjuncts(), target.base.IDs[i])
		if len(choices) != 1 {
			refuse("WHERE must set every column of the primary index equal to a value")
			return
		}
		// A value that does not convert fails the INSERT, if it comes to that.
		differs, _ := b.Compare(syntax.NotEqual, b.converted(&t.Columns[i], choices[0]), b.converted(&t.Columns[i], values[i])).Value()
		if differs.Int() == 1 {
			refuse("the INSERT must have the primary index value that the UPDATE looks for")
		}
	}
	b.program.Otherwise = new(b.call)
	b.program.Otherwise.Statement = insert
}

func (b *binder) delete(stmt *syntax.Delete) {
	b.program.Kind = "DELETE"
	target, ok := b.targetAmong(stmt.Table, stmt.From, catalog.Delete)
	if !ok {
		return
	}
	where, t := b.where(stmt.Where), target.base.Table
	rows := b.filter(b.scope.rel, where)
	if len(b.scope.sources) > 1 {
		rows = b.once(rows, target, false)
	}
	if c := removal(target, rows); !rows.IsScan() || b.triggersOf(c) != nil || b.referencing(c) != nil {
		b.change(c)
	} else {
		b.program.Counted, b.program.Empties = []*step.Step{b.planner.Clear(t)}, t
	}
}

func (b *binder) merge(stmt *syntax.Merge) {
	b.program.Kind = "MERGE"
	var rights catalog.Rights
	for right, needed := range map[catalog.Rights]bool{catalog.Update: stmt.Update != nil, catalog.Delete: stmt.Delete, catalog.Insert: stmt.Insert != nil} {
		if needed {
			rights |= right
		}
	}
	b.enter(b.outermost, false)
	from := b.fromItem(stmt.Source)
	target, ok := b.target(stmt.Table, rights)
	if !ok {
		return
	}
	var inserted []*expr.Expr
	if stmt.Insert != nil { // before the target is in scope, since it has no row to read
		inserted = b.given(target, stmt.Insert)
	}
	b.declare(target)
	on, matched := b.where(stmt.On), removal(target, nil)
	if stmt.Update != nil {
		matched = b.rewrite(target, *stmt.Update)
	}
	b.checkMerge(target, on, matched.assigned, inserted)
	// The join is kept, so that neither half sees what the other does.
	need := algebra.Reads(slices.Concat(matched.values, inserted)...).With(target.base.Address)
	if stmt.Update != nil || stmt.Delete {
		need = need.With(target.base.IDs...)
	}
	joined, _ := b.keep(algebra.Join(step.Left, from, target.rel, on), need)
	address := b.planner.Cell(target.base.Address)
	if stmt.Update != nil || stmt.Delete {
		matched.rows = b.once(algebra.Filter(joined, expr.NotNull(address)), target, !stmt.Delete)
		b.change(matched)
	}
	if stmt.Insert != nil {
		b.add(change{table: matched.table, rows: algebra.Filter(joined, expr.IsNull(address)), values: inserted})
	}
}

// checkMerge applies Teradata's rule that a MERGE stays within the row hash and partition that ON names.
func (b *binder) checkMerge(target *source, on *expr.Expr, assigned []int, inserted []*expr.Expr) {
	refuse := func(rule string, column int) {
		b.Failf(dberr.BadMerge, "MERGE must %s the primary index and partitioning columns of %s, such as %s.", rule, target.base.Name, target.base.Columns[column].Name)
	}
	t := target.base
	if t.NoPI() || on.Has(isSubquery) {
		b.Failf(dberr.BadMerge, "MERGE needs a table with a primary index, and an ON with no subquery.")
	}
	for _, i := range placing(t.Table, t.IDs, t.Levels) {
		var matches []*expr.Expr
		for _, c := range on.Conjuncts() {
			for side := 0; side < 2 && c.Is(syntax.Equal); side++ {
				if own := c.Args[side].Unconverted(); own.IsCell() && own.Cell == t.IDs[i] && !algebra.Reads(c.Args[1-side]).Meets(target.rel.Columns) {
					matches = append(matches, c.Args[1-side].Unconverted())
				}
			}
		}
		switch {
		case matches == nil:
			refuse("match with = on all", i)
		case slices.Contains(assigned, i):
			refuse("not update", i)
		case inserted != nil && t.Columns[i].Identity == nil && (inserted[i] == nil || !slices.ContainsFunc(matches, inserted[i].Unconverted().Equal)):
			refuse("insert the values that ON matches into", i)
		}
	}
}
