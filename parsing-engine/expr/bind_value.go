package expr

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"ampsim/internal/dberr"
	"ampsim/internal/row"
	"ampsim/internal/types"
	"ampsim/parsing-engine/syntax"
)

// clockTail finds the fraction and the zone of a TIME or TIMESTAMP literal.
var clockTail = regexp.MustCompile(`:\d\d(?:\.(\d*))?\s*([+-]\d\d?:\d\d)?\s*$`)

func (b *Binder) literal(l *syntax.Literal) *Expr {
	t := types.Type{Kind: l.Kind}
	switch {
	case l.Kind == types.Null:
		return Null
	case len(l.Text) > types.MaxLength:
		return b.Failf(dberr.LimitExceeded, "A literal is longer than the limit of %d bytes.", types.MaxLength)
	case t.IsInteger():
		n, _ := strconv.ParseInt(l.Text, 10, 64) // the parser wrote it
		return Constant(t, types.NewInt(n))
	case l.Kind == types.Number:
		v, t, err := types.ParseNumber(l.Text)
		if err != nil {
			return b.Fail(err)
		}
		return Constant(t, v)
	case l.Kind == types.VarByte:
		t.Length = len(l.Text)
		return Constant(t, types.NewBytes([]byte(l.Text)))
	case !utf8.ValidString(l.Text):
		return b.Failf(dberr.Untranslatable, "A string is not valid UTF-8.")
	case l.Kind == types.VarChar:
		return Text(l.Text)
	case l.Kind == types.Interval:
		t = intervalOf(l)
	case l.Kind == types.Date:
		t.Format = "YYYY-MM-DD"
	default:
		if tail := clockTail.FindStringSubmatch(l.Text); tail != nil {
			t.Scale, t.WithZone = min(len(tail[1]), types.MaxSecondScale), tail[2] != ""
		}
	}
	e := b.Convert(Text(l.Text), t)
	if _, err := e.Evaluate(); err != nil {
		return b.Fail(err)
	}
	return e
}

// intervalOf gives a literal's type as many digits as its text has.
func intervalOf(l *syntax.Literal) types.Type {
	t, text := l.Interval, strings.TrimLeft(l.Text, "+- ")
	t.Precision = min(max(t.Precision, len(text)-len(strings.TrimLeft(text, "0123456789"))), types.MaxIntervalPrecision)
	_, fraction, _ := strings.Cut(text, ".")
	t.Scale = min(t.Scale, len(fraction))
	return t
}

// Text returns a string constant.
func Text(s string) *Expr {
	return Constant(types.Type{Kind: types.VarChar, Length: utf8.RuneCountInString(s)}, types.NewString(s))
}

// Integer returns an INTEGER constant.
func Integer(n int) *Expr { return Constant(integerType, types.NewInt(int64(n))) }

func (b *Binder) operation(o *syntax.Operation) *Expr {
	switch _, arithmetic := arithmeticOperators[Op(o.Op)]; {
	case arithmetic:
		return b.Calculate(o.Op, b.Value(o.Args[0]), b.Value(o.Args[1]))
	case o.Op == syntax.Negate:
		return b.signChange(Op(o.Op), b.Value(o.Args[0]))
	case o.Op == syntax.Concat:
		return b.concat(b.Values(o.Args))
	}
	return b.Failf(dberr.Syntax, "Syntax error: %s makes a condition, which is not a value; put it in a CASE.", o.Op)
}

// Calculate applies an arithmetic operator.
func (b *Binder) Calculate(op syntax.Operator, x, y *Expr) *Expr {
	if x.Type.Kind == types.Interval || y.Type.Kind == types.Interval {
		return b.intervalArithmetic(op, x, y)
	}
	if op == syntax.Add && y.Type.Kind == types.Date {
		x, y = y, x
	}
	switch xDate, yDate := x.Type.Kind == types.Date, y.Type.Kind == types.Date; {
	case op == syntax.Subtract && x.Type.Kind >= types.Time && x.Type.Kind == y.Type.Kind:
		return b.Failf(dberr.InvalidOperation, "Two values of %s subtract only to an interval, as in (a - b) DAY(4) TO SECOND.", x.Type.Kind)
	case op == syntax.Subtract && xDate && yDate:
		return b.apply(Op(op), integerType, x, y)
	case (op == syntax.Add || op == syntax.Subtract) && xDate && !yDate:
		return b.apply(Op(op), types.Type{Kind: types.Date}, x, b.Convert(y, integerType))
	}
	x, y = b.numeric(x), b.numeric(y)
	t, err := types.ResultType(arithmeticOperators[Op(op)], x.Type, y.Type)
	b.Fail(err)
	return b.apply(Op(op), t, x, y)
}

