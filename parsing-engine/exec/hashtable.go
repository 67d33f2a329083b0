package exec

import (
	"encoding/binary"
	"slices"

	"ampsim/internal/row"
)

// hashTable holds values under keys, which may repeat. All is in two slices, so that a lookup misses the
// cache twice at most, and the garbage collector has nothing to follow.
type hashTable struct {
	// slots each have a hash, above the latest entry with it. They are probed in turn, and 0 is a free one.
	slots []uint64
	// arena has for each entry the one before it with the same hash, its size, and its key's and its value's cells.
	arena []byte
	// taken counts the slots in use.
	taken int
	// warmed keeps the compiler from dropping the reads of warm.
	warmed byte
}

const headerSize = 8

// maxHashTable keeps entries within 32 bits.
const maxHashTable = 1 << 31

// entry is a place in the arena, where 0 is none.
type entry uint32

func (t *hashTable) reset() {
	t.slots = make([]uint64, 64)
	t.empty()
}

// empty is reset for a table that will be as large again.
func (t *hashTable) empty() {
	clear(t.slots)
	t.arena, t.taken = append(t.arena[:0], 0), 0
}

func (t *hashTable) size() int { return len(t.arena) + 8*len(t.slots) }

func (t *hashTable) slot(hash uint32) *uint64 {
	for i := hash; ; i++ {
		if slot := &t.slots[i&uint32(len(t.slots)-1)]; uint32(*slot>>32) == hash || *slot == 0 {
			return slot
		}
	}
}

func (t *hashTable) add(hash uint32, key, value row.Cells) {
	if 2*t.taken > len(t.slots) {
		old := t.slots
		t.slots = make([]uint64, 2*len(old))
		for _, slot := range old {
			if slot != 0 {
				*t.slot(uint32(slot >> 32)) = slot
			}
		}
	}
	if cap(t.arena)-len(t.arena) < 1<<10 {
		t.arena = slices.Grow(t.arena, 1<<10+len(t.arena)/2)
	}
	e, slot := len(t.arena), t.slot(hash)
	if *slot == 0 {
		t.taken++
	}
	t.arena = value.AppendTo(key.AppendTo(binary.LittleEndian.AppendUint64(t.arena, *slot)))
	binary.LittleEndian.PutUint32(t.arena[e+4:], uint32(len(t.arena)-e))
	*slot = uint64(hash)<<32 | uint64(e)
}

// first begins the search for a key that has the hash.
func (t *hashTable) first(hash uint32) entry { return entry(*t.slot(hash)) }

// warm brings into the processor's cache what some searches will read. In loops this short, many reads
// from memory are under way at once, where each search would wait for its own.
func (t *hashTable) warm(hashes []uint32) {
	mask := uint32(len(t.slots) - 1)
	for _, hash := range hashes {
		t.warmed += byte(t.slots[hash&mask])
	}
	for i, hash := range hashes {
		hashes[i] = uint32(t.first(hash))
	}
	for _, e := range hashes {
		t.warmed += t.arena[e] + t.arena[min(int(e)+2*headerSize, len(t.arena)-1)]
	}
}

// record returns an entry's cells, and the entry before it with the same hash.
func (t *hashTable) record(e entry) (cells row.Row, before entry) {
	header := binary.LittleEndian.Uint64(t.arena[e:])
	return t.arena[int(e)+headerSize : int(e)+int(header>>32)], entry(header)
}

// all yields the entries in the order that they were added.
func (t *hashTable) all(yield func(entry, row.Row) bool) {
	for e := entry(1); int(e) < len(t.arena); {
		cells, _ := t.record(e)
		if !yield(e, cells) {
			return
		}
		e += entry(headerSize + len(cells))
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
