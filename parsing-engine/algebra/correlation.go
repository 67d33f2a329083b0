package algebra

import (
	"slices"

	"ampsim/internal/dberr"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/step"
	"ampsim/parsing-engine/syntax"
)

// domain is the different values that a subquery reads of its outer query. The subquery is worked out once
// for all of them, and joined back by their key.
type domain struct {
	planner *Planner
	rel     *Rel
	// columns are the key, and then the outer columns under their own ids.
	columns []ID
}

// push returns the rows of a subquery, or of part of one, for every row of the domain.
func (d *domain) push(r *Rel) *Rel {
	if !r.Free.Meets(d.rel.Columns) {
		return Join(step.Inner, r, d.rel, nil)
	}
	return r.op.within(d)
}

// tied returns some columns of a Rel that has the domain's, and the condition that joins it to rows that have the key.
func (d *domain) tied(r *Rel, columns Set) (*Rel, *expr.Expr) {
	p, key := d.planner, d.columns[:1]
	ids, own := columns.IDs(), p.Copies(key)
	return Union(slices.Concat(ids, own), Arm{r, slices.Concat(ids, key)}), expr.Test(syntax.Equal, p.Cell(key[0]), p.Cell(own[0]))
}

func (j join) within(d *domain) *Rel {
	switch {
	case j.kind == step.Full:
		d.planner.Err = dberr.Unsupported("A FULL JOIN that reads a column of an outer query")
	case j.kind == step.Inner && !j.left.Free.Meets(d.rel.Columns) && !j.right.Free.Meets(j.left.Columns):
		j.right = d.push(j.right)
		return j.rel()
	}
	j.left = d.push(j.left) // if the right reads the domain too, it now depends on the left
	return j.rel()
}

// decorrelated returns the same rows, filtered, from a join whose right does not read its left.
func (j join) decorrelated(p *Planner, need Set, filters []*expr.Expr) *Rel {
	if right, conditions := pull(j.right); right.Free.Empty() {
		j.right, j.on = right, slices.Concat(j.on, conditions)
		return Filter(j.rel(), filters...)
	}
	early, late := sift(filters, j.left.Columns)
	outer := j.right.Free.IDs()
	key := Definition{Value: expr.Exact(p.Cells(outer)...)}
	key.Column = p.NewColumn("the outer values", key.Value.Type).Cell
	j.left, _ = p.Keep(Map(Filter(j.left, early...), []Definition{key}), need.plus(Reads(slices.Concat(late, j.on)...)).With(outer...).With(key.Column))
	d := &domain{planner: p, columns: append([]ID{key.Column}, outer...)}
	d.rel, _ = p.Keep(Group(j.left, d.columns, nil), SetOf(d.columns...))
	right, tie := d.tied(d.push(j.right), j.right.Columns)
	j.right, j.on = right, append(slices.Clip(j.on), tie)
	return Filter(j.rel(), late...)
}

// pull takes out of a plain subquery the conditions that read its outer query.
func pull(r *Rel) (*Rel, []*expr.Expr) {
	switch op := r.op.(type) {
	case filter:
		in, pulled := pull(op.in)
		own, outer := sift(op.conditions, in.Columns)
		return Filter(in, own...), append(pulled, outer...)
	case mapping:
		in, pulled := pull(op.in)
		return Map(in, op.lists...), pulled
	case join:
		if op.kind != step.Full {
			var pulled []*expr.Expr
			op.left, pulled = pull(op.left)
			return op.rel(), pulled
		}
	}
	return r, nil
}
