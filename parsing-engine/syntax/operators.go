package syntax

import (
	"slices"

	"ampsim/internal/types"
	"ampsim/parsing-engine/scan"
)

// The rules run from the loosest operator to the tightest.

var (
	comparisons = map[string]Operator{
		"=": Equal, "EQ": Equal, "<>": NotEqual, "^=": NotEqual, "NE": NotEqual, "<": Less, "LT": Less,
		"<=": LessOrEqual, "LE": LessOrEqual, ">": Greater, "GT": Greater, ">=": GreaterOrEqual, "GE": GreaterOrEqual,
	}
	opposites = map[Operator]Operator{
		Equal: NotEqual, NotEqual: Equal, Less: GreaterOrEqual, GreaterOrEqual: Less, Greater: LessOrEqual, LessOrEqual: Greater,
	}
)

func operation(op Operator, args ...Expr) Expr { return &Operation{Op: op, Args: args} }

func (p parser) expr() Expr {
	p.Enter()
	defer p.Leave()
	return p.series(Or, func() Expr { return p.series(And, p.negation) })
}

// series reads operands of an associative operator into one flat Operation, however many they are.
func (p parser) series(op Operator, operand func() Expr) Expr {
	args := []Expr{operand()}
	for p.Accept(string(op)) {
		args = append(args, operand())
	}
	if len(args) == 1 {
		return args[0]
	}
	return operation(op, args...)
}

func (p parser) negation() Expr {
	if !p.Accept("NOT") {
		return p.predicate()
	}
	p.Enter()
	defer p.Leave()
	return operation(Not, p.negation())
}

func (p parser) predicate() Expr {
	if p.Accept("EXISTS") {
		return &Quantified{Query: p.subquery()}
	}
	left := p.value()
	p.foreign("!=", "write <>")
	if op, ok := comparisons[p.Peek().Keyword()]; ok {
		p.Next()
		switch p.AcceptAny("ANY", "SOME", "ALL") {
		case "":
			return operation(op, left, p.value())
		case "ALL":
			return operation(Not, p.some(left, opposites[op]))
		}
		return p.some(left, op)
	}
	is := p.Accept("IS")
	negated := p.Accept("NOT")
	var e Expr
	switch {
	case is && p.Accept("NULL"):
		e = operation(IsNull, left)
	case p.Accept("IN"):
		e = p.some(left, Equal)
	case is:
		p.Expected("NULL")
	case p.Accept("BETWEEN"):
		low := p.value()
		p.Expect("AND")
		e = operation(Between, left, low, p.value())
	case p.Accept("LIKE"):
		e = p.like(left)
	case negated && p.Accept("="):
		e = operation(Equal, left, p.value())
	case negated:
		p.Expected("IN, BETWEEN or LIKE")
	default:
		p.refuse("OVERLAPS")
		return left
	}
	if negated {
		return operation(Not, e)
	}
	return e
}

// some reads a query or a list, with one of whose values left must compare by op.
func (p parser) some(left Expr, op Operator) Expr {
	if p.atSubquery() {
		if values, ok := left.(*tuple); ok {
			return &Quantified{op, values.values, p.subquery()}
		}
		return &Quantified{op, []Expr{left}, p.subquery()}
	}
	items := p.inList()
	if op == Equal {
		return operation(In, append([]Expr{left}, items...)...)
	}
	for i, item := range items {
		items[i] = operation(op, left, item)
	}
	return operation(Or, items...)
}

func (p parser) inList() []Expr {
	if p.atSubquery() {
		p.unsupported(p.Pos(), "LIKE with a subquery")
	}
	if !p.At("(") {
		return []Expr{p.value()}
	}
	return parenthesized(p, p.expr)
}

func (p parser) like(left Expr) Expr {
	quantifier := p.AcceptAny("ANY", "SOME", "ALL")
	var patterns, escape []Expr
	if quantifier == "" {
		patterns = []Expr{p.value()}
	} else {
		patterns = p.inList()
	}
	if p.Accept("ESCAPE") {
		escape = []Expr{p.value()}
	}
	tests := make([]Expr, len(patterns))
	for i, pattern := range patterns {
		tests[i] = operation(Like, append([]Expr{left, pattern}, escape...)...)
	}
	switch {
	case len(tests) == 1:
		return tests[0]
	case quantifier == "ALL":
		return operation(And, tests...)
	default:
		return operation(Or, tests...)
	}
}

// value gives a conversion at its end to the whole of it, as in `a || b (TITLE ”)`.
func (p parser) value() Expr { return p.converted(p.series(Concat, p.sum)) }

func (p parser) sum() Expr { return p.chain(p.product, "+", "-") }

func (p parser) product() Expr { return p.chain(p.power, "*", "/", "MOD") }

func (p parser) power() Expr { return p.chain(p.signed, "**") }

// chain reads operators that group to the left. Each deepens the tree, and so counts as nesting.
func (p parser) chain(operand func() Expr, operators ...string) Expr {
	e := operand()
	for op := p.AcceptAny(operators...); op != ""; op = p.AcceptAny(operators...) {
		p.Enter()
		defer p.Leave()
		if args := []Expr{e, operand()}; op == "**" {
			e = &Call{Name: "POWER", Args: args}
		} else {
			e = operation(Operator(op), args...)
		}
	}
	return e
}

func (p parser) signed() Expr {
	sign := p.AcceptAny("-", "+")
	switch {
	case sign == "":
		return p.operand(p.primary())
	case p.Peek().Kind == scan.Number:
		return p.operand(number(sign + p.Next().Text))
	}
	p.Enter()
	defer p.Leave()
	if sign == "+" {
		return p.signed()
	}
	return operation(Negate, p.signed())
}

var valueOperators = []string{"||", "+", "-", "*", "/", "MOD", "**"}

// operand reads any interval's fields after e, and conversions if an operator follows them.
func (p parser) operand(e Expr) Expr {
	if o, ok := e.(*Operation); ok && o.Op == Subtract && slices.Contains(types.UnitNames[1:], p.Peek().Keyword()) {
		e = &Difference{o.Args[0], o.Args[1], p.intervalFields()}
	}
	start := p.Mark()
	if converted := p.converted(e); converted == e || slices.ContainsFunc(valueOperators, func(op string) bool { return p.At(op) }) {
		return converted
	}
	p.Reset(start)
	return e
}

// converted reads any `(type, attributes)` after e.
func (p parser) converted(e Expr) Expr {
	for p.atConversion() {
		p.Enter()
		defer p.Leave()
		p.Next()
		e = p.conversion(&Cast{Value: e, Teradata: true})
	}
	p.refuse("AT LOCAL", "AT TIME ZONE")
	return e
}
