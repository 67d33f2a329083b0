package catalog

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"
)

// Kind is a kind of object, as SQL names it.
type Kind string

// The kinds. All but databases and users share one set of names.
const (
	TableKind     Kind = "TABLE"
	ViewKind      Kind = "VIEW"
	MacroKind     Kind = "MACRO"
	TriggerKind   Kind = "TRIGGER"
	JoinIndexKind Kind = "JOIN INDEX"
	DatabaseKind  Kind = "DATABASE"
	UserKind      Kind = "USER"
)

// Noun returns the kind in lower case.
func (k Kind) Noun() string { return strings.ToLower(string(k)) }

// About is what the dictionary tells of anything that is created.
type About struct {
	Creator     string `msgpack:"creator,omitempty"`
	UnixCreated int64  `msgpack:"unix_created,omitempty"`
	UnixAltered int64  `msgpack:"unix_altered,omitempty"`
	Comment     string `msgpack:"comment,omitempty"`
}

// Object is a view, a macro, a trigger or a join index. It is kept as SQL text, which outlives changes to plans.
type Object struct {
	Name Name   `msgpack:"name"`
	Kind Kind   `msgpack:"kind"`
	Text string `msgpack:"text"`
	// Database is where the names in Text are that name none.
	Database string `msgpack:"database"`
	// Columns are a view's as they were when it was made, or a macro's parameters.
	Columns []Column `msgpack:"columns,omitempty"`
	// On is the table of a trigger or a join index.
	On       Name `msgpack:"on,omitempty"`
	Disabled bool `msgpack:"disabled,omitempty"`
	// Serial orders the objects by when they were made.
	Serial uint64 `msgpack:"serial"`
	About  About  `msgpack:"about"`
}

// Rights is a set of access rights. The bits are stored on disk.
type Rights uint32

// The rights, in the order of RightNames.
const (
	Select Rights = 1 << iota
	Insert
	Update
	Delete
	Execute
	References
	IndexRight
	Statistics
	Show
	CreateTable
	DropTable
	CreateView
	DropView
	CreateMacro
	DropMacro
	CreateTrigger
	DropTrigger
	CreateDatabase
	DropDatabase
	CreateUser
	DropUser
	AllRights Rights = 1<<iota - 1
)

// RightNames has the name of each bit of Rights.
var RightNames = []string{
	"SELECT", "INSERT", "UPDATE", "DELETE", "EXECUTE", "REFERENCES", "INDEX", "STATISTICS", "SHOW", "CREATE TABLE", "DROP TABLE",
	"CREATE VIEW", "DROP VIEW", "CREATE MACRO", "DROP MACRO", "CREATE TRIGGER", "DROP TRIGGER",
	"CREATE DATABASE", "DROP DATABASE", "CREATE USER", "DROP USER",
}

// String names the first right in the set.
func (r Rights) String() string { return RightNames[bits.TrailingZeros32(uint32(r))] }

// Rights returns those that it takes to create and to drop something of this kind.
func (k Kind) Rights() (create, drop Rights) {
	if k == JoinIndexKind {
		k = TableKind
	}
	create = 1 << slices.Index(RightNames, "CREATE "+string(k))
	return create, create << 1
}

// Public is the grantee that stands for every user.
const Public = "PUBLIC"

// Grant is the rights that one user or database holds on one object, or on a database if On names no table.
type Grant struct {
	To     string `msgpack:"to"`
	On     Name   `msgpack:"on"`
	Rights Rights `msgpack:"rights"`
	// Grantable is those held WITH GRANT OPTION.
	Grantable Rights `msgpack:"grantable,omitempty"`
	// Inherited is TO ALL, which also gives them to whatever the holder owns.
	Inherited bool `msgpack:"inherited,omitempty"`
}

// Key is equal for grants to the same holder on the same object.
func (g Grant) Key() string {
	return fmt.Sprintf("%s\x00%t\x00%s", Fold(g.To), g.Inherited, g.On.Key())
}
