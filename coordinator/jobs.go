package coordinator

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"ampsim/bynet"
	"ampsim/coordinator/dictionary"
	"ampsim/coordinator/state"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/ledger"
)

func (c *client) beginLoad(ctx context.Context, request bynet.BeginLoadRequest) (reply bynet.LoadState, _ error) {
	table, err := c.stored(request.Table)
	if refusal, ok := errors.AsType[*dberr.Error](err); ok && refusal.Code == dberr.NoSuchObject {
		return reply, refusal.WithWayOut("Make it first, with CREATE TABLE.")
	} else if err != nil {
		return reply, err
	}
	request.Errors, request.Violations = request.Errors.In(c.Database), request.Violations.In(c.Database)
	d := c.dictionary(nil)
	creates := func(name catalog.Name) error {
		return d.Permit("", catalog.CreateTable, catalog.Name{Database: name.Database})
	}
	if err := cmp.Or(d.Permit("", catalog.Insert, table.Name), creates(request.Errors), creates(request.Violations)); err != nil {
		return reply, err
	}
	if e, v := request.Errors.Key(), request.Violations.Key(); e == v || e == table.Name.Key() || v == table.Name.Key() {
		return reply, dberr.New(dberr.ErrorTablesInvalid, "The table and its two error tables need three different names.")
	}
	if err := c.checkSlot(c.replica.State(), table); err != nil {
		return reply, err
	}
	err = c.transact(ctx, func(t *transaction) error {
		if err := t.lock(ctx, writeLock, table, nil); err != nil {
			return err
		}
		rows, err := t.rowsInTheWay(ctx, table)
		if err != nil {
			return err
		}
		return t.commit(func(d *state.Draft) error { return c.takeJob(d, table, rows, request, &reply) })
	})
	return reply, err
}

// rowsInTheWay counts the rows of a table that must be empty to be loaded.
func (t *transaction) rowsInTheWay(ctx context.Context, table *catalog.Table) (rows int64, _ error) {
	if s := t.leader.replica.State(); s.KnownEmpty(table.ID) || table.NoPI() && !s.Damaged(table.ID) {
		return 0, nil
	}
	places, err := t.place(table, t.slices())
	if err != nil {
		return 0, err
	}
	sizes, err := t.measure(ctx, table.ID)
	for _, size := range sizes {
		if slices.Contains(places[size.Copy.Slice], size.Copy) {
			rows += size.Rows
		}
	}
	return rows, err
}

func (c *client) takeJob(d *state.Draft, table *catalog.Table, rows int64, request bynet.BeginLoadRequest, reply *bynet.LoadState) error {
	if err := c.checkSlot(d.State, table); err != nil {
		return err
	}
	job, err := inherit(d, table, request)
	if err == nil {
		table = d.Table(table.Name).Definition // as it is now that it is locked
		err = checkLoadable(dictionary.Dictionary{State: d.State}, table)
	}
	switch {
	case err != nil:
	case job == nil && rows > 0:
		err = dberr.New(dberr.TableNotEmpty, "%s must be empty for Fast Loading.", table.Name).
			WithWayOut("Empty it first with: DELETE FROM %s;", table.Name)
	case job == nil:
		job, err = c.newJob(d, table, request)
	case job.StagedLost:
		err = dberr.New(dberr.RestartInconsistent, "The files that were staged for %s have been lost with an AMP's disk.", table.Name).
			WithWayOut("Load them all again, after: ampsim abort %s", table.Name)
	}
	if err != nil {
		return err
	}
	job.Owner, job.KeepEmpty = c.ID, request.KeepEmpty
	d.PutJob(*job)
	*reply = bynet.LoadState{
		Job: job.Ref(), Table: *table, Inherited: job.Founder != c.ID, Phase: job.Phase,
		Progress: job.Progress, Staged: job.Staged, Notices: d.Notices,
	}
	return nil
}

