package store

import (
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

// prefix is the start of some keys.
type prefix []byte

func (s Slice) prefix(kind byte) prefix {
	return binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint64([]byte{kind}, uint64(s.Table)), uint16(s.Primary))
}

func (p prefix) key(dst []byte, id catalog.RowID) []byte {
	dst = binary.BigEndian.AppendUint64(append(dst[:0], p...), id.Partition)
	dst = binary.BigEndian.AppendUint32(dst, uint32(id.Hash))
	return binary.BigEndian.AppendUint64(dst, id.Uniq)
}

func (p prefix) span() pebble.KeyRange {
	bounds := kv.Prefix(p)
	return pebble.KeyRange{Start: bounds.LowerBound, End: bounds.UpperBound}
}

func idOf(key []byte) catalog.RowID {
	id, e := key[len(key)-20:], binary.BigEndian
	return catalog.RowID{Partition: e.Uint64(id), Hash: catalog.RowHash(e.Uint32(id[8:])), Uniq: e.Uint64(id[12:])}
}

// Block is rows of one partition in id order, each after its hash (4 bytes), its Uniq and its length (uvarints).
type Block []byte

func (b Block) append(id catalog.RowID, r []byte) Block {
	b = binary.LittleEndian.AppendUint32(b, uint32(id.Hash))
	b = binary.AppendUvarint(binary.AppendUvarint(b, id.Uniq), uint64(len(r)))
	return append(b, r...)
}

// cut returns the first row, and those after it.
func (b Block) cut() (hash catalog.RowHash, uniq uint64, r []byte, rest Block) {
	hash = catalog.RowHash(binary.LittleEndian.Uint32(b))
	uniq, size, start := uint64(b[4]), uint64(b[5]), uint64(6)
	if uniq|size >= 0x80 {
		var n, m int
		uniq, n = binary.Uvarint(b[4:])
		size, m = binary.Uvarint(b[4+n:])
		start = uint64(4 + n + m)
	}
	return hash, uniq, b[start : start+size], b[start+size:]
}

// Batch is rows on their way to another copy: as in a Block, but each after its partition (a uvarint).
type Batch []byte

// Append adds a row.
func (b Batch) Append(id catalog.RowID, r []byte) Batch {
	return Batch(Block(binary.AppendUvarint(b, id.Partition)).append(id, r))
}

// Cut returns the first row, and those after it.
func (b Batch) Cut() (id catalog.RowID, r []byte, rest Batch) {
	partition, n := binary.Uvarint(b)
	hash, uniq, r, after := Block(b[n:]).cut()
	return catalog.RowID{Partition: partition, Hash: hash, Uniq: uniq}, r, Batch(after)
}
