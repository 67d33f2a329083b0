package state

import (
	"fmt"
	"slices"

	"ampsim/bynet"
	"ampsim/internal/catalog"
	"ampsim/internal/event"
	"ampsim/internal/ledger"
)

// Draft builds a change. Its State reads as if the change so far had been made.
type Draft struct {
	*State
	// Change is nil until something is written.
	Change *State
	// Freed is what the AMPs can delete once the change is made.
	Freed bynet.ReleaseStep
	// News is what to announce once the change is made.
	News []event.Event
	// Notices is what to tell the client then.
	Notices []string
}

// Absorb adds a change that was drafted on this draft's State.
func (d *Draft) Absorb(next *Draft) {
	if next.Change != nil {
		d.write(*next.Change)
	}
}

// Announce adds to the news.
func (d *Draft) Announce(e event.Event) { d.News = append(d.News, e) }

// Notify adds to the notices.
func (d *Draft) Notify(format string, args ...any) {
	d.Notices = append(d.Notices, fmt.Sprintf(format, args...))
}

// EditAMP changes an AMP's record.
func (d *Draft) EditAMP(amp int, edit func(*AMP)) {
	c := *d.Cluster
	c.AMPs = slices.Clone(c.AMPs)
	edit(&c.AMPs[amp])
	d.PutCluster(c)
}

// Free lets go of the rows that are stored under an id.
func (d *Draft) Free(id catalog.TableID) {
	if d.Placements[id] != nil {
		d.Freed.Tables = append(d.Freed.Tables, id)
		d.write(State{Placements: map[catalog.TableID]*Placement{id: nil}})
	}
}

func (d *Draft) write(change State) {
	if d.Change == nil {
		d.Change = new(State)
	}
	if change.Cluster != nil {
		d.Change.Cluster = change.Cluster
	}
	record(&d.Change.Databases, change.Databases)
	record(&d.Change.Tables, change.Tables)
	record(&d.Change.Objects, change.Objects)
	record(&d.Change.Grants, change.Grants)
	record(&d.Change.Jobs, change.Jobs)
	record(&d.Change.Placements, change.Placements)
	record(&d.Change.Verdicts, change.Verdicts)
	record(&d.Change.Outcomes, change.Outcomes)
	d.State = d.With(&change)
}

func record[K comparable, V any](into *map[K]*V, change map[K]*V) {
	for key, value := range change {
		if *into == nil {
			*into = map[K]*V{}
		}
		(*into)[key] = value
	}
}

// PutCluster replaces the cluster's record.
func (d *Draft) PutCluster(c Cluster) { d.write(State{Cluster: &c}) }

// NewID returns a number that has never been used.
func (d *Draft) NewID() uint64 {
	c := *d.Cluster
	c.LastID++
	d.PutCluster(c)
	return c.LastID
}

// Defined counts a DDL statement.
func (d *Draft) Defined() {
	c := *d.Cluster
	c.Definitions++
	d.PutCluster(c)
}

// PutDatabase adds or replaces a database.
func (d *Draft) PutDatabase(db catalog.Database) {
	d.write(State{Databases: map[string]*catalog.Database{catalog.Fold(db.Name): &db}})
}

// DropDatabase deletes a database, and the rights on it and of it.
func (d *Draft) DropDatabase(name string) {
	d.dropGrants(func(g *catalog.Grant) bool {
		return catalog.SameName(g.To, name) || catalog.SameName(g.On.Database, name)
	})
	d.write(State{Databases: map[string]*catalog.Database{catalog.Fold(name): nil}})
}

// PutTable adds or replaces a table.
func (d *Draft) PutTable(t Table) {
	d.write(State{Tables: map[string]*Table{t.Definition.Name.Key(): &t}})
}

// MoveTable is PutTable for one that may have had another name.
func (d *Draft) MoveTable(old catalog.Name, t Table) {
	d.write(State{Tables: map[string]*Table{old.Key(): nil}})
	if d.PutTable(t); d.Placements[t.Definition.ID] != nil && old != t.Definition.Name {
		renamed := *d.Placements[t.Definition.ID]
		renamed.Name = t.Definition.Name
		d.write(State{Placements: map[catalog.TableID]*Placement{t.Definition.ID: &renamed}})
	}
}

// DropTable deletes a table, its rejects, and the rights on it.
func (d *Draft) DropTable(t *Table) {
	d.dropGrants(func(g *catalog.Grant) bool { return g.On.Key() == t.Definition.Name.Key() })
	if d.Free(t.Definition.ID); t.Rejects != nil {
		d.Free(t.Rejects.ID)
	}
	d.write(State{Tables: map[string]*Table{t.Definition.Name.Key(): nil}})
}

// PutObject adds or replaces an object.
func (d *Draft) PutObject(o catalog.Object) {
	d.write(State{Objects: map[string]*catalog.Object{o.Name.Key(): &o}})
}

// DropObject deletes an object, and the rights on it.
func (d *Draft) DropObject(name catalog.Name) {
	d.dropGrants(func(g *catalog.Grant) bool { return g.On.Key() == name.Key() })
	d.write(State{Objects: map[string]*catalog.Object{name.Key(): nil}})
}

// PutGrant adds or replaces a grant, or deletes one that has no rights.
func (d *Draft) PutGrant(g catalog.Grant) {
	change := map[string]*catalog.Grant{g.Key(): &g}
	if g.Rights == 0 {
		change[g.Key()] = nil
	}
	d.write(State{Grants: change})
}

func (d *Draft) dropGrants(doomed func(*catalog.Grant) bool) {
	for key, g := range d.Grants {
		if doomed(g) {
			d.write(State{Grants: map[string]*catalog.Grant{key: nil}})
		}
	}
}

// PutJob adds or replaces a job.
func (d *Draft) PutJob(j Job) { d.write(State{Jobs: map[ledger.JobID]*Job{j.ID: &j}}) }

// DropJob ends a job, which frees its tables and its spool.
func (d *Draft) DropJob(j *Job) {
	if j.Unfinished() {
		d.Freed.Jobs = append(d.Freed.Jobs, j.ID)
	}
	d.write(State{Jobs: map[ledger.JobID]*Job{j.ID: nil}})
}

// PutVerdict commits a staged change.
func (d *Draft) PutVerdict(txn bynet.Txn) {
	d.write(State{Verdicts: map[string]*bynet.Txn{txn.String(): &txn}})
}

// DropVerdict forgets a change that every AMP has published.
func (d *Draft) DropVerdict(txn bynet.Txn) {
	d.write(State{Verdicts: map[string]*bynet.Txn{txn.String(): nil}})
}

// SetOutcome records a session's outcome, or with nil forgets it.
func (d *Draft) SetOutcome(session bynet.SessionID, o *Outcome) {
	d.write(State{Outcomes: map[bynet.SessionID]*Outcome{session: o}})
}
