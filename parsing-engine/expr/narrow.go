package expr

import (
	"math"
	"math/bits"

	"ampsim/internal/types"
	"ampsim/parsing-engine/syntax"
)

// narrow is an exact number's expression, worked out in one machine word without its point. Nearly
// all arithmetic fits. What does not, or would round or fail, yields Wide and is left to the general way.
type narrow func() int64

// What a narrow form yields for NULL, and where it gives up.
const (
	NarrowNull = math.MinInt64
	Wide       = math.MaxInt64
)

func isNarrow(t types.Type) bool { return t.IsExact() && !t.Floating && t.Scale <= types.NarrowDigits }

// narrowed returns nil unless e is an operation that has a narrow form.
func (p *Program) narrowed(e *Expr) narrow {
	if !isNarrow(e.Type) {
		return nil
	}
	for _, arg := range e.Args {
		if !isNarrow(arg.Type) {
			return nil
		}
	}
	most := e.Type.NarrowMost()
	switch e.Op {
	case opCast, opExplicitCast:
		return within(most, p.operandAt(e.Args[0], e.Type.Scale))
	case opCoalesce:
		if len(e.Args) == 2 {
			return either(p.operandAt(e.Args[0], e.Type.Scale), p.operandAt(e.Args[1], e.Type.Scale))
		}
	case Op(syntax.Add), Op(syntax.Subtract), Op(syntax.Modulo):
		return combine(e.Op, most, p.operandAt(e.Args[0], e.Type.Scale), p.operandAt(e.Args[1], e.Type.Scale))
	case Op(syntax.Multiply):
		if e.Args[0].Type.Scale+e.Args[1].Type.Scale == e.Type.Scale {
			return combine(e.Op, most, p.operand(e.Args[0]), p.operand(e.Args[1]))
		}
	}
	return nil
}

// Narrow compiles an exact number to a function that gives it without its point. It returns nil for other types.
func (p *Program) Narrow(e *Expr) func() int64 {
	if !isNarrow(e.Type) {
		return nil
	}
	return p.operand(e)
}

// Presence compiles any value to a narrow form that is 1 unless the value is NULL.
func (p *Program) Presence(e *Expr) func() int64 {
	if v, constant := e.Value(); constant && !v.IsNull() {
		return func() int64 { return 1 }
	}
	value := p.compile(e)
	return func() int64 {
		if value().IsNull() {
			return NarrowNull
		}
		return 1
	}
}

func (p *Program) operand(e *Expr) narrow {
	if n := p.narrowed(e); n != nil {
		return n
	}
	general := p.compileGeneral(e)
	convert := func() int64 {
		if v := general(); v.IsNull() {
			return NarrowNull
		} else if e.Type.Kind == types.Date {
			return v.Days()
		} else if n, ok := v.Narrow(e.Type.Scale); ok {
			return n
		}
		return Wide
	}
	switch cell := e.Cell; e.Op {
	case opConstant:
		n := convert()
		return func() int64 { return n }
	case opCell:
		return func() int64 {
			if n, ok := types.DecodeNarrow(p.cells[cell]); ok {
				return n
			}
			return convert()
		}
	}
	return convert
}

// operandAt gives an operand another scale.
func (p *Program) operandAt(e *Expr, scale int) narrow {
	operand, factor := p.operand(e), int64(math.Pow10(max(scale-e.Type.Scale, e.Type.Scale-scale)))
	switch {
	case scale > e.Type.Scale && e.Op == opConstant:
		n := combine(Op(syntax.Multiply), types.NarrowMax, operand, func() int64 { return factor })()
		return func() int64 { return n }
	case scale > e.Type.Scale:
		return combine(Op(syntax.Multiply), types.NarrowMax, operand, func() int64 { return factor })
	case scale == e.Type.Scale:
		return operand
	}
	return func() int64 {
		switch n := operand(); {
		case n == NarrowNull:
			return NarrowNull
		case n != Wide && n%factor == 0:
			return n / factor
		}
		return Wide
	}
}

func within(most int64, operand narrow) narrow {
	return func() int64 {
		if n := operand(); n == NarrowNull || -most <= n && n <= most {
			return n
		}
		return Wide
	}
}

func either(first, second narrow) narrow {
	return func() int64 {
		if n := first(); n != NarrowNull {
			return n
		}
		return second()
	}
}

func combine(op Op, most int64, left, right narrow) narrow {
	operator := arithmeticOperators[op]
	return func() int64 {
		a, b := left(), right()
		var n int64
		switch {
		case a == Wide || b == Wide:
			return Wide
		case a == NarrowNull || b == NarrowNull:
			return NarrowNull
		case operator == types.Add:
			n = a + b
		case operator == types.Subtract:
			n = a - b
		case operator == types.Multiply:
			if high, low := bits.Mul64(uint64(max(a, -a)), uint64(max(b, -b))); high != 0 || low > uint64(most) {
				return Wide
			}
			n = a * b
		case b == 0:
			return Wide
		default:
			n = a % b
		}
		if n < -most || n > most {
			return Wide
		}
		return n
	}
}
