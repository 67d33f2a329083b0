package coordinator

import (
	"context"
	"strings"

	"ampsim/bynet"
	"ampsim/coordinator/state"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/parsing-engine/plan"
)

// dictionary is the catalog as the parsing engine sees it.
type dictionary struct {
	*state.State
	strict bool
}

func (l *leader) dictionary() dictionary { return dictionary{l.replica.State(), l.config.Site.Strict} }

func (d dictionary) Table(name catalog.Name) (*catalog.Table, error) {
	if t := d.State.Table(name); t != nil {
		return t.Definition, nil
	}
	switch {
	case name.Key() == fastlog.Name.Key():
		return fastlog, nil
	case catalog.Fold(name.Database) == dbc && isDictionaryView(name.Table):
		return nil, dberr.Unsupported("The dictionary view %s", name)
	case d.strict && d.Database(name.Database) == nil:
		return nil, noSuchDatabase(name.Database)
	}
	return nil, dberr.New(dberr.NoSuchObject, "Object '%s' does not exist.", name)
}

func isDictionaryView(name string) bool {
	switch strings.TrimRight(catalog.Fold(name), "VX") {
	case "DATABASES", "TABLES", "COLUMNS", "INDICES", "TABLESIZE", "DISKSPACE", "SESSIONINFO", "DBCINFO", "ERRORMSGS", "USERS":
		return true
	}
	return false
}

// stored finds a table that has rows on the AMPs.
func (c *client) stored(name catalog.Name) (*catalog.Table, error) {
	t, err := c.dictionary().Table(name.In(c.database))
	if t == fastlog {
		return nil, errFastlogChange
	}
	return t, err
}

func (c *client) describe(_ context.Context, name catalog.Name) (catalog.Table, error) {
	t, err := c.dictionary().Table(name.In(c.database))
	if err != nil {
		return catalog.Table{}, err
	}
	return *t, nil
}

// errChanged has the client ask again, which plans the statement afresh.
var errChanged = dberr.New(dberr.Unavailable, "The table changed while the statement waited.")

// usable refuses a table that has gone, or that an unfinished load holds.
func usable(s *state.State, table *catalog.Table) (*state.Table, error) {
	t := s.Find(state.RefTo(table))
	if t == nil {
		return nil, errChanged
	}
	job := s.Jobs[t.Job]
	if !job.Unfinished() {
		return t, nil
	}
	refusal := dberr.New(dberr.BeingLoaded, "Operation not allowed: %s is being Loaded.", table.Name)
	wayOut := "Let the load end, or finish it by running its script again without any DROP, CREATE or DELETE; or abandon it with: ampsim abort " + job.Target.Name.String()
	if job.Target.ID != table.ID {
		wayOut = "Put LOCKING " + table.Name.String() + " FOR ACCESS before a SELECT to read it. " + wayOut
	}
	return nil, refusal.WithWayOut("%s", wayOut)
}

// addTable gives a table its id and its database's own spelling.
func (l *leader) addTable(d *state.Draft, t state.Table, notices *[]string) (*catalog.Table, error) {
	table := *t.Definition
	db, err := l.ensureDatabase(d, table.Name.Database, notices)
	switch {
	case err != nil:
		return nil, err
	case d.Table(table.Name) != nil || table.Name.Key() == fastlog.Name.Key():
		return nil, dberr.New(dberr.TableExists, "Table '%s' already exists.", table.Name).WithWayOut("Drop it first with: DROP TABLE %s;", table.Name)
	case db.Perm == 0:
		return nil, dberr.New(dberr.DatabaseFull, "No more room in database %s: its PERM is 0.", db.Name).
			WithWayOut("Give it some with MODIFY DATABASE %s AS PERM = n;", db.Name)
	}
	table.ID, table.Name.Database, t.Definition = catalog.TableID(d.NewID()), db.Name, &table
	d.PutTable(t)
	return &table, nil
}

func (l *leader) createTable(d *state.Draft, p *plan.CreateTable, outcome *bynet.Outcome) error {
	table := p.Table
	db, err := l.ensureDatabase(d, table.Name.Database, &outcome.Notices)
	if err != nil {
		return err
	}
	if !p.FallbackStated {
		table.Fallback = db.Fallback
	}
	if table.Fallback && d.Cluster.HashMap.AMPs == 1 {
		outcome.Notices = append(outcome.Notices, table.Name.String()+" is a FALLBACK table, but a cluster of one AMP keeps one copy of its rows.")
	}
	_, err = l.addTable(d, state.Table{Definition: &table}, &outcome.Notices)
	return err
}

// dropTable ends the job whose target the table is. A job that loses an error table loses its client,
// and BEGIN LOADING decides what becomes of it.
func dropTable(d *state.Draft, table *catalog.Table) error {
	t := d.Find(state.RefTo(table))
	if t == nil {
		return errChanged
	}
	switch job := d.Jobs[t.Job]; {
	case job == nil:
	case job.Target.ID == table.ID || !job.Unfinished():
		d.DropJob(job)
	default:
		orphan := *job
		orphan.Owner = ""
		d.PutJob(orphan)
	}
	d.DropTable(t)
	return nil
}

// renewTable empties a damaged table by giving it a new id, which needs no AMP.
func renewTable(d *state.Draft, table *catalog.Table) error {
	if err := noteWrite(d, table); err != nil {
		return err
	}
	renewed, definition := *d.Table(table.Name), *table
	definition.ID, renewed.Definition = catalog.TableID(d.NewID()), &definition
	d.Free(table.ID)
	d.PutTable(renewed)
	return nil
}

// noteWrite is part of every change to a table's rows, which makes them more than a load's result.
func noteWrite(d *state.Draft, table *catalog.Table) error {
	t, err := usable(d.State, table)
	if err != nil {
		return err
	}
	if job := d.Jobs[t.Job]; job != nil {
		d.DropJob(job)
	}
	if t.Unfilled {
		filled := *t
		filled.Unfilled = false
		d.PutTable(filled)
	}
	return nil
}
