package algebra

import (
	"slices"

	"ampsim/internal/row"
	"ampsim/internal/types"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/step"
)

// Values returns constant rows.
func Values(columns []ID, rows row.Batch) *Rel {
	return &Rel{op: values{columns, rows}, Columns: SetOf(columns...)}
}

// OneRow has one row, and no columns.
var OneRow = Values(nil, row.Batch{}.Append(nil))

type values struct {
	columns []ID
	rows    row.Batch
}

func (v values) lower(_ *Planner, _ Set, filters []*expr.Expr) *flow {
	rows := append(row.Batch{}, v.rows...)
	f := &flow{node: &step.Node{Values: &rows, Width: len(v.columns)}, columns: v.columns, rows: float64(rows.Count())}
	if f.whole = true; len(v.columns) > 0 {
		f.story = []string{"take rows from the dictionary"}
	}
	return f.filter(filters)
}

func (values) within(*domain) *Rel { return nil }

// kept is a spool that has been filled.
type kept struct{ *flow }

func (k kept) lower(_ *Planner, _ Set, filters []*expr.Expr) *flow {
	return new(*k.flow).filter(filters)
}

func (kept) within(*domain) *Rel { return nil }

// Filter keeps the rows for which conditions are true. Nil ones are left out.
func Filter(in *Rel, conditions ...*expr.Expr) *Rel {
	all := expr.And(conditions...).Conjuncts()
	if len(all) == 0 {
		return in
	}
	return over(in, filter{in, all}, Reads(all...))
}

type filter struct {
	in         *Rel
	conditions []*expr.Expr
}

func (o filter) lower(p *Planner, need Set, filters []*expr.Expr) *flow {
	return p.lower(o.in, need, slices.Concat(o.conditions, filters)...)
}

func (o filter) within(d *domain) *Rel { return Filter(d.push(o.in), o.conditions...) }

// Definition gives a new column its value.
type Definition struct {
	Column ID
	Value  *expr.Expr
	// Label is the table's column that an error should name.
	Label string
}

// Map adds columns. Given several lists of the same columns, it makes a row out of each for every row.
func Map(in *Rel, lists ...[]Definition) *Rel {
	if len(lists[0]) == 0 {
		return in
	}
	return over(in, mapping{in, lists}, Reads(valuesOf(slices.Concat(lists...))...), columnsOf(lists[0])...)
}

func valuesOf(list []Definition) []*expr.Expr {
	return mapped(list, func(d Definition) *expr.Expr { return d.Value })
}

func columnsOf(list []Definition) []ID {
	return mapped(list, func(d Definition) ID { return d.Column })
}

func needed(list []Definition, need Set) []Definition {
	return slices.DeleteFunc(slices.Clone(list), func(d Definition) bool { return !need.Has(d.Column) })
}

type mapping struct {
	in    *Rel
	lists [][]Definition
}

func (o mapping) lower(p *Planner, need Set, filters []*expr.Expr) *flow {
	early, late := sift(filters, o.in.Columns)
	need = need.plus(Reads(late...))
	lists := mapped(o.lists, func(list []Definition) []Definition { return needed(list, need) })
	f := p.lower(o.in, need.plus(Reads(valuesOf(slices.Concat(lists...))...)), early...)
	return p.compute(f, need, lists...).filter(late)
}

func (o mapping) within(d *domain) *Rel { return Map(d.push(o.in), o.lists...) }

// compute adds columns to those of the flow that are needed.
func (p *Planner) compute(f *flow, need Set, lists ...[]Definition) *flow {
	if len(lists) == 1 && len(lists[0]) == 0 {
		return f
	}
	old, project := need.shared(SetOf(f.columns...)).IDs(), &step.Project{}
	for _, list := range lists {
		project.Lists = append(project.Lists, mapped(append(p.Cells(old), valuesOf(list)...), func(e *expr.Expr) *expr.Expr { return placed(e, f.columns) }))
	}
	if slices.ContainsFunc(lists[0], func(d Definition) bool { return d.Label != "" }) {
		project.Labels = append(make([]string, len(old)), mapped(lists[0], func(d Definition) string { return d.Label })...)
	}
	f = f.then(step.Node{Project: project}, append(old, columnsOf(lists[0])...), "")
	f.forgetBeyond(SetOf(old...))
	for _, d := range lists[0] {
		if v, constant := d.Value.Value(); constant && len(lists) == 1 {
			if f.known == nil {
				f.known = map[ID]types.Value{}
			}
			f.known[d.Column] = v
		}
	}
	return f
}

