package algebra

import (
	"fmt"
	"slices"

	"ampsim/internal/types"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/step"
	"ampsim/parsing-engine/syntax"
)

// Join joins two Rels, where on is true. The right may read the left's columns.
func Join(kind step.JoinKind, left, right *Rel, on *expr.Expr) *Rel {
	return join{kind: kind, left: left, right: right, on: on.Conjuncts()}.rel()
}

// Mark adds a column that is true where the right has a row for which on is, and otherwise false.
func Mark(left, right *Rel, on *expr.Expr, mark ID) *Rel {
	return join{step.Mark, left, right, on.Conjuncts(), mark}.rel()
}

type join struct {
	kind        step.JoinKind
	left, right *Rel
	on          []*expr.Expr
	mark        ID
}

func (j join) rel() *Rel {
	both := j.left.Columns.plus(j.right.Columns)
	r := &Rel{j, both, j.left.Free.plus(j.right.Free.minus(j.left.Columns)).plus(Reads(j.on...).minus(both))}
	if j.kind == step.Mark {
		r.Columns = j.left.Columns.With(j.mark)
	}
	return r
}

func (j join) lower(p *Planner, need Set, filters []*expr.Expr) *flow {
	p.joining++
	defer func() { p.joining-- }()
	if !j.right.Free.Empty() {
		return p.lower(j.decorrelated(p, need, filters), need)
	} else if j.kind == step.Inner {
		return p.joinAll(j.rel(), need, filters)
	}
	var early, onRight []*expr.Expr
	late, on := filters, j.on
	if j.kind != step.Full {
		early, late = sift(filters, j.left.Columns)
		onRight, on = sift(on, j.right.Columns)
	}
	need = need.plus(Reads(late...))
	all := need.plus(Reads(on...))
	left := p.lower(j.left, all, early...)
	if j.kind != step.Full {
		onRight = append(onRight, implied(left, on, j.right.Columns)...)
	}
	return p.join(j, left, p.lower(j.right, all, onRight...), on, need).filter(late)
}

// implied returns conditions on the right side that follow from its being equal to constants of the left.
func implied(left *flow, on []*expr.Expr, right Set) (conditions []*expr.Expr) {
	for _, condition := range on {
		own, other, ok := equated(condition, SetOf(left.columns...), right)
		if !ok || !own.IsCell() || !own.Type.IsInteger() {
			continue
		}
		if v, known := left.known[own.Cell]; known && !v.IsNull() && types.Compare(v, types.NewInt(v.Int()), false) == 0 {
			conditions = append(conditions, expr.Test(syntax.Equal, other, expr.Constant(types.Type{Kind: types.BigInt}, types.NewInt(v.Int()))))
		}
	}
	return conditions
}

// equated returns the sides of a condition that sets a value of the left equal to one of the right.
func equated(condition *expr.Expr, left, right Set) (ofLeft, ofRight *expr.Expr, ok bool) {
	for i := 0; i < 2 && condition.Is(syntax.Equal) && !condition.IsRandom(); i++ {
		if a, b := Reads(condition.Args[i]), Reads(condition.Args[1-i]); !a.Empty() && !b.Empty() && a.Within(left) && b.Within(right) {
			return condition.Args[i], condition.Args[1-i], true
		}
	}
	return nil, nil, false
}

// side is one input of a join, and its keys.
type side struct {
	*flow
	keys []ID
}

func (p *Planner) side(f *flow, keys []*expr.Expr, need Set) side {
	var made []Definition
	ids := mapped(keys, func(key *expr.Expr) ID {
		if key.IsCell() {
			return key.Cell
		}
		made = append(made, Definition{Column: p.NewColumn("", key.Type).Cell, Value: key})
		return made[len(made)-1].Column
	})
	need = need.With(ids...)
	return side{p.narrow(p.compute(f, need, made), need), ids}
}

