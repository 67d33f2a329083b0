package spool

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math/bits"
	"slices"

	"ampsim/internal/ledger"
	"ampsim/internal/spill"
)

const (
	// passSize is how much is read at once: enough to keep the reads from each stripe large.
	passSize = 8 << 20
	// sortBudget is the most that is read at once. A larger bucket spills and merges.
	sortBudget = 48 << 20
)

// pass is the buckets from lo up to hi, on their way into one half of the buffer.
type pass struct {
	lo, hi int
	spills bool
	pieces []piece
	read   chan error
}

// Sorted passes each table row, in the order of key and then of position.
func (r *Reader) Sorted(space spill.Space, each func(Entry) error) (err error) {
	sorter := sorter{buffer: r.buffer}
	next := r.startPass(0, 0)
	for half := 1; next != nil; half = 1 - half {
		p := next
		if err = cmp.Or(err, <-p.read); err != nil {
			break
		}
		if p.spills { // through the first half, so nothing is read meanwhile
			err = r.spillBucket(p.lo, space, each)
		}
		if next = r.startPass(p.hi, half); !p.spills {
			err = r.sortBuckets(p, &sorter, each)
		}
	}
	return err
}

// startPass reads the next buckets while the last are sorted. It returns nil after the last.
func (r *Reader) startPass(lo, half int) *pass {
	if lo == keyBuckets {
		return nil
	}
	p := &pass{lo: lo, hi: lo + 1, read: make(chan error, 1)}
	// Many stripes call for a longer pass, or each read would be tiny.
	for target := min(max(passSize, len(r.stripes)<<17), r.budget); p.hi < keyBuckets && r.sizeOf(lo, p.hi+1) <= target; {
		p.hi++
	}
	p.spills = r.sizeOf(lo, p.hi) > r.budget
	go func() {
		var err error
		for i, at := 0, half*sortBudget; i < len(r.stripes) && err == nil && !p.spills; i++ {
			var read piece
			read, at, err = r.read(r.stripes[i], p.lo, p.hi, at)
			p.pieces = append(p.pieces, read)
		}
		p.read <- err
	}()
	return p
}

func (r *Reader) sizeOf(lo, hi int) (total int) {
	for _, s := range r.stripes {
		_, size := s.pages(lo, hi)
		total += size
	}
	return total
}

func (r *Reader) sortBuckets(read *pass, sorter *sorter, each func(Entry) error) error {
	for b := read.lo; b < read.hi; b++ {
		items := sorter.items[:0]
		for _, p := range read.pieces {
			at, end, err := r.bucket(p, b)
			if err != nil {
				return err
			}
			for at < end {
				entry := r.buffer[at:end]
				_, size := measure(entry)
				if positionOf(entry) <= p.through {
					items = append(items, item{keyOf(entry), uint32(at), uint32(size)})
				}
				at += size
			}
		}
		for batch := range slices.Chunk(sorter.sort(items), touchBatch) {
			sorter.touch(batch)
			for _, item := range batch {
				e, _ := decode(r.buffer[item.at:])
				if err := each(e); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// spillBucket sorts a bucket that skew, or sheer size, has made too large for memory.
func (r *Reader) spillBucket(b int, space spill.Space, each func(Entry) error) (err error) {
	sorter := spill.NewSorter(space, 0)
	defer func() { err = errors.Join(err, sorter.Close()) }()
	var order [16]byte
	for entries := r.stream(b); ; {
		e, err := entries.NextEntry()
		if errors.Is(err, io.EOF) {
			break
		}
		binary.BigEndian.PutUint64(order[:], e.Key)
		binary.BigEndian.PutUint64(order[8:], uint64(e.Position))
		if err := cmp.Or(err, sorter.Add(spill.Record{Key: order[:], Value: e.Row})); err != nil {
			return err
		}
	}
	return sorter.Each(func(record spill.Record) error {
		return each(Entry{binary.BigEndian.Uint64(record.Key), TableRow, ledger.Position(binary.BigEndian.Uint64(record.Key[8:])), record.Value})
	})
}

// item is an entry's key, and where it lies in the buffer.
type item struct {
	key      uint64
	at, size uint32
}

// sorter is a radix sort. Keys are hashes, so one round leaves nearly every item alone in its bin.
type sorter struct {
	buffer       []byte
	items, spare []item
	// counts is a stack, with a frame for each round under way.
	counts  []uint32
	touched byte
}

const touchBatch = 64

// touch draws entries into the cache. Here their misses overlap; taken one by one, each would stall.
func (s *sorter) touch(items []item) {
	var sum byte
	for _, it := range items {
		sum += s.buffer[it.at] + s.buffer[it.at+it.size/2] + s.buffer[it.at+it.size-1]
	}
	s.touched = sum
}

const (
	fewItems   = 16
	maxBinBits = 14
)

func (s *sorter) sort(items []item) []item {
	s.items, s.spare = items, slices.Grow(s.spare[:0], len(items))
	s.radix(items)
	// What is left is runs of a few items that are out of order only among themselves.
	for i := 1; i < len(items); i++ {
		for j := i; j > 0 && items[j].key <= items[j-1].key && s.compare(items[j], items[j-1]) < 0; j-- {
			items[j], items[j-1] = items[j-1], items[j]
		}
	}
	return items
}

func (s *sorter) compare(a, b item) int {
	if a.key != b.key {
		return cmp.Compare(a.key, b.key)
	}
	return cmp.Compare(positionOf(s.buffer[a.at:]), positionOf(s.buffer[b.at:]))
}

// radix deals items into bins by the highest bits in which their keys differ, and recurses on full bins.
func (s *sorter) radix(items []item) {
	if len(items) <= fewItems {
		return
	}
	var differing uint64
	for _, it := range items {
		differing |= it.key ^ items[0].key
	}
	if differing == 0 {
		slices.SortFunc(items, s.compare)
		return
	}
	width := min(bits.Len(uint(len(items)))+1, maxBinBits, bits.Len64(differing))
	shift, mask := uint(bits.Len64(differing)-width)&63, uint64(1)<<width-1
	frame := len(s.counts)
	s.counts = append(s.counts, make([]uint32, 1<<width)...)
	ends := s.counts[frame:]
	for _, it := range items {
		ends[it.key>>shift&mask]++
	}
	var start, fullest uint32
	for bin, count := range ends {
		ends[bin], start, fullest = start, start+count, max(fullest, count)
	}
	dealt := s.spare[:len(items)]
	for _, it := range items {
		bin := it.key >> shift & mask
		dealt[ends[bin]] = it
		ends[bin]++
	}
	copy(items, dealt)
	if fullest > fewItems {
		start = 0
		for _, end := range ends {
			s.radix(items[start:end])
			start = end
		}
	}
	s.counts = s.counts[:frame]
}
