package expr

import (
	"math"
	"slices"
	"sort"
	"time"

	"ampsim/internal/dberr"
	"ampsim/internal/types"
	"ampsim/parsing-engine/syntax"
)

// opRange is RANGE_N. Its arguments are the value, the numbers for NO RANGE and UNKNOWN, and for each
// range its start, its end and the size of its parts. A NULL bound is open, or runs up to the next start.
const opRange Op = "RANGE_N"

const rangesFrom = 3

func (b *Binder) caseN(c *syntax.CaseN) *Expr {
	none, unknown := restNumbers(c.Rest, len(c.Conditions))
	var args []*Expr
	for i, condition := range each(c.Conditions, b.Condition) {
		args = append(args, condition, Integer(i+1), IsNull(condition), unknown)
	}
	return b.node(Node{Op: opCase, Type: integerType, Partitions: len(c.Conditions) + max(c.Rest.None, c.Rest.Unknown)}, append(args, none)...)
}

func restNumbers(rest syntax.Rest, count int) (none, unknown *Expr) {
	number := func(n int) *Expr {
		if n == 0 {
			return Constant(integerType, types.Value{})
		}
		return Integer(count + n)
	}
	return number(rest.None), number(rest.Unknown)
}

func (b *Binder) rangeN(r *syntax.RangeN) *Expr {
	value := b.Value(r.Value)
	t := value.Type
	if !t.IsInteger() && !t.IsText() && t.Kind != types.Date && t.Kind != types.Timestamp {
		return b.Failf(dberr.InvalidOperation, "RANGE_N takes an integer, a string, a DATE or a TIMESTAMP, not %s.", t)
	}
	args := []*Expr{value, Null, Null}
	for _, next := range r.Ranges {
		for _, bound := range []syntax.Expr{next.Start, next.End} {
			if _, open := bound.(*syntax.Star); open || bound == nil {
				args = append(args, Null)
			} else if e := b.Value(bound); t.IsText() {
				args = append(args, b.text(e))
			} else {
				args = append(args, b.Convert(e, t))
			}
		}
		if args = append(args, Null); next.Each != nil {
			args[len(args)-1] = b.Value(next.Each)
		}
	}
	spans, ok := rangesOf(Node{}.With(args...))
	if !ok || r.Ranges[len(r.Ranges)-1].End == nil {
		return b.Failf(dberr.Syntax, "Syntax error: RANGE_N takes constant ranges in rising order, of which the last has an end; "+
			"EACH takes a positive size that suits the type, and both bounds.")
	}
	last := spans[len(spans)-1]
	count := int(last.before + last.parts)
	args[1], args[2] = restNumbers(r.Rest, count)
	return b.node(Node{Op: opRange, Type: integerType, Partitions: count + max(r.Rest.None, r.Rest.Unknown)}, args...)
}

type valueRange struct {
	start, end types.Value
	// size is that of a part, in months if byMonth is set. It is 0 if the range is one part.
	size    int64
	byMonth bool
	// before counts the parts of earlier ranges.
	before, parts int64
}

// part returns how many whole parts lie between the range's start and v.
func (r *valueRange) part(v types.Value) int64 {
	switch {
	case r.size == 0:
		return 0
	case !r.byMonth:
		return int64(uint64(v.Int()-r.start.Int()) / uint64(r.size))
	}
	months := monthNumber(v.Time()) - monthNumber(r.start.Time())
	if start, _ := types.AddMonths(r.start.Time(), months); start.After(v.Time()) {
		months--
	}
	return months / r.size
}

