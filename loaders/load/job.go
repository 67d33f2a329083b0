// Package load is the client of the load protocol: it fills an empty table from blocks of records.
// Every script language that loads a table compiles to a Job.
package load

import (
	"context"
	"slices"
	"time"

	"ampsim/bynet"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/ledger"
	"ampsim/loaders/session"
)

// Spec describes a job. Names with no database are in the session's.
type Spec struct {
	Table, Errors, Violations catalog.Name
	// KeepEmpty keeps empty error tables at the end.
	KeepEmpty bool
	// Tenacity is how long to wait for a load slot. The wait is announced again after each Sleep.
	Tenacity, Sleep time.Duration
}

// Start is how a client found its job.
type Start int

// The ways that a job starts.
const (
	Fresh Start = iota
	// Restarted means that the job was interrupted, and resumes its own input.
	Restarted
	// Continued means that the job was paused on purpose, and takes new input.
	Continued
)

// Job is a load that this client holds, from Begin until its session ends.
type Job struct {
	Table *catalog.Table
	Start Start
	// Progress is what is durable.
	Progress ledger.Progress

	session *session.Session
	request bynet.BeginLoadRequest
	ref     bynet.JobRef
	phase   ledger.Phase
	// next is the index of the source that the next Input is, or resumes.
	next int
	// inputs holds those of this client, in case they must be sent again.
	inputs []Input
}

const slotPoll = 50 * time.Millisecond

// Begin makes a job, or takes over the unfinished one that holds the table.
func Begin(ctx context.Context, s *session.Session, spec Spec) (*Job, error) {
	request := bynet.BeginLoadRequest{Table: spec.Table, Errors: spec.Errors, Violations: spec.Violations, KeepEmpty: spec.KeepEmpty}
	began := time.Now()
	var announced time.Time
	state, err := session.Call(ctx, s, bynet.BeginLoad, request)
	for dberr.CodeOf(err) == dberr.TooManyLoads && time.Since(began) < spec.Tenacity {
		if announced.IsZero() || time.Since(announced) > max(spec.Sleep, time.Minute) {
			announced = time.Now()
			s.Notify("Waiting for a load slot: all are in use (2633). The job starts as soon as one is free.")
		}
		time.Sleep(slotPoll)
		state, err = session.Call(ctx, s, bynet.BeginLoad, request)
	}
	if err != nil {
		return nil, err
	}
	job := &Job{session: s, request: request}
	job.adopt(state)
	if state.Inherited {
		job.Start = Restarted
		if state.Phase == ledger.Acquisition && state.Staged > 0 && state.Staged == len(state.Progress.Sources) {
			job.Start = Continued
		}
	}
	return job, nil
}

func (j *Job) adopt(state bynet.LoadState) {
	j.session.Notify(state.Notices...)
	j.Table, j.Progress, j.ref, j.phase, j.next = &state.Table, state.Progress, state.Job, state.Phase, state.Staged
}

// persist runs step. Each time that the job loses a spool, it first sends its inputs again from the start.
func (j *Job) persist(ctx context.Context, step func() error) error {
	err := step()
	for dberr.CodeOf(err) == dberr.SpoolLost && len(j.inputs) > 0 && !slices.ContainsFunc(j.inputs, func(in Input) bool { return in.Reopen == nil }) {
		if err = j.resend(ctx); err == nil {
			err = step()
		}
	}
	return err
}

func (j *Job) resend(ctx context.Context) error {
	state, err := session.Call(ctx, j.session, bynet.BeginLoad, j.request)
	if err != nil {
		return err
	}
	j.adopt(state)
	j.session.Notify("An AMP has lost the only copy of some records, so the load starts again from its first.")
	for _, in := range j.inputs {
		reader, err := in.Reopen()
		if err != nil {
			return err
		}
		in.Reader = reader
		err = j.load(ctx, in)
		if reader.Close(); err != nil {
			return err
		}
	}
	return nil
}

// Unfinished returns the input, if any, that was interrupted and that no Load has since completed.
// End would apply only its durable records.
func (j *Job) Unfinished() (ledger.Source, bool) {
	if last := len(j.Progress.Sources) - 1; last >= 0 && !j.Progress.Sources[last].Complete {
		return j.Progress.Sources[last], true
	}
	return ledger.Source{}, false
}

// Pause leaves the job so that its next client adds new input. A job with unfinished input stays
// interrupted, and resumes that.
func (j *Job) Pause(ctx context.Context) error {
	if _, unfinished := j.Unfinished(); unfinished || j.phase != ledger.Acquisition {
		return nil
	}
	return j.persist(ctx, func() error {
		_, err := session.Call(ctx, j.session, bynet.PauseLoad, j.ref)
		return err
	})
}

// End runs the application phase, after which the rows are durable and visible.
func (j *Job) End(ctx context.Context) (totals ledger.Totals, err error) {
	err = j.persist(ctx, func() (err error) {
		totals, err = session.Call(ctx, j.session, bynet.EndLoad, j.ref)
		return err
	})
	return totals, err
}

// Forget is called once End's totals have been reported. Until then a rerun reports them again and
// loads nothing; afterwards it is a new job.
func (j *Job) Forget(ctx context.Context) error {
	_, err := session.Call(ctx, j.session, bynet.ForgetLoad, j.ref.ID)
	return err
}