// join joins two flows, first moving whichever rows it takes.
func (p *Planner) join(j join, leftFlow, rightFlow *flow, on []*expr.Expr, need Set) *flow {
	var leftKeys, rightKeys, others []*expr.Expr
	for _, condition := range on {
		if a, b, ok := equated(condition, SetOf(leftFlow.columns...), SetOf(rightFlow.columns...)); ok {
			leftKeys, rightKeys = append(leftKeys, a), append(rightKeys, b)
		} else {
			others = append(others, condition)
		}
	}
	all := need.plus(Reads(others...))
	left, right := p.side(leftFlow, leftKeys, all), p.side(rightFlow, rightKeys, all)
	if j.kind == step.Inner && left.rows < right.rows {
		left, right = right, left
	}
	guard, residual := sift(others, SetOf(left.columns...))
	if j.kind == step.Mark && leftKeys == nil && residual == nil { // any row will do
		right.flow = right.then(step.Node{Limit: new(1)}, right.columns, "stop at the first")
		right.rows = 1
	}
	rows := p.joinedRows(left.flow, right.flow, on)
	if j.kind == step.Mark || j.kind == step.Single {
		rows = left.rows
	} else if j.kind != step.Inner {
		rows = max(rows, left.rows)
	}
	at := p.meet(j.kind, &left, &right)

	both := append(slices.Concat(left.columns, right.columns), -1)
	if j.kind == step.Mark {
		both[len(both)-1] = j.mark
	}
	node := &step.Join{
		Kind: j.kind, Left: p.keys(left.flow, left.keys), Right: p.keys(right.flow, right.keys),
		Guard: placed(expr.And(guard...), both), Residual: placed(expr.And(residual...), both), Merge: p.merged(j.kind, left, right),
	}
	for i := range node.Left {
		exactCase := node.Left[i].Type.CaseSpecific || node.Right[i].Type.CaseSpecific
		node.Left[i].Type.CaseSpecific, node.Right[i].Type.CaseSpecific = exactCase, exactCase
	}
	f := &flow{rows: rows, placement: at, story: slices.Concat(left.story, right.story, []string{p.joinWords(node, left.keys)})}
	for i, id := range both {
		if id >= 0 && need.Has(id) {
			node.Keep, f.columns = append(node.Keep, i), append(f.columns, id)
		}
	}
	f.node = &step.Node{Join: node, Inputs: []*step.Node{left.confined(), right.confined()}, Width: len(f.columns)}
	if j.kind != step.Full {
		f.known = left.known
	}
	f.forgetBeyond(SetOf(f.columns...))
	return f
}

func (p *Planner) joinWords(j *step.Join, keys []ID) string {
	method := "a product join"
	if j.Merge != nil {
		method = "a merge join on " + p.names(keys)
	} else if len(keys) > 0 {
		method = "a hash join on " + p.names(keys)
	}
	return fmt.Sprintf([]string{
		step.Inner: "join the two by %s", step.Left: "left outer join the two by %s", step.Full: "full outer join the two by %s",
		step.Mark: "test for a match by %s", step.Single: "look up the one match by %s",
	}[j.Kind], method)
}

// joinedRows guesses the size of an inner join. Keys take no more values than the smaller of their tables has rows.
func (p *Planner) joinedRows(left, right *flow, on []*expr.Expr) float64 {
	values, most, rest := 1.0, 1.0, 1.0
	for _, condition := range on {
		a, b, ok := equated(condition, SetOf(left.columns...), SetOf(right.columns...))
		if !ok {
			rest *= selectivity(condition)
			continue
		}
		distinct := min(p.distinct(a, left), p.distinct(b, right))
		values, most = values*distinct, max(most, distinct)
	}
	return max(1, left.rows*right.rows*rest/min(values, 4*most))
}

func (p *Planner) distinct(e *expr.Expr, f *flow) float64 {
	if e.IsCell() && p.columns[e.Cell].distinct > 0 {
		return p.columns[e.Cell].distinct
	}
	return max(1, f.rows)
}
