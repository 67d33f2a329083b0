// Package spool holds a load's rows on disk between acquisition and application.
//
// Each attempt appends to a file of its own for each slice, in stripes. A stripe is a few megabytes of entries,
// grouped into buckets by the top byte of their key, so that application can read one range of keys
// from every stripe and sort it in memory.
package spool

import (
	"encoding/binary"
	"fmt"

	"github.com/zeebo/xxh3"

	"ampsim/internal/ledger"
	"ampsim/internal/row"
)

// Dir is the spools' folder, inside the AMP's.
const Dir = "spool"

func fileName(job ledger.JobID, attempt ledger.Attempt, slice int) string {
	return fmt.Sprintf("%d.%d.%d", job, attempt, slice)
}

// Kind says what an entry's row is.
type Kind uint8

// The kinds of entry. Each record is exactly one of the first three.
const (
	TableRow Kind = iota
	ErrorRow
	// MalformedReject and Reject are rows of ledger.RejectColumns. A Reject goes with an ErrorRow.
	MalformedReject
	Reject
)

// Entry is a row, with its place in the table's order and in the input's.
type Entry struct {
	Key      uint64
	Kind     Kind
	Position ledger.Position
	Row      row.Row
}

// Encoded, an entry is its key, its kind and position (8 bytes each), a uvarint length and the row.
const (
	fixedSize = 16
	kindShift = 56
)

// Append encodes an entry.
func Append(entries []byte, e Entry) []byte {
	entries = binary.LittleEndian.AppendUint64(entries, e.Key)
	entries = binary.LittleEndian.AppendUint64(entries, uint64(e.Kind)<<kindShift|uint64(e.Position))
	return append(binary.AppendUvarint(entries, uint64(len(e.Row))), e.Row...)
}

// measure returns where the first entry's row starts and ends.
func measure(entries []byte) (start, end int) {
	size := int(entries[fixedSize])
	if size < 0x80 {
		return fixedSize + 1, fixedSize + 1 + size
	}
	long, n := binary.Uvarint(entries[fixedSize:])
	return fixedSize + n, fixedSize + n + int(uint32(long))
}

func keyOf(entries []byte) uint64 { return binary.LittleEndian.Uint64(entries) }
func kindOf(entries []byte) Kind  { return Kind(entries[fixedSize-1]) }

func positionOf(entries []byte) ledger.Position {
	return ledger.Position(binary.LittleEndian.Uint64(entries[8:]) & (1<<kindShift - 1))
}

func decode(entries []byte) (e Entry, rest []byte) {
	start, end := measure(entries)
	return Entry{keyOf(entries), kindOf(entries), positionOf(entries), entries[start:end]}, entries[end:]
}

const (
	keyBuckets   = 256
	errorBucket  = keyBuckets
	rejectBucket = keyBuckets + 1
	buckets      = keyBuckets + 2
)

func bucketOf(entries []byte) int {
	switch kindOf(entries) {
	case TableRow:
		return int(keyOf(entries) >> 56)
	case ErrorRow:
		return errorBucket
	default:
		return rejectBucket
	}
}

// header opens a stripe, and is followed by its own checksum. Bucket b lies between Bounds[b] and
// Bounds[b+1], counted from the stripe's start. Stripes are padded to whole pages.
type header struct {
	Bounds [buckets + 1]uint32
	Sums   [buckets]uint32
}

const headerSize = 4 * (2*buckets + 2)

func checksum(b []byte) uint32 { return uint32(xxh3.Hash(b)) }

func (h *header) encode(stripe []byte) {
	b := stripe[:0]
	for _, words := range [][]uint32{h.Bounds[:], h.Sums[:]} {
		for _, word := range words {
			b = binary.LittleEndian.AppendUint32(b, word)
		}
	}
	binary.LittleEndian.PutUint32(stripe[len(b):], checksum(b))
}

func (h *header) decode(stripe []byte) (ok bool) {
	b := stripe
	for _, words := range [][]uint32{h.Bounds[:], h.Sums[:]} {
		for i := range words {
			words[i], b = binary.LittleEndian.Uint32(b), b[4:]
		}
	}
	return binary.LittleEndian.Uint32(b) == checksum(stripe[:headerSize-4])
}
