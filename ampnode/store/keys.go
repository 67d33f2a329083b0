package store

import (
	"cmp"
	"encoding/binary"

	"ampsim/internal/catalog"
)

// The first byte of a key says what it holds. Loaded blocks come before everything that changes row
// by row, so that flushes and compactions of those changes never overlap the blocks and rewrite them.
const (
	blockKeys  = 'b' // copy, id of the block's last row → rows
	headerKeys = 'h' // the Header
	rowKeys    = 'r' // copy, row id → one row, or nothing if it is deleted; either hides a block's row
	statsKeys  = 's' // copy → Stats
	stageKeys  = 't' // transaction → a staged change
)

// Copy is the rows of a table that belong to one AMP.
type Copy struct {
	Table   catalog.TableID
	Primary int
}

// RowID orders a Copy's rows. Uniq tells apart those of one hash; a NoPI table's all have hash 0.
type RowID struct {
	Hash catalog.RowHash
	Uniq uint64
}

func (id RowID) compare(other RowID) int {
	return cmp.Or(cmp.Compare(id.Hash, other.Hash), cmp.Compare(id.Uniq, other.Uniq))
}

func tablePrefix(dst []byte, kind byte, table catalog.TableID) []byte {
	return binary.BigEndian.AppendUint64(append(dst, kind), uint64(table))
}

func (c Copy) prefix(dst []byte, kind byte) []byte {
	return binary.BigEndian.AppendUint16(tablePrefix(dst, kind, c.Table), uint16(c.Primary))
}

// key has the partition number, always 0, between the copy and the row id.
func (c Copy) key(dst []byte, kind byte, id RowID) []byte {
	dst = binary.BigEndian.AppendUint64(c.prefix(dst, kind), 0)
	dst = binary.BigEndian.AppendUint32(dst, uint32(id.Hash))
	return binary.BigEndian.AppendUint64(dst, id.Uniq)
}

func idOf(key []byte) RowID {
	id := key[len(key)-12:]
	return RowID{catalog.RowHash(binary.BigEndian.Uint32(id)), binary.BigEndian.Uint64(id[4:])}
}

// A block is its rows in id order, each after its hash (4 bytes), its Uniq and its length (uvarints).
func appendToBlock(block []byte, id RowID, r []byte) []byte {
	block = binary.LittleEndian.AppendUint32(block, uint32(id.Hash))
	block = binary.AppendUvarint(binary.AppendUvarint(block, id.Uniq), uint64(len(r)))
	return append(block, r...)
}

func cutBlock(block []byte) (id RowID, r, rest []byte) {
	id.Hash = catalog.RowHash(binary.LittleEndian.Uint32(block))
	uniq, n := binary.Uvarint(block[4:])
	size, m := binary.Uvarint(block[4+n:])
	id.Uniq, block = uniq, block[4+n+m:]
	return id, block[:size], block[size:]
}
