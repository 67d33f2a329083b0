// Package catalog defines databases, tables and the hash map. These types are stored in Raft.
package catalog

import (
	"strings"

	"ampsim/internal/types"
)

// Name is a table's qualified name, spelled as the user wrote it.
type Name struct {
	Database string `msgpack:"database"`
	Table    string `msgpack:"table"`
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
func (n Name) Key() string { return Fold(n.Database) + "\x00" + Fold(n.Table) }

// Fold returns the spelling under which identifiers compare.
func Fold(identifier string) string { return strings.ToUpper(identifier) }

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
	User *User `msgpack:"user,omitempty"`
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
}

// Column is one column of a table.
type Column struct {
	Name    string     `msgpack:"name"`
	Type    types.Type `msgpack:"type"`
	Title   string     `msgpack:"title,omitempty"`
	NotNull bool       `msgpack:"not_null,omitempty"`
	// Default is SQL text, or empty for none.
	Default string `msgpack:"default,omitempty"`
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