// running reports whether a job has a client, and so takes up a load slot.
func (l *leader) running(job *state.Job) bool {
	return job.Unfinished() && l.sessions.isAttached(job.Owner)
}

func (l *leader) checkSlot(s *state.State, table *catalog.Table) error {
	var others []string
	for _, job := range s.Jobs {
		if l.running(job) && job.Target.ID != table.ID {
			others = append(others, job.Target.Name.String())
		}
	}
	slots := l.config.Site.LoadSlots
	if len(others) < slots {
		return nil
	}
	slices.Sort(others)
	return dberr.New(dberr.TooManyLoads, "Too many load/unload tasks running: there are %d load slots, and the loads that run are %v.", slots, others).
		WithWayOut("Try again later, add TENACITY 4; to the script so that it waits, or raise the setting load-slots.")
}

// inherit returns a copy of the table's job, if it has one that can go on.
func inherit(d *state.Draft, table *catalog.Table, request bynet.BeginLoadRequest) (*state.Job, error) {
	t := d.Find(state.RefTo(table))
	if t == nil {
		return nil, errChanged
	}
	job := d.Jobs[t.Job]
	if job == nil {
		return nil, nil
	}
	sameNames := job.Errors.Name.Key() == request.Errors.Key() && job.Violations.Name.Key() == request.Violations.Key()
	intact := d.Find(job.Errors) != nil && d.Find(job.Violations) != nil
	switch {
	case job.Target.ID == table.ID && sameNames && (intact || !job.Unfinished()):
		return new(*job), nil
	case !job.Unfinished():
		d.DropJob(job)
		return nil, nil
	case job.Target.ID != table.ID:
		_, err := usable(d.State, table)
		return nil, err
	case intact:
		return nil, dberr.New(dberr.ErrorTablesInvalid, "The unfinished load of %s has the error tables %s and %s.", table.Name, job.Errors.Name, job.Violations.Name).
			WithWayOut("Name those after ERRORFILES; or abandon it with: ampsim abort %s", table.Name)
	case job.Staged > 0:
		return nil, dberr.New(dberr.ErrorTablesInvalid, "An error table of the paused load of %s has been dropped, so it cannot go on.", table.Name).
			WithWayOut("Load all its files again, after: ampsim abort %s", table.Name)
	}
	d.Notify("The interrupted load of %s has lost an error table, so it starts afresh.", table.Name)
	d.DropJob(job)
	return nil, nil
}

func (c *client) newJob(d *state.Draft, table *catalog.Table, request bynet.BeginLoadRequest) (*state.Job, error) {
	job := &state.Job{
		ID: ledger.JobID(d.NewID()), Target: state.RefTo(table), Rejects: catalog.TableID(d.NewID()),
		User: c.User, UnixStart: time.Now().Unix(), Founder: c.ID, Phase: ledger.Acquisition,
		Spools: make(state.Spools, d.Cluster.HashMap.AMPs),
	}
	var err error
	if job.Errors, err = c.addErrorTable(d, job.ID, catalog.Table{Name: request.Errors, Columns: ledger.ErrorColumns}); err != nil {
		return nil, err
	}
	violations := catalog.Table{Name: request.Violations, Columns: table.Columns, PrimaryIndex: table.PrimaryIndex}
	violations = *violations.Clone()
	for i := range violations.Columns {
		violations.Columns[i].Identity = nil
	}
	if job.Violations, err = c.addErrorTable(d, job.ID, violations); err != nil {
		return nil, err
	}
	if earlier := d.Table(table.Name).Rejects; earlier != nil {
		d.Free(earlier.ID)
	}
	if !table.NoPI() {
		d.Emptied(table)
	}
	d.PutTable(state.Table{Definition: table, Job: job.ID, Numbered: d.Table(table.Name).Numbered})
	return job, nil
}

