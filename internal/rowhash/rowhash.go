// Package rowhash places rows and brings duplicates together. Its hashes are a stored format.
//
// Each primary index value becomes a word: its canonical cell if that fits in eight bytes, and
// otherwise the cell's xxh3. The row hash is the top half of the xxh3 of those words. As in
// Teradata it ignores case even in a CASESPECIFIC column, so equal strings always share an AMP.
package rowhash

import (
	"encoding/binary"

	"github.com/zeebo/xxh3"

	"ampsim/internal/catalog"
	"ampsim/internal/row"
	"ampsim/internal/types"
)

const wordSize = row.WordSize

// Of returns the row hash of primary index values. Values that compare equal hash equal, so their
// types play no part.
func Of(values []types.Value) catalog.RowHash {
	words, cell := make([]byte, 0, 8*wordSize), make(row.Row, 0, 64)
	for _, v := range values {
		cell = types.AppendCanonical(cell[:0], v, false)
		words = binary.LittleEndian.AppendUint64(words, cellWord(cell))
	}
	return catalog.RowHash(xxh3.Hash(words) >> 32)
}

// cellWord returns the word for a canonical cell.
func cellWord(cell row.Row) uint64 {
	if len(cell) > wordSize {
		return xxh3.Hash(cell)
	}
	return row.Word(cell)
}

// lowBytes masks the first count bytes of a word.
func lowBytes(count int) uint64 { return 1<<uint(8*count) - 1 }
