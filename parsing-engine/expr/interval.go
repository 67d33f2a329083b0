package expr

import (
	"time"

	"ampsim/internal/dberr"
	"ampsim/internal/types"
	"ampsim/parsing-engine/syntax"
)

const (
	opShift      Op = "plus an interval"
	opUnshift    Op = "minus an interval"
	opDifference Op = "difference"
	opScale      Op = "interval arithmetic" // its Modifier is the operator
)

// intervalArithmetic takes operands of which one is an interval.
func (b *Binder) intervalArithmetic(op syntax.Operator, x, y *Expr) *Expr {
	adds := op == syntax.Add || op == syntax.Subtract
	if (op == syntax.Add) == (x.Type.Kind == types.Interval) && (op == syntax.Add || op == syntax.Multiply) {
		x, y = y, x
	}
	t, other := x.Type, y.Type
	switch {
	case t.Kind == types.Null || other.Kind == types.Null:
		return Null
	case adds && t.IsDateTime() && (t.Kind != types.Time || !other.InMonths()) && (t.Kind != types.Date || other.To <= types.Day):
		if t.Kind != types.Date {
			t.Scale = max(t.Scale, other.Scale)
		}
		return b.apply(map[syntax.Operator]Op{syntax.Add: opShift, syntax.Subtract: opUnshift}[op], t, x, y)
	case t.Kind != types.Interval:
	case adds && other.Kind == types.Interval && t.InMonths() == other.InMonths():
		t, _ = commonType(x, y)
		fallthrough
	case (op == syntax.Multiply || op == syntax.Divide) && other.IsNumeric():
		t.Precision = types.MaxIntervalPrecision
		return b.node(Node{Op: opScale, Type: t, Modifier: string(op)}, x, y)
	}
	return b.Failf(dberr.InvalidOperation, "Invalid operation for a date, a time or an interval: %s %s %s.", x.Type, op, y.Type)
}

func (b *Binder) difference(d *syntax.Difference) *Expr {
	x, y := b.Value(d.X), b.Value(d.Y)
	if x.Type.Kind != types.Null && y.Type.Kind != types.Null && (!x.Type.IsDateTime() || x.Type.Kind != y.Type.Kind) {
		return b.Failf(dberr.InvalidOperation, "An interval is the difference of two dates, times or timestamps, not of %s and %s.", x.Type, y.Type)
	}
	return b.apply(opDifference, d.Type, x, y)
}

func shift(p *Program, e *Expr, args []eval) eval {
	return strict(args, func(v []types.Value) types.Value {
		by := v[1].Int()
		if e.Op == opUnshift {
			by = -by
		}
		moved, clamped := v[0].Time().Add(time.Duration(by)*time.Microsecond), false
		if e.Args[1].Type.InMonths() {
			moved, clamped = types.AddMonths(v[0].Time(), by)
		}
		if clamped {
			return p.fail(dberr.New(dberr.InvalidDate, "Invalid date: the month has no such day.").WithWayOut("ADD_MONTHS takes its last day instead."))
		}
		return p.checked(types.MomentAt(moved, v[0].Zone(), e.Type))
	})
}

// difference counts the boundaries of the interval's last field that lie between two moments.
func difference(p *Program, e *Expr, args []eval) eval {
	unit := e.Type.To.Size()
	ordinal := func(v types.Value) int64 {
		t := v.Time().Add(-time.Duration(v.Zone()) * time.Minute)
		switch {
		case e.Type.InMonths():
			return (monthNumber(t) - 1) / unit * unit
		case e.Type.To != types.Second:
			t = t.Truncate(time.Duration(unit) * time.Microsecond)
		}
		return t.UnixMicro()
	}
	return strict(args, func(v []types.Value) types.Value {
		return p.checked(types.NewInterval(ordinal(v[0])-ordinal(v[1]), e.Type))
	})
}

func scaleInterval(p *Program, e *Expr, args []eval) eval {
	op := arithmeticOperators[Op(e.Modifier)]
	return strict(args, func(v []types.Value) types.Value {
		if e.Args[1].Type.Kind == types.Interval {
			v[1] = types.NewInt(v[1].Int())
		}
		n := p.checked(types.Calculate(op, bigIntType, types.NewInt(v[0].Int()), v[1]))
		return p.checked(types.NewInterval(n.Int(), e.Type))
	})
}
