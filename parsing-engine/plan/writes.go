package plan

import (
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/row"
	"ampsim/parsing-engine/expr"
)

// Update changes rows.
type Update struct {
	Table *catalog.Table
	Where *expr.Expr
	Hash  *catalog.RowHash
	Set   Assignment
	// Moved is the query for the old rows, if the primary index changes.
	Moved *Query
}

// InsertSelect adds a query's rows.
type InsertSelect struct {
	Table *catalog.Table
	Query *Query
	Set   Assignment
}

// Assignment makes a table's row out of another row. No statement binds one yet.
type Assignment struct{}

// Compile returns the assignment, for one goroutine.
func (Assignment) Compile() (func(row.Row) (row.Row, error), error) {
	return nil, dberr.Unsupported("Assigning from a row")
}

// The statements that bound a transaction.
type (
	Begin    struct{}
	End      struct{}
	Rollback struct{}
)

func (*Update) plan()       {}
func (*InsertSelect) plan() {}
func (*Begin) plan()        {}
func (*End) plan()          {}
func (*Rollback) plan()     {}
