package ddl

import (
	"cmp"
	"slices"
	"strings"

	"ampsim/coordinator/dictionary"
	"ampsim/coordinator/state"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/parsing-engine/plan"
	"ampsim/parsing-engine/syntax"
)

// place returns a new name with its database's own spelling, unless it is taken.
func (s Site) place(d *state.Draft, name catalog.Name) (catalog.Name, error) {
	db, err := s.Ensure(d, catalog.DatabaseKind, name.Database)
	if err != nil {
		return name, err
	}
	kind := catalog.TableKind
	if o := d.Object(name); o != nil {
		kind = o.Kind
	} else if name.Database = db.Name; d.Table(name) == nil && !dictionary.IsSystemView(name) {
		return name, nil
	}
	code := map[catalog.Kind]dberr.Code{catalog.ViewKind: dberr.ViewExists, catalog.MacroKind: dberr.MacroExists}[kind]
	return name, dberr.New(cmp.Or(code, dberr.TableExists), "%s '%s' already exists.", string(kind[:1])+kind.Noun()[1:], name).
		WithWayOut("Drop it first with: DROP %s %s;", kind, name)
}

// AddTable adds a table, and gives it an id unless it has one.
func (s Site) AddTable(d *state.Draft, t state.Table) (_ *catalog.Table, err error) {
	table := *t.Definition
	if table.Name, err = s.place(d, table.Name); err != nil {
		return nil, err
	} else if db := d.Database(table.Name.Database); db.Perm == 0 && table.Name.Session == "" {
		return nil, dberr.New(dberr.DatabaseFull, "No more room in database %s: its PERM is 0.", db.Name).
			WithWayOut("Give it some with MODIFY DATABASE %s AS PERM = n;", db.Name)
	}
	if t.Definition = &table; table.ID == 0 {
		table.ID = catalog.TableID(d.NewID())
	}
	d.PutTable(t)
	return &table, nil
}

func (c Context) createTable(stmt *syntax.CreateTable) (Change, error) {
	named := *stmt
	if stmt.Lifetime == catalog.Volatile {
		if named.Name = c.Own(stmt.Name.In(c.Session.User)); !catalog.SameName(named.Name.Database, c.Session.User) {
			return Change{}, dberr.New(dberr.Syntax, "Syntax error: a volatile table belongs to its user, so its name takes no other database.")
		}
	} else if err := c.permit(catalog.CreateTable, catalog.Name{Database: stmt.Name.In(c.Call.Database).Database}); err != nil {
		return Change{}, err
	}
	t, program, err := plan.Define(c.Call, &named, c.Catalog)
	if err != nil {
		return Change{}, err
	}
	if t.About = c.about(); stmt.Fallback == nil && stmt.Like == nil && stmt.Lifetime == catalog.Permanent {
		t.Fallback = cmp.Or(c.Database(t.Name.Database), &catalog.Database{Fallback: c.Site.Fallback}).Fallback
	}
	if stmt.WithData {
		t.ID, err = c.NewID()
	}
	return Change{Kind: "CREATE TABLE", Program: program, Edit: func(d *state.Draft) error {
		if t.Fallback && d.Cluster.HashMap.AMPs == 1 {
			d.Notify("%s is a FALLBACK table, but a cluster of one AMP keeps one copy of its rows.", t.Name)
		}
		c.grantCreator(d, t.Name)
		_, err := c.Site.AddTable(d, state.Table{Definition: t})
		return err
	}}, err
}

