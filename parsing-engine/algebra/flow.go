package algebra

import (
	"fmt"
	"maps"
	"slices"

	"ampsim/internal/catalog"
	"ampsim/internal/rowhash"
	"ampsim/internal/types"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/step"
	"ampsim/parsing-engine/syntax"
)

// flow is a step that is being built.
type flow struct {
	node *step.Node
	// columns names the node's cells.
	columns []ID
	rows    float64
	placement
	// known has the columns that are the same in every row, as far as their hash goes.
	known  map[ID]types.Value
	story  []string
	writes *catalog.Table
	// scan is set while the flow is one table's rows, to which hashes could lead.
	scan *seekable
}

// placement says where a flow's rows are.
type placement struct {
	// whole is set if the node gives all the rows wherever it runs.
	whole bool
	// only is the one slice that has them all. The node must not run on another.
	only *int
	// hashedBy has lists of columns, by the hash of each of which the rows are placed. An address stands for its slice.
	hashedBy [][]ID
}

func (at placement) together() bool { return at.whole || at.only != nil }

// groupedBy reports whether rows that agree in some columns are on one slice.
func (at placement) groupedBy(columns Set) bool {
	return at.together() || slices.ContainsFunc(at.hashedBy, func(list []ID) bool { return SetOf(list...).Within(columns) })
}

func (f *flow) at(id ID) int { return slices.Index(f.columns, id) }

// placed rewrites an expression to read rows that have the given columns.
func placed(e *expr.Expr, columns []ID) *expr.Expr {
	return e.Rewrite(func(part *expr.Expr) *expr.Expr {
		if !part.IsCell() {
			return nil
		}
		return expr.Cell(slices.Index(columns, part.Cell), part.Type)
	})
}

func (p *Planner) keys(f *flow, ids []ID) []rowhash.Column {
	return mapped(ids, func(id ID) rowhash.Column { return rowhash.Column{Cell: f.at(id), Type: p.columns[id].t} })
}

// then returns the flow with one more operator, whose rows have the given columns.
func (f *flow) then(n step.Node, columns []ID, words string) *flow {
	next := *f
	n.Inputs, n.Width = []*step.Node{f.node}, len(columns)
	if next.node, next.columns = &n, columns; words != "" {
		next.story = append(slices.Clip(f.story), words)
	}
	if n.Filter == nil && n.Project == nil {
		next.scan = nil
	}
	return &next
}

// confined returns a node that may run on any slice.
func (f *flow) confined() *step.Node {
	if f.only == nil {
		return f.node
	}
	return &step.Node{Only: f.only, Inputs: []*step.Node{f.node}, Width: f.node.Width}
}

// pinned returns a whole flow as one that runs on one slice.
func (f *flow) pinned(slice int) *flow {
	next := *f
	next.whole, next.only = false, &slice
	return &next
}

func (f *flow) filter(filters []*expr.Expr) *flow {
	if len(filters) == 0 {
		return f
	}
	f = f.then(step.Node{Filter: placed(expr.And(filters...), f.columns)}, f.columns, "keep those that meet a condition")
	for _, filter := range filters {
		f.rows *= selectivity(filter)
	}
	return f
}

func selectivity(e *expr.Expr) float64 {
	switch {
	case e.Is(syntax.Equal), e.Is(syntax.Like), e.Is(syntax.IsNull):
		return 0.1
	case e.Is(syntax.NotEqual), e.Is(syntax.Not):
		return 0.9
	}
	return 0.4
}

// arrange gives the flow just these columns, in this order.
func (p *Planner) arrange(f *flow, columns []ID) *flow {
	if slices.Equal(f.columns, columns) {
		return f
	}
	list := mapped(columns, func(id ID) *expr.Expr { return expr.Cell(f.at(id), p.columns[id].t) })
	f = f.then(step.Node{Project: &step.Project{Lists: [][]*expr.Expr{list}}}, columns, "")
	f.forgetBeyond(SetOf(columns...))
	return f
}

// forgetBeyond drops what is known of other columns, since their ids may come again with other rows.
func (f *flow) forgetBeyond(columns Set) {
	f.hashedBy = slices.DeleteFunc(slices.Clone(f.hashedBy), func(list []ID) bool { return !SetOf(list...).Within(columns) })
	f.known = maps.Clone(f.known)
	maps.DeleteFunc(f.known, func(id ID, _ types.Value) bool { return !columns.Has(id) })
}

