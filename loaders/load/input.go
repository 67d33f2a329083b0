package load

import (
	"context"
	"fmt"
	"io"
	"math"

	"ampsim/internal/dberr"
	"ampsim/internal/ledger"
	"ampsim/internal/record"
)

// Input is one file, pipe or program's output, and how to load it.
type Input struct {
	Name   string
	Reader io.Reader
	// Reopen reads the input again from its start. It is nil for a pipe.
	Reopen func() (io.ReadCloser, error)
	Layout record.Layout
	// Insert is the SQL that puts the layout's fields in the table's columns.
	Insert string
	// First and Last pick the records, counting from 1. Zero sets no bound.
	First, Last int64
	// Sessions is from 1 to the number of AMPs.
	Sessions int
	// Checkpoint asks for a checkpoint every so many records. The job also takes some of its own.
	Checkpoint int64
	// ErrorLimit, unless zero, stops the job when error table 1 reaches so many rows.
	ErrorLimit    int64
	SkipMalformed bool
	Watch         Watch
}

// Watch follows an Input. Any function may be nil, and no two run at once.
type Watch struct {
	// Resumed says that the records before next were loaded by an earlier client.
	Resumed func(next int64)
	// Acknowledged gives the last record that the AMPs have, and the bytes of input up to it.
	Acknowledged func(record, bytes int64)
	// Durable gives the last record that a checkpoint covers.
	Durable func(record int64)
	// Recovered says that a node failed, and that the job goes on from the record next.
	Recovered func(next int64)
	// Skipped is called for each malformed record that SkipMalformed skips.
	Skipped func(ledger.Reject)
	// Untranslatable is called for the first record that is rejected for its character set.
	Untranslatable func(ledger.Reject)
}

// MalformedError is the earliest record that does not fit the layout. It pauses the job.
type MalformedError struct{ ledger.Reject }

func (e *MalformedError) Error() string {
	return fmt.Sprintf("record %d: %s", e.Position.Record(), e.Reason)
}

// LimitError means that error table 1 reached the limit. It pauses the job.
type LimitError struct{ Limit, Errors int64 }

func (e *LimitError) Error() string {
	return fmt.Sprintf("%d records were rejected, and the error limit is %d", e.Errors, e.Limit)
}

// Load runs the acquisition of one input. When it returns nil, every record is durable.
// After an error the job is paused at its last checkpoint.
func (j *Job) Load(ctx context.Context, in Input) error {
	j.inputs = append(j.inputs, in)
	load := func() error { return j.load(ctx, in) }
	return j.persist(ctx, func() error {
		// Only the first time: sending all the inputs again includes this one.
		step := load
		load = func() error { return nil }
		return step()
	})
}

func (j *Job) load(ctx context.Context, in Input) error {
	if err := in.Layout.Validate(); err != nil {
		return err
	}
	in.First = max(in.First, 1)
	if in.Last == 0 {
		in.Last = math.MaxInt64
	}
	index := j.next
	j.next++
	feed := newFeed(in)
	if index < len(j.Progress.Sources) {
		if err := j.resume(feed, j.Progress.Sources[index]); err != nil {
			return err
		}
	}
	if j.phase == ledger.Acquisition && index+1 >= len(j.Progress.Sources) {
		return newAcquisition(j, in, index, feed.source).run(ctx, feed)
	}
	// The job has moved past this input, so it can take no more of it.
	if index >= len(j.Progress.Sources) || feed.hasMore() {
		return dberr.New(dberr.RestartInconsistent, "The job on %s is past taking records from %s.", j.Table.Name, in.Name).
			WithWayOut("Finish it with a script of BEGIN LOADING and END LOADING alone, or abandon it with: ampsim abort %s", j.Table.Name)
	}
	return nil
}

// resume reads past what an earlier client loaded, and checks that it is the same.
func (j *Job) resume(feed *feed, earlier ledger.Source) error {
	in, next := feed.input, earlier.Next()
	switch {
	case in.First > next:
		return dberr.New(dberr.RestartInconsistent, "RECORD %d would leave a gap: the interrupted job on %s needs record %d next.", in.First, j.Table.Name, next).
			WithWayOut("Run it again with RECORD %d; or abandon it with: ampsim abort %s", next, j.Table.Name)
	case earlier.Sent() == 0:
		feed.source.First = min(in.First, earlier.First)
		return nil
	case in.First < earlier.First || in.Last < earlier.Records:
		return dberr.New(dberr.RestartInconsistent, "The interrupted job on %s holds records %d to %d, which RECORD no longer matches.", j.Table.Name, earlier.First, earlier.Records).
			WithWayOut("Run it again with RECORD %d; or abandon it with: ampsim abort %s", earlier.First, j.Table.Name)
	}
	feed.source.First = earlier.First
	if err := feed.skipTo(earlier.Records); err != nil {
		return err
	}
	if feed.source.Records != earlier.Records || feed.source.Hash != earlier.Hash {
		return dberr.New(dberr.RestartInconsistent, "%s does not begin with the %d records that the interrupted job on %s read from %s.", in.Name, earlier.Records, j.Table.Name, earlier.Name).
			WithWayOut("Run it again with the same input; or start afresh after: ampsim abort %s", j.Table.Name)
	}
	if in.Watch.Resumed != nil {
		in.Watch.Resumed(next)
	}
	return nil
}
