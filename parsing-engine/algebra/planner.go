// Package algebra turns what a statement means into the steps that do it.
//
// The binder builds a Rel. Lowering walks it from the top, handing each operator the columns that are needed
// and the filters that may be applied early; what comes back up is a flow, which knows where its rows are.
// An operator that needs them elsewhere ends the step with a spool, and goes on in the next.
package algebra

import (
	"cmp"
	"slices"
	"strings"

	"ampsim/internal/catalog"
	"ampsim/internal/types"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/step"
	"ampsim/parsing-engine/syntax"
)

// Rel is rows with named columns. It never changes once made, and may be used more than once.
type Rel struct {
	op      operator
	Columns Set
	// Free is what it reads of an outer query.
	Free Set
}

// IsScan reports whether it is all the rows of one table.
func (r *Rel) IsScan() bool {
	_, is := r.op.(Table)
	return is
}

type operator interface {
	// lower returns a flow that has at least the needed columns, and only rows that pass the filters.
	lower(p *Planner, need Set, filters []*expr.Expr) *flow
	// within returns the operator's rows for every row of a domain, with the domain's columns.
	within(d *domain) *Rel
}

// over returns a Rel whose operator reads one input's columns, and gives those and some more.
func over(in *Rel, op operator, reads Set, more ...ID) *Rel {
	return &Rel{op, in.Columns.With(more...), in.Free.plus(reads.minus(in.Columns))}
}

// Lock is what a statement must hold before its steps run.
type Lock struct {
	Table *catalog.Table
	// Hash narrows it to the rows of one hash.
	Hash     *catalog.RowHash
	Severity syntax.Severity
}

// Planner holds a statement's columns, and collects its steps.
type Planner struct {
	HashMap catalog.HashMap
	// Size tells about how many rows a table has. Only joins ask.
	Size func(*catalog.Table) float64
	// Anywhere is the slice for rows that no hash places.
	Anywhere int

	Steps []*step.Step
	Locks []Lock
	// Spools counts the numbers that have been given to spools.
	Spools int
	Err    error

	columns []column
	// joining counts the joins that are being lowered.
	joining int
}

type column struct {
	name string
	t    types.Type
	// distinct is a bound on how many values it has, or 0.
	distinct  float64
	isAddress bool
}

// Fork returns a planner for a statement that runs after this one's steps, and may read its spools.
func (p *Planner) Fork() *Planner {
	return &Planner{HashMap: p.HashMap, Size: p.Size, Anywhere: p.Anywhere, Spools: p.Spools, columns: slices.Clone(p.columns)}
}

// NewColumn returns the expression that reads a new column. The name is for EXPLAIN.
func (p *Planner) NewColumn(name string, t types.Type) *expr.Expr {
	p.columns = append(p.columns, column{name: name, t: t})
	return p.Cell(len(p.columns) - 1)
}

// NewAddress returns a new column for the addresses of rows.
func (p *Planner) NewAddress() ID {
	id := p.NewColumn("row id", types.Type{Kind: types.VarByte, Length: types.MaxLength}).Cell
	p.columns[id].isAddress = true
	return id
}

// Cell returns the expression that reads a column.
func (p *Planner) Cell(id ID) *expr.Expr { return expr.Cell(id, p.columns[id].t) }

// Cells is Cell for a list.
func (p *Planner) Cells(ids []ID) []*expr.Expr { return mapped(ids, p.Cell) }

// Copies returns new columns like some others.
func (p *Planner) Copies(ids []ID) []ID {
	return mapped(ids, func(id ID) ID {
		p.columns = append(p.columns, p.columns[id])
		return len(p.columns) - 1
	})
}

// Width counts the columns so far.
func (p *Planner) Width() int { return len(p.columns) }

// Name returns a column's name.
func (p *Planner) Name(id ID) string { return cmp.Or(p.columns[id].name, "an expression") }

func (p *Planner) names(ids []ID) string {
	return "(" + strings.Join(mapped(ids, p.Name), ", ") + ")"
}

func mapped[T, U any](list []T, f func(T) U) []U {
	results := make([]U, len(list))
	for i, item := range list {
		results[i] = f(item)
	}
	return results
}

// sift returns the filters that read only some columns, and the others.
func sift(filters []*expr.Expr, columns Set) (early, late []*expr.Expr) {
	for _, filter := range filters {
		if Reads(filter).Within(columns) && !filter.IsRandom() {
			early = append(early, filter)
		} else {
			late = append(late, filter)
		}
	}
	return early, late
}

func (p *Planner) lower(r *Rel, need Set, filters ...*expr.Expr) *flow {
	return r.op.lower(p, need.shared(r.Columns), filters)
}

// Run adds the steps that work a Rel out for its effects. It returns the last, which counts the rows.
func (p *Planner) Run(r *Rel) *step.Step {
	return p.emit(p.lower(r, nil), &step.Step{Route: step.Counted}, "")
}

// Keep adds the steps that put some columns of a Rel in a spool, and returns that as a Rel, and the last step.
func (p *Planner) Keep(r *Rel, need Set) (*Rel, *step.Step) {
	need = need.shared(r.Columns)
	f := p.keep(p.narrow(p.lower(r, need), need))
	return &Rel{op: kept{f}, Columns: need}, p.Steps[len(p.Steps)-1]
}

// Return adds the steps that send a query's rows to the coordinator. With a top, only so many are sent.
func (p *Planner) Return(r *Rel, columns []ID, order []Order, top *int) {
	all := slices.Clone(columns)
	for _, o := range order {
		if !slices.Contains(all, o.Column) {
			all = append(all, o.Column)
		}
	}
	f := p.arrange(p.lower(r, SetOf(all...)), all)
	gather := step.Gather{Order: p.sortKeys(f, order), Limit: top, Width: len(columns)}
	if top != nil {
		f = p.first(f, order, *top)
	} else if order != nil {
		f = p.sort(f, order)
	}
	p.emit(f, &step.Step{Route: step.Returned, Gather: gather}, "return the rows")
}
