package coordinator

import (
	"context"
	"slices"

	"ampsim/bynet"
	"ampsim/coordinator/state"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/ledger"
	"ampsim/parsing-engine/plan"
	"ampsim/parsing-engine/syntax"
)

// maxSources is how many inputs one job can take.
const maxSources = 1<<16 - 1

func (c *client) acquire(ctx context.Context, request bynet.AcquireRequest) (route bynet.Route, _ error) {
	s := c.replica.State()
	job, err := c.owned(s, request.Job)
	if err != nil {
		return route, err
	}
	table := s.Find(job.Target).Definition
	load, err := c.bindLoad(request, table)
	if err != nil {
		return route, err
	}
	// The lock keeps an older attempt from opening on an AMP after a newer one, whose spool it would delete.
	e, unlock, err := c.lockAndAwait(ctx, c.allAMPs(), writeLock, table.ID)
	if err != nil {
		return route, err
	}
	defer unlock()
	job, err = c.editJob(job.ID, func(d *state.Draft, job *state.Job) error {
		job.Attempt, job.Epoch, job.Shown = ledger.Attempt(d.NewID()), e.number, nil
		return openSource(job, request)
	})
	if err != nil {
		return route, err
	}
	step := bynet.SpoolStep{Epoch: e.number, Job: job.ID, Attempt: job.Attempt, Plan: load, Quota: quota(c.replica.State(), table.Name.Database)}
	_, err = ask(e.ctx, e, e.amps(), bynet.OpenSpool, func(amp int) bynet.SpoolStep {
		step := step
		step.Segments = job.Segments[amp]
		return step
	})
	return bynet.Route{Attempt: job.Attempt, AMPs: e.addresses(), Progress: job.Progress}, err
}

func (c *client) bindLoad(request bynet.AcquireRequest, table *catalog.Table) (bynet.Packed, error) {
	parsed, err := syntax.Parse(request.Insert)
	if err != nil {
		return nil, err
	}
	insert, ok := parsed.(*syntax.Insert)
	if !ok {
		return nil, dberr.New(dberr.Syntax, "Syntax error: a load takes an INSERT.")
	}
	load, err := plan.BindLoad(insert, table, request.Layout, c.planning())
	if err != nil {
		return nil, err
	}
	return bynet.Pack(load)
}

// openSource records where an input starts, so that a rerun cannot leave a gap before its first checkpoint.
func openSource(job *state.Job, request bynet.AcquireRequest) error {
	sources := job.Progress.Sources
	switch {
	case request.Source >= maxSources:
		return dberr.New(dberr.LimitExceeded, "A job takes at most %d inputs.", maxSources).WithWayOut("Finish it with END LOADING.")
	case job.Phase != ledger.Acquisition || request.Source < max(0, len(sources)-1) || request.Source > len(sources):
		return dberr.New(dberr.RestartInconsistent, "The load of %s is past taking this input.", job.Target.Name)
	case request.Source == len(sources) || sources[request.Source].Sent() == 0:
		job.Progress.Sources = append(slices.Clone(sources[:request.Source]), ledger.Source{Name: request.Start.Name, First: request.Start.First})
	}
	return nil
}

