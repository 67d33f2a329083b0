package state

import (
	"slices"

	"ampsim/bynet"
	"ampsim/internal/catalog"
	"ampsim/internal/ledger"
)

// Ref names a table, and tells it from a later one of the same name.
type Ref struct {
	Name catalog.Name    `msgpack:"name"`
	ID   catalog.TableID `msgpack:"id"`
}

// RefTo returns the Ref of a table.
func RefTo(t *catalog.Table) Ref { return Ref{t.Name, t.ID} }

// Job is a load, from BEGIN LOADING until its client has reported the totals.
//
// At every checkpoint the records in Segments add up to Progress.Sent.
type Job struct {
	ID         ledger.JobID    `msgpack:"id"`
	Target     Ref             `msgpack:"target"`
	Errors     Ref             `msgpack:"errors"`
	Violations Ref             `msgpack:"violations"`
	Rejects    catalog.TableID `msgpack:"rejects"`
	KeepEmpty  bool            `msgpack:"keep_empty,omitempty"`
	User       string          `msgpack:"user"`
	UnixStart  int64           `msgpack:"unix_start"`

	// Founder began the job. Owner is the only session that may move it on.
	Founder bynet.SessionID `msgpack:"founder"`
	Owner   bynet.SessionID `msgpack:"owner"`
	Phase   ledger.Phase    `msgpack:"phase"`
	// Attempt takes checkpoints only while the cluster is in Epoch.
	Attempt ledger.Attempt `msgpack:"attempt"`
	Epoch   bynet.Epoch    `msgpack:"epoch"`

	Progress ledger.Progress `msgpack:"progress"`
	// Staged counts the sources that were in the job when it was last paused on purpose.
	Staged int `msgpack:"staged,omitempty"`
	// Segments is the spool that Progress stands for.
	Segments Spools `msgpack:"segments"`
	// Shown, when set, runs on past Segments to the errors that stopped the job. It is only for reading.
	Shown  Spools        `msgpack:"shown,omitempty"`
	Totals ledger.Totals `msgpack:"totals"`
}

// Unfinished reports whether the job still holds its tables. j may be nil.
func (j *Job) Unfinished() bool { return j != nil && j.Phase != ledger.Applied }

// Readable returns the spools that users may read errors from.
func (j *Job) Readable() Spools {
	if j.Shown != nil {
		return j.Shown
	}
	return j.Segments
}

// SourceNames lists the job's inputs.
func (j *Job) SourceNames() (names []string) {
	for _, source := range j.Progress.Sources {
		names = append(names, source.Name)
	}
	return names
}

// Spools lists each AMP's segments, oldest first.
type Spools [][]ledger.Segment

// With returns the spools after an attempt has been sealed, or sealed again, on every AMP.
func (s Spools) With(sealed []ledger.Segment) Spools {
	next := make(Spools, len(s))
	for amp, segment := range sealed {
		next[amp] = slices.DeleteFunc(slices.Clone(s[amp]), func(old ledger.Segment) bool { return old.Attempt == segment.Attempt })
		if segment.Tally.Records() > 0 {
			next[amp] = append(next[amp], segment)
		}
	}
	return next
}

// Tally adds up all the segments.
func (s Spools) Tally() (sum ledger.Tally) {
	for _, segments := range s {
		for _, segment := range segments {
			sum = sum.Plus(segment.Tally)
		}
	}
	return sum
}
