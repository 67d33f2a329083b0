package plan

import (
	"cmp"
	"slices"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/parsing-engine/algebra"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/step"
	"ampsim/parsing-engine/syntax"
)

// namedQuery is one of WITH, or a trigger's table of old or new rows.
type namedQuery struct {
	next *namedQuery
	name string
	bind func(*binder) *source
}

func (b *binder) from(items []syntax.FromItem) {
	for _, item := range items {
		b.scope.multiply(b.fromItem(item))
	}
}

func (b *binder) fromItem(item syntax.FromItem) *algebra.Rel {
	var from *source
	switch item := item.(type) {
	case *syntax.Join:
		return b.join(item)
	case *syntax.Derived:
		from = b.derived(item)
	case *syntax.TableRef:
		from = b.open(*item)
	}
	b.declare(from)
	return from.rel
}

func (b *binder) join(j *syntax.Join) *algebra.Rel {
	first := len(b.scope.sources)
	left, right := b.fromItem(j.Left), b.fromItem(j.Right)
	defer b.restore()()
	b.scope = &scope{parent: b.scope.parent, sources: b.scope.sources[first:], items: b.scope.items}
	on, kind := b.where(j.On), step.Left
	switch {
	case !j.KeepLeft && !j.KeepRight:
		return b.filter(algebra.Join(step.Inner, left, right, nil), on)
	case !j.KeepLeft:
		left, right = right, left
	case j.KeepRight:
		kind = step.Full
	}
	// A subquery is worked out for the rows of the side that it reads.
	on = on.Rewrite(func(e *expr.Expr) (value *expr.Expr) {
		switch reads := algebra.Reads(e); {
		case e.Op != expr.Subquery:
		case !reads.Meets(right.Columns):
			left, value = b.attach(left, e)
		case !reads.Meets(left.Columns) || kind == step.Left:
			right, value = b.attach(right, e)
		default:
			value = b.Fail(dberr.Unsupported("A subquery that reads both sides of a FULL JOIN"))
		}
		return value
	})
	return algebra.Join(kind, left, right, on)
}

func (b *binder) derived(d *syntax.Derived) *source {
	defer b.restore()()
	b.scope = b.outermost
	return b.asSource(b.query(d.Query, false), catalog.Name{Table: d.Alias}, d.Columns)
}

// asSource names a query's rows, and its columns unless names is nil.
func (b *binder) asSource(r result, name catalog.Name, names []string) *source {
	from := &source{name: name, rel: r.rel, columns: slices.Clone(r.columns), base: r.base}
	if names != nil && len(names) != len(r.columns) {
		b.syntaxError("%s names %d columns, but its query has %d", name, len(names), len(r.columns))
		return from
	}
	for i := range from.columns {
		c := &from.columns[i]
		if names != nil && !catalog.SameName(c.name, names[i]) {
			c.name, c.title = names[i], names[i]
		} else if names == nil && c.unnamed {
			b.syntaxError("every expression in %s needs a name, and %.40s has none", name, c.name)
		}
		if c.unnamed = false; from.find(c.name) != c {
			b.Failf(dberr.NameRepeated, "%s has two columns named %s.", name, c.name)
		}
	}
	return from
}

func (b *binder) with(w *syntax.With, outermost bool) result {
	defer b.restore()()
	if !outermost {
		b.syntaxError("WITH opens a statement's own query, and is not allowed in a subquery, a derived table or a view")
	}
	// Each sees the others, wherever they stand in the list.
	var home environment
	for _, table := range w.Tables {
		busy := false
		b.named = &namedQuery{b.named, table.Alias, func(b *binder) *source {
			if busy {
				b.Fail(dberr.Unsupported("A WITH query that reads itself, as %s does,", table.Alias))
				return nothing(catalog.Name{Table: table.Alias})
			}
			defer b.restore()()
			defer func() { busy = false }()
			b.environment, busy = home, true
			return b.derived(table)
		}}
	}
	home = b.environment
	return b.query(w.Query, true)
}

// nothing stands in for a source that could not be bound.
func nothing(name catalog.Name) *source { return &source{name: name, rel: algebra.OneRow} }

// open binds a reference to a table or a view.
func (b *binder) open(ref syntax.TableRef) (from *source) {
	changing := b.changing
	b.changing = 0
	if b.tables++; b.tables > MaxTables {
		b.Failf(dberr.LimitExceeded, "The statement reads more than the limit of %d tables.", MaxTables)
	}
	if from = nothing(ref.Name); b.Err() == nil {
		from = b.find(ref, changing)
	}
	if ref.Alias != "" {
		from.name = catalog.Name{Table: ref.Alias}
	}
	if changing != 0 && from.base == nil {
		b.Failf(dberr.NotUpdatable, "%s cannot be changed: it is not a table, or a plain view of one.", ref.Name)
	}
	return from
}

