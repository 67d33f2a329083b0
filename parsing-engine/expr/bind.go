package expr

import (
	"slices"
	"time"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/types"
	"ampsim/parsing-engine/syntax"
)

// MaxNodes is the largest expression, once its aliases, IN lists and the like are written out.
const MaxNodes = 100_000

// Session is what an expression's meaning depends on, besides its names.
type Session struct {
	User, Database string
	Number         int
	Now            time.Time
	Rules          types.Rules
	HashMap        catalog.HashMap
	// DefaultLatin makes a string type LATIN unless it is declared UNICODE.
	DefaultLatin bool
}

// Binder gives expressions their types, and makes every conversion explicit.
//
// Its first failure sticks: from then on it yields NULL, so a caller asks Err when it is done.
type Binder struct {
	Session
	// Resolve gives the meaning of a column's name. If it is nil, no name has one.
	Resolve func(*syntax.Column) *Expr
	// Extend binds what depends on the statement around it: a field, or a subquery. It may be nil.
	Extend func(syntax.Expr) *Expr
	// ReadClock is set when an expression takes the date or the time.
	ReadClock bool
	err       error
}

// Null is a bare NULL, and Truth the type of a condition.
var (
	Null  = Constant(types.Type{}, types.Value{})
	Truth = types.Type{Kind: types.ByteInt}
)

var (
	numberType  = types.Type{Kind: types.Number, Precision: types.MaxPrecision, Floating: true}
	dateType    = types.Type{Kind: types.Date}
	integerType = types.Type{Kind: types.Integer}
	bigIntType  = types.Type{Kind: types.BigInt}
	floatType   = types.Type{Kind: types.Float}
)

// Err returns the first failure.
func (b *Binder) Err() error { return b.err }

// Fail records err, unless it is nil or the binder has failed already, and returns a NULL.
func (b *Binder) Fail(err error) *Expr {
	if b.err == nil {
		b.err = err
	}
	return Null
}

// Amend rewords the failure, if there has been one.
func (b *Binder) Amend(reword func(error) error) {
	if b.err != nil {
		b.err = reword(b.err)
	}
}

// Failf is Fail for a new error.
func (b *Binder) Failf(code dberr.Code, format string, args ...any) *Expr {
	return b.Fail(dberr.New(code, format, args...))
}

// Value binds an expression that must not be a condition.
func (b *Binder) Value(e syntax.Expr) *Expr {
	if b.err != nil {
		return Null
	}
	switch e := e.(type) {
	case *syntax.Literal:
		return b.literal(e)
	case *syntax.Column:
		if b.Resolve == nil {
			return b.Failf(dberr.NoSuchColumn, "Column %s not found: only constants are allowed here.", e.Name)
		}
		return b.Resolve(e)
	case *syntax.Field, *syntax.Subquery:
		return b.extended(e)
	case *syntax.Difference:
		return b.difference(e)
	case *syntax.RangeN:
		return b.rangeN(e)
	case *syntax.CaseN:
		return b.caseN(e)
	case *syntax.Call:
		return b.call(e)
	case *syntax.Case:
		return b.caseExpr(e)
	case *syntax.Cast:
		return b.cast(e)
	case *syntax.Operation:
		return b.operation(e)
	}
	return b.Failf(dberr.Syntax, "Syntax error: expected one value, found *, a list or a condition.")
}

func (b *Binder) extended(e syntax.Expr) *Expr {
	if b.Extend == nil {
		return b.Failf(dberr.Syntax, "Syntax error: neither a :field nor a subquery is allowed here.")
	}
	return b.Extend(e)
}

// Ordered fails unless the values can be compared, sorted and hashed.
func (b *Binder) Ordered(values ...*Expr) {
	for _, e := range values {
		if e.Type.Large {
			b.Failf(dberr.MisplacedLOB, "A CLOB or BLOB cannot be compared, sorted, grouped or hashed; CAST it first.")
		}
	}
}

// Values binds a list of values.
func (b *Binder) Values(list []syntax.Expr) []*Expr { return each(list, b.Value) }

func each[T any](list []T, f func(T) *Expr) []*Expr {
	results := make([]*Expr, len(list))
	for i, item := range list {
		results[i] = f(item)
	}
	return results
}

