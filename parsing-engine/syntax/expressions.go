package syntax

import (
	"ampsim/internal/catalog"
	"ampsim/internal/types"
)

// Expr is a value or a condition: a pointer to one of the expression types of this package.
type Expr interface{ expr() }

// Literal is a constant.
type Literal struct {
	// Kind is Null, Number (any decimal spelling), VarChar, VarByte, Date, Time, Timestamp, Interval, or
	// the integer kind of a hex literal.
	Kind types.Kind
	// Text has no quotes. Hex literals are decoded: to bytes, or to a decimal number.
	Text string
	// Interval is the type of an INTERVAL literal.
	Interval types.Type
}

// Column names a column, or an alias in the select list.
type Column struct {
	Table catalog.Name // as far as it was written
	Name  string
}

// Star is `*` or `t.*` in a select list, and the argument of COUNT(*).
type Star struct{ Table catalog.Name }

// Field is `:name`, a field of an input record.
type Field struct{ Name string }

// Operator is what an Operation does.
type Operator string

// The operators. NOT IN, IS NOT NULL and the like are parsed as Not around the plain form.
const (
	Or             Operator = "OR"  // two or more operands
	And            Operator = "AND" // two or more operands
	Not            Operator = "NOT"
	Equal          Operator = "="
	NotEqual       Operator = "<>"
	Less           Operator = "<"
	LessOrEqual    Operator = "<="
	Greater        Operator = ">"
	GreaterOrEqual Operator = ">="
	IsNull         Operator = "IS NULL"
	Between        Operator = "BETWEEN" // value, low, high
	In             Operator = "IN"      // value, then the list
	Like           Operator = "LIKE"    // value, pattern and perhaps an escape character
	Concat         Operator = "||"      // two or more operands
	Add            Operator = "+"
	Subtract       Operator = "-"
	Multiply       Operator = "*"
	Divide         Operator = "/"
	Modulo         Operator = "MOD"
	Negate         Operator = "unary -"
)

// Operation applies an operator.
type Operation struct {
	Op   Operator
	Args []Expr
}

// Call applies a function. CURRENT_DATE, USER and their like are calls with no arguments.
type Call struct {
	Name string // in upper case
	// Modifier is DISTINCT in an aggregate, the field of EXTRACT, the side of TRIM, or IGNORE NULLS.
	Modifier string
	Args     []Expr
	Over     *Window
}

// Case is CASE. Operand and Else may be nil.
type Case struct {
	Operand Expr
	Whens   []When
	Else    Expr
}

// When is a branch of a Case.
type When struct{ Test, Then Expr }

// Cast is CAST(x AS type), or Teradata's `x (type, attributes)`.
type Cast struct {
	Value Expr
	To    DataType
	Title *string
	Named string
	// Teradata marks the second form, which converts numbers to text by their FORMAT.
	Teradata bool
	// Try is TRYCAST, which gives NULL for a value that does not convert.
	Try bool
}

// Difference is `(x - y) DAY TO SECOND`, an interval of the given type.
type Difference struct {
	X, Y Expr
	Type types.Type
}

// Subquery is a query that gives one value.
type Subquery struct{ Query Query }

// Quantified holds if Values compare by Op with some row of a query. With no Values it is EXISTS.
// IN is Equal, and ALL is parsed as Not around the opposite comparison.
type Quantified struct {
	Op     Operator
	Values []Expr
	Query  Query
}

// tuple is values in parentheses, on their way to a Quantified.
type tuple struct{ values []Expr }

func (*Literal) expr()    {}
func (*Column) expr()     {}
func (*Star) expr()       {}
func (*Field) expr()      {}
func (*Operation) expr()  {}
func (*Call) expr()       {}
func (*Case) expr()       {}
func (*Cast) expr()       {}
func (*Difference) expr() {}
func (*Subquery) expr()   {}
func (*Quantified) expr() {}
func (*RangeN) expr()     {}
func (*CaseN) expr()      {}
func (*tuple) expr()      {}
