package spool

import (
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"

	"ampsim/ampnode/disk"
	"ampsim/internal/dberr"
	"ampsim/internal/ledger"
)

// stripeSize is the most that a stripe holds. It has room for any one entry.
const stripeSize = 6 << 20

// Writer appends to one attempt's spool. It is safe for concurrent use.
type Writer struct {
	disk *disk.Disk
	path string

	mu sync.Mutex
	// arrivals[:used] is the entries of the next stripe, as they came, and sizes their bytes by bucket.
	arrivals disk.Buffer
	used     int
	sizes    [buckets]uint32
	// unsealed counts each delivery that no Seal has covered. Through is its first record.
	unsealed []ledger.Segment
	closed   bool

	// writing is taken with mu held, and kept after mu is let go, so that entries arrive during a write.
	writing sync.Mutex
	stripe  disk.Buffer
	file    *disk.File
	written int64
	sealed  ledger.Segment
	// failure is final: what the file holds after a failed write is unknown.
	failure error
}

// NewWriter begins an attempt's spool of one slice. It makes no file until it has something to write.
func NewWriter(d *disk.Disk, job ledger.JobID, attempt ledger.Attempt, slice int) *Writer {
	return &Writer{disk: d, path: d.Path(Dir, fileName(job, attempt, slice)), sealed: ledger.Segment{Attempt: attempt}}
}

// Prune deletes a job's files that the given spools do not need.
func Prune(d *disk.Disk, job ledger.JobID, keep []ledger.Spool) error {
	var needed []string
	for _, spool := range keep {
		for _, segment := range spool.Segments {
			needed = append(needed, fileName(job, segment.Attempt, spool.Copy.Slice))
		}
	}
	return d.Sweep(Dir, func(name string) bool { return jobOf(name) == job && !slices.Contains(needed, name) })
}

// Remove deletes the spools of the jobs for which ended is true.
func Remove(d *disk.Disk, ended func(ledger.JobID) bool) error {
	return d.Sweep(Dir, func(name string) bool { return ended(jobOf(name)) })
}

func jobOf(name string) ledger.JobID {
	job, _, _ := strings.Cut(name, ".")
	id, _ := strconv.ParseUint(job, 10, 64)
	return ledger.JobID(id)
}

var (
	errBadEntry = errors.New("a delivery holds a truncated or oversized entry")
	errClosed   = dberr.New(dberr.Unavailable, "The job has begun a new attempt.")
)

// Add takes the entries made from a run of records that starts at first, and counts them.
func (w *Writer) Add(first ledger.Position, entries []byte) (added ledger.Segment, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed {
		return added, errClosed
	}
	if w.arrivals == nil {
		w.arrivals, err = disk.NewBuffer(stripeSize)
	}
	added.Through = first
	for len(entries) > 0 && err == nil {
		var size int
		size, err = w.admit(entries, &added)
		w.used += copy(w.arrivals[w.used:], entries[:size])
		if entries = entries[size:]; len(entries) > 0 && err == nil {
			w.writing.Lock()
			err = w.write(w.takeStripe())
			w.writing.Unlock()
		}
	}
	w.unsealed = append(w.unsealed, added)
	return added, err
}

// admit counts the leading entries that fit in the stripe, and returns their size.
func (w *Writer) admit(entries []byte, added *ledger.Segment) (size int, err error) {
	var kinds [4]int64
	for rest := entries; len(rest) > 0; {
		start, end := 0, 0
		if len(rest) > fixedSize {
			start, end = measure(rest)
		}
		if start <= fixedSize || end > len(rest) || end > stripeSize || kindOf(rest) > Reject {
			err = errBadEntry
			break
		}
		if w.used+size+end > stripeSize {
			break
		}
		if kinds[kindOf(rest)]++; kindOf(rest) == TableRow {
			added.RowBytes += int64(end - start)
		}
		w.sizes[bucketOf(rest)] += uint32(end)
		size, rest = size+end, rest[end:]
	}
	added.Tally = added.Tally.Plus(ledger.Tally{Rows: kinds[TableRow], Errors: kinds[ErrorRow], Malformed: kinds[MalformedReject]})
	return size, err
}

// takeStripe turns the arrivals into a stripe. It needs both locks.
func (w *Writer) takeStripe() []byte {
	if w.stripe == nil && w.failure == nil && w.used > 0 {
		w.stripe, w.failure = disk.NewBuffer(disk.RoundUp(headerSize + stripeSize))
	}
	if w.failure != nil || w.used == 0 {
		return nil
	}
	var h header
	h.Bounds[0] = headerSize
	for b, size := range w.sizes {
		h.Bounds[b+1] = h.Bounds[b] + size
	}
	next, stripe := h.Bounds, w.stripe
	clear(stripe[:headerSize+w.used]) // in order, which draws it into the cache faster than the dealing would
	for rest := w.arrivals[:w.used]; len(rest) > 0; {
		_, end := measure(rest)
		b := bucketOf(rest)
		copy(stripe[next[b]:], rest[:end])
		next[b] += uint32(end)
		rest = rest[end:]
	}
	for b := range h.Sums {
		h.Sums[b] = checksum(stripe[h.Bounds[b]:h.Bounds[b+1]])
	}
	h.encode(stripe)
	size := disk.RoundUp(headerSize + w.used)
	w.used, w.sizes = 0, [buckets]uint32{}
	return stripe[:size]
}

func (w *Writer) write(stripe []byte) error {
	if len(stripe) > 0 && w.file == nil {
		if w.file, w.failure = w.disk.Create(w.path); w.failure == nil {
			w.failure = w.disk.SyncDir(Dir)
		}
	}
	if len(stripe) > 0 && w.failure == nil {
		w.written += int64(len(stripe))
		w.failure = w.file.Append(stripe)
	}
	return w.failure
}

// Seal makes the entries durable, and returns the segment of the records up to through. No delivery
// has records on both sides of through, and no later Seal names an earlier position.
func (w *Writer) Seal(through ledger.Position) (ledger.Segment, error) {
	w.mu.Lock()
	w.writing.Lock()
	defer w.writing.Unlock()
	before := len(w.unsealed)
	w.sealed.Through = through
	w.unsealed = slices.DeleteFunc(w.unsealed, func(delivery ledger.Segment) bool {
		if delivery.Through <= through {
			w.sealed.Tally = w.sealed.Tally.Plus(delivery.Tally)
			w.sealed.RowBytes += delivery.RowBytes
		}
		return delivery.Through <= through
	})
	var stripe []byte
	if len(w.unsealed) < before {
		stripe = w.takeStripe()
	}
	w.mu.Unlock()
	if w.write(stripe) == nil && w.written > w.sealed.Size {
		w.sealed.Size, w.failure = w.written, w.file.SyncData()
	}
	return w.sealed, w.failure
}

// Close frees the writer's memory. What has not been sealed may be lost.
func (w *Writer) Close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.writing.Lock()
	defer w.writing.Unlock()
	w.closed, w.failure = true, errClosed
	w.arrivals.Free()
	w.stripe.Free()
	if w.file != nil {
		w.file.Close()
		w.file = nil
	}
}