func rangesOf(e *Expr) (ranges []valueRange, ok bool) {
	t := e.Args[0].Type
	less := func(a, b types.Value) bool { return types.Compare(a, b, t.CaseSpecific) < 0 }
	for args := range slices.Chunk(e.Args[rangesFrom:], 3) {
		if slices.ContainsFunc(args, func(arg *Expr) bool { return arg.Op != opConstant }) {
			return nil, false
		}
		start, _ := args[0].Value()
		end, _ := args[1].Value()
		size, _ := args[2].Value()
		r, each := valueRange{start: start, end: end, size: size.Int(), byMonth: args[2].Type.InMonths()}, args[2].Type
		if t.Kind == types.Date && each.Kind == types.Interval && !r.byMonth {
			r.size /= types.Day.Size()
		}
		suits := t.IsInteger() && each.IsInteger() || t.IsDateTime() && each.Kind == types.Interval
		if !size.IsNull() && (r.size <= 0 || !suits || start.IsNull()) || !end.IsNull() && less(end, start) {
			return nil, false
		}
		ranges = append(ranges, r)
	}
	var count int64
	for i := range ranges {
		r := &ranges[i]
		r.before, r.parts = count, 1
		if i+1 < len(ranges) && (!less(r.start, ranges[i+1].start) || !less(r.end, ranges[i+1].start)) {
			return nil, false
		}
		switch {
		case r.size == 0:
		case !r.end.IsNull():
			r.parts += r.part(r.end)
		case i+1 == len(ranges):
			return nil, false
		default:
			r.parts += r.part(justBefore(ranges[i+1].start, t))
		}
		if count += r.parts; r.parts < 1 || count > math.MaxInt32-2 {
			return nil, false
		}
	}
	return ranges, true
}

func justBefore(v types.Value, t types.Type) types.Value {
	if t.IsInteger() {
		return types.NewInt(v.Int() - 1)
	}
	earlier, _ := types.MomentAt(v.Time().Add(-time.Microsecond), v.Zone(), t)
	return earlier
}

// locate returns the number of the last part that starts at or before v, and whether that holds v.
func locate(ranges []valueRange, v types.Value, exactCase bool) (number int64, inside bool) {
	after := sort.Search(len(ranges), func(i int) bool { return types.Compare(ranges[i].start, v, exactCase) > 0 })
	if after == 0 {
		return 0, false
	}
	r := &ranges[after-1]
	if !r.end.IsNull() && types.Compare(v, r.end, exactCase) > 0 {
		return r.before + r.parts, false
	}
	return r.before + r.part(v) + 1, true
}

func rangeNumber(_ *Program, e *Expr, args []eval) eval {
	ranges, _ := rangesOf(e)
	return func() types.Value {
		v := args[0]()
		if v.IsNull() {
			return args[2]()
		}
		if number, inside := locate(ranges, v, e.Args[0].Type.CaseSpecific); inside {
			return types.NewInt(number)
		}
		return args[1]()
	}
}

// Possible returns runs of numbers, among which is the value of a RANGE_N or CASE_N for every row that meets
// the conditions. It returns nil if they rule none out.
func (e *Expr) Possible(conditions []*Expr) [][2]int64 {
	pinned := e.Rewrite(func(part *Expr) *Expr {
		if !part.IsCell() {
			return nil
		} else if choices := Choices(conditions, part.Cell); len(choices) == 1 && standsFor(choices[0].Type, part.Type) && !part.Type.IsText() {
			return choices[0]
		}
		return part
	})
	if !pinned.Has((*Expr).IsCell) {
		if number, err := pinned.Evaluate(); err == nil {
			return [][2]int64{{number.Int(), number.Int()}}
		}
	}
	if e.Op != opRange || !e.Args[0].IsCell() {
		return nil
	}
	ranges, _ := rangesOf(e)
	column, last := e.Args[0], ranges[len(ranges)-1]
	run, bounded := [2]int64{1, last.before + last.parts}, false
	for _, condition := range conditions {
		op, constant := condition.compares(column.Cell)
		if op == "" || !standsFor(constant.Type, column.Type) {
			continue
		}
		v, _ := constant.Value()
		number, _ := locate(ranges, v, column.Type.CaseSpecific)
		if bounded = true; outcomes[Op(op)][0] {
			run[1] = min(run[1], number)
		} else if run[0] = max(run[0], number); op == syntax.Equal {
			run[1] = min(run[1], number)
		}
	}
	if !bounded {
		return nil
	} else if none, _ := e.Args[1].Value(); !none.IsNull() {
		return [][2]int64{run, {none.Int(), none.Int()}}
	}
	return [][2]int64{run}
}

// standsFor reports whether a constant of one type is ordered among a column's values as one of them is.
func standsFor(constant, column types.Type) bool {
	return constant.IsInteger() && column.IsInteger() || constant.IsDateTime() && constant.Kind == column.Kind && !constant.WithZone && !column.WithZone ||
		constant.IsText() && column.IsText() && (column.CaseSpecific || !constant.CaseSpecific)
}
