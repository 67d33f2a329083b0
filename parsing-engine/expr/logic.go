package expr

import (
	"slices"

	"ampsim/internal/types"
	"ampsim/parsing-engine/syntax"
)

// And returns the condition that all of some hold. It is nil, which stands for true, if there are none.
func And(conditions ...*Expr) *Expr { return connect(syntax.And, conditions) }

// Or returns the condition that one of some holds.
func Or(conditions ...*Expr) *Expr { return connect(syntax.Or, conditions) }

func connect(op syntax.Operator, conditions []*Expr) *Expr {
	switch conditions = slices.DeleteFunc(slices.Clone(conditions), func(e *Expr) bool { return e == nil }); len(conditions) {
	case 0:
		return nil
	case 1:
		return conditions[0]
	}
	return Test(op, conditions...)
}

// Test applies an operator that makes a condition to operands that suit it.
func Test(op syntax.Operator, args ...*Expr) *Expr {
	return Node{Op: Op(op), Type: Truth}.With(args...)
}

// IsNull returns the condition that e is NULL.
func IsNull(e *Expr) *Expr { return Test(syntax.IsNull, e) }

// NotNull returns the condition that e is not NULL.
func NotNull(e *Expr) *Expr { return Test(syntax.Not, IsNull(e)) }

// If returns a CASE of one branch, whose results have one type or are NULL.
func If(condition, then, otherwise *Expr) *Expr {
	t := then.Type
	if t.Kind == types.Null {
		t = otherwise.Type
	}
	return Node{Op: opCase, Type: t}.With(condition, then, otherwise)
}

// Exact returns bytes that are the same only where the values are spelled the same. They are never NULL.
func Exact(values ...*Expr) *Expr {
	return Node{Op: opExact, Type: types.Type{Kind: types.VarByte, Length: types.MaxLength}}.With(values...)
}

// Is reports whether e applies the operator.
func (e *Expr) Is(op syntax.Operator) bool { return e.Op == Op(op) }

// Operands returns the parts of an AND or of an OR, however they nest. A nil e has none.
func (e *Expr) Operands(op syntax.Operator) (parts []*Expr) {
	if e == nil {
		return nil
	} else if !e.Is(op) {
		return []*Expr{e}
	}
	for _, arg := range e.Args {
		parts = append(parts, arg.Operands(op)...)
	}
	return parts
}

// Conjuncts returns conditions that together are e. What all the branches of an OR share is one of them.
func (e *Expr) Conjuncts() (all []*Expr) {
	for _, part := range e.Operands(syntax.And) {
		branches := part.Operands(syntax.Or)
		shared := branches[0].Operands(syntax.And)
		for _, branch := range branches[1:] {
			own := branch.Operands(syntax.And)
			shared = slices.DeleteFunc(shared, func(c *Expr) bool { return !slices.ContainsFunc(own, c.Equal) })
		}
		if len(branches) > 1 {
			all = append(all, shared...)
		}
		all = append(all, part)
	}
	return all
}

// Rewrite returns e with each outermost part replaced for which replace does not return nil.
func (e *Expr) Rewrite(replace func(*Expr) *Expr) *Expr {
	if e == nil {
		return nil
	} else if replaced := replace(e); replaced != nil {
		return replaced
	}
	args := each(e.Args, func(arg *Expr) *Expr { return arg.Rewrite(replace) })
	if slices.Equal(args, e.Args) {
		return e
	}
	return e.With(args...)
}

// Has reports whether any part of e passes a test. A nil e has no parts.
func (e *Expr) Has(test func(*Expr) bool) bool {
	return e != nil && (test(e) || slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Has(test) }))
}

// IsRandom reports whether e differs each time that it is evaluated.
func (e *Expr) IsRandom() bool { return e.Has(func(part *Expr) bool { return part.Op == opRandom }) }

// Choices returns constants of which a cell must equal one for all the conditions to hold, if they show any.
func Choices(conditions []*Expr, cell int) (fewest []*Expr) {
	for _, condition := range conditions {
		var choices []*Expr
		for _, branch := range condition.Operands(syntax.Or) {
			op, constant := branch.compares(cell)
			if choices = append(choices, constant); op != syntax.Equal {
				choices = nil
				break
			}
		}
		if choices != nil && (fewest == nil || len(choices) < len(fewest)) {
			fewest = choices
		}
	}
	return fewest
}

var mirrored = map[syntax.Operator]syntax.Operator{
	syntax.Equal: syntax.Equal, syntax.Less: syntax.Greater, syntax.Greater: syntax.Less,
	syntax.LessOrEqual: syntax.GreaterOrEqual, syntax.GreaterOrEqual: syntax.LessOrEqual,
}

// compares returns the parts of e if it is `cell op constant`, written either way round.
func (e *Expr) compares(cell int) (syntax.Operator, *Expr) {
	op := syntax.Operator(e.Op)
	for i := 0; i < 2 && mirrored[op] != ""; i, op = i+1, mirrored[op] {
		if e.Args[i].IsCell() && e.Args[i].Cell == cell && e.Args[1-i].Op == opConstant {
			return op, e.Args[1-i]
		}
	}
	return "", nil
}

// Unconverted returns e without the conversions that were put around it unasked.
func (e *Expr) Unconverted() *Expr {
	for e.Op == opCast {
		e = e.Args[0]
	}
	return e
}
