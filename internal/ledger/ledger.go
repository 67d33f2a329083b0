// Package ledger is a load's bookkeeping: how far its input has been read and where each record went.
// These types are stored in Raft.
package ledger

import (
	"slices"

	"ampsim/internal/catalog"
	"ampsim/internal/record"
)

// JobID names a load from BEGIN LOADING until its totals are reported. It is never reused.
type JobID uint64

// Attempt names one unbroken stretch of acquisition. Every recovery begins a new, higher one.
type Attempt uint64

// Position orders the records of a job: by source, then by record number.
type Position uint64

const recordBits = 40

// At returns the position of a record. Sources count from 0 and records from 1.
func At(source int, record int64) Position { return Position(source)<<recordBits | Position(record) }

// Source returns the index of the input that the record came from.
func (p Position) Source() int { return int(p >> recordBits) }

// Record returns the record's number in its input.
func (p Position) Record() int64 { return int64(p & (1<<recordBits - 1)) }

// Source is one input of a job, as far as it has been read.
type Source struct {
	Name string `msgpack:"name"`
	// First is the first record that the script asked for.
	First int64 `msgpack:"first"`
	// Records counts those read, the skipped ones included. Hash covers their bytes.
	Records int64  `msgpack:"records"`
	Hash    uint64 `msgpack:"hash"`
	// Complete is set once the input has been read to its end, or to RECORD THRU.
	Complete bool `msgpack:"complete,omitempty"`
}

// Sent counts the records that went to the AMPs.
func (s Source) Sent() int64 { return max(0, s.Records-(s.First-1)) }

// Next returns the first record that has still to be sent.
func (s Source) Next() int64 { return max(s.First, s.Records+1) }

// Progress is a point in a job's input, and the counts up to it.
type Progress struct {
	Sources []Source `msgpack:"sources,omitempty"`
	Tally   Tally    `msgpack:"tally"`
}

// Read counts the records read from all sources.
func (p Progress) Read() (n int64) {
	for _, s := range p.Sources {
		n += s.Records
	}
	return n
}

// Sent counts the records sent from all sources.
func (p Progress) Sent() (n int64) {
	for _, s := range p.Sources {
		n += s.Sent()
	}
	return n
}

// Through returns the position of the last record read.
func (p Progress) Through() Position {
	if len(p.Sources) == 0 {
		return 0
	}
	last := len(p.Sources) - 1
	return At(last, p.Sources[last].Records)
}

// Tally says what acquisition made of some records.
type Tally struct {
	Rows int64 `msgpack:"rows,omitempty"`
	// Errors counts the records bound for error table 1.
	Errors    int64              `msgpack:"errors,omitempty"`
	Malformed int64              `msgpack:"malformed,omitempty"`
	Losses    []record.LossCount `msgpack:"losses,omitempty"`
}

// Records counts all the records in the tally.
func (t Tally) Records() int64 { return t.Rows + t.Errors + t.Malformed }

// Plus adds two tallies, and changes neither.
func (t Tally) Plus(u Tally) Tally {
	sum := Tally{t.Rows + u.Rows, t.Errors + u.Errors, t.Malformed + u.Malformed, slices.Clone(t.Losses)}
	for _, loss := range u.Losses {
		i, found := slices.BinarySearchFunc(sum.Losses, loss, func(a, b record.LossCount) int {
			if a.Column != b.Column {
				return a.Column - b.Column
			}
			return int(a.Loss) - int(b.Loss)
		})
		if found {
			sum.Losses[i].Count += loss.Count
		} else {
			sum.Losses = slices.Insert(sum.Losses, i, loss)
		}
	}
	return sum
}

// Segment is the part of one attempt's spool, on one AMP, that a checkpoint covers.
type Segment struct {
	Attempt Attempt `msgpack:"attempt"`
	// Size is how much of the file is synced. Blocks flow on during a checkpoint, so that much may
	// also hold records after Through, which do not count.
	Size    int64    `msgpack:"size"`
	Through Position `msgpack:"through"`
	Tally   Tally    `msgpack:"tally"`
	// RowBytes is the space that its rows will take in the table.
	RowBytes int64 `msgpack:"row_bytes"`
}

// Spool is one copy of the checkpointed records of one slice, oldest first.
type Spool struct {
	Copy     catalog.Copy `msgpack:"copy"`
	Segments []Segment    `msgpack:"segments"`
}

// Tally adds up the segments.
func (s Spool) Tally() (sum Tally) {
	for _, segment := range s.Segments {
		sum = sum.Plus(segment.Tally)
	}
	return sum
}

// Totals says where application put the records.
type Totals struct {
	Applied    int64 `msgpack:"applied"`
	Duplicates int64 `msgpack:"duplicates"`
	// Errors and Violations count the rows of error tables 1 and 2.
	Errors     int64 `msgpack:"errors"`
	Violations int64 `msgpack:"violations"`
	Malformed  int64 `msgpack:"malformed"`
}

// Records counts all the records in the totals.
func (t Totals) Records() int64 {
	return t.Applied + t.Duplicates + t.Errors + t.Violations + t.Malformed
}

// Plus adds two totals.
func (t Totals) Plus(u Totals) Totals {
	return Totals{t.Applied + u.Applied, t.Duplicates + u.Duplicates, t.Errors + u.Errors,
		t.Violations + u.Violations, t.Malformed + u.Malformed}
}

// Phase is how far a job has come. The names are stored, and shown to users.
type Phase string

// The phases.
const (
	Acquisition Phase = "acquisition"
	Application Phase = "application"
	// Applied means that the rows are in the table and the client has yet to report the totals.
	Applied Phase = "applied"
	// Paused is shown for a job that has no client. It is never stored.
	Paused Phase = "paused"
)
