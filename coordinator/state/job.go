package state

import (
	"cmp"
	"maps"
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
// At every checkpoint the records in Spools add up to Progress.Sent.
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
	// Keepers lists, for each slice, the copies that take the attempt's rows.
	Keepers [][]catalog.Copy `msgpack:"keepers"`

	Progress ledger.Progress `msgpack:"progress"`
	// Staged counts the sources that were in the job when it was last paused on purpose.
	Staged int `msgpack:"staged,omitempty"`
	// Spools is the records that Progress stands for.
	Spools Spools `msgpack:"spools"`
	// Shown, when set, runs on past Spools to the errors that stopped the job. It is only for reading.
	Shown  Spools        `msgpack:"shown,omitempty"`
	Totals ledger.Totals `msgpack:"totals"`
	// Losses counts the times that it lost the only copy of a spool, and went back to its first record.
	Losses int `msgpack:"losses,omitempty"`
	// StagedLost is set if that lost the files of earlier clients too, which nobody can send again.
	StagedLost bool `msgpack:"staged_lost,omitempty"`
}

// Unfinished reports whether the job still holds its tables. j may be nil.
func (j *Job) Unfinished() bool { return j != nil && j.Phase != ledger.Applied }

// Readable returns the spools that users may read errors from.
func (j *Job) Readable() Spools {
	if j.Shown != nil {
		return j.Shown
	}
	return j.Spools
}

// SourceNames lists the job's inputs.
func (j *Job) SourceNames() (names []string) {
	for _, source := range j.Progress.Sources {
		names = append(names, source.Name)
	}
	return names
}

// Ref returns the job as its client knows it.
func (j *Job) Ref() bynet.JobRef { return bynet.JobRef{ID: j.ID, Losses: j.Losses} }

// LoseSpools forgets the copies for which lost is true, and reports whether the job must start again.
func (d *Draft) LoseSpools(j Job, lost func(catalog.Copy) bool) (restarts bool) {
	j.Spools, j.Shown, j.Attempt = slices.Clone(j.Spools), nil, 0
	for slice, copies := range j.Spools {
		j.Spools[slice] = slices.DeleteFunc(slices.Clone(copies), func(s ledger.Spool) bool { return lost(s.Copy) })
		restarts = restarts || len(copies) > 0 && len(j.Spools[slice]) == 0
	}
	if restarts {
		first := j.Progress.Sources[0]
		j.Progress = ledger.Progress{Sources: []ledger.Source{{Name: first.Name, First: first.First}}}
		j.Spools, j.Phase = make(Spools, len(j.Spools)), ledger.Acquisition
		j.Losses, j.StagedLost = j.Losses+1, j.Staged > 0
	}
	d.PutJob(j)
	return restarts
}

// Spools lists, for each slice that has records, the copies that have them all.
type Spools [][]ledger.Spool

// Of returns one copy's spool, which is empty if it has none.
func (s Spools) Of(c catalog.Copy) ledger.Spool {
	for _, spool := range s[c.Slice] {
		if spool.Copy == c {
			return spool
		}
	}
	return ledger.Spool{Copy: c}
}

// Copies lists the copies of a slice.
func (s Spools) Copies(slice int) (copies []catalog.Copy) {
	for _, spool := range s[slice] {
		copies = append(copies, spool.Copy)
	}
	return copies
}

// With returns the spools after an attempt has been sealed, or sealed again, on the copies that keep it.
// A copy that it left out stays only if its slice gained nothing.
func (s Spools) With(keepers []catalog.Copy, sealed []ledger.Segment) Spools {
	next := make(Spools, len(s))
	for i, segment := range sealed {
		if segment.Tally.Records() > 0 {
			spool := s.Of(keepers[i])
			spool.Segments = slices.DeleteFunc(slices.Clone(spool.Segments), func(old ledger.Segment) bool { return old.Attempt == segment.Attempt })
			spool.Segments = append(spool.Segments, segment)
			next[spool.Copy.Slice] = append(next[spool.Copy.Slice], spool)
		}
	}
	for slice := range next {
		if next[slice] == nil {
			next[slice] = s[slice]
		}
	}
	return next
}

// Records counts the records of all the slices. ok is false if two copies disagree.
func (s Spools) Records() (records int64, ok bool) {
	for _, copies := range s {
		if len(copies) > 0 {
			count := copies[0].Tally().Records()
			if records += count; copies[len(copies)-1].Tally().Records() != count {
				return records, false
			}
		}
	}
	return records, true
}

// UnfinishedJobs lists them, oldest first.
func (s *State) UnfinishedJobs() []*Job {
	jobs := slices.DeleteFunc(slices.Collect(maps.Values(s.Jobs)), func(job *Job) bool { return !job.Unfinished() })
	slices.SortFunc(jobs, func(a, b *Job) int { return cmp.Compare(a.ID, b.ID) })
	return jobs
}