func (c *client) checkpoint(ctx context.Context, request bynet.CheckpointRequest) (none bynet.None, _ error) {
	e := c.epoch.Load()
	current := func(s *state.State, job *state.Job) error {
		if job.Attempt != request.Attempt || job.Epoch != s.Epoch() || job.Epoch != e.number || job.Phase != ledger.Acquisition {
			return errRecovering
		}
		return nil
	}
	s := c.replica.State()
	job, err := c.owned(s, request.Job)
	if err != nil {
		return none, err
	}
	if err := current(s, &job); err != nil || request.Show == 0 && slices.Equal(job.Progress.Sources, request.Progress.Sources) {
		return none, err
	}
	seal := func(through ledger.Position) (state.Spools, error) {
		sealed, err := ask(ctx, e, e.amps(), bynet.SealSpool, toAll(bynet.SealStep{Attempt: job.Attempt, Through: through}))
		return job.Segments.With(sealed), err
	}
	var shown state.Spools
	segments, err := seal(request.Progress.Through())
	if err == nil && request.Show != 0 {
		shown, err = seal(request.Show)
	}
	if err != nil {
		return none, err
	}
	if spooled, sent := segments.Tally().Records(), request.Progress.Sent(); spooled != sent {
		return none, miscount(&job, sent, spooled)
	}
	_, err = c.editJob(job.ID, func(d *state.Draft, job *state.Job) error {
		job.Progress, job.Segments, job.Shown = request.Progress, segments, shown
		return current(d.State, job)
	})
	return none, err
}

func miscount(job *state.Job, sent, found int64) error {
	return dberr.New(dberr.Internal, "%d records were sent for %s, but the AMPs account for %d. Nothing has been applied.", sent, job.Target.Name, found).
		WithWayOut("Start afresh after: ampsim abort %s", job.Target.Name)
}

func (c *client) endLoad(ctx context.Context, id ledger.JobID) (totals ledger.Totals, _ error) {
	var table *catalog.Table
	job, err := c.editJob(id, func(d *state.Draft, job *state.Job) error {
		if table = d.Find(job.Target).Definition; job.Unfinished() {
			job.Phase, job.Shown = ledger.Application, nil
		}
		return nil
	})
	if err != nil || !job.Unfinished() {
		return job.Totals, err
	}
	e, err := c.await(ctx, c.allAMPs())
	if err != nil {
		return totals, err
	}
	// The job's hold on its tables keeps others off while the AMPs sort, so it locks only to publish.
	t := c.begin(e, e.amps())
	room := quota(c.replica.State(), table.Name.Database)
	shares, err := ask(ctx, e, t.amps, bynet.StageLoad, func(amp int) bynet.ApplyStep {
		return bynet.ApplyStep{
			Txn: t.Txn, Job: job.ID, Segments: job.Segments[amp], Table: table, Quota: room,
			Errors: job.Errors.ID, Violations: job.Violations.ID, Rejects: job.Rejects,
		}
	})
	for _, share := range shares {
		totals = totals.Plus(share)
	}
	if _, lost := c.owned(c.replica.State(), id); lost != nil && !bynet.Transient(err) {
		err = lost
	} else if sent := job.Progress.Sent(); err == nil && totals.Records() != sent {
		err = miscount(&job, sent, totals.Records())
	}
	if err != nil {
		return totals, t.abort(err)
	}
	unlock, err := c.locks.acquire(ctx, writeLock, table.ID, job.Errors.ID, job.Violations.ID)
	if err != nil {
		return totals, t.abort(err)
	}
	defer unlock()
	return totals, t.commit(func(d *state.Draft) error {
		job, err := c.owned(d.State, id)
		if err == nil {
			finishJob(d, job, totals)
		}
		return err
	})
}

// finishJob is the verdict's part in the catalog: the job lets go of its tables, and empty error tables go.
func finishJob(d *state.Draft, job state.Job, totals ledger.Totals) {
	target := *d.Find(job.Target)
	target.Rejects = &state.Rejects{ID: job.Rejects, Sources: job.SourceNames()}
	d.PutTable(target)
	for ref, rows := range map[state.Ref]int64{job.Errors: totals.Errors, job.Violations: totals.Violations} {
		if t := *d.Find(ref); rows > 0 || job.KeepEmpty {
			t.Unfilled = false
			d.PutTable(t)
		} else {
			d.DropTable(&t)
		}
	}
	job.Phase, job.Totals, job.Segments = ledger.Applied, totals, nil
	d.PutJob(job)
	d.Freed.Jobs = append(d.Freed.Jobs, job.ID)
}
