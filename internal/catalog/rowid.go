package catalog

import (
	"cmp"
	"encoding/binary"
	"math"
)

// MaxPartition is the highest partition of a table's rows. A table that is not partitioned has only 0.
const MaxPartition = 1<<32 - 1

// RowID orders a slice's rows. Uniq tells apart those of one hash; a NoPI table's all have hash 0.
type RowID struct {
	Partition uint64
	Hash      RowHash
	Uniq      uint64
}

// Compare orders ids.
func (id RowID) Compare(other RowID) int {
	return cmp.Or(cmp.Compare(id.Partition, other.Partition), cmp.Compare(id.Hash, other.Hash), cmp.Compare(id.Uniq, other.Uniq))
}

// Index returns the number of the index whose entry this is, or 0 for a row.
func (id RowID) Index() int { return int(id.Partition >> 56) }

// Synonyms returns the span of the rows that share the id's partition and hash.
func (id RowID) Synonyms() Span { return Span{First: id.Partition, Last: id.Partition, Hash: &id.Hash} }

// Onwards returns those of its Synonyms that begin with the id itself.
func (id RowID) Onwards() Span { return Span{id.Partition, id.Partition, &id.Hash, id.Uniq} }

// Span is a run of partitions, and in each either one hash or all.
type Span struct {
	First uint64   `msgpack:"first"`
	Last  uint64   `msgpack:"last"`
	Hash  *RowHash `msgpack:"hash"`
	// Uniq is the lowest of the hash's that it has.
	Uniq uint64 `msgpack:"uniq,omitempty"`
}

// AllRows spans a slice's rows, and Everything its index entries too.
var (
	AllRows    = Span{Last: MaxPartition}
	Everything = Span{Last: math.MaxUint64}
)

// Address is where a row is stored, and its size there.
type Address struct {
	RowID
	Slice, Size int
}

// Append encodes the address so that its bytes sort as ids do.
func (a Address) Append(dst []byte) []byte {
	e := binary.BigEndian
	dst = e.AppendUint32(e.AppendUint32(e.AppendUint16(dst, uint16(a.Slice)), uint32(a.Partition)), uint32(a.Hash))
	return e.AppendUint32(e.AppendUint64(dst, a.Uniq), uint32(a.Size))
}

// AddressIn decodes what Append made.
func AddressIn(b []byte) Address {
	e := binary.BigEndian
	return Address{RowID{uint64(e.Uint32(b[2:])), RowHash(e.Uint32(b[6:])), e.Uint64(b[10:])}, int(e.Uint16(b)), int(e.Uint32(b[18:]))}
}
