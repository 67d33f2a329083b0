package plan

import (
	"ampsim/internal/types"
	"ampsim/parsing-engine/expr"
)

// Step is the work of one node: it joins its inputs into one stream, and passes that through its
// operators in turn. The zero Step copies its inputs, one after another.
type Step struct {
	// NoTable replaces the inputs with one row that has no cells.
	NoTable bool `msgpack:"no_table,omitempty"`
	// Merge is the order of each input, to be kept in the joined stream.
	Merge     []SortKey  `msgpack:"merge,omitempty"`
	Operators []Operator `msgpack:"operators,omitempty"`
}

// Operator has exactly one field set.
type Operator struct {
	// Filter keeps the rows for which it is true.
	Filter *expr.Expr `msgpack:"filter,omitempty"`
	// Project makes a row out of each list of expressions, for every row of its input.
	Project [][]*expr.Expr `msgpack:"project,omitempty"`
	Group   *Group         `msgpack:"group,omitempty"`
	Sort    *Sort          `msgpack:"sort,omitempty"`
	// Limit ends the stream after so many rows.
	Limit *int `msgpack:"limit,omitempty"`
}

// Group makes rows of keys and aggregates, in the order that Order returns.
type Group struct {
	Keys []*expr.Expr `msgpack:"keys,omitempty"`
	// Aggregates are each an expr.Count, Sum, Min or Max, without DISTINCT.
	Aggregates []*expr.Expr `msgpack:"aggregates,omitempty"`
	// Partial takes rows in any order, and may give a group in several parts. Otherwise the input
	// is in the order of the keys, and each group comes out once, spelled as in its first row.
	Partial bool `msgpack:"partial,omitempty"`
}

// Order returns the order of the group's output.
func (g *Group) Order() []SortKey {
	order := make([]SortKey, len(g.Keys))
	for i, key := range g.Keys {
		order[i] = SortKey{Cell: i, Type: key.Type}
	}
	return order
}

// Sort orders rows.
type Sort struct {
	Keys []SortKey `msgpack:"keys"`
	// Top is how many of the first rows are needed, or 0 for all.
	Top int `msgpack:"top,omitempty"`
}

// SortKey is one cell of an order. Rows with equal keys are in the order of their bytes, so every
// order is total, and no result depends on which AMP held a row.
type SortKey struct {
	Cell       int        `msgpack:"cell"`
	Type       types.Type `msgpack:"type"`
	Descending bool       `msgpack:"descending,omitempty"`
	NullsLast  bool       `msgpack:"nulls_last,omitempty"`
}
