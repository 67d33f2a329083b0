package store

import (
	"cmp"
	"encoding/binary"

	"github.com/cockroachdb/pebble/v2"

	"ampsim/internal/catalog"
	"ampsim/internal/kv"
)

// The first byte of a key says what it holds. Loaded blocks come before everything that changes row
// by row, so that flushes and compactions of those changes never overlap the blocks and rewrite them.
const (
	blockKeys  = 'b' // slice, id of the block's last row → rows
	headerKeys = 'h' // the Header
	rowKeys    = 'r' // slice, row id → one row, or nothing if it is deleted; either hides a block's row
	statsKeys  = 's' // slice → Stats
	stageKeys  = 't' // transaction → a staged change
	workKeys   = 'w' // workspace, row id → as rowKeys, but seen only by one transaction
)

// Slice is the rows of a table that have one primary AMP. A store holds its own, and may hold the
// fallback copy of its neighbour's.
type Slice struct {
	Table   catalog.TableID `msgpack:"table"`
	Primary int             `msgpack:"primary"`
}

// RowID orders a Slice's rows. Uniq tells apart those of one hash; a NoPI table's all have hash 0.
type RowID struct {
	Hash catalog.RowHash
	Uniq uint64
}

func (id RowID) compare(other RowID) int {
	return cmp.Or(cmp.Compare(id.Hash, other.Hash), cmp.Compare(id.Uniq, other.Uniq))
}

// prefix is the start of some keys.
type prefix []byte

func (s Slice) prefix(kind byte) prefix {
	return binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint64([]byte{kind}, uint64(s.Table)), uint16(s.Primary))
}

// key has the partition number, always 0, between the prefix and the row id.
func (p prefix) key(dst []byte, id RowID) []byte {
	dst = binary.BigEndian.AppendUint64(append(dst[:0], p...), 0)
	dst = binary.BigEndian.AppendUint32(dst, uint32(id.Hash))
	return binary.BigEndian.AppendUint64(dst, id.Uniq)
}

func (p prefix) span() pebble.KeyRange {
	bounds := kv.Prefix(p)
	return pebble.KeyRange{Start: bounds.LowerBound, End: bounds.UpperBound}
}

func idOf(key []byte) RowID {
	id := key[len(key)-12:]
	return RowID{catalog.RowHash(binary.BigEndian.Uint32(id)), binary.BigEndian.Uint64(id[4:])}
}

// Block is rows in id order, each after its hash (4 bytes), its Uniq and its length (uvarints).
type Block []byte

// Append adds a row.
func (b Block) Append(id RowID, r []byte) Block {
	b = binary.LittleEndian.AppendUint32(b, uint32(id.Hash))
	b = binary.AppendUvarint(binary.AppendUvarint(b, id.Uniq), uint64(len(r)))
	return append(b, r...)
}

// Cut returns the first row, and those after it.
func (b Block) Cut() (id RowID, r []byte, rest Block) {
	id.Hash = catalog.RowHash(binary.LittleEndian.Uint32(b))
	uniq, n := binary.Uvarint(b[4:])
	size, m := binary.Uvarint(b[4+n:])
	id.Uniq, b = uniq, b[4+n+m:]
	return id, b[:size], b[size:]
}
