// Package catalog defines databases, their objects, rights and the hash map. These types are stored in Raft.
package catalog

import (
	"slices"
	"strings"

	"ampsim/internal/types"
)

// Name is a table's qualified name, spelled as the user wrote it.
type Name struct {
	Database string `msgpack:"database"`
	Table    string `msgpack:"table"`
	// Session is set for a temporary table, which only that session sees.
	Session string `msgpack:"session,omitempty"`
}

func (n Name) String() string {
	if n.Database == "" {
		return n.Table
	}
	return n.Database + "." + n.Table
}

// In qualifies the name with database, unless it has one already.
func (n Name) In(database string) Name {
	if n.Database == "" {
		n.Database = database
	}
	return n
}

// Key is equal for names of the same table.
func (n Name) Key() string { return Fold(n.Database) + "\x00" + Fold(n.Table) + "\x00" + n.Session }

// Fold returns the spelling under which identifiers compare.
func Fold(identifier string) string { return strings.ToUpper(identifier) }

// SameName reports whether two identifiers are one.
func SameName(a, b string) bool { return strings.EqualFold(a, b) }

// Unlimited is the PERM of DBC and of databases made on the spot.
const Unlimited = -1

// Database is a database or a user.
type Database struct {
	Name  string `msgpack:"name"`
	Owner string `msgpack:"owner,omitempty"`
	// Perm is its space in bytes over all AMPs, less what it gave to the databases that it owns.
	Perm int64 `msgpack:"perm"`
	// Fallback is the default for its tables.
	Fallback bool `msgpack:"fallback,omitempty"`
	// User is set when the database can log on.
	User  *User `msgpack:"user,omitempty"`
	About About `msgpack:"about"`
}

// User is what a logon needs. A user with no password hash is open to holders of the cluster's secret.
type User struct {
	Salt            []byte `msgpack:"salt,omitempty"`
	PasswordHash    []byte `msgpack:"password_hash,omitempty"`
	DefaultDatabase string `msgpack:"default_database,omitempty"`
}

// TableID names a table's rows on the AMPs. It is never reused.
type TableID uint64

// Table is a table's definition.
type Table struct {
	ID      TableID  `msgpack:"id"`
	Name    Name     `msgpack:"name"`
	Columns []Column `msgpack:"columns"`
	// PrimaryIndex lists positions in Columns. It is empty for a NoPI table.
	PrimaryIndex []int `msgpack:"primary_index,omitempty"`
	// Unique makes the primary index a UPI.
	Unique   bool    `msgpack:"unique,omitempty"`
	Multiset bool    `msgpack:"multiset,omitempty"`
	Fallback bool    `msgpack:"fallback,omitempty"`
	Checks   []Check `msgpack:"checks,omitempty"`
	// IndexName is that of the primary index, if it has one.
	IndexName string `msgpack:"index_name,omitempty"`
	// Partitioning has the SQL text of each level.
	Partitioning []string     `msgpack:"partitioning,omitempty"`
	Indexes      []Index      `msgpack:"indexes,omitempty"`
	ForeignKeys  []ForeignKey `msgpack:"foreign_keys,omitempty"`
	Lifetime     Lifetime     `msgpack:"lifetime,omitempty"`
	// PreserveRows keeps a temporary table's rows past the end of a transaction.
	PreserveRows bool `msgpack:"preserve_rows,omitempty"`
	// Statistics lists the columns that they were collected on, with commas between.
	Statistics []string `msgpack:"statistics,omitempty"`
	About      About    `msgpack:"about"`
}

// Lifetime is how long a table's rows last.
type Lifetime string

// The lifetimes. A global temporary table has an instance for each session that uses it.
const (
	Permanent       Lifetime = ""
	Volatile        Lifetime = "VOLATILE"
	GlobalTemporary Lifetime = "GLOBAL TEMPORARY"
)

// Column is one column of a table.
type Column struct {
	Name    string     `msgpack:"name"`
	Type    types.Type `msgpack:"type"`
	Title   string     `msgpack:"title,omitempty"`
	NotNull bool       `msgpack:"not_null,omitempty"`
	// Default is SQL text, or empty for none.
	Default  string    `msgpack:"default,omitempty"`
	Identity *Identity `msgpack:"identity,omitempty"`
	Comment  string    `msgpack:"comment,omitempty"`
}

// Identity is how a column numbers its rows.
type Identity struct {
	// Always replaces the value that a row brings.
	Always    bool  `msgpack:"always,omitempty"`
	Start     int64 `msgpack:"start"`
	Increment int64 `msgpack:"increment"`
	Min       int64 `msgpack:"min"`
	Max       int64 `msgpack:"max"`
	Cycle     bool  `msgpack:"cycle,omitempty"`
}

// Value returns the number that follows so many others, unless they have run out.
func (id *Identity) Value(used int64) (n int64, ok bool) {
	from, to, step := uint64(id.Min), uint64(id.Max), uint64(id.Increment)
	first, whole := (to-uint64(id.Start))/step, (to-from)/step
	if id.Increment < 0 {
		first, whole, from = (uint64(id.Start)-from)/-step, (to-from)/-step, to
	}
	if uint64(used) <= first {
		return id.Start + used*id.Increment, true
	}
	return int64(from + (uint64(used)-first-1)%max(whole+1, whole)*step), id.Cycle
}

// Check is a CHECK constraint, kept as SQL text so that stored tables outlive changes to plans.
type Check struct {
	Name      string `msgpack:"name,omitempty"`
	Condition string `msgpack:"condition"`
	// Column is set when the constraint was written on a column.
	Column string `msgpack:"column,omitempty"`
}

// NoPI reports whether the table has no primary index.
func (t *Table) NoPI() bool { return len(t.PrimaryIndex) == 0 }

// Types returns the type of each column.
func (t *Table) Types() []types.Type {
	all := make([]types.Type, len(t.Columns))
	for i, c := range t.Columns {
		all[i] = c.Type
	}
	return all
}

// Find returns the position of a column, or -1.
func (t *Table) Find(column string) int {
	return slices.IndexFunc(t.Columns, func(c Column) bool { return SameName(c.Name, column) })
}

// Names returns those of some columns.
func (t *Table) Names(positions []int) []string {
	names := make([]string, len(positions))
	for i, position := range positions {
		names[i] = t.Columns[position].Name
	}
	return names
}

// IdentityColumn returns its position, or -1.
func (t *Table) IdentityColumn() int {
	return slices.IndexFunc(t.Columns, func(c Column) bool { return c.Identity != nil })
}

// HasLOB reports whether a column is a CLOB or BLOB.
func (t *Table) HasLOB() bool {
	return slices.ContainsFunc(t.Columns, func(c Column) bool { return c.Type.Large })
}

// Clone returns a definition whose lists can be changed.
func (t *Table) Clone() *Table {
	c := *t
	c.Columns, c.Checks, c.Indexes = slices.Clone(t.Columns), slices.Clone(t.Checks), slices.Clone(t.Indexes)
	c.ForeignKeys, c.Statistics = slices.Clone(t.ForeignKeys), slices.Clone(t.Statistics)
	return &c
}