func (b *Binder) signChange(op Op, e *Expr) *Expr {
	if e.Type.Kind == types.Interval {
		negated := b.node(Node{Op: opScale, Type: e.Type, Modifier: string(syntax.Multiply)}, e, Integer(-1))
		if op == "ABS" {
			return b.apply("GREATEST", e.Type, e, negated)
		}
		return negated
	}
	e = b.numeric(e)
	t := e.Type
	t.Format = ""
	return b.apply(op, t, e)
}

// stringType returns the varying type that holds any of the given strings.
func stringType(parts ...*Expr) types.Type {
	t := types.Type{Kind: types.VarChar, Latin: true}
	for _, part := range parts {
		t.Length = max(t.Length, part.Type.Length)
		t.Latin, t.Large = t.Latin && part.Type.Latin, t.Large || part.Type.Large
		t.CaseSpecific = t.CaseSpecific || part.Type.CaseSpecific
		if part.Type.IsBytes() {
			t.Kind = types.VarByte
		}
	}
	return t
}

func (b *Binder) concat(parts []*Expr) *Expr {
	t := stringType(parts...)
	t.Length = 0
	for i, part := range parts {
		if !t.IsBytes() {
			parts[i] = b.text(part)
		} else if !part.Type.IsBytes() {
			parts[i] = b.Convert(part, types.Type{Kind: types.VarByte})
		}
		t.Length += parts[i].Type.Length
	}
	if t.Large {
		t.Length = min(t.Length, row.MaxLargeSize)
	} else {
		t.Length = min(t.Length, types.MaxLength)
	}
	return b.apply(Op(syntax.Concat), t, parts...)
}

func (b *Binder) caseExpr(c *syntax.Case) *Expr {
	condition := b.Condition
	if c.Operand != nil {
		operand := b.Value(c.Operand)
		condition = func(e syntax.Expr) *Expr { return b.Compare(syntax.Equal, operand, b.Value(e)) }
	}
	otherwise := Null
	if c.Else != nil {
		otherwise = b.Value(c.Else)
	}
	results, t := b.Unify(append(each(c.Whens, func(w syntax.When) *Expr { return b.Value(w.Then) }), otherwise))
	var args []*Expr
	for i, when := range c.Whens {
		args = append(args, condition(when.Test), results[i])
	}
	return b.apply(opCase, t, append(args, results[len(c.Whens)])...)
}

// Unify converts the results of a CASE or a COALESCE to the one type that holds them all.
func (b *Binder) Unify(results []*Expr) ([]*Expr, types.Type) {
	if slices.ContainsFunc(results, func(e *Expr) bool { return e.Type.IsText() }) {
		for i, e := range results {
			if e.Type.IsNumeric() {
				results[i] = b.text(e)
			}
		}
	}
	widest := Null
	for _, e := range results {
		t, ok := commonType(widest, e)
		if !ok {
			b.Failf(dberr.TypeMismatch, "The results of a CASE or COALESCE mix %s and %s.", widest.Type, e.Type)
		}
		widest = Constant(t, types.Value{})
	}
	return each(results, func(e *Expr) *Expr { return b.Convert(e, widest.Type) }), widest.Type
}

func commonType(x, y *Expr) (t types.Type, ok bool) {
	a, b := x.Type, y.Type
	t = types.Type{Kind: max(a.Kind, b.Kind), Scale: max(a.Scale, b.Scale)}
	switch {
	case a == b, b.Kind == types.Null:
		return a, true
	case a.Kind == types.Null:
		return b, true
	case a.IsText() && b.IsText(), a.IsBytes() && b.IsBytes():
		return stringType(x, y), true
	case a.Kind == types.Interval && b.Kind == a.Kind && a.InMonths() == b.InMonths():
		t.From, t.To, t.Precision = min(a.From, b.From), max(a.To, b.To), types.MaxIntervalPrecision
	case a.IsDateTime() && a.Kind == b.Kind:
		t.WithZone, t.Format = a.WithZone || b.WithZone, a.Format
		if t.Kind != types.Date {
			t.Format = "" // it may not show the wider type
		}
	case !a.IsNumeric() || !b.IsNumeric():
		return a, false
	case t.Kind == types.Decimal:
		t.Precision = min(t.Scale+max(a.Digits()-a.Scale, b.Digits()-b.Scale), types.MaxPrecision)
	default:
		t.Scale, t.Floating = 0, t.Kind == types.Number
	}
	return t, true
}
