package catalog

// MaxIndexes is the most secondary and join indexes that a table has.
const MaxIndexes = 32

// Index is a secondary index, or a join index as its table keeps it up.
//
// An entry is the indexed cells of one row. It is stored among the table's rows, in a partition above
// theirs, so whatever copies, moves or empties a slice takes its entries along.
type Index struct {
	// Number is from 1 to 255, and is not shared with another of the table's indexes.
	Number  int    `msgpack:"number"`
	Name    string `msgpack:"name,omitempty"`
	Columns []int  `msgpack:"columns"`
	Unique  bool   `msgpack:"unique,omitempty"`
	// Join is the join index's name, if it is one.
	Join *Name `msgpack:"join,omitempty"`
}

// Local reports whether an entry lies in its row's slice. Otherwise it lies in that of its value's hash.
func (x *Index) Local() bool { return !x.Unique && x.Join == nil }

// An entry's partition is the index's number, the top 24 bits of the value's hash, and 32 bits that lead to the row.
func (x *Index) partition(value RowHash) uint64 { return uint64(x.Number)<<56 | uint64(value>>8)<<32 }

// Span returns where the entries of a value's hash lie, among a few of other values.
func (x *Index) Span(value RowHash) Span {
	return Span{First: x.partition(value), Last: x.partition(value) | MaxPartition}
}

// EntryID returns the id of a row's entry. A NoPI table has no partitions, and its hashes name no slice.
func (x *Index) EntryID(t *Table, value RowHash, at Address) RowID {
	if t.NoPI() {
		at.Partition = uint64(at.Slice)
	}
	return RowID{x.partition(value) | at.Partition, at.Hash, at.Uniq}
}

// RowOf returns the address, less its size, of the row that an entry stands for.
func (m HashMap) RowOf(entry RowID, noPI bool) Address {
	entry.Partition &= MaxPartition
	if noPI {
		return Address{Slice: int(entry.Partition), Uniq: entry.Uniq}
	}
	return Address{Slice: m.Primary(entry.Hash.Bucket()), RowID: entry}
}

// ForeignKey is a constraint of the child table.
type ForeignKey struct {
	Name    string `msgpack:"name,omitempty"`
	Columns []int  `msgpack:"columns"`
	Parent  Name   `msgpack:"parent"`
	// ParentColumns are names, which outlast changes to the parent.
	ParentColumns []string `msgpack:"parent_columns"`
	// Soft is WITH NO CHECK OPTION.
	Soft bool `msgpack:"soft,omitempty"`
}