// DropTable ends the job whose target the table is. A job that loses an error table loses its client,
// and BEGIN LOADING decides what becomes of it.
func DropTable(d *state.Draft, table *catalog.Table) error {
	t := d.Find(state.RefTo(table))
	if t == nil {
		return ErrChanged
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
	for _, instance := range instancesOf(d.State, table) {
		d.DropTable(instance)
	}
	d.DropTable(t)
	return nil
}

// instancesOf lists those that sessions have of a global temporary table.
func instancesOf(s *state.State, table *catalog.Table) (instances []*state.Table) {
	if table.Lifetime != catalog.GlobalTemporary || table.Name.Session != "" {
		return nil
	}
	for _, t := range s.Tables {
		if name := t.Definition.Name; name.Session != "" && name.Database == table.Name.Database && name.Table == table.Name.Table {
			instances = append(instances, t)
		}
	}
	return instances
}

// definitionOf returns a global temporary table in place of an instance of it.
func (c Context) definitionOf(t *catalog.Table) *catalog.Table {
	if t.Lifetime == catalog.GlobalTemporary {
		return c.Table(catalog.Name{Database: t.Name.Database, Table: t.Name.Table}).Definition
	}
	return t
}

func (c Context) dropTable(stmt *syntax.Drop, t *catalog.Table) (Change, error) {
	if !stmt.Temporary {
		t = c.definitionOf(t)
	} else if t.Lifetime != catalog.GlobalTemporary || t.Name.Session == "" {
		return Change{}, dberr.New(dberr.NoSuchObject, "This session has no instance of a global temporary table %s.", t.Name)
	}
	if slices.ContainsFunc(instancesOf(c.State, t), func(other *state.Table) bool { return other.Definition.Name != c.Own(t.Name) }) && !stmt.All {
		return Change{}, dberr.New(dberr.HasDependents, "Another session has an instance of %s.", t.Name).WithWayOut("Drop them all with: DROP TABLE %s ALL;", t.Name)
	}
	for _, child := range c.Children(t) {
		if child.ID != t.ID {
			return Change{}, dberr.New(dberr.HasDependents, "Cannot drop %s, to which %s has a foreign key.", t.Name, child.Name).WithWayOut("Drop that table or its key first.")
		}
	}
	return Change{Kind: "DROP TABLE", Locks: []*catalog.Table{t}, Edit: func(d *state.Draft) error { return DropTable(d, t) }}, c.checkNoDependents(t)
}

func (c Context) checkNoDependents(t *catalog.Table) error {
	for _, o := range c.Dependents(t) {
		return dberr.New(dberr.HasDependents, "The %s %s is on %s.", o.Kind.Noun(), o.Name, t.Name).WithWayOut("Drop it first with: DROP %s %s;", o.Kind, o.Name)
	}
	return nil
}

func (c Context) alter(kind string, name catalog.Name, anyOf catalog.Rights) (Change, error) {
	e, err := c.find(catalog.TableKind, name, anyOf)
	if err != nil {
		return Change{}, err
	} else if t := e.Table; t.Lifetime == catalog.Volatile || t.Name.Session != "" || instancesOf(c.State, t) != nil {
		return Change{}, dberr.New(dberr.CannotAlter, "%s cannot be altered: it is volatile, or is a global temporary table that is in use.", t.Name)
	}
	return c.alterTable(kind, e.Table)
}

func (c Context) alterTable(kind string, old *catalog.Table) (Change, error) {
	a, err := plan.Alter(c.Call, old, c.Catalog)
	if err == nil && a.Rebuilt {
		a.Table.ID, err = c.NewID()
	}
	return Change{Kind: kind, Program: a.Program, Edit: c.redefine(old, a.Table)}, err
}

// redefine gives a table a new definition, which may have a new id or a new name.
func (c Context) redefine(old, next *catalog.Table) edit {
	next.About.UnixAltered = c.Call.Session.Now.Unix()
	return func(d *state.Draft) error {
		found := d.Find(state.RefTo(old))
		if found == nil {
			return ErrChanged
		}
		t := *found
		if t.Definition = next; next.ID != old.ID {
			d.Free(old.ID)
		}
		if job := d.Jobs[t.Job]; job != nil && !job.Unfinished() {
			d.DropJob(job)
		}
		d.MoveTable(old.Name, t)
		return nil
	}
}

// amend changes the definition of a table that no load holds.
func (c Context) amend(kind string, old *catalog.Table, change func(*catalog.Table) error) (Change, error) {
	next := old.Clone()
	err := change(next)
	return Change{Kind: kind, Program: locking(old), Edit: c.redefine(old, next)}, err
}

// statistics records what they are on. The planner needs none: it asks the AMPs for a table's size.
func (c Context) statistics(stmt *syntax.Statistics) (Change, error) {
	e, err := c.find(catalog.TableKind, stmt.Table, catalog.Statistics|catalog.IndexRight|catalog.DropTable)
	if err != nil {
		return Change{}, err
	}
	kind := map[bool]string{false: "COLLECT STATISTICS", true: "DROP STATISTICS"}[stmt.Drop]
	return c.amend(kind, e.Table, func(t *catalog.Table) error {
		if stmt.Targets == nil && t.Statistics == nil && !stmt.Summary {
			return dictionary.NoStatistics(t)
		} else if stmt.Targets == nil && stmt.Drop {
			t.Statistics = nil
		}
		for _, target := range stmt.Targets {
			columns, err := statisticsOn(t, target)
			if err != nil {
				return err
			}
			if t.Statistics = slices.DeleteFunc(t.Statistics, func(other string) bool { return catalog.SameName(other, columns) }); !stmt.Drop {
				t.Statistics = append(t.Statistics, columns)
			}
		}
		if len(t.Statistics) == 0 {
			t.Statistics = nil
		}
		return nil
	})
}

func statisticsOn(t *catalog.Table, target syntax.Index) (string, error) {
	names := target.Columns
	if names == nil {
		names = []string{target.Name}
		for _, index := range append([]catalog.Index{{Name: t.IndexName, Columns: t.PrimaryIndex}}, t.Indexes...) {
			if catalog.SameName(index.Name, target.Name) {
				names = t.Names(index.Columns)
			}
		}
	}
	for _, name := range names {
		if t.Find(name) < 0 && !catalog.SameName(name, "PARTITION") {
			return "", dberr.New(dberr.NoSuchColumn, "Column %s not found in %s.", name, t.Name)
		}
	}
	return strings.Join(names, ","), nil
}
