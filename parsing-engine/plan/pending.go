package plan

import (
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/record"
	"ampsim/internal/row"
	"ampsim/internal/types"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/syntax"
)

// Bind checks a statement against the catalog and plans it.
func Bind(stmt syntax.Statement, cat Catalog, s Session) (Plan, error) {
	return nil, dberr.Unsupported("Binding")
}

// Load is what an AMP needs to turn the records of a FastLoad into rows.
type Load struct {
	Table  *catalog.Table `msgpack:"table"`
	Layout record.Layout  `msgpack:"layout"`
	// Targets has an entry for each column of the table.
	Targets []record.Target `msgpack:"targets"`
	Rules   types.Rules     `msgpack:"rules"`
	Checks  Checks          `msgpack:"checks,omitempty"`
}

// BindLoad plans a FastLoad INSERT. For `INSERT t.*`, the layout's fields are the table's columns.
func BindLoad(ins *syntax.Insert, table *catalog.Table, layout record.Layout, s Session) (*Load, error) {
	return nil, dberr.Unsupported("Binding")
}

// Checks are a table's CHECK constraints, bound to its rows.
type Checks []Check

// Check is a bound CHECK constraint.
type Check struct {
	// Column is the column that the constraint was written on, or else the first that it reads.
	Column    string     `msgpack:"column"`
	Condition *expr.Expr `msgpack:"condition"`
}

// Compile returns a test, for one goroutine, that gives the Column of the first check that a row fails.
func (checks Checks) Compile() (func(row.Row) (column string, ok bool), error) {
	return nil, dberr.Unsupported("Binding")
}
