package spill

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"unsafe"
)

// Record is what gets sorted: by the bytes of Key, and then by those of Value.
type Record struct{ Key, Value []byte }

func (r Record) compare(other Record) int {
	if order := bytes.Compare(r.Key, other.Key); order != 0 {
		return order
	}
	return bytes.Compare(r.Value, other.Value)
}

// Stream returns records in order, each valid until the next call, and then io.EOF.
type Stream func() (Record, error)

// Sorter is an external merge sort. Add every record, call Sorted once, and Close.
type Sorter struct {
	space   Space
	top     int
	arena   []byte
	entries []entry
	// cutoff is a record that top others are known not to follow.
	cutoff *Record
	runs   []*run
}

// entry locates a record in the arena. The prefix of its key settles most comparisons in place.
type entry struct {
	prefix             uint64
	start              int
	keySize, valueSize uint32
}

// topSlack is how many surplus records a top-n sort gathers, at the least, between prunings.
const topSlack = 256

// NewSorter returns an empty sorter. If top is positive, only the first top records come out.
func NewSorter(space Space, top int) *Sorter { return &Sorter{space: space.Share(1), top: top} }

// Add copies a record into the sorter.
func (s *Sorter) Add(r Record) error {
	if s.cutoff != nil && r.compare(*s.cutoff) >= 0 {
		return nil
	}
	s.hold(r)
	if s.top > 0 && len(s.entries)-s.top > max(s.top, topSlack) {
		s.prune()
	}
	if len(s.arena)+len(s.entries)*int(unsafe.Sizeof(entry{})) < s.space.Budget {
		return nil
	}
	err := s.writeRun(s.held())
	s.arena, s.entries = s.arena[:0], s.entries[:0]
	return err
}

func (s *Sorter) hold(r Record) {
	var prefix [8]byte
	copy(prefix[:], r.Key)
	s.entries = append(s.entries, entry{binary.BigEndian.Uint64(prefix[:]), len(s.arena), uint32(len(r.Key)), uint32(len(r.Value))})
	s.arena = append(append(s.arena, r.Key...), r.Value...)
}

func (e entry) in(arena []byte) Record {
	both := arena[e.start:][:e.keySize+e.valueSize]
	return Record{both[:e.keySize], both[e.keySize:]}
}

// held sorts the records in memory, and streams them.
func (s *Sorter) held() Stream {
	arena, entries := s.arena, s.entries
	slices.SortFunc(entries, func(a, b entry) int {
		if a.prefix != b.prefix {
			return cmp.Compare(a.prefix, b.prefix)
		}
		return a.in(arena).compare(b.in(arena))
	})
	return s.first(func() (Record, error) {
		if len(entries) == 0 {
			return Record{}, io.EOF
		}
		r := entries[0].in(arena)
		entries = entries[1:]
		return r, nil
	})
}

// first cuts a stream off after the top records.
func (s *Sorter) first(next Stream) Stream {
	if s.top <= 0 {
		return next
	}
	left := s.top
	return func() (Record, error) {
		if left--; left < 0 {
			return Record{}, io.EOF
		}
		return next()
	}
}

// prune keeps only the top records in memory.
func (s *Sorter) prune() {
	next := s.held()
	s.arena, s.entries = nil, nil
	for r, err := next(); err == nil; r, err = next() {
		s.hold(r)
	}
	last := s.entries[len(s.entries)-1].in(s.arena)
	s.cutoff = &Record{bytes.Clone(last.Key), bytes.Clone(last.Value)}
}

// Sorted returns the records in order.
func (s *Sorter) Sorted() (Stream, error) {
	if len(s.runs) == 0 {
		return s.held(), nil
	}
	if err := s.writeRun(s.held()); err != nil {
		return nil, err
	}
	s.arena, s.entries = nil, nil
	fanIn := min(max(s.space.Budget/runBuffer, minFanIn), maxFanIn)
	for len(s.runs) > fanIn {
		oldest := s.runs[:fanIn]
		if err := s.writeRun(s.merged(oldest)); err != nil {
			return nil, err
		}
		s.runs = s.runs[fanIn:]
		if err := removeRuns(oldest); err != nil {
			return nil, err
		}
	}
	return s.merged(s.runs), nil
}

// Each is Sorted, for a caller that takes the records as they come.
func (s *Sorter) Each(each func(Record) error) error {
	next, err := s.Sorted()
	for err == nil {
		var record Record
		if record, err = next(); errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			err = each(record)
		}
	}
	return err
}

func (s *Sorter) merged(runs []*run) Stream {
	streams := make([]Stream, len(runs))
	for i, r := range runs {
		streams[i] = r.next
	}
	return s.first(Merge(streams))
}

func (s *Sorter) writeRun(records Stream) error {
	r := &run{space: s.space}
	s.runs = append(s.runs, r)
	return r.write(records)
}

// Close removes the sorter's files.
func (s *Sorter) Close() error {
	runs := s.runs
	*s = Sorter{}
	return removeRuns(runs)
}

func removeRuns(runs []*run) (err error) {
	for _, r := range runs {
		err = errors.Join(err, r.remove())
	}
	return err
}
