package row

import (
	"encoding/binary"
	"math/bits"

	"github.com/zeebo/xxh3"
)

// WordSize is the bytes in a word. Most payloads fit in one, and moving one whole is several times as
// quick as a loop or a call whose length the processor cannot foresee.
const WordSize = 8

// Word returns up to the first eight bytes of b, little-endian, with zeros for those that it lacks.
func Word(b []byte) uint64 {
	if cap(b) < WordSize {
		return shortWord(b)
	}
	return binary.LittleEndian.Uint64(b[:WordSize]) & (1<<uint(8*len(b)) - 1)
}

func shortWord(b []byte) (word uint64) {
	for i, next := range b {
		word |= uint64(next) << (8 * i)
	}
	return word
}

// Hash is for tables in memory. It is no stored format.
func (c Cells) Hash() uint64 {
	hash := uint64(0x243f6a8885a308d3)
	for _, payload := range c {
		var word uint64
		if len(payload) <= WordSize {
			word = Word(payload)
		} else {
			word = xxh3.Hash(payload)
		}
		high, low := bits.Mul64(hash+uint64(len(payload))<<60^word, 0x9e3779b97f4a7c15)
		hash = high ^ low
	}
	return hash
}

// CutFrom returns what follows the cells in r, and whether r begins with them.
func (c Cells) CutFrom(r Row) (rest Row, found bool) {
	for _, want := range c {
		if size := len(want); size > 0 && size <= WordSize {
			if int(r[0]) != size+1 || Word(r[1:size+1]) != Word(want) {
				return nil, false
			}
			r = r[size+1:]
			continue
		}
		var payload []byte
		if payload, r = r.Cut(); string(payload) != string(want) || (payload == nil) != (want == nil) {
			return nil, false
		}
	}
	return r, true
}