// node applies n to args, and works the result out now if they are all constants.
func (b *Binder) node(n Node, args ...*Expr) *Expr {
	e := n.With(args...)
	switch {
	case b.err != nil:
		return Null
	case e.Size() > MaxNodes:
		return b.Failf(dberr.LimitExceeded, "An expression has more than the limit of %d terms.", MaxNodes)
	case e.IsAggregate() || e.IsWindow() || e.Op == opRandom || slices.ContainsFunc(args, func(arg *Expr) bool { return arg.Op != opConstant }):
		return e
	}
	// A failure waits for evaluation, which a CASE may never reach.
	if v, err := e.Evaluate(); err == nil {
		return Constant(e.Type, v)
	}
	return e
}

func (b *Binder) apply(op Op, t types.Type, args ...*Expr) *Expr {
	return b.node(Node{Op: op, Type: t}, args...)
}

// Evaluate returns the value of an expression that reads no cells.
func (e *Expr) Evaluate() (types.Value, error) {
	p, err := Compile(e)
	if err != nil {
		return types.Value{}, err
	}
	v := p.Value(0)
	return v, p.Err()
}

// Convert returns e as an assignment to type t would make it.
func (b *Binder) Convert(e *Expr, t types.Type) *Expr { return b.convert(opCast, e, t) }

func (b *Binder) convert(op Op, e *Expr, t types.Type) *Expr {
	if e.Type == t {
		return e
	}
	if _, err := newCast(op, e.Type, t, b.Rules); err != nil {
		return b.Fail(err)
	}
	return b.node(Node{Op: op, Type: t, Rules: b.Rules}, e)
}

func (b *Binder) cast(c *syntax.Cast) *Expr {
	e, stated := b.Value(c.Value), c.To
	from := e.Type
	if stated.Kind == types.Null {
		if !from.IsText() && (stated.HasCase || stated.HasCharset || stated.Uppercase) {
			return b.Failf(dberr.InvalidOperation, "Only a character string has a case or a character set, not %s.", from)
		}
		attributes := stated.Type
		stated.Type = from
		stated.Latin, stated.CaseSpecific, stated.Uppercase = attributes.Latin, attributes.CaseSpecific, attributes.Uppercase || from.Uppercase
		if attributes.Format != "" {
			stated.Format = attributes.Format
		}
	}
	to := stated.Resolve(from.Latin || !from.IsText() && b.DefaultLatin)
	if to.IsText() && !stated.HasCase {
		to.CaseSpecific = from.CaseSpecific
	}
	if to.Kind == types.Null {
		return e
	}
	result := to
	if to.IsText() && !from.IsText() {
		result.Format = "" // it said how to write the text, and is no format for a string
	}
	if c.To.Kind != types.Null {
		b.Fail(result.Validate())
	} else if c.To.Format != "" {
		_, err := types.NewFormatter(result, b.Rules)
		b.Fail(err)
	}
	op := opExplicitCast
	if c.Teradata {
		op = opCast
	} else if c.Try {
		op, e = opTryCast, b.text(e)
	}
	return b.Convert(b.convert(op, e, to), result)
}

// numeric returns e as a number: text is read as FLOAT, and a DATE is its integer.
func (b *Binder) numeric(e *Expr) *Expr {
	switch {
	case e.Type.IsNumeric():
		return e
	case e.Type.Kind == types.Date, e.Type.Kind == types.Null:
		return b.Convert(e, integerType)
	}
	return b.Convert(e, floatType)
}

// text returns e as a character string, written in its format.
func (b *Binder) text(e *Expr) *Expr {
	t := types.Type{Kind: types.VarChar, Length: 1}
	if e.Type.IsText() {
		return e
	} else if e.Type.Kind != types.Null {
		format, err := types.NewFormatter(e.Type, b.Rules)
		if err != nil {
			return b.Fail(err)
		}
		t.Length = format.Width()
	}
	return b.Convert(e, t)
}

// textOrBytes is text, but leaves a byte string as it is.
func (b *Binder) textOrBytes(e *Expr) *Expr {
	if e.Type.IsBytes() {
		return e
	}
	return b.text(e)
}