func (c *client) addErrorTable(d *state.Draft, job ledger.JobID, table catalog.Table) (state.Ref, error) {
	if old := d.Table(table.Name); old != nil {
		if _, err := usable(d.State, old.Definition); err != nil {
			return state.Ref{}, err
		}
		if !old.Unfilled {
			return state.Ref{}, dberr.New(dberr.ErrorTablesExist, "The error table %s exists already.", old.Definition.Name).
				WithWayOut("Drop it first with: DROP TABLE %s;", old.Definition.Name)
		}
		d.DropTable(old)
	}
	table.Multiset, table.Fallback, table.About = true, true, catalog.About{Creator: c.User, UnixCreated: time.Now().Unix()}
	added, err := c.site().AddTable(d, state.Table{Definition: &table, Job: job, Unfilled: true})
	if err != nil {
		return state.Ref{}, err
	}
	return state.RefTo(added), nil
}

// owned returns a copy of a job, if it is still this session's.
func (c *client) owned(s *state.State, ref bynet.JobRef) (state.Job, error) {
	switch job := s.Jobs[ref.ID]; {
	case job == nil:
		return state.Job{}, dberr.New(dberr.Fenced, "The job has been ended elsewhere: its table was dropped, it was aborted, or another client finished it.").
			WithWayOut("See `ampsim status`, and run the script again if the table still needs loading.")
	case job.Owner != c.ID:
		return state.Job{}, dberr.New(dberr.Fenced, "Another client has taken over the load of %s, or dropped its error tables.", job.Target.Name).
			WithWayOut("Let that client finish; `ampsim status` shows the job.")
	case job.Losses != ref.Losses:
		return state.Job{}, dberr.New(dberr.SpoolLost, "The load of %s has lost the only copy of some records with an AMP's disk, and is back at its first record.", job.Target.Name).
			WithWayOut("Run the script again, with all its input.")
	default:
		return *job, nil
	}
}

// editJob returns the edit that reads a job into job, if it is still this session's, lets edit change
// it, and writes it back.
func (c *client) editJob(ref bynet.JobRef, job *state.Job, edit func(*state.Draft) error) func(*state.Draft) error {
	return func(d *state.Draft) (err error) {
		if *job, err = c.owned(d.State, ref); err == nil {
			err = edit(d)
			d.PutJob(*job)
		}
		return err
	}
}

func (c *client) pauseLoad(_ context.Context, ref bynet.JobRef) (bynet.None, error) {
	var job state.Job
	return bynet.None{}, c.update(c.editJob(ref, &job, func(*state.Draft) error {
		job.Staged = len(job.Progress.Sources)
		return nil
	}))
}

func (c *client) forgetLoad(_ context.Context, id ledger.JobID) (bynet.None, error) {
	return bynet.None{}, c.update(func(d *state.Draft) error {
		if job := d.Jobs[id]; job != nil && !job.Unfinished() {
			d.DropJob(job)
		}
		return nil
	})
}

func (c *client) abort(_ context.Context, name catalog.Name) (bynet.None, error) {
	table, err := c.stored(name)
	if err != nil {
		return bynet.None{}, err
	}
	// The sequence of an abort is none of a statement's, which count from 1.
	r := &request{client: c}
	if done := c.replica.State().Outcomes[c.ID]; done != nil && done.Sequence == 0 {
		return bynet.None{}, nil
	}
	return bynet.None{}, c.update(func(d *state.Draft) error {
		t := d.Find(state.RefTo(table))
		if t == nil {
			return errChanged
		}
		job := d.Jobs[t.Job]
		if job == nil {
			return dberr.New(dberr.NoSuchObject, "No unfinished job holds %s.", table.Name).WithWayOut("`ampsim status` lists the jobs.")
		}
		for _, ref := range []state.Ref{job.Errors, job.Violations} {
			if errorTable := d.Find(ref); errorTable != nil && errorTable.Unfilled {
				d.DropTable(errorTable)
			}
		}
		d.DropJob(job)
		return r.remember(d)
	})
}