func (b *binder) find(ref syntax.TableRef, changing catalog.Rights) *source {
	for named := b.named; named != nil && ref.Name.Database == ""; named = named.next {
		if catalog.SameName(named.name, ref.Name.Table) && changing == 0 {
			return named.bind(b)
		}
	}
	entry, err := b.catalog.Find(ref.Name, b.database)
	switch {
	case err != nil:
	case entry.Rows != nil && changing != 0:
		err = ReadOnly(entry.Table.Name)
	case entry.Rows != nil:
		return b.listed(entry)
	case entry.Table != nil:
		b.permit(cmp.Or(changing, catalog.Select), entry.Table.Name)
		severity, whole := b.lockOn(entry.Table.Name, ref.Alias)
		if changing != 0 {
			severity = max(severity, syntax.ForWrite)
		}
		return b.stored(entry.Table, severity, whole)
	case entry.Object.Kind == catalog.ViewKind:
		b.permit(cmp.Or(changing, catalog.Select), entry.Object.Name)
		return b.view(entry.Object, ref.Alias, changing)
	default:
		err = dberr.New(dberr.NotATable, "'%s' is a %s, not a table or a view.", entry.Object.Name, entry.Object.Kind.Noun())
	}
	b.Fail(err)
	return nothing(ref.Name)
}

// ReadOnly is the refusal to change a table of the dictionary.
func ReadOnly(name catalog.Name) error {
	refusal := dberr.New(dberr.NoObjectAccess, "%s can only be read.", name)
	if catalog.SameName(name.Table, "Fastlog") {
		return refusal.WithWayOut("Abandon a load with: ampsim abort DATABASE.TABLE")
	}
	return refusal
}

func (b *binder) permit(rights catalog.Rights, on catalog.Name) {
	for ; rights != 0; rights &= rights - 1 {
		b.Fail(b.catalog.Permit(b.owner, rights&-rights, on))
	}
}

func (b *binder) newRow(t *catalog.Table) (*source, []algebra.ID) {
	ids := make([]algebra.ID, len(t.Columns))
	for i, c := range t.Columns {
		ids[i] = b.planner.NewColumn(c.Name, c.Type).Cell
	}
	return rowOf(t, t.Name, cellsOf(t, ids)), ids
}

func (b *binder) stored(t *catalog.Table, severity syntax.Severity, whole bool) *source {
	from, ids := b.newRow(t)
	from.base = &algebra.Table{Table: t, IDs: ids, Address: b.planner.NewAddress(), Levels: b.levels(t, ids), Severity: severity, WholeTable: whole}
	from.rel = algebra.Scan(*from.base)
	return from
}

func (b *binder) listed(entry Entry) *source {
	from, ids := b.newRow(entry.Table)
	rows, err := entry.Rows()
	b.Fail(err)
	from.rel = algebra.Values(ids, rows)
	return from
}

// parseObject returns the statement that made an object.
func parseObject[T syntax.Statement](b *binder, o *catalog.Object) (stmt T, ok bool) {
	parsed, err := syntax.Parse(o.Text)
	b.Fail(err)
	stmt, ok = parsed.(T)
	return stmt, ok
}

func (b *binder) view(o *catalog.Object, alias string, changing catalog.Rights) *source {
	stmt, ok := parseObject[*syntax.CreateView](b, o)
	if !ok {
		return nothing(o.Name)
	}
	var locks []syntax.Lock
	for _, lock := range b.locks {
		if lock.On.Table != "" && b.covers(lock.On, o.Name, alias) {
			lock.On = everyTable
		} else if lock.On.Table != "" {
			lock.On = lock.On.In(b.database)
		}
		locks = append(locks, lock)
	}
	defer b.restore()()
	b.environment = environment{locks: append(locks, stmt.Locks...), database: o.Database, owner: o.Name.Database, depth: b.depth + 1}
	if b.depth > MaxDepth {
		b.Failf(dberr.LimitExceeded, "Views are nested deeper than the limit of %d; one may read itself.", MaxDepth)
		return nothing(o.Name)
	}
	if sel, ok := stmt.Query.(*syntax.Select); ok && len(sel.From) == 1 {
		if _, plain := sel.From[0].(*syntax.TableRef); plain {
			b.changing = changing
		}
	}
	r := b.query(stmt.Query, false)
	if o.Columns != nil && len(r.columns) > len(o.Columns) && stmt.Columns != nil { // a * now stands for more
		r.columns = r.columns[:len(o.Columns)]
	}
	from := b.asSource(r, o.Name, stmt.Columns)
	if o.Columns != nil {
		made := &catalog.Table{Columns: o.Columns}
		from.columns = slices.DeleteFunc(from.columns, func(c column) bool { return made.Find(c.name) < 0 })
	}
	return from
}