// Assert fails the statement if a row breaks an assertion.
func Assert(in *Rel, assertions ...step.Assertion) *Rel {
	if len(assertions) == 0 {
		return in
	}
	o := assert{in, assertions}
	return over(in, o, o.reads())
}

type assert struct {
	in         *Rel
	assertions []step.Assertion
}

func (o assert) reads() Set {
	return Reads(mapped(o.assertions, func(a step.Assertion) *expr.Expr { return a.Never })...)
}

func (o assert) lower(p *Planner, need Set, filters []*expr.Expr) *flow {
	f := p.lower(o.in, need.plus(o.reads()).plus(Reads(filters...)))
	assertions := mapped(o.assertions, func(a step.Assertion) step.Assertion {
		return step.Assertion{Never: placed(a.Never, f.columns), Error: a.Error}
	})
	return f.then(step.Node{Assert: assertions}, f.columns, "check the constraints").filter(filters)
}

func (o assert) within(d *domain) *Rel { return Assert(d.push(o.in), o.assertions...) }

// Arm is one input of a Union, and its columns that become the union's.
type Arm struct {
	Rel     *Rel
	Columns []ID
}

// Union is the rows of all its arms. With one arm, it renames columns and hides the rest.
func Union(columns []ID, arms ...Arm) *Rel {
	r := &Rel{op: union{columns, arms}, Columns: SetOf(columns...)}
	for _, arm := range arms {
		r.Free = r.Free.plus(arm.Rel.Free)
	}
	return r
}

type union struct {
	columns []ID
	arms    []Arm
}

func (o union) lower(p *Planner, need Set, filters []*expr.Expr) *flow {
	early, late := sift(filters, SetOf(o.columns...))
	columns := need.plus(Reads(late...)).IDs()
	flows := mapped(o.arms, func(arm Arm) *flow {
		own := func(id ID) ID { return arm.Columns[slices.Index(o.columns, id)] }
		filters := mapped(early, func(e *expr.Expr) *expr.Expr { return renamed(e, own) })
		return p.arrange(p.lower(arm.Rel, SetOf(mapped(columns, own)...), filters...), mapped(columns, own))
	})
	if len(flows) == 1 {
		return p.rename(flows[0], columns).filter(late)
	}
	f := &flow{node: &step.Node{Width: len(columns)}, columns: columns}
	f.whole = !slices.ContainsFunc(flows, func(arm *flow) bool { return !arm.whole })
	for _, arm := range flows {
		if arm.whole && !f.whole {
			arm = arm.pinned(0)
		}
		f.node.Inputs, f.rows, f.story = append(f.node.Inputs, arm.confined()), f.rows+arm.rows, append(f.story, arm.story...)
	}
	if f.story = append(f.story, "put those together"); p.HashMap.AMPs == 1 && !f.whole {
		f = f.pinned(0)
	}
	return f.filter(late)
}

func renamed(e *expr.Expr, name func(ID) ID) *expr.Expr {
	return e.Rewrite(func(part *expr.Expr) *expr.Expr {
		if !part.IsCell() {
			return nil
		}
		return expr.Cell(name(part.Cell), part.Type)
	})
}

// rename gives each of the flow's columns a new id.
func (p *Planner) rename(f *flow, columns []ID) *flow {
	f = new(*f)
	f.forgetBeyond(SetOf(f.columns...))
	name, known := func(id ID) ID { return columns[f.at(id)] }, map[ID]types.Value{}
	for id, v := range f.known {
		known[name(id)] = v
	}
	for i, id := range f.columns {
		p.columns[columns[i]].distinct = p.columns[id].distinct
	}
	f.hashedBy = mapped(f.hashedBy, func(list []ID) []ID { return mapped(list, name) })
	f.columns, f.known, f.scan = columns, known, nil
	return f
}

func (o union) within(d *domain) *Rel {
	return Union(slices.Concat(o.columns, d.columns), mapped(o.arms, func(arm Arm) Arm {
		return Arm{d.push(arm.Rel), slices.Concat(arm.Columns, d.columns)}
	})...)
}
