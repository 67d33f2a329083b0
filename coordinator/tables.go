package coordinator

import (
	"context"
	"slices"
	"strings"

	"ampsim/bynet"
	"ampsim/coordinator/ddl"
	"ampsim/coordinator/dictionary"
	"ampsim/coordinator/state"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
)

var errChanged = ddl.ErrChanged

// stored finds a table that has rows on the AMPs.
func (c *client) stored(name catalog.Name) (*catalog.Table, error) {
	entry, err := c.dictionary(nil).FindKind(catalog.TableKind, name, c.Database)
	return entry.Table, err
}

func (c *client) describe(_ context.Context, name catalog.Name) (catalog.Table, error) {
	entry, err := c.dictionary(nil).Find(name, c.Database)
	if err != nil {
		return catalog.Table{}, err
	} else if entry.Table == nil {
		return catalog.Table{Name: entry.Object.Name, Columns: entry.Object.Columns}, nil
	}
	return *entry.Table, nil
}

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

// checkLoadable refuses a table that has more to keep up than its rows.
func checkLoadable(d dictionary.Dictionary, t *catalog.Table) error {
	refuse := func(code dberr.Code, what, wayOut string, args ...any) error {
		return dberr.New(code, "Cannot load table %s, which has %s.", t.Name, what).WithWayOut(wayOut+" Or load a staging table, and INSERT ... SELECT from that.", args...)
	}
	if len(t.Indexes) > 0 {
		index := t.Indexes[0]
		if index.Join != nil {
			return refuse(dberr.TargetHasJoinIndex, "a join index", "Drop it first with: DROP JOIN INDEX %s;", index.Join)
		}
		return refuse(dberr.TargetHasIndex, "a secondary index", "Drop it first with: DROP INDEX (%s) ON %s;", strings.Join(t.Names(index.Columns), ", "), t.Name)
	}
	for _, child := range append(d.Children(t), t) {
		for _, key := range child.ForeignKeys {
			if child == t || key.Parent.Key() == t.Name.Key() {
				return refuse(dberr.TargetHasIndex, "a foreign key to or from it", "Drop it first with: ALTER TABLE %s DROP FOREIGN KEY (%s) REFERENCES %s;",
					child.Name, strings.Join(child.Names(key.Columns), ", "), key.Parent)
			}
		}
	}
	if triggers := d.Triggers(t); len(triggers) > 0 {
		return refuse(dberr.TargetHasIndex, "an enabled trigger", "Disable it first with: ALTER TRIGGER %s DISABLED;", triggers[0].Name)
	}
	if t.HasLOB() {
		return refuse(dberr.MisplacedLOB, "a CLOB or BLOB column", "Use BTEQ's .IMPORT.")
	} else if t.Lifetime != catalog.Permanent {
		return dberr.New(dberr.NotATable, "Cannot load %s, which is a temporary table.", t.Name).WithWayOut("Load a permanent one.")
	}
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

// quota returns each AMP's share of a table's database. Temporary tables take none of it.
func quota(s *state.State, table *catalog.Table) bynet.Quota {
	db := s.Database(table.Name.Database)
	if db == nil || db.Perm == catalog.Unlimited || table.Name.Session != "" {
		return bynet.Quota{Bytes: catalog.Unlimited}
	}
	tables := s.TablesIn(db.Name)
	if !slices.Contains(tables, table.ID) { // it is being made
		tables = append(tables, table.ID)
	}
	return bynet.Quota{Database: db.Name, Bytes: db.Perm / int64(s.Cluster.HashMap.AMPs), Tables: tables}
}
