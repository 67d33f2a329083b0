package syntax

import (
	"ampsim/internal/catalog"
	"ampsim/internal/types"
)

// Definition is a statement after which only ET may come in its transaction.
type Definition interface {
	Statement
	definition()
}

type ddl struct{ dml }

func (ddl) definition() {}

// DatabaseOptions holds what CREATE or MODIFY stated, and nil for the rest.
type DatabaseOptions struct {
	Perm            *int64
	Fallback        *bool
	Password        *string
	DefaultDatabase *string
}

// CreateDatabase is CREATE DATABASE or CREATE USER.
type CreateDatabase struct {
	ddl
	DatabaseOptions
	Name  string
	Kind  catalog.Kind
	Owner string // FROM, or empty
}

// ModifyDatabase is MODIFY DATABASE or MODIFY USER.
type ModifyDatabase struct {
	ddl
	DatabaseOptions
	Name string
	Kind catalog.Kind
}

// DropDatabase is DROP DATABASE or DROP USER.
type DropDatabase struct {
	ddl
	Name string
}

// DeleteDatabase is DELETE DATABASE or DELETE USER, which drops all that is in it.
type DeleteDatabase struct {
	ddl
	Name string
}

// Give is GIVE.
type Give struct {
	ddl
	Name, To string
}

// TableElements is the columns and constraints of CREATE TABLE, or those that ALTER TABLE adds.
type TableElements struct {
	Columns []ColumnDef
	Checks  []catalog.Check
	// Keys are the PRIMARY KEY and UNIQUE constraints, in order.
	Keys        []Index
	ForeignKeys []ForeignKey
}

// CreateTable is CREATE TABLE.
type CreateTable struct {
	ddl
	TableElements
	Name           catalog.Name
	Set, Multiset  bool // as stated; both are false by default
	Lifetime       catalog.Lifetime
	PreserveRows   bool
	Fallback       *bool
	PrimaryIndex   *Index
	NoPrimaryIndex bool
	Partitioning   []string
	Indexes        []Index
	// Like or As is the source of CREATE TABLE AS, whose Columns may have no types.
	Like     *catalog.Name
	As       Query
	WithData bool
}

// ColumnDef defines a column.
type ColumnDef struct {
	Name    string
	Type    DataType
	Title   string
	NotNull bool
	// Nullable is set if NULL is stated.
	Nullable bool
	Default  string // SQL text, or empty
	// WithDefault is WITH DEFAULT, which stands for the type's own default.
	WithDefault bool
	// Identity has math.MinInt64 and math.MaxInt64 for bounds that are not stated.
	Identity *catalog.Identity
}

// DataType is a type as written. Its Kind is types.Null where only attributes are given.
type DataType struct {
	types.Type
	// HasCharset and HasCase tell a stated attribute from the default.
	HasCharset, HasCase bool
	// long is LONG VARCHAR, whose length depends on its character set.
	long bool
}

// Index is an index definition, or a constraint that needs one.
type Index struct {
	Name    string
	Columns []string
	Unique  bool
	// Primary marks a PRIMARY KEY constraint.
	Primary bool
}

// ForeignKey is a REFERENCES constraint. With no ParentColumns, it is on the parent's key.
type ForeignKey struct {
	Name          string
	Columns       []string
	Parent        catalog.Name
	ParentColumns []string
	Soft          bool
}

// AlterTable is ALTER TABLE.
type AlterTable struct {
	ddl
	Name     catalog.Name
	Fallback *bool
	// Add may name a column that the table has, to change it.
	Add             TableElements
	DropColumns     []string
	DropConstraints []string
	DropForeignKeys []ForeignKey
	// Renames holds pairs of an old and a new column name.
	Renames [][2]string
}

// CreateIndex is CREATE INDEX.
type CreateIndex struct {
	ddl
	Table   catalog.Name
	Indexes []Index
}

// DropIndex is DROP INDEX. The index has a name or else columns.
type DropIndex struct {
	ddl
	Table catalog.Name
	Index Index
}

// Stored is what the objects that are kept as text have in common.
type Stored struct {
	ddl
	Name    catalog.Name
	Replace bool
	Text    string
}

// CreateView is CREATE VIEW or REPLACE VIEW.
type CreateView struct {
	Stored
	Columns []string
	Locks   []Lock
	Query   Query
}

// CreateMacro is CREATE MACRO or REPLACE MACRO.
type CreateMacro struct {
	Stored
	Parameters []Parameter
	Body       []Statement
}

// Event is a kind of change to rows.
type Event string

// The events.
const (
	OnInsert Event = "INSERT"
	OnUpdate Event = "UPDATE"
	OnDelete Event = "DELETE"
)

// CreateTrigger is CREATE TRIGGER or REPLACE TRIGGER.
type CreateTrigger struct {
	Stored
	Disabled, Before, EachRow bool
	Event                     Event
	// Columns is UPDATE OF.
	Columns []string
	Table   catalog.Name
	Order   int
	// The names that REFERENCING gives, or empty.
	OldRow, NewRow, OldTable, NewTable string
	When                               Expr
	Body                               []Statement
}

// AlterTrigger is ALTER TRIGGER. Name may be a table's, for all its triggers.
type AlterTrigger struct {
	ddl
	Name     catalog.Name
	Disabled bool
}

// CreateJoinIndex is CREATE JOIN INDEX.
type CreateJoinIndex struct {
	Stored
	Query        *Select
	PrimaryIndex []string
}

// Drop drops a table, a view, a macro, a trigger or a join index.
type Drop struct {
	ddl
	Kind catalog.Kind
	Name catalog.Name
	// Temporary drops just the session's instance of a global temporary table, and All every session's too.
	Temporary, All bool
}

// Rename is RENAME.
type Rename struct {
	ddl
	Kind     catalog.Kind
	From, To catalog.Name
}

// Grant is GRANT or REVOKE.
type Grant struct {
	ddl
	Revoke bool
	Rights catalog.Rights
	// On may have one name, which is a database's if there is one so named.
	On catalog.Name
	To []Grantee
	// Option is WITH GRANT OPTION, or GRANT OPTION FOR.
	Option bool
}

// Grantee is a user or a database, and with All those that it owns too.
type Grantee struct {
	Name string
	All  bool
}

// Comment sets a comment, or with no Text reads it.
type Comment struct {
	ddl
	// Name has only a Database for a database or a user.
	Name   catalog.Name
	Column string
	Text   *string
}

// Statistics is COLLECT STATISTICS or DROP STATISTICS.
type Statistics struct {
	ddl
	Drop    bool
	Table   catalog.Name
	Targets []Index
	// Summary collects on no column.
	Summary bool
}
