package syntax

import "ampsim/parsing-engine/scan"

// RangeN is RANGE_N, which numbers the range that holds a value.
type RangeN struct {
	Value  Expr
	Ranges []Range
	Rest   Rest
}

// Range is `start [AND end] [EACH size]`. A bound is a *Star if it is open. With no End, it runs up to the next.
type Range struct{ Start, End, Each Expr }

// CaseN is CASE_N, which numbers the first condition that holds.
type CaseN struct {
	Conditions []Expr
	Rest       Rest
}

// Rest gives the numbers, counted on from the last range or case, for a value that fits none and for
// one that is unknown. Zero stands for NULL.
type Rest struct{ None, Unknown int }

func (p parser) rangeN() Expr {
	r := &RangeN{Value: p.value()}
	p.Expect("BETWEEN")
	bound := func() Expr {
		if p.Accept("*") {
			return &Star{}
		}
		return p.value()
	}
	r.Rest = p.untilRest("NO RANGE", func() {
		next := Range{Start: bound()}
		if p.Accept("AND") {
			next.End = bound()
		}
		if p.Accept("EACH") {
			next.Each = p.value()
		}
		r.Ranges = append(r.Ranges, next)
	})
	return r
}

func (p parser) caseN() Expr {
	c := &CaseN{}
	c.Rest = p.untilRest("NO CASE", func() { c.Conditions = append(c.Conditions, p.expr()) })
	return c
}

// untilRest reads items, then what becomes of the rest, and the closing parenthesis.
func (p parser) untilRest(none string, item func()) (rest Rest) {
	for item(); rest.Unknown == 0 && p.Accept(","); {
		switch {
		case p.Accept(none, "OR UNKNOWN"):
			rest = Rest{1, 1}
		case p.Accept(none):
			rest.None = 1
		case p.Accept("UNKNOWN"):
			rest.Unknown = rest.None + 1
		case rest.None > 0:
			p.Expected("UNKNOWN")
		default:
			item()
		}
	}
	p.Expect(")")
	return rest
}

// partitioning returns the text of each level of PARTITION BY.
func (p parser) partitioning() []string {
	level := func() string {
		p.refuseAfter("PARTITION BY ", "COLUMN")
		start := p.Pos()
		p.expr()
		text := p.Source(start, p.End())
		if p.Accept("ADD") { // room for partitions to come
			p.ExpectKind(scan.Number, "a number of partitions")
		}
		return text
	}
	if p.At("( RANGE_N") || p.At("( CASE_N") || p.At("( COLUMN") {
		return parenthesized(p, level)
	}
	return []string{level()}
}
