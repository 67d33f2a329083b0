package algebra

import (
	"math"
	"slices"

	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/step"
	"ampsim/parsing-engine/syntax"
)

// joinAll joins the inputs of a tree of inner joins. It takes next the pair that should give the fewest rows.
func (p *Planner) joinAll(r *Rel, need Set, filters []*expr.Expr) *flow {
	inputs, conditions := flatten(r)
	conditions = append(conditions, filters...)
	own := make([][]*expr.Expr, len(inputs))
	for i, input := range inputs {
		own[i], conditions = sift(conditions, input.Columns)
	}
	var flows []*flow
	for i, input := range inputs {
		flows = append(flows, p.lower(input, need.plus(Reads(conditions...)), append(own[i], weakened(conditions, input.Columns)...)...))
	}
	p.shareBounds(conditions)
	for len(flows) > 1 {
		a, b := p.bestPair(flows, conditions)
		var on []*expr.Expr
		on, conditions = sift(conditions, SetOf(flows[a].columns...).With(flows[b].columns...))
		flows[a] = p.join(join{kind: step.Inner}, flows[a], flows[b], on, need.plus(Reads(conditions...)))
		flows = slices.Delete(flows, b, b+1)
	}
	return flows[0].filter(conditions)
}

func flatten(r *Rel) (inputs []*Rel, conditions []*expr.Expr) {
	switch op := r.op.(type) {
	case filter:
		inputs, conditions = flatten(op.in)
		return inputs, append(conditions, op.conditions...)
	case join:
		if op.kind == step.Inner && op.right.Free.Empty() {
			inputs, conditions = flatten(op.left)
			more, others := flatten(op.right)
			return append(inputs, more...), slices.Concat(conditions, others, op.on)
		}
	}
	return []*Rel{r}, nil
}

// weakened returns what follows for one input from ORs across several: the OR of each branch's part about it.
func weakened(conditions []*expr.Expr, columns Set) (own []*expr.Expr) {
	for _, condition := range conditions {
		branches := mapped(condition.Operands(syntax.Or), func(branch *expr.Expr) *expr.Expr {
			parts, _ := sift(branch.Operands(syntax.And), columns)
			// A part that computes could fail on a row that its branch would never reach.
			return expr.And(slices.DeleteFunc(parts, func(part *expr.Expr) bool {
				return part.Has(func(e *expr.Expr) bool { return len(e.Args) > 0 && e.Type != expr.Truth })
			})...)
		})
		if !slices.Contains(branches, nil) {
			own = append(own, expr.Or(branches...))
		}
	}
	return own
}

// shareBounds gives columns that must be equal the lowest of their bounds.
func (p *Planner) shareBounds(conditions []*expr.Expr) {
	for range 2 {
		for _, c := range conditions {
			if c.Is(syntax.Equal) && c.Args[0].IsCell() && c.Args[1].IsCell() {
				if a, b := &p.columns[c.Args[0].Cell].distinct, &p.columns[c.Args[1].Cell].distinct; min(*a, *b) > 0 {
					*a, *b = min(*a, *b), min(*a, *b)
				}
			}
		}
	}
}

// bestPair takes a product only where no condition ties two flows.
func (p *Planner) bestPair(flows []*flow, conditions []*expr.Expr) (a, b int) {
	ties := map[[2]int][]*expr.Expr{}
	columns := mapped(flows, func(f *flow) Set { return SetOf(f.columns...) })
	for _, condition := range conditions {
		var touched []int
		reads := Reads(condition)
		for i := range flows {
			if columns[i].Meets(reads) {
				touched = append(touched, i)
			}
		}
		if len(touched) == 2 {
			ties[[2]int(touched)] = append(ties[[2]int(touched)], condition)
		}
	}
	fewest := math.Inf(1)
	for j := range flows {
		for i := range j {
			on := ties[[2]int{i, j}]
			if rows := min(p.joinedRows(flows[i], flows[j], on), math.MaxFloat64); (on != nil || len(ties) == 0) && rows < fewest {
				a, b, fewest = i, j, rows
			}
		}
	}
	return a, b
}
