package step

import (
	"ampsim/internal/types"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/rowhash"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/syntax"
)

// Scan reads a table. With an input, it reads only the rows that the input leads to.
type Scan struct {
	Table *catalog.Table  `msgpack:"-"`
	ID    catalog.TableID `msgpack:"id"`
	NoPI  bool            `msgpack:"no_pi,omitempty"`
	// Spans are the rows to read, or index entries if Entries is set. The one cell that an entry gives is its row's address.
	Spans   []catalog.Span `msgpack:"spans"`
	Entries bool           `msgpack:"entries,omitempty"`
	// Keys are the input's cells whose hash the rows have. With none, the input is addresses.
	Keys []rowhash.Column `msgpack:"keys,omitempty"`
	// Columns are the positions to give, rising. The row's address follows them if Address is set.
	Columns []int `msgpack:"columns,omitempty"`
	Address bool  `msgpack:"address,omitempty"`
}

// Assertion fails the statement if Never is true of a row.
type Assertion struct {
	Never *expr.Expr   `msgpack:"never"`
	Error *dberr.Error `msgpack:"error"`
}

// Project makes a row out of each list, for every row of its input.
type Project struct {
	Lists [][]*expr.Expr `msgpack:"lists"`
	// Labels, unless empty, has for each cell the column that an error should name, or "".
	Labels []string `msgpack:"labels,omitempty"`
}

// JoinKind says what a join makes of a left row.
type JoinKind uint8

// The kinds of join.
const (
	Inner JoinKind = iota
	Left
	Full
	// Mark gives each left row once, with a last cell that is 1 if it has a match and otherwise 0.
	Mark
	// Single is Left, but fails if a row has two matches.
	Single
)

// Join holds its right input in a hash table, and looks each left row up in it.
type Join struct {
	Kind JoinKind `msgpack:"kind"`
	// Left and Right are the keys, which must be equal and not NULL.
	Left  []rowhash.Column `msgpack:"left,omitempty"`
	Right []rowhash.Column `msgpack:"right,omitempty"`
	// Guard reads the left row alone, and Residual the left's cells and then the right's. A match meets both.
	Guard    *expr.Expr `msgpack:"guard,omitempty"`
	Residual *expr.Expr `msgpack:"residual,omitempty"`
	// Keep picks the cells to give, from the left's, the right's and the mark.
	Keep []int `msgpack:"keep"`
	// Merge, if set, lets it hold just a stretch of the right input at a time. A Full join has none.
	Merge *Merge `msgpack:"merge,omitempty"`
}

// Merge is the keys by whose row hash both inputs of a join are ordered. Few right rows share a hash.
type Merge struct {
	Left  []rowhash.Column `msgpack:"left"`
	Right []rowhash.Column `msgpack:"right"`
}

// Group makes rows of keys and aggregates.
type Group struct {
	Keys []SortKey `msgpack:"keys,omitempty"`
	// Aggregates are each an expr.Count, Sum, Min or Max, without DISTINCT.
	Aggregates []*expr.Expr `msgpack:"aggregates,omitempty"`
	// Partial takes rows in any order, and may give a group in several parts. Otherwise the input
	// is in the order of the keys, and each group comes out once, spelled as in its first row.
	Partial bool `msgpack:"partial,omitempty"`
}

// Window adds a cell for each function. Its input is in the order of Partition, and then of Order.
type Window struct {
	Partition []SortKey  `msgpack:"partition,omitempty"`
	Order     []SortKey  `msgpack:"order,omitempty"`
	Functions []Function `msgpack:"functions"`
}

// Function is a window function.
type Function struct {
	Call        *expr.Expr   `msgpack:"call"`
	Frame       syntax.Frame `msgpack:"frame"`
	IgnoreNulls bool         `msgpack:"ignore_nulls,omitempty"`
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

// Add stores its input's first cells as a row, and passes those that it stored, with their addresses.
type Add struct {
	// Partition is the cell with the partition's number, if the table has any.
	Partition int `msgpack:"partition,omitempty"`
	// SkipDuplicates passes over a row that a SET table already has.
	SkipDuplicates bool `msgpack:"skip_duplicates,omitempty"`
	// Alone is set if the transaction has locked the whole table.
	Alone bool `msgpack:"alone,omitempty"`
}

// Replace rewrites the row at an address, or with no Cells deletes it. It passes its input on.
type Replace struct {
	Address int   `msgpack:"address"`
	Cells   []int `msgpack:"cells,omitempty"`
}

// Index adds or removes the entry for the row at an address. It passes its input on.
type Index struct {
	Index   catalog.Index    `msgpack:"index"`
	Keys    []rowhash.Column `msgpack:"keys"`
	Address int              `msgpack:"address"`
	Remove  bool             `msgpack:"remove,omitempty"`
}
