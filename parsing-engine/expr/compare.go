package expr

import (
	"cmp"
	"slices"

	"ampsim/internal/row"
	"ampsim/internal/types"
	"ampsim/parsing-engine/syntax"
)

func truth(holds bool) types.Value {
	if holds {
		return types.NewInt(1)
	}
	return types.NewInt(0)
}

func isTrue(v types.Value) bool { return v.Int() == 1 }

// connective is OR, which one true operand decides, or AND, which one false operand does.
func connective(decisive bool) compiler {
	return func(_ *Program, _ *Expr, args []eval) eval {
		return func() types.Value {
			result := truth(!decisive)
			for _, arg := range args {
				if v := arg(); v.IsNull() {
					result = v
				} else if isTrue(v) == decisive {
					return v
				}
			}
			return result
		}
	}
}

// longList is where looking a value up beats comparing it with each item.
const longList = 8

// inList returns nil unless e is an OR that compares one value with many constants, under one rule of case.
func (p *Program) inList(e *Expr) eval {
	if !e.Is(syntax.Or) || len(e.Args) < longList {
		return nil
	}
	first, items := e.Args[0], map[string]bool{}
	for _, test := range e.Args {
		if !test.Is(syntax.Equal) || !test.Args[0].Equal(first.Args[0]) || caseSpecific(test.Args) != caseSpecific(first.Args) {
			return nil
		}
		v, constant := test.Args[1].Value()
		if !constant || v.IsNull() {
			return nil
		}
		items[string(types.AppendCanonical(nil, v, caseSpecific(first.Args)))] = true
	}
	var key row.Row
	return strict(p.compileAll(first.Args[:1]), func(v []types.Value) types.Value {
		key = types.AppendCanonical(key[:0], v[0], caseSpecific(first.Args))
		return truth(items[string(key)])
	})
}

func not(_ *Program, _ *Expr, args []eval) eval {
	return strict(args, func(v []types.Value) types.Value { return truth(!isTrue(v[0])) })
}

func isNull(_ *Program, _ *Expr, args []eval) eval {
	return func() types.Value { return truth(args[0]().IsNull()) }
}

func caseSpecific(args []*Expr) bool { return args[0].Type.CaseSpecific || args[1].Type.CaseSpecific }

// outcomes says, for each comparison, whether it holds where the left is less, equal and greater.
var outcomes = map[Op][3]bool{
	Op(syntax.Equal): {1: true}, Op(syntax.NotEqual): {true, false, true}, Op(syntax.Less): {true},
	Op(syntax.LessOrEqual): {true, true}, Op(syntax.Greater): {2: true}, Op(syntax.GreaterOrEqual): {false, true, true},
}

func comparison(_ *Program, e *Expr, args []eval) eval {
	left, right, exactCase, holds := args[0], args[1], caseSpecific(e.Args), outcomes[e.Op]
	return func() types.Value {
		a, b := left(), right()
		if a.IsNull() || b.IsNull() {
			return types.Value{}
		}
		return truth(holds[1+cmp.Compare(types.Compare(a, b, exactCase), 0)])
	}
}

// Test compiles a condition to a function that reports whether it is true of the current row. A nil one always is.
func (p *Program) Test(e *Expr) func() bool {
	if e == nil {
		return func() bool { return true }
	}
	if e.Is(syntax.And) {
		tests := make([]func() bool, len(e.Args))
		for i, arg := range e.Args {
			tests[i] = p.Test(arg)
		}
		return func() bool { return !slices.ContainsFunc(tests, func(test func() bool) bool { return !test() }) }
	}
	general := p.compile(e)
	holds, compares := outcomes[e.Op]
	if !compares || !narrowAlike(e.Args[0].Type, e.Args[1].Type) {
		return func() bool { return isTrue(general()) }
	}
	scale := max(e.Args[0].Type.Scale, e.Args[1].Type.Scale)
	left, right := p.operandAt(e.Args[0], scale), p.operandAt(e.Args[1], scale)
	return func() bool {
		a, b := left(), right()
		if a == Wide || b == Wide {
			return isTrue(general())
		}
		return a != NarrowNull && b != NarrowNull && holds[1+cmp.Compare(a, b)]
	}
}

func narrowAlike(a, b types.Type) bool {
	return isNarrow(a) && isNarrow(b) || a.Kind == types.Date && b.Kind == types.Date
}
