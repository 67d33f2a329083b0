// Package plan binds a statement to the catalog: it finds what each name means, checks types and rights,
// and has package algebra make the steps.
package plan

import (
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/row"
	"ampsim/internal/types"
	"ampsim/parsing-engine/algebra"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/step"
	"ampsim/parsing-engine/syntax"
)

// Catalog is the dictionary, as one transaction of one session sees it.
type Catalog interface {
	// Find looks a name up, in database if it names none.
	Find(name catalog.Name, database string) (Entry, error)
	// Permit fails unless the user has a right; or, if an owner is named, unless that can grant it.
	Permit(owner string, right catalog.Rights, on catalog.Name) error
	// Triggers lists a table's enabled ones, and Children the tables that have a foreign key to it.
	Triggers(*catalog.Table) []*catalog.Object
	Children(*catalog.Table) []*catalog.Table
	// Size tells about how many rows a table has.
	Size(*catalog.Table) float64
	// Numbered counts the numbers that a table's identity column has used, and keeps others from taking more.
	Numbered(*catalog.Table) (int64, error)
}

// Entry is a table or an object.
type Entry struct {
	Table  *catalog.Table
	Object *catalog.Object
	// Rows is set for a table of the dictionary, which has none on the AMPs.
	Rows func() (row.Batch, error)
}

// Session is what a statement's meaning depends on, besides the catalog.
type Session = expr.Session

// Call is a statement, and all that gives its names their meaning.
type Call struct {
	Statement syntax.Statement
	Session   Session
	// Database holds the objects that name none. It is the session's, except inside a stored object.
	Database string
	// Owner is the database whose rights count inside a stored object.
	Owner string
	// Anywhere is the slice for rows that no hash places.
	Anywhere int

	parameters map[string]*expr.Expr
	firing     *firing
	depth      int
}

// Program is what a statement does.
type Program struct {
	// Kind is SELECT, INSERT, UPDATE, DELETE, MERGE, ABORT or LOCKING.
	Kind  string
	Locks []algebra.Lock
	Steps []*step.Step
	// FirstSpool is the lowest number of its own spools. Those below belong to the statement that fired it.
	FirstSpool int
	// Columns describes the rows that the last step returns, if it does.
	Columns []Column
	// Counted lists the steps whose rows are those that it changed.
	Counted []*step.Step
	// Empties is set if it leaves a table with no rows.
	Empties *catalog.Table
	// Numbers is set if it takes identity numbers.
	Numbers *Numbering
	// Firings follow the steps, and then Otherwise if they changed no row.
	Firings   []Firing
	Otherwise *Call
}

// Numbering takes a number for each row of a step, or with no step one.
type Numbering struct {
	Table *catalog.Table
	Step  *step.Step
}

// Firing is a trigger's work: its calls are made for each row of a query.
type Firing struct {
	Rows  *Program
	Calls func(row.Row) []Call
}

// Column is a column of a query's result.
type Column struct {
	Name string
	// Title heads the column in a report. It is Name unless a TITLE applies.
	Title string
	Type  types.Type
}

// Bind plans a query or a change.
func Bind(call Call, cat Catalog) (*Program, error) {
	b := newBinder(call, cat)
	b.statement(call.Statement)
	return b.finish()
}

func (b *binder) statement(stmt syntax.Statement) {
	switch stmt := stmt.(type) {
	case *syntax.Locked:
		b.locked(stmt)
	case syntax.Query:
		b.retrieve(b.query(stmt, true))
	case *syntax.Insert:
		b.insert(stmt)
	case *syntax.InsertSelect:
		b.insertSelect(stmt)
	case *syntax.Update:
		b.update(stmt)
	case *syntax.Delete:
		b.delete(stmt)
	case *syntax.Merge:
		b.merge(stmt)
	case *syntax.Rollback:
		b.program.Kind = "ABORT"
		b.enter(b.outermost, true)
		b.from(stmt.From)
		where := b.where(stmt.Where)
		b.run(algebra.Assert(b.filter(b.scope.rel, where), step.Assertion{Never: always, Error: Aborted(stmt)}))
	default:
		b.Fail(dberr.Unsupported("This statement in this place"))
	}
}

// Aborted is the error with which an ABORT or a ROLLBACK ends its transaction.
func Aborted(stmt *syntax.Rollback) *dberr.Error {
	if stmt.Message != nil {
		return dberr.New(dberr.AbortWithCause, "%s", *stmt.Message)
	}
	return dberr.New(dberr.UserAbort, "User-generated transaction ABORT.")
}

func (b *binder) retrieve(r result) {
	b.program.Kind, b.program.Columns = "SELECT", []Column{}
	for _, c := range r.columns {
		b.program.Columns = append(b.program.Columns, Column{c.name, c.title, c.shownType()})
	}
	if b.Err() == nil {
		b.planner.Return(r.rel, r.ids(), r.order, r.top)
	}
}

// Empty plans the deletion of all a table's rows, with no regard to rights, triggers or foreign keys.
func Empty(table *catalog.Table, s Session) (*Program, error) {
	b := newBinder(Call{Session: s}, nil)
	b.planner.Clear(table)
	return b.finish()
}

// Sorted plans a query for all the rows of a table that may be in no catalog, in the order of the first column.
func Sorted(table *catalog.Table, s Session) (*Program, error) {
	b := newBinder(Call{Session: s}, nil)
	from := b.stored(table, syntax.ForAccess, false)
	b.retrieve(result{rel: from.rel, columns: from.columns, order: algebra.Ascending(from.base.IDs[:1])})
	return b.finish()
}
