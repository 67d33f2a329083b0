package plan

import (
	"cmp"
	"fmt"
	"slices"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/types"
	"ampsim/parsing-engine/algebra"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/step"
	"ampsim/parsing-engine/syntax"
)

// The limits on a statement.
const (
	// MaxStatementNodes bounds the sum of the sizes of its expressions.
	MaxStatementNodes = 2 * expr.MaxNodes
	// MaxTables bounds the tables and views that it names, with those in views, and MaxJoined those in one FROM.
	MaxTables = 2048
	MaxJoined = 128
	// MaxDepth bounds the nesting of views, and that of macros and triggers.
	MaxDepth = 64
	// maxPlanColumns bounds all the columns of its tables and results together.
	maxPlanColumns = 64 * MaxColumns
)

// binder binds one statement. Its first failure sticks, and after that it plans nothing.
type binder struct {
	expr.Binder
	call    Call
	catalog Catalog
	planner *algebra.Planner
	program *Program
	environment
	subqueries []subquery
	// fired plans the triggers, once the statement's own steps are all there.
	fired []func()
	// aliases lists those that LOCKING has named.
	aliases []string
	// size is that of all the expressions bound so far, and tables counts the references to tables.
	size, tables int
}

// environment is what changes inside a view or a subquery.
type environment struct {
	scope *scope
	// outermost is all that a derived table sees of the queries around it.
	outermost       *scope
	named           *namedQuery
	locks           []syntax.Lock
	database, owner string
	depth           int
	// changing is set on the way to the table whose rows a statement changes, and is the right that it needs.
	changing catalog.Rights
}

var always = expr.Constant(expr.Truth, types.NewInt(1))

func newBinder(call Call, cat Catalog) *binder {
	b := &binder{Session: call.Session, call: call, catalog: cat}
	b.Resolve, b.Extend, b.database, b.owner = b.resolve, b.extend, cmp.Or(call.Database, call.Session.Database), call.Owner
	b.planner = &algebra.Planner{HashMap: call.Session.HashMap, Anywhere: call.Anywhere}
	if f := call.firing; f != nil {
		b.planner, b.outermost, b.named = f.planner.Fork(), f.rows, f.tables
	}
	if b.scope, b.program = b.outermost, (&Program{FirstSpool: b.planner.Spools + 1}); cat != nil {
		b.planner.Size = cat.Size
	}
	return b
}

func (b *binder) finish() (*Program, error) {
	for _, plan := range b.fired {
		if b.Err() == nil {
			plan()
		}
	}
	if err := cmp.Or(b.Err(), b.planner.Err); err != nil {
		return nil, err
	}
	b.program.Steps, b.program.Locks = b.planner.Steps, b.planner.Locks
	return b.program, nil
}

// restore returns the function that brings the environment back to what it is now.
func (b *binder) restore() func() {
	saved := b.environment
	return func() { b.environment = saved }
}

func (b *binder) run(rel *algebra.Rel) *step.Step {
	if b.Err() != nil {
		return nil
	}
	return b.planner.Run(rel)
}

func (b *binder) keep(rel *algebra.Rel, need algebra.Set) (*algebra.Rel, *step.Step) {
	if b.Err() != nil {
		return rel, nil
	}
	return b.planner.Keep(rel, need)
}

func (b *binder) syntaxError(format string, args ...any) *expr.Expr {
	return b.Failf(dberr.Syntax, "Syntax error: %s.", fmt.Sprintf(format, args...))
}

func (b *binder) extend(e syntax.Expr) *expr.Expr {
	field, isField := e.(*syntax.Field)
	switch {
	case !isField && b.catalog == nil:
		return b.syntaxError("a subquery is not allowed here")
	case !isField:
		return b.subquery(e)
	case b.call.parameters[catalog.Fold(field.Name)] == nil:
		return b.syntaxError("no USING or macro declares :%s", field.Name)
	}
	return b.call.parameters[catalog.Fold(field.Name)]
}

// where binds an optional condition on single rows.
func (b *binder) where(condition syntax.Expr) *expr.Expr {
	if condition == nil {
		return nil
	}
	return b.perRow(b.Condition(condition), "A condition on rows")
}

// perRow refuses what needs more than one row.
func (b *binder) perRow(e *expr.Expr, place string) *expr.Expr {
	if e = b.withoutWindow(e, place); e.HasAggregate() {
		return b.Failf(dberr.MisplacedAggregate, "%s cannot hold an aggregate.", place)
	}
	return e
}

func (b *binder) withoutWindow(e *expr.Expr, place string) *expr.Expr {
	if e = b.counted(e); e.Has((*expr.Expr).IsWindow) {
		return b.Failf(dberr.MisplacedWindow, "%s cannot hold a window function; use QUALIFY.", place)
	}
	return e
}

// counted adds e to the statement's size, which aliases could otherwise multiply without bound.
func (b *binder) counted(e *expr.Expr) *expr.Expr {
	if b.size += e.Size(); b.size > MaxStatementNodes || b.planner.Width() > maxPlanColumns {
		return b.Failf(dberr.LimitExceeded, "The statement has more than the limit of %d terms or %d columns.", MaxStatementNodes, maxPlanColumns)
	}
	return e
}

func (b *binder) checkWidth(columns int) {
	if columns > MaxColumns {
		b.Failf(dberr.LimitExceeded, "The statement needs more than the limit of %d columns.", MaxColumns)
	}
}

// intern returns the position of e in a list, and adds it if need be.
func (b *binder) intern(list *[]*expr.Expr, e *expr.Expr) int {
	if i := slices.IndexFunc(*list, e.Equal); i >= 0 {
		return i
	} else if b.checkWidth(len(*list) + 1); b.Err() != nil && len(*list) > 0 {
		return 0
	}
	*list = append(*list, e)
	return len(*list) - 1
}

// compute returns rel with a column for each value. labels, unless nil, name the table's columns that they are for.
func (b *binder) compute(rel *algebra.Rel, values []*expr.Expr, labels []string) (*algebra.Rel, []algebra.ID) {
	var definitions []algebra.Definition
	ids := make([]algebra.ID, len(values))
	for i, value := range values {
		if rel, value = b.attach(rel, value); value.IsCell() && rel.Columns.Has(value.Cell) {
			ids[i] = value.Cell
			continue
		}
		d := algebra.Definition{Value: value}
		if labels != nil {
			d.Label = labels[i]
		}
		d.Column = b.planner.NewColumn(d.Label, value.Type).Cell
		ids[i], definitions = d.Column, append(definitions, d)
	}
	return algebra.Map(rel, definitions), ids
}

// positions finds a list of names among others. None may be missing or repeated.
func (b *binder) positions(names, among []string, owner catalog.Name) []int {
	var found []int
	for _, name := range names {
		switch i := slices.IndexFunc(among, func(other string) bool { return catalog.SameName(name, other) }); {
		case i < 0:
			b.Failf(dberr.NoSuchColumn, "Column %s not found in %s.", name, owner)
		case slices.Contains(found, i):
			b.Failf(dberr.ColumnRepeated, "Column %s is named twice.", name)
		default:
			found = append(found, i)
		}
	}
	return found
}

func (b *binder) columnsOf(t *catalog.Table, names []string) []int {
	return b.positions(names, t.Names(upTo(len(t.Columns))), t.Name)
}

func upTo(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

func overlap(a, b []int) bool {
	return slices.ContainsFunc(a, func(i int) bool { return slices.Contains(b, i) })
}
