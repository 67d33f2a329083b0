package state

import (
	"ampsim/bynet"
	"ampsim/internal/catalog"
	"ampsim/internal/ledger"
)

// Draft builds a change. Its State reads as if the change so far had been made.
type Draft struct {
	*State
	// Change is nil until something is written.
	Change *State
	// Freed is what the AMPs can delete once the change is made.
	Freed bynet.ReleaseStep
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
	record(&d.Change.Jobs, change.Jobs)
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

// PutDatabase adds or replaces a database.
func (d *Draft) PutDatabase(db catalog.Database) {
	d.write(State{Databases: map[string]*catalog.Database{catalog.Fold(db.Name): &db}})
}

// DropDatabase deletes a database.
func (d *Draft) DropDatabase(name string) {
	d.write(State{Databases: map[string]*catalog.Database{catalog.Fold(name): nil}})
}

// PutTable adds or replaces a table.
func (d *Draft) PutTable(t Table) {
	d.write(State{Tables: map[string]*Table{t.Definition.Name.Key(): &t}})
}

// DropTable deletes a table, and its rejects.
func (d *Draft) DropTable(t *Table) {
	d.Freed.Tables = append(d.Freed.Tables, t.Definition.ID)
	if t.Rejects != nil {
		d.Freed.Tables = append(d.Freed.Tables, t.Rejects.ID)
	}
	d.write(State{Tables: map[string]*Table{t.Definition.Name.Key(): nil}})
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