// narrow keeps the needed columns, in an order that is the same whatever the plan.
func (p *Planner) narrow(f *flow, need Set) *flow {
	return p.arrange(f, need.shared(SetOf(f.columns...)).IDs())
}

// emit ends a step.
func (p *Planner) emit(f *flow, s *step.Step, words string) *step.Step {
	s.Root, s.Once, s.Writes, s.Story = f.confined(), f.whole, f.writes, slices.Clip(f.story)
	if words != "" {
		s.Story = append(s.Story, words)
	}
	p.Steps = append(p.Steps, s)
	return s
}

// spool ends a step with a spool, and returns the flow that reads it.
func (p *Planner) spool(f *flow, s *step.Step, words string, at placement) *flow {
	p.Spools++
	s.Spool = p.Spools
	p.emit(f, s, fmt.Sprintf("%s Spool %d", words, s.Spool))
	return &flow{
		node: &step.Node{Read: s.Spool, Width: len(f.columns)}, columns: f.columns, rows: f.rows, placement: at, known: f.known,
		story: []string{fmt.Sprintf("read Spool %d", s.Spool)},
	}
}

// keep returns a flow that can be read more than once.
func (p *Planner) keep(f *flow) *flow {
	if f.whole {
		return p.spool(f, &step.Step{Route: step.Shared}, "keep the rows in", f.placement)
	}
	return p.spool(f, &step.Step{Route: step.Kept}, "keep the rows locally in", f.placement)
}

func (f *flow) isStored() bool { return f.node.Read != 0 || f.node.Values != nil }

// duplicate returns a flow that gives all the rows on each slice, at no more cost than reading them.
func (p *Planner) duplicate(f *flow) *flow {
	if f.whole && f.isStored() {
		return f
	}
	return p.spool(f, &step.Step{Route: step.Shared}, "duplicate the rows on all AMPs in", placement{whole: true})
}

// gather brings the rows together on one AMP.
func (p *Planner) gather(f *flow) *flow {
	if f.together() {
		return f
	}
	return p.spool(f, &step.Step{Route: step.Shared}, "send the rows to one AMP in", placement{whole: true})
}

// hashOf returns the hash of some columns, if it is the same in every row.
func (f *flow) hashOf(ids []ID) *catalog.RowHash {
	values := make([]types.Value, len(ids))
	for i, id := range ids {
		var known bool
		if values[i], known = f.known[id]; !known {
			return nil
		}
	}
	return new(rowhash.Of(values))
}

func (f *flow) isHashedBy(ids []ID) bool {
	return slices.ContainsFunc(f.hashedBy, func(list []ID) bool { return slices.Equal(list, ids) })
}

// redistribute puts each row on the slice of its hash, or if the one key is an address, on that.
func (p *Planner) redistribute(f *flow, ids []ID) *flow {
	at, hash := placement{hashedBy: [][]ID{ids}}, f.hashOf(ids)
	if hash != nil {
		at.only = new(p.HashMap.Primary(hash.Bucket()))
	} else if p.HashMap.AMPs == 1 {
		at.only = new(0)
	}
	switch {
	case f.isHashedBy(ids):
		return f
	case at.only != nil && (f.whole || f.only != nil && *f.only == *at.only):
		f = f.pinned(*at.only)
		f.hashedBy = append(slices.Clip(f.hashedBy), ids)
		return f
	case p.columns[ids[0]].isAddress:
		return p.spool(f, &step.Step{Route: step.ByAddress, Keys: p.keys(f, ids)}, "send each to the AMP that has its row, in", at)
	}
	return p.spool(f, &step.Step{Route: step.ByHash, Keys: p.keys(f, ids)}, "redistribute the rows by the hash of "+p.names(ids)+" into", at)
}

// group brings together the rows that agree in some columns, or with none all rows.
func (p *Planner) group(f *flow, ids []ID) *flow {
	address := slices.IndexFunc(ids, func(id ID) bool { return p.columns[id].isAddress })
	switch {
	case f.groupedBy(SetOf(ids...)):
		return f
	case len(ids) == 0:
		return p.gather(f)
	case address >= 0:
		ids = ids[address : address+1]
	}
	return p.redistribute(f, ids)
}
