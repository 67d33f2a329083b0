// Package plan binds a statement to the catalog, and gives what the coordinator and the AMPs must do.
package plan

import (
	"ampsim/internal/catalog"
	"ampsim/internal/row"
	"ampsim/internal/types"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/syntax"
)

// Catalog finds tables by their qualified names.
type Catalog interface {
	Table(name catalog.Name) (*catalog.Table, error)
}

// Session is what a statement's meaning depends on, besides the catalog.
type Session = expr.Session

// Plan is a pointer to one of the plan types of this package. Every name in it is qualified.
type Plan interface{ plan() }

// CreateDatabase makes a database, or a user if Database.User is set.
type CreateDatabase struct {
	// Database is owned by the session's user unless the statement said FROM.
	Database catalog.Database
	// Password is in the clear: the caller fills in the user's salt and hash.
	Password string
	// FallbackStated is false where the database takes the site's default.
	FallbackStated bool
}

// DropDatabase removes a database or a user.
type DropDatabase syntax.DropDatabase

// ModifyDatabase changes the space of a database or a user.
type ModifyDatabase syntax.ModifyDatabase

// UseDatabase changes the session's default database.
type UseDatabase syntax.UseDatabase

// SetQueryBand labels the session or its transaction.
type SetQueryBand syntax.SetQueryBand

// CreateTable makes a table.
type CreateTable struct {
	// Table is valid, and has no ID yet.
	Table catalog.Table
	// FallbackStated is false where the table takes its database's default.
	FallbackStated bool
}

// DropTable removes a table, which may not exist.
type DropTable struct{ Name catalog.Name }

// Insert adds a row that has the table's types and meets its constraints, uniqueness aside.
type Insert struct {
	Table *catalog.Table
	Row   row.Row
}

// InsertSelect adds a row for each row of a query.
type InsertSelect struct {
	Table *catalog.Table
	Query *Query
	// Set reads the query's result.
	Set Assignment
}

// Update replaces rows.
type Update struct {
	Table *catalog.Table
	// Where and Hash are as in Delete.
	Where *expr.Expr
	Hash  *catalog.RowHash
	// Set reads the old row.
	Set Assignment
	// Moved is nil unless a primary index column is assigned. Then it gives the whole old rows that match.
	Moved *Query
}

// Begin opens a transaction, or a level within the open one.
type Begin syntax.Begin

// End closes a level of the open transaction, and commits it if that is the last.
type End syntax.End

// Rollback undoes the open transaction.
type Rollback syntax.Rollback

// Delete removes rows.
type Delete struct {
	Table *catalog.Table
	// Where is nil for all rows. expr.Predicate compiles it.
	Where *expr.Expr
	// Hash is set when only rows with that row hash can match.
	Hash *catalog.RowHash
}

// Query reads rows: each AMP runs AMPStep over its rows of Table, and the coordinator runs FinalStep
// with one input for each AMP's output.
type Query struct {
	// Table is nil for a SELECT without FROM, which has only a FinalStep, with no inputs.
	Table *catalog.Table
	// Access is LOCKING … FOR ACCESS.
	Access bool
	// ForWrite is LOCKING … FOR WRITE or EXCLUSIVE. It excludes Access.
	ForWrite bool
	// WholeTable asks for a lock on the table even where Hash is set.
	WholeTable bool
	// Hash is set when only rows with that row hash can match, so that one AMP is enough.
	Hash      *catalog.RowHash
	Columns   []Column
	AMPStep   Step
	FinalStep Step
}

// Column is a column of a query's result.
type Column struct {
	Name string `msgpack:"name"`
	// Title heads the column in a report. It is Name unless a TITLE applies.
	Title string     `msgpack:"title"`
	Type  types.Type `msgpack:"type"`
}

func (*CreateDatabase) plan() {}
func (*DropDatabase) plan()   {}
func (*ModifyDatabase) plan() {}
func (*UseDatabase) plan()    {}
func (*SetQueryBand) plan()   {}
func (*CreateTable) plan()    {}
func (*DropTable) plan()      {}
func (*Insert) plan()         {}
func (*InsertSelect) plan()   {}
func (*Update) plan()         {}
func (*Begin) plan()          {}
func (*End) plan()            {}
func (*Rollback) plan()       {}
func (*Delete) plan()         {}
func (*Query) plan()          {}
