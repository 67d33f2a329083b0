package syntax

import (
	"ampsim/internal/catalog"
	"ampsim/internal/types"
)

// Statement is a pointer to one of the statement types of this package.
type Statement interface{ statement() }

// CreateDatabase is CREATE DATABASE or CREATE USER.
type CreateDatabase struct {
	Name            string
	User            bool
	Owner           string // FROM, or empty
	Perm            int64
	Fallback        *bool
	Password        string
	DefaultDatabase string
}

// ModifyDatabase is MODIFY DATABASE or MODIFY USER.
type ModifyDatabase struct {
	Name string
	User bool
	Perm int64
}

// DropDatabase is DROP DATABASE or DROP USER.
type DropDatabase struct {
	Name string
	User bool
}

// UseDatabase is DATABASE.
type UseDatabase struct{ Name string }

// SetQueryBand is SET QUERY_BAND.
type SetQueryBand struct {
	Band           string // empty for NONE
	Update         bool
	ForTransaction bool
}

// CreateTable is CREATE TABLE.
type CreateTable struct {
	Name           catalog.Name
	Set, Multiset  bool // as stated; both are false by default
	Fallback       *bool
	Columns        []ColumnDef
	Checks         []catalog.Check
	Keys           []Key // PRIMARY KEY and UNIQUE constraints, in order
	PrimaryIndex   *Index
	NoPrimaryIndex bool
}

// ColumnDef defines a column.
type ColumnDef struct {
	Name    string
	Type    DataType
	Title   string
	NotNull bool
	Default string // SQL text, or empty
	// WithDefault is WITH DEFAULT, which stands for the type's own default.
	WithDefault bool
}

// DataType is a type as written. Its Kind is types.Null where a conversion gives only attributes.
type DataType struct {
	types.Type
	// HasCharset and HasCase tell a stated attribute from the default.
	HasCharset, HasCase bool
	// long is LONG VARCHAR, whose length depends on its character set.
	long bool
}

// Key is a PRIMARY KEY or UNIQUE constraint.
type Key struct {
	Columns []string
	Primary bool
}

// Index is an index definition.
type Index struct {
	Columns []string
	Unique  bool
}

// DropTable is DROP TABLE.
type DropTable struct{ Name catalog.Name }

// Insert is INSERT with one row of values.
type Insert struct {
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
	Table catalog.Name
	// Columns is empty when the query's columns are positional.
	Columns []string
	Query   *Select
}

// Update is UPDATE.
type Update struct {
	Table   TableRef
	Columns []string
	// Values has an entry for each of Columns, which is nil for DEFAULT.
	Values []Expr
	Where  Expr // nil for all rows
}

// Begin is BEGIN TRANSACTION.
type Begin struct{}

// End is END TRANSACTION.
type End struct{}

// Rollback is ROLLBACK or ABORT.
type Rollback struct{}

// Delete is DELETE.
type Delete struct {
	From  TableRef
	Where Expr // nil for all rows
}

// TableRef is a table that a statement reads.
type TableRef struct {
	Name  catalog.Name
	Alias string
}

// Select is SELECT.
type Select struct {
	Locks    []Lock
	Distinct bool
	Top      *int
	Items    []SelectItem
	From     *TableRef
	Where    Expr
	GroupBy  []Expr
	Having   Expr
	OrderBy  []OrderItem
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

// SelectItem is an entry of a select list.
type SelectItem struct {
	Expr  Expr
	Alias string
	Text  string // the expression's source
}

// OrderItem is an entry of ORDER BY.
type OrderItem struct {
	Expr       Expr
	Descending bool
	NullsFirst bool
}

func (*CreateDatabase) statement() {}
func (*ModifyDatabase) statement() {}
func (*DropDatabase) statement()   {}
func (*UseDatabase) statement()    {}
func (*SetQueryBand) statement()   {}
func (*CreateTable) statement()    {}
func (*DropTable) statement()      {}
func (*Insert) statement()         {}
func (*InsertSelect) statement()   {}
func (*Update) statement()         {}
func (*Begin) statement()          {}
func (*End) statement()            {}
func (*Rollback) statement()       {}
func (*Delete) statement()         {}
func (*Select) statement()         {}
