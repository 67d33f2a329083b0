package syntax

import "ampsim/internal/catalog"

// Query is a *Select, a *Compound or a *With.
type Query interface {
	Statement
	query()
}

func (*Select) query()   {}
func (*Compound) query() {}
func (*With) query()     {}

// Select is SELECT.
type Select struct {
	dml
	Distinct bool
	Top      *Top
	Items    []SelectItem
	From     []FromItem
	Where    Expr
	GroupBy  []Expr
	Having   Expr
	Qualify  Expr
	// Sample is a count of rows, or below 1 a fraction of them.
	Sample  *Literal
	OrderBy []OrderItem
}

// Top is TOP n.
type Top struct {
	Count             *Literal
	Percent, WithTies bool
}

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

// SetOperator joins queries.
type SetOperator string

// The set operators. MINUS is EXCEPT.
const (
	Union     SetOperator = "UNION"
	Intersect SetOperator = "INTERSECT"
	Except    SetOperator = "EXCEPT"
)

// Compound is two or more queries with one set operator between them.
type Compound struct {
	dml
	Op      SetOperator
	All     bool
	Arms    []Query
	OrderBy []OrderItem
}

// With is a query that has named some others.
type With struct {
	dml
	Tables []*Derived
	Query  Query
}

// FromItem is a *TableRef, a *Derived or a *Join.
type FromItem interface{ fromItem() }

func (*TableRef) fromItem() {}
func (*Derived) fromItem()  {}
func (*Join) fromItem()     {}

// TableRef is a table or a view that a statement reads.
type TableRef struct {
	Name  catalog.Name
	Alias string
}

// Derived is a query that stands as a table.
type Derived struct {
	Query   Query
	Alias   string
	Columns []string
}

// Join is a JOIN. A cross join has no On.
type Join struct {
	Left, Right FromItem
	// KeepLeft and KeepRight keep that side's rows that have no match.
	KeepLeft, KeepRight bool
	On                  Expr
}
