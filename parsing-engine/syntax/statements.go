package syntax

import "ampsim/internal/catalog"

// Statement is a pointer to one of the statement types of this package.
type Statement interface{ statement() }

// dml is embedded in the statements that read or change rows, or that steer a transaction.
type dml struct{}

func (dml) statement() {}

// Request is what a client sends at once. Its statements are one transaction.
type Request struct {
	// Using declares the fields of the data that comes with it.
	Using      []Parameter
	Statements []Statement
}

// Parameter is a field of USING, or a macro's parameter.
type Parameter struct {
	ColumnDef
	// ByName is AS DEFERRED BY NAME: the record names a file that holds the value.
	ByName bool
}

// Insert is INSERT with one row of values.
type Insert struct {
	dml
	Table catalog.Name
	// Columns is empty when the values are positional.
	Columns []string
	// Values holds nil where a column takes its default.
	Values []Expr
	// AllFields is INSERT t.*, and DefaultValues is DEFAULT VALUES. Neither has Values.
	AllFields, DefaultValues bool
}

// InsertSelect is INSERT with the rows of a query.
type InsertSelect struct {
	dml
	Table catalog.Name
	// Columns is empty when the query's columns are positional.
	Columns []string
	Query   Query
}

// Assignments is a SET list.
type Assignments struct {
	Columns []string
	// Values has an entry for each of Columns, which is nil for DEFAULT.
	Values []Expr
}

// Update is UPDATE. Its table may be one of From, by name or by alias.
type Update struct {
	dml
	Table TableRef
	From  []FromItem
	Set   Assignments
	Where Expr // nil for all rows
	// Else makes it an upsert.
	Else *Insert
}

// Delete is DELETE. Its table may be one of From, by name or by alias.
type Delete struct {
	dml
	Table TableRef
	From  []FromItem
	Where Expr // nil for all rows
}

// Merge is MERGE.
type Merge struct {
	dml
	Table  TableRef
	Source FromItem
	On     Expr
	// Update or Delete is what WHEN MATCHED does, and Insert what WHEN NOT MATCHED does.
	Update *Assignments
	Delete bool
	Insert *Insert
}

// Locked is a statement under LOCKING modifiers. Statement is nil if they stand alone.
type Locked struct {
	dml
	Locks     []Lock
	Statement Statement
}

// Lock is a LOCKING modifier.
type Lock struct {
	// On is empty for ROW, and has no Table for DATABASE.
	On       catalog.Name
	Severity Severity
}

// Severity is how much a lock keeps from others.
type Severity int

// The severities, weakest first.
const (
	ForAccess Severity = iota
	ForRead
	ForWrite
	ForExclusive
)

// Begin is BEGIN TRANSACTION.
type Begin struct{ dml }

// End is END TRANSACTION.
type End struct{ dml }

// Rollback is ROLLBACK or ABORT.
type Rollback struct {
	dml
	Message *string
	From    []FromItem
	Where   Expr
}

// Exec runs a macro.
type Exec struct {
	dml
	Macro catalog.Name
	// Arguments has no Columns when they are positional. A nil value takes the default.
	Arguments Assignments
}

// SetRow is `SET row.column = value`, in a BEFORE trigger.
type SetRow struct {
	dml
	Row string
	Set Assignments
}

// Explain is EXPLAIN.
type Explain struct {
	dml
	Statement Statement
}

// Show is SHOW.
type Show struct {
	dml
	Kind catalog.Kind
	Name catalog.Name
}

// Help is HELP.
type Help struct {
	dml
	// Topic is a catalog.Kind, COLUMN, INDEX, STATISTICS, SESSION or VOLATILE TABLE.
	Topic string
	// Name has only a Database for a database or a user. Column is empty for all.
	Name   catalog.Name
	Column string
}

// UseDatabase is DATABASE.
type UseDatabase struct {
	ddl
	Name string
}

// SetDateForm is SET SESSION DATEFORM.
type SetDateForm struct {
	ddl
	ANSI bool
}

// SetQueryBand is SET QUERY_BAND.
type SetQueryBand struct {
	dml
	Band           string // empty for NONE
	Update         bool
	ForTransaction bool
}
