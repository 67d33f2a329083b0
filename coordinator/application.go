package coordinator

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"ampsim/bynet"
	"ampsim/coordinator/state"
	"ampsim/internal/catalog"
	"ampsim/internal/event"
	"ampsim/internal/ledger"
)

// application is the last phase of a load.
type application struct {
	*transaction
	job                                 state.Job
	target, errors, violations, rejects *catalog.Table
	totals                              ledger.Totals
}

func (c *client) endLoad(ctx context.Context, ref bynet.JobRef) (ledger.Totals, error) {
	var a application
	job, err := c.owned(c.replica.State(), ref)
	if err == nil && job.Phase == ledger.Acquisition {
		err = c.update(c.editJob(ref, &job, func(*state.Draft) error {
			job.Phase, job.Shown = ledger.Application, nil
			return nil
		}))
	}
	if err == nil && job.Unfinished() {
		err = c.transact(ctx, func(t *transaction) error { return c.apply(ctx, t, ref, &a) })
		job.Totals = a.totals
	}
	if err == nil {
		// A NO FALLBACK target's error tables are made on one copy. Where it can be, the other is made now.
		_ = c.catchUpAll(ctx, job.Errors.ID, job.Violations.ID, job.Rejects)
	}
	return job.Totals, err
}

func (c *client) apply(ctx context.Context, t *transaction, ref bynet.JobRef, a *application) (err error) {
	s := c.replica.State()
	if a.job, err = c.owned(s, ref); err != nil || !a.job.Unfinished() { // as a commit that was in doubt may have left it
		a.totals = a.job.Totals
		return err
	}
	a.transaction, a.target = t, s.Find(a.job.Target).Definition
	a.errors, a.violations, a.rejects = s.Find(a.job.Errors).Definition, s.Find(a.job.Violations).Definition, rejectsOf(a.target, a.job.Rejects)
	// The job's hold on its tables keeps others off while the AMPs sort, so it locks only to publish.
	if err := a.stageSpools(ctx); err != nil {
		if _, lost := c.owned(c.replica.State(), ref); lost != nil {
			return lost
		}
		return a.healSpool(err)
	}
	if sent := a.job.Progress.Sent(); a.totals.Records() != sent {
		return miscount(&a.job, sent, a.totals.Records())
	}
	for _, table := range []*catalog.Table{a.target, a.errors, a.violations} {
		if err := t.lock(ctx, writeLock, table, nil); err != nil {
			return err
		}
	}
	// The owner is checked first: the effects assume that the job's tables exist.
	t.effects = slices.Insert(t.effects, 0, func(d *state.Draft) error {
		_, err := c.owned(d.State, ref)
		return err
	})
	return t.commit(c.editJob(ref, &a.job, a.finish))
}

// sources returns, for each slice that has records, the spools on AMPs whose copy of the target is current.
func (a *application) sources() (sources [][]ledger.Spool, _ error) {
	for slice, spools := range a.job.Spools {
		if len(spools) == 0 {
			continue
		}
		current, err := a.place(a.target, []int{slice})
		if err == nil {
			_, err = a.epoch.serving(a.job.Spools.Copies(slice))
		}
		if err != nil {
			return nil, err
		}
		spools = slices.DeleteFunc(slices.Clone(spools), func(s ledger.Spool) bool { return !slices.Contains(current[0], s.Copy) })
		if len(spools) == 0 {
			return nil, errRecovering // until the copy with the spool has caught up
		}
		sources = append(sources, spools)
	}
	return sources, nil
}

func (a *application) stageSpools(ctx context.Context) error {
	sources, err := a.sources()
	if err != nil {
		return err
	}
	all := slices.Concat(sources...)
	a.involve(copiesOf(all))
	a.leader.announce(event.Event{Kind: event.Application, Table: a.target.Name.String(), Count: a.job.Progress.Sent()})
	room := quota(a.leader.replica.State(), a.target)
	partition, err := partitionOf(a.target)
	if err != nil {
		return err
	}
	replies, err := ask(ctx, a.epoch, a.involved, bynet.StageLoad, func(at catalog.Copy) bynet.ApplyStep {
		return bynet.ApplyStep{
			Txn: a.Txn, Job: a.job.ID, Spools: spoolsOn(at.AMP, all), Table: a.target, Quota: room, Partition: partition,
			Errors: a.errors.ID, Violations: a.violations.ID, Rejects: a.rejects.ID,
		}
	})
	if ctx.Err() != nil {
		a.epoch.end() // the client has gone, and an AMP may yet finish staging
	}
	if err != nil {
		return err
	}
	results := map[catalog.Copy]ledger.Totals{}
	for i, at := range a.involved {
		for j, spool := range spoolsOn(at.AMP, all) {
			results[spool.Copy] = replies[i][j]
		}
	}
	for _, spools := range sources {
		copies := copiesOf(spools)
		totals := results[copies[0]]
		if other := results[copies[len(copies)-1]]; other != totals {
			return miscount(&a.job, totals.Records(), other.Records())
		}
		a.count(copies, totals)
	}
	return nil
}

func copiesOf(spools []ledger.Spool) (copies []catalog.Copy) {
	for _, spool := range spools {
		copies = append(copies, spool.Copy)
	}
	return copies
}

// count adds a slice's totals, and notes which tables it has given rows.
func (a *application) count(copies []catalog.Copy, totals ledger.Totals) {
	a.totals = a.totals.Plus(totals)
	for table, rows := range map[*catalog.Table]int64{
		a.target: totals.Applied, a.errors: totals.Errors, a.violations: totals.Violations,
		a.rejects: totals.Errors + totals.Violations + totals.Malformed,
	} {
		if rows > 0 {
			a.noteWritten(table, copies)
		}
	}
}

// healSpool writes off the spools of an AMP that found one corrupt.
func (a *application) healSpool(err error) error {
	bad, corrupt := errors.AsType[corruption](err)
	if !corrupt {
		return err
	}
	defer a.epoch.end()
	return cmp.Or(a.leader.update(func(d *state.Draft) error {
		if job := d.Jobs[a.job.ID]; job.Unfinished() {
			d.Announce(event.Event{Kind: event.Corruption, Node: bynet.AMPName(bad.AMP), Table: a.target.Name.String()})
			loseSpools(d, job, bynet.AMPName(bad.AMP), func(c catalog.Copy) bool { return c.AMP == bad.AMP })
		}
		return a.epoch.fence(d.State)
	}), error(errRecovering))
}

// finish is the verdict's part in the catalog: the job lets go of its tables, and empty error tables go.
func (a *application) finish(d *state.Draft) error {
	job := &a.job
	target := *d.Find(job.Target)
	target.Rejects = &state.Rejects{ID: job.Rejects, Sources: job.SourceNames()}
	if a.target.IdentityColumn() >= 0 {
		target.Numbered += job.Progress.Read()
	}
	d.PutTable(target)
	for ref, rows := range map[state.Ref]int64{job.Errors: a.totals.Errors, job.Violations: a.totals.Violations} {
		if t := *d.Find(ref); rows > 0 || job.KeepEmpty {
			t.Unfilled = false
			d.PutTable(t)
		} else {
			d.DropTable(&t)
		}
	}
	job.Phase, job.Totals, job.Spools, job.Keepers = ledger.Applied, a.totals, nil, nil
	d.Freed.Jobs = append(d.Freed.Jobs, job.ID)
	d.Announce(event.Event{Kind: event.Loaded, Table: a.target.Name.String(), Count: a.totals.Applied})
	return nil
}
