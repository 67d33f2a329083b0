package exec

import (
	"bytes"
	"encoding/binary"
	"slices"
)

// hashTable holds values under keys, which may repeat. All is in two slices, so that a lookup misses the
// cache twice at most, and the garbage collector has nothing to follow.
type hashTable struct {
	// heads has the place of each chain's first entry. 0 ends a chain.
	heads []uint32
	// arena has a header for each entry, then its key and its value.
	arena []byte
	count int
}

// The words of a header.
const (
	nextWord = 4 * iota
	hashWord
	keySizeWord
	valueSizeWord
	headerSize
)

// maxHashTable keeps places within 32 bits.
const maxHashTable = 1 << 31

type entry uint32

func (t *hashTable) word(e entry, which int) uint32 {
	return binary.LittleEndian.Uint32(t.arena[int(e)+which:])
}

func (t *hashTable) reset() {
	t.heads, t.arena, t.count = make([]uint32, 16), append(t.arena[:0], 0), 0
}

func (t *hashTable) size() int { return len(t.arena) + 4*len(t.heads) }

func (t *hashTable) add(hash uint32, key, value []byte) {
	if t.count++; t.count > len(t.heads) {
		t.heads = make([]uint32, 4*len(t.heads))
		for e := range t.all {
			t.link(e)
		}
	}
	e := entry(len(t.arena))
	if need := headerSize + len(key) + len(value); cap(t.arena)-len(t.arena) < need {
		t.arena = slices.Grow(t.arena, need+len(t.arena)/2)
	}
	for _, word := range [...]uint32{0, hash, uint32(len(key)), uint32(len(value))} {
		t.arena = binary.LittleEndian.AppendUint32(t.arena, word)
	}
	t.arena = append(append(t.arena, key...), value...)
	t.link(e)
}

func (t *hashTable) link(e entry) {
	head := &t.heads[t.word(e, hashWord)&uint32(len(t.heads)-1)]
	binary.LittleEndian.PutUint32(t.arena[e:], *head)
	*head = uint32(e)
}

func (t *hashTable) record(e entry) (key, value []byte) {
	both := t.arena[int(e)+headerSize:]
	keySize := t.word(e, keySizeWord)
	return both[:keySize], both[keySize:][:t.word(e, valueSizeWord)]
}

// find returns the first entry with a key, or the next after another, or 0.
func (t *hashTable) find(hash uint32, key []byte, after entry) entry {
	e := entry(t.heads[hash&uint32(len(t.heads)-1)])
	if after != 0 {
		e = entry(t.word(after, nextWord))
	}
	for ; e != 0; e = entry(t.word(e, nextWord)) {
		if t.word(e, hashWord) == hash && bytes.Equal(t.arena[int(e)+headerSize:][:t.word(e, keySizeWord)], key) {
			break
		}
	}
	return e
}

// all yields the entries in the order that they were added.
func (t *hashTable) all(yield func(entry) bool) {
	for e := entry(1); int(e) < len(t.arena) && yield(e); {
		e += entry(headerSize + t.word(e, keySizeWord) + t.word(e, valueSizeWord))
	}
}

// bits is a set of small numbers.
type bits []uint64

func (b bits) has(i int) bool { return i/64 < len(b) && b[i/64]&(1<<(i%64)) != 0 }

func (b *bits) add(i int) {
	for i/64 >= len(*b) {
		*b = append(*b, 0)
	}
	(*b)[i/64] |= 1 << (i % 64)
}
