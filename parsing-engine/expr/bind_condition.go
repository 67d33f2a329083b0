package expr

import (
	"ampsim/internal/dberr"
	"ampsim/internal/types"
	"ampsim/parsing-engine/syntax"
)

// Condition binds an expression that must be a condition.
func (b *Binder) Condition(e syntax.Expr) *Expr {
	if _, ok := e.(*syntax.Quantified); ok && b.err == nil {
		return b.extended(e)
	}
	if o, ok := e.(*syntax.Operation); ok && b.err == nil {
		switch o.Op {
		case syntax.And, syntax.Or, syntax.Not:
			return b.test(o.Op, each(o.Args, b.Condition)...)
		case syntax.IsNull:
			return b.test(o.Op, b.Value(o.Args[0]))
		case syntax.Like:
			return b.test(o.Op, each(b.Values(o.Args), b.likeOperand)...)
		case syntax.Equal, syntax.NotEqual, syntax.Less, syntax.LessOrEqual, syntax.Greater, syntax.GreaterOrEqual:
			return b.Compare(o.Op, b.Value(o.Args[0]), b.Value(o.Args[1]))
		case syntax.Between:
			v := b.Values(o.Args)
			return b.test(syntax.And, b.Compare(syntax.GreaterOrEqual, v[0], v[1]), b.Compare(syntax.LessOrEqual, v[0], v[2]))
		case syntax.In:
			v := b.Values(o.Args)
			return b.test(syntax.Or, each(v[1:], func(item *Expr) *Expr { return b.Compare(syntax.Equal, v[0], item) })...)
		}
	}
	return b.Failf(dberr.Syntax, "Syntax error: expected a condition, found a value.")
}

func (b *Binder) test(op syntax.Operator, args ...*Expr) *Expr {
	if op == syntax.Or && len(args) == 1 {
		return args[0]
	}
	return b.apply(Op(op), Truth, args...)
}

func (b *Binder) likeOperand(e *Expr) *Expr {
	if !e.Type.IsText() && e.Type.Kind != types.Null {
		return b.Failf(dberr.InvalidOperation, "LIKE needs character strings, not %s.", e.Type)
	}
	return b.text(e)
}

// Compare compares two values, converting them as Teradata would.
func (b *Binder) Compare(op syntax.Operator, x, y *Expr) *Expr {
	b.Ordered(x, y)
	return b.test(op, b.comparable(x, y.Type), b.comparable(y, x.Type))
}

// comparable converts e if Teradata would, to compare it with a value of the other type.
func (b *Binder) comparable(e *Expr, other types.Type) *Expr {
	switch t := e.Type; {
	case t.Kind == types.Null, other.Kind == types.Null:
	case t.Kind == types.Interval && other.Kind == types.Interval && t.InMonths() == other.InMonths():
	case t.Kind == types.Interval && other.IsExact():
		return b.Convert(e, numberType)
	case t.Kind == types.Interval:
		return b.Failf(dberr.InvalidOperation, "%s cannot be compared with %s.", t, other)
	case t.IsText() && other.IsNumeric(), t.Kind == types.Date && other.IsNumeric():
		return b.numeric(e)
	case t.IsText() && other.IsDateTime(), t.Kind == types.Timestamp && other.Kind == types.Date:
		if other.Kind != types.Date {
			other.Scale = types.MaxSecondScale
		}
		return b.Convert(e, other)
	case t.IsBytes() != other.IsBytes(),
		t.Kind == types.Time && other.Kind != types.Time && !other.IsText(),
		t.Kind == types.Timestamp && other.IsNumeric():
		return b.Failf(dberr.InvalidOperation, "%s cannot be compared with %s.", t, other)
	}
	return e
}
