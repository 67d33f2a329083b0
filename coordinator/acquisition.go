package coordinator

import (
	"context"
	"slices"

	"ampsim/bynet"
	"ampsim/coordinator/state"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/event"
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
	load, err := c.bindLoad(request, s.Find(job.Target), job.Progress)
	if err != nil {
		return route, err
	}
	err = c.transact(ctx, func(t *transaction) error {
		// The lock keeps an older attempt from opening on an AMP after a newer one, whose spool it would delete.
		if err := t.lock(ctx, writeLock, table, nil); err != nil {
			return err
		}
		e := t.epoch
		err := t.commit(c.editJob(request.Job, &job, func(d *state.Draft) (err error) {
			job.Attempt, job.Epoch, job.Shown = ledger.Attempt(d.NewID()), e.number, nil
			if job.Keepers, err = e.keepers(table, job.Spools); err != nil {
				return err
			}
			d.Announce(event.Event{Kind: event.Acquisition, Table: table.Name.String(), Count: job.Progress.Read()})
			return openSource(&job, request)
		}))
		if err != nil {
			return err
		}
		route = bynet.Route{Attempt: job.Attempt, Progress: job.Progress}
		for _, at := range e.everyAMP() {
			route.AMPs = append(route.AMPs, bynet.Door{Name: e.links[at.AMP].name, Address: e.links[at.AMP].member.Address})
		}
		room := quota(c.replica.State(), table)
		_, err = ask(e.ctx, e, e.everyAMP(), bynet.OpenSpool, func(at catalog.Copy) bynet.SpoolStep {
			return bynet.SpoolStep{
				Epoch: e.number, Job: job.ID, Attempt: job.Attempt, Plan: load, Keepers: job.Keepers,
				Spools: spoolsOn(at.AMP, slices.Concat(job.Spools...)), Quota: room,
			}
		})
		return err
	})
	return route, err
}

func spoolsOn(amp int, spools []ledger.Spool) []ledger.Spool {
	return slices.DeleteFunc(slices.Clone(spools), func(s ledger.Spool) bool { return s.Copy.AMP != amp })
}

// keepers returns the copies that take each slice's rows: those that are up, and have all its records so far.
func (e *epoch) keepers(table *catalog.Table, spools state.Spools) ([][]catalog.Copy, error) {
	keepers := make([][]catalog.Copy, len(spools))
	var offline error
	for slice := range keepers {
		copies := spools.Copies(slice)
		if copies == nil {
			copies = catalog.HashMap{AMPs: len(spools)}.Copies(slice, table.Fallback)
		}
		var err error
		keepers[slice], err = e.serving(copies)
		// An offline AMP's rows of a NO FALLBACK table go to error table 1, unless it already holds some.
		if dberr.CodeOf(err) == dberr.AMPOffline && !table.Fallback && len(spools[slice]) == 0 {
			offline = err
		} else if err != nil {
			return nil, err
		}
	}
	if len(e.everyAMP()) == 0 {
		return nil, offline
	}
	return keepers, nil
}

func (c *client) bindLoad(request bynet.AcquireRequest, target *state.Table, progress ledger.Progress) (bynet.Packed, error) {
	parsed, err := syntax.Parse(request.Insert)
	if err != nil {
		return nil, err
	}
	insert, ok := parsed.(*syntax.Insert)
	if !ok {
		return nil, dberr.New(dberr.Syntax, "Syntax error: a load takes an INSERT.")
	}
	load, err := plan.BindLoad(insert, target.Definition, request.Layout, c.planning())
	if err != nil {
		return nil, err
	}
	if progress.Sources = progress.Sources[:min(request.Source, len(progress.Sources))]; load.Numbered != nil {
		*load.Numbered = target.Numbered + progress.Read()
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
	s, e := c.replica.State(), c.epoch.Load()
	job, err := c.owned(s, request.Job)
	if err != nil {
		return none, err
	}
	current := func(s *state.State) error {
		if job.Attempt != request.Attempt || job.Epoch != e.number || job.Phase != ledger.Acquisition {
			return errRecovering
		}
		return e.fence(s)
	}
	if err := current(s); err != nil || request.Show == 0 && slices.Equal(job.Progress.Sources, request.Progress.Sources) {
		return none, err
	}
	keepers := slices.Concat(job.Keepers...)
	seal := func(through ledger.Position) (state.Spools, error) {
		sealed, err := ask(ctx, e, keepers, bynet.SealSpool, func(at catalog.Copy) bynet.SealStep {
			return bynet.SealStep{Attempt: job.Attempt, Slice: at.Slice, Through: through}
		})
		return job.Spools.With(keepers, sealed), err
	}
	var shown state.Spools
	spools, err := seal(request.Progress.Through())
	if err == nil && request.Show != 0 {
		shown, err = seal(request.Show)
	}
	if err != nil {
		return none, err
	}
	if spooled, agree := spools.Records(); !agree || spooled != request.Progress.Sent() {
		return none, miscount(&job, request.Progress.Sent(), spooled)
	}
	c.announce(event.Event{Kind: event.Sealed})
	return none, c.update(c.editJob(request.Job, &job, func(d *state.Draft) error {
		job.Progress, job.Spools, job.Shown = request.Progress, spools, shown
		d.Announce(event.Event{Kind: event.Checkpoint, Table: job.Target.Name.String(), Count: job.Progress.Read()})
		return current(d.State)
	}))
}

func miscount(job *state.Job, sent, found int64) error {
	return dberr.New(dberr.Internal, "%d records were sent for %s, but the AMPs account for %d, or two copies disagree. Nothing has been applied.", sent, job.Target.Name, found).
		WithWayOut("Start afresh after: ampsim abort %s", job.Target.Name)
}
