package syntax

import "ampsim/parsing-engine/scan"

// The rules run from the loosest operator to the tightest.

var (
	comparisons = map[string]Operator{
		"=": Equal, "EQ": Equal, "<>": NotEqual, "^=": NotEqual, "NE": NotEqual, "<": Less, "LT": Less,
		"<=": LessOrEqual, "LE": LessOrEqual, ">": Greater, "GT": Greater, ">=": GreaterOrEqual, "GE": GreaterOrEqual,
	}
	subqueryOpeners = []string{"( SELECT", "( SEL", "( WITH", "EXISTS"}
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
	left := p.value()
	p.foreign("!=", "write <>")
	if op, ok := comparisons[p.Peek().Keyword()]; ok {
		p.Next()
		p.refuseAfter("A comparison with ", "ANY", "ALL", "SOME")
		return operation(op, left, p.value())
	}
	is := p.Accept("IS")
	negated := p.Accept("NOT")
	var e Expr
	switch {
	case is && p.Accept("NULL"):
		e = operation(IsNull, left)
	case p.Accept("IN"):
		e = operation(In, append([]Expr{left}, p.inList()...)...)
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

func (p parser) inList() []Expr {
	p.refuseAs("A subquery", subqueryOpeners...)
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

func (p parser) value() Expr { return p.series(Concat, p.sum) }

func (p parser) sum() Expr { return p.chain(p.product, "+", "-") }

func (p parser) product() Expr { return p.chain(p.signed, "*", "/", "MOD") }

// chain reads operators that group to the left. Each deepens the tree, and so counts as nesting.
func (p parser) chain(operand func() Expr, operators ...string) Expr {
	e := operand()
	for op := p.AcceptAny(operators...); op != ""; op = p.AcceptAny(operators...) {
		p.Enter()
		defer p.Leave()
		e = operation(Operator(op), e, operand())
	}
	return e
}

func (p parser) signed() Expr {
	sign := p.AcceptAny("-", "+")
	switch {
	case sign == "":
		return p.converted(p.primary())
	case p.Peek().Kind == scan.Number:
		return p.converted(number(sign + p.Next().Text))
	}
	p.Enter()
	defer p.Leave()
	if sign == "+" {
		return p.signed()
	}
	return operation(Negate, p.signed())
}

// converted reads any `(type, attributes)` after e.
func (p parser) converted(e Expr) Expr {
	for p.atConversion() {
		p.Enter()
		defer p.Leave()
		p.Next()
		e = p.conversion(&Cast{Value: e, Teradata: true})
	}
	p.refuseAs("Exponentiation", "**")
	p.refuseAs("A window function", "OVER")
	if difference, ok := e.(*Operation); ok && difference.Op == Subtract {
		p.refuseAs("An interval", "YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND")
	}
	p.refuse("AT LOCAL", "AT TIME ZONE")
	return e
}
