package algebra

import (
	"fmt"
	"slices"

	"ampsim/internal/catalog"
	"ampsim/internal/rowhash"
	"ampsim/internal/types"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/step"
	"ampsim/parsing-engine/syntax"
)

// Table is a stored table, as one reference reads it.
type Table struct {
	*catalog.Table
	// IDs has one for each column, and Address is that of the rows' addresses.
	IDs     []ID
	Address ID
	// Levels are those of its partitioning, over IDs.
	Levels []Level
	// Severity is that of the lock, which is on the table if WholeTable is set.
	Severity   syntax.Severity
	WholeTable bool
}

// Level is one level of a table's partitioning: a number from 1 to Count.
type Level struct {
	Number *expr.Expr
	Count  int64
}

// Scan returns a table's rows.
func Scan(t Table) *Rel { return &Rel{op: t, Columns: SetOf(t.IDs...).With(t.Address)} }

// Pick returns the ids of the columns at some positions.
func Pick(ids []ID, positions []int) []ID { return mapped(positions, func(i int) ID { return ids[i] }) }

// seekable is a scan that could be led by the hashes of its primary index.
type seekable struct {
	node  *step.Node
	index []ID
	rows  float64
	table *catalog.Table
}

// unknownRows stands for a table's size where nothing depends on it.
const unknownRows = 1000

func (t Table) lower(p *Planner, need Set, filters []*expr.Expr) *flow {
	need = need.plus(Reads(filters...))
	scan := &step.Scan{Table: t.Table, ID: t.ID, Address: need.Has(t.Address)}
	var columns []ID
	for i, id := range t.IDs {
		if need.Has(id) {
			scan.Columns, columns = append(scan.Columns, i), append(columns, id)
		}
	}
	if scan.Address {
		columns = append(columns, t.Address)
	}
	var words string
	scan.Spans, words = t.partitions(filters)
	f := &flow{node: &step.Node{Scan: scan, Width: len(columns)}, columns: columns, rows: 1}
	lock, primary := Lock{Table: t.Table, Severity: t.Severity}, Pick(t.IDs, t.PrimaryIndex)
	switch choices, index := valuesFor(primary, filters), t.indexFor(filters); {
	case len(choices) == 1:
		hash := rowhash.Of(choices[0])
		if f.only, f.known = new(p.HashMap.Primary(hash.Bucket())), map[ID]types.Value{}; !t.WholeTable {
			lock.Hash = &hash
		}
		for i, id := range primary {
			f.known[id] = choices[0][i]
		}
		fallthrough
	case choices != nil:
		scan.Spans, f.rows = spansOf(scan.Spans, hashesOf(choices)), float64(len(choices))
		f.story = []string{fmt.Sprintf("read %s by its primary index%s", t.Name, words)}
	case index != nil:
		t.byIndex(p, f, index, valuesFor(Pick(t.IDs, index.Columns), filters))
	default:
		if f.rows = unknownRows; p.joining > 0 {
			f.rows = max(1, p.Size(t.Table))
			for _, id := range t.IDs {
				p.columns[id].distinct = f.rows
			}
		}
		if f.story = []string{fmt.Sprintf("scan %s%s", t.Name, words)}; !t.NoPI() {
			f.scan = &seekable{f.node, primary, f.rows, t.Table}
		}
	}
	if f.hashedBy = [][]ID{{t.Address}}; !t.NoPI() {
		f.hashedBy = append(f.hashedBy, primary)
	}
	if p.Locks = append(p.Locks, lock); p.HashMap.AMPs == 1 {
		f.only = new(0)
	}
	f.forgetBeyond(need)
	return f.filter(filters)
}

func (Table) within(*domain) *Rel { return nil }

// maxChoices bounds the lookups that the IN lists of a condition multiply out to.
const maxChoices = 10_000

// valuesFor returns all the values that some columns can have in rows that pass the filters, if those list them.
func valuesFor(ids []ID, filters []*expr.Expr) (all [][]types.Value) {
	if len(ids) > 0 {
		all = [][]types.Value{nil}
	}
	for _, id := range ids {
		choices := expr.Choices(filters, id)
		if len(choices)*len(all) > maxChoices {
			return nil
		}
		var longer [][]types.Value
		for _, choice := range choices {
			v, _ := choice.Value()
			for _, values := range all {
				longer = append(longer, append(slices.Clip(values), v))
			}
		}
		all = longer
	}
	return all
}

func hashesOf(choices [][]types.Value) []catalog.RowHash {
	hashes := mapped(choices, rowhash.Of)
	slices.Sort(hashes)
	return slices.Compact(hashes)
}

func spansOf(partitions []catalog.Span, hashes []catalog.RowHash) (spans []catalog.Span) {
	for _, span := range partitions {
		for _, hash := range hashes {
			span.Hash = &hash
			spans = append(spans, span)
		}
	}
	return spans
}

// partitions returns those that can have rows that pass the filters. A level narrows them only where all
// the levels before it are down to one number.
func (t Table) partitions(filters []*expr.Expr) (spans []catalog.Span, words string) {
	total := int64(1)
	for _, level := range t.Levels {
		total *= level.Count
	}
	var before, count int64
	width := total
	for _, level := range t.Levels {
		runs := level.Number.Possible(filters)
		if runs == nil {
			break
		}
		spans, count, width = []catalog.Span{}, 0, width/level.Count
		for _, run := range runs {
			if first, last := max(run[0], 1), min(run[1], level.Count); first <= last {
				spans = append(spans, catalog.Span{First: uint64(before + (first-1)*width + 1), Last: uint64(before + last*width)})
				count += (last - first + 1) * width
			}
		}
		if count != width {
			break
		}
		before = int64(spans[0].First - 1)
	}
	if spans == nil {
		return []catalog.Span{catalog.AllRows}, ""
	}
	return spans, fmt.Sprintf(" in %d of its %d partitions", count, total)
}

// indexFor returns the best index whose values the filters list.
func (t Table) indexFor(filters []*expr.Expr) (best *catalog.Index) {
	for i, index := range t.Indexes {
		if (best == nil || index.Unique && !best.Unique) && valuesFor(Pick(t.IDs, index.Columns), filters) != nil {
			best = &t.Indexes[i]
		}
	}
	return best
}

// byIndex has a scan read just the rows that an index's entries lead to.
func (t Table) byIndex(p *Planner, f *flow, index *catalog.Index, choices [][]types.Value) {
	hashes := hashesOf(choices)
	spans := slices.CompactFunc(mapped(hashes, index.Span), func(a, b catalog.Span) bool { return a.First == b.First })
	kind := "secondary index"
	if index.Join != nil {
		kind = "join index " + index.Join.String() + " on"
	} else if index.Unique {
		kind = "unique " + kind
	}
	entries := &flow{
		node:    &step.Node{Scan: &step.Scan{Table: t.Table, ID: t.ID, NoPI: t.NoPI(), Spans: spans, Entries: true}, Width: 1},
		columns: []ID{t.Address}, story: []string{fmt.Sprintf("look up the %s %s of %s", kind, p.names(Pick(t.IDs, index.Columns)), t.Name)},
	}
	if !index.Local() {
		if len(hashes) == 1 || p.HashMap.AMPs == 1 {
			entries.only = new(p.HashMap.Primary(hashes[0].Bucket()))
		}
		entries = p.redistribute(entries, entries.columns)
	}
	if f.node.Inputs, f.rows = []*step.Node{entries.node}, float64(len(choices)); !index.Unique {
		f.rows *= unknownRows
	}
	f.story = append(slices.Clip(entries.story), fmt.Sprintf("read those rows of %s by their row ids", t.Name))
}
