package algebra

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"ampsim/parsing-engine/step"
)

// counterparts returns the other side's keys that equal some of this one's.
func (s side) counterparts(keys []ID, other side) []ID {
	return mapped(keys, func(id ID) ID { return other.keys[slices.Index(s.keys, id)] })
}

// matching returns, for each list of columns by which a side is hashed, the other side's keys that equal them.
func (s side) matching(other side) (lists [][]ID) {
	for _, list := range s.hashedBy {
		if SetOf(list...).Within(SetOf(s.keys...)) {
			lists = append(lists, s.counterparts(list, other))
		}
	}
	return lists
}

// meet moves the fewest rows that bring every match onto one slice, and returns where the join's rows are.
func (p *Planner) meet(kind step.JoinKind, left, right *side) placement {
	forRight, forLeft := left.matching(*right), right.matching(*left)
	copies := func(of, to *side) float64 {
		if to.together() || of.whole && of.isStored() {
			return of.rows
		}
		return of.rows * float64(p.HashMap.AMPs) * copyCost
	}
	least, move := math.Inf(1), func() {}
	consider := func(possible bool, cost float64, how func()) {
		if cost = min(cost, math.MaxFloat64); possible && cost < least {
			least, move = cost, how
		}
	}
	consider(slices.ContainsFunc(forRight, right.isHashedBy), 0, func() {})
	consider(left.together() && right.together() && (left.whole || right.whole || *left.only == *right.only), 0, func() {})
	consider(forRight != nil, right.rows, func() { right.flow = p.redistribute(right.flow, forRight[0]) })
	consider(forLeft != nil, left.rows, func() { left.flow = p.redistribute(left.flow, forLeft[0]) })
	consider(kind != step.Full, copies(right, left), func() { right.flow = p.duplicate(right.flow) })
	consider(kind == step.Inner, copies(left, right), func() { left.flow = p.duplicate(left.flow) })
	consider(len(left.keys) > 0, left.rows+right.rows, func() {
		left.flow, right.flow = p.redistribute(left.flow, left.keys), p.redistribute(right.flow, right.keys)
	})
	consider(len(left.keys) == 0 && kind == step.Full, 0, func() { left.flow, right.flow = p.duplicate(left.flow), p.duplicate(right.flow) })
	move()
	if kind != step.Full && !p.lead(left, right) && kind == step.Inner {
		p.lead(right, left)
	}

	at := placement{whole: left.whole && right.whole}
	switch {
	case kind == step.Inner:
		at.only, at.hashedBy = cmp.Or(left.only, right.only), slices.Concat(left.hashedBy, right.hashedBy)
	case left.whole, kind == step.Full && right.whole:
		at.only = cmp.Or(left.only, right.only)
	case kind != step.Full, left.only != nil && right.only != nil && *left.only == *right.only:
		at.only = left.only
	}
	if kind != step.Inner && kind != step.Full {
		at.hashedBy = left.hashedBy
	}
	return at
}

// merged returns nil unless both sides are scans that their keys put in the same order.
func (p *Planner) merged(kind step.JoinKind, left, right side) *step.Merge {
	for _, s := range []side{left, right} {
		if s.scan == nil || s.scan.table.Partitioning != nil || !SetOf(s.scan.index...).Within(SetOf(s.keys...)) {
			return nil
		}
	}
	if kind == step.Full || !right.scan.table.Unique || !slices.Equal(right.counterparts(right.scan.index, left), left.scan.index) {
		return nil
	}
	return &step.Merge{Left: p.keys(left.flow, left.scan.index), Right: p.keys(right.flow, right.scan.index)}
}

// copyCost weighs a duplicated row against a redistributed one: it also makes each AMP's hash table larger.
const copyCost = 2

// lookupCost is about how many rows can be scanned in the time that one takes to find.
const lookupCost = 50

// lead has a table read only by the hashes of a few rows that are already on its slices.
func (p *Planner) lead(few, table *side) bool {
	scan := table.scan
	if scan == nil || few.rows*lookupCost > scan.rows || !SetOf(scan.index...).Within(SetOf(table.keys...)) {
		return false
	}
	keys := table.counterparts(scan.index, *few)
	if !few.isHashedBy(keys) && p.HashMap.AMPs > 1 {
		return false
	}
	if !few.isStored() {
		few.flow = p.keep(few.flow)
	}
	scan.node.Inputs, scan.node.Scan.Keys = []*step.Node{few.confined()}, p.keys(few.flow, keys)
	table.story[0] = fmt.Sprintf("read %s by its primary index, just for those rows", scan.table.Name)
	return true
}
