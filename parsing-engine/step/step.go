// Package step is what the coordinator sends an AMP: a tree of operators, and where its rows go.
//
// A statement's steps run one after another. Each runs on all the slices that it can have rows on, and
// leaves its rows in a spool, from which later steps fetch them.
package step

import (
	"slices"

	"ampsim/internal/catalog"
	"ampsim/internal/row"
	"ampsim/internal/rowhash"
	"ampsim/parsing-engine/expr"
)

// Step is one round of work.
type Step struct {
	Root *Node `msgpack:"root"`
	// Once runs it on any one AMP. It then reads no table, and only spools that are Shared.
	Once  bool  `msgpack:"-"`
	Route Route `msgpack:"route"`
	Spool int   `msgpack:"spool,omitempty"`
	// Keys are hashed, for ByHash. For ByAddress, the one key is the address.
	Keys []rowhash.Column `msgpack:"keys,omitempty"`

	// Writes is the table that it changes, if any.
	Writes *catalog.Table `msgpack:"-"`
	// Gather is how the coordinator joins the rows that are Returned.
	Gather Gather `msgpack:"-"`
	// Story tells what it does, for EXPLAIN.
	Story []string `msgpack:"-"`
}

// Route is where a step's rows go.
type Route uint8

// The routes. The last four fill a spool, which has a bucket for each slice unless it is Shared.
const (
	Counted Route = iota
	Returned
	Shared
	Kept
	ByHash
	ByAddress
)

// Bucket returns which bucket of the step's spool a slice reads.
func (s *Step) Bucket(slice int) int {
	if s.Route == Shared {
		return 0
	}
	return slice
}

// Local reports whether the coordinator can run the step itself, since it returns rows and reads none of the AMPs'.
func (s *Step) Local() bool {
	local := s.Once && s.Route == Returned
	s.Root.Each(0, func(n *Node) { local = local && n.Read == 0 })
	return local
}

// Gather joins the AMPs' rows into one stream.
type Gather struct {
	// Order is that of each AMP's rows, to be kept.
	Order []SortKey
	Limit *int
	// Width is how many cells the client is to see.
	Width int
}

// Node is an operator and its inputs. One field after Width is set; with none, it joins its inputs end to end.
type Node struct {
	Inputs []*Node `msgpack:"inputs,omitempty"`
	// Width is how many cells its rows have.
	Width int `msgpack:"width"`

	Scan *Scan `msgpack:"scan,omitempty"`
	// Read is a spool's number.
	Read   int        `msgpack:"read,omitempty"`
	Values *row.Batch `msgpack:"values,omitempty"`
	// Only passes its input's rows on one slice, and on the others does nothing.
	Only *int `msgpack:"only,omitempty"`

	Filter  *expr.Expr  `msgpack:"filter,omitempty"`
	Assert  []Assertion `msgpack:"assert,omitempty"`
	Project *Project    `msgpack:"project,omitempty"`
	Join    *Join       `msgpack:"join,omitempty"`
	Group   *Group      `msgpack:"group,omitempty"`
	Window  *Window     `msgpack:"window,omitempty"`
	Sort    *Sort       `msgpack:"sort,omitempty"`
	Limit   *int        `msgpack:"limit,omitempty"`

	Add     *Add     `msgpack:"add,omitempty"`
	Replace *Replace `msgpack:"replace,omitempty"`
	Index   *Index   `msgpack:"index,omitempty"`
	// Clear deletes all the slice's rows. It gives none, but they count as the step's.
	Clear bool `msgpack:"clear,omitempty"`
}

// Each visits the nodes that run on a slice.
func (n *Node) Each(slice int, visit func(*Node)) {
	if n.Only == nil || *n.Only == slice {
		visit(n)
		for _, input := range n.Inputs {
			input.Each(slice, visit)
		}
	}
}

// Idle reports whether the node is sure to do nothing on a slice, given which spools have no rows for it.
func (n *Node) Idle(slice int, empty func(spool int) bool) bool {
	busy := func(input *Node) bool { return !input.Idle(slice, empty) }
	switch {
	case n.Read != 0:
		return empty(n.Read)
	case n.Only != nil && *n.Only != slice:
		return true
	case len(n.Inputs) == 0, n.Group != nil && !n.Group.Partial && len(n.Group.Keys) == 0:
		return false
	case n.Join != nil && n.Join.Kind != Full:
		return !busy(n.Inputs[0]) || n.Join.Kind == Inner && !busy(n.Inputs[1])
	}
	return !slices.ContainsFunc(n.Inputs, busy)
}
