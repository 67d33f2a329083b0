// Package dictionary reads the catalog for one session: what a name means, who may use it, and what
// the DBC views, HELP and SHOW say of it.
package dictionary

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"ampsim/bynet"
	"ampsim/coordinator/state"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/ledger"
	"ampsim/parsing-engine/plan"
)

// The databases that every cluster has. DBC is the cluster's owner.
const (
	DBC      = "DBC"
	SysAdmin = "SYSADMIN"
)

// Dictionary is one state, as one session sees it.
type Dictionary struct {
	*state.State
	Session Session
	// Strict is set where an unknown database is not made on the spot.
	Strict bool
	Live   Live
}

// Session describes one.
type Session struct {
	ID             bynet.SessionID
	User, Database string
	ANSIDate       bool
	Since          time.Time
}

// Number returns what SQL's SESSION gives.
func (s Session) Number() int { return 1000 + int(xxh3.HashString(string(s.ID))%1e9) }

// Live is what the leader knows beyond the replicated state.
type Live interface {
	Sessions() []Session
	// Sizes measures every copy of some tables.
	Sizes([]catalog.TableID) ([]bynet.Size, error)
	Phase(*state.Job) ledger.Phase
}

// Own returns the name of the session's instance of a temporary table.
func (d Dictionary) Own(name catalog.Name) catalog.Name {
	name.Session = string(d.Session.ID)
	return name
}

// Find looks for one of the session's temporary tables, and then for anything else of that name.
func (d Dictionary) Find(name catalog.Name, database string) (plan.Entry, error) {
	full := name.In(database)
	if t := d.Table(d.Own(name.In(d.Session.User))); t != nil && t.Definition.Lifetime == catalog.Volatile {
		return plan.Entry{Table: t.Definition}, nil
	} else if t := cmp.Or(d.Table(d.Own(full)), d.Table(full)); t != nil {
		return plan.Entry{Table: t.Definition}, nil
	} else if o := d.Object(full); o != nil {
		return plan.Entry{Object: o}, nil
	} else if entry, ok := d.systemView(full); ok {
		return entry, nil
	}
	switch {
	case catalog.SameName(full.Database, DBC) && unbuiltView.MatchString(full.Table), catalog.SameName(full.Database, "Sys_Calendar"):
		return plan.Entry{}, dberr.Unsupported("The system view %s", full)
	case d.Strict && d.Database(full.Database) == nil:
		return plan.Entry{}, NoSuchDatabase(full.Database)
	}
	return plan.Entry{}, dberr.New(dberr.NoSuchObject, "Object '%s' does not exist.", full)
}

var unbuiltView = regexp.MustCompile(`(?i)^(AccessLog|AllRights|AllSpace|All_RI_.*|Children|ColumnStats|DBQL.*|LogOnOff|PartitioningConstraints|` +
	`QryLog.*|ResUsage.*|RoleMembers|Stats|TableStats|TableText|Triggers|TVM|UserRights)V?X?$`)

// NoSuchDatabase is the error for one that is missing.
func NoSuchDatabase(name string) error {
	return dberr.New(dberr.NoSuchDatabase, "Database '%s' does not exist.", name).WithWayOut("Make it with: CREATE DATABASE %s AS PERM = 1e9;", name)
}

// FindKind is Find for something that is stored, and must be of one kind.
func (d Dictionary) FindKind(kind catalog.Kind, name catalog.Name, database string) (plan.Entry, error) {
	entry, err := d.Find(name, database)
	switch {
	case dberr.CodeOf(err) == dberr.NoSuchObject && kind == catalog.MacroKind:
		return entry, dberr.New(dberr.NoSuchMacro, "Macro '%s' does not exist.", name.In(database))
	case err != nil:
	case entry.Rows != nil:
		err = plan.ReadOnly(entry.Table.Name)
	case KindOf(entry) != kind:
		code := map[catalog.Kind]dberr.Code{catalog.ViewKind: dberr.NotAView, catalog.MacroKind: dberr.NotAMacro}[kind]
		err = dberr.New(cmp.Or(code, dberr.NotATable), "'%s' is not a %s: it is a %s.", NameOf(entry), kind.Noun(), KindOf(entry).Noun())
	}
	return entry, err
}

// KindOf returns what an entry is.
func KindOf(e plan.Entry) catalog.Kind {
	if e.Object != nil {
		return e.Object.Kind
	}
	return catalog.TableKind
}

// NameOf returns an entry's full name.
func NameOf(e plan.Entry) catalog.Name {
	if e.Object != nil {
		return e.Object.Name
	}
	return e.Table.Name
}

// Dependents lists a table's triggers and join indexes, oldest first.
func (d Dictionary) Dependents(t *catalog.Table) (objects []*catalog.Object) {
	for _, o := range d.Objects {
		if o.On == t.Name {
			objects = append(objects, o)
		}
	}
	slices.SortFunc(objects, func(a, b *catalog.Object) int { return cmp.Compare(a.Serial, b.Serial) })
	return objects
}

// Triggers lists those of a table that are enabled.
func (d Dictionary) Triggers(t *catalog.Table) []*catalog.Object {
	return slices.DeleteFunc(d.Dependents(t), func(o *catalog.Object) bool { return o.Kind != catalog.TriggerKind || o.Disabled })
}

// Children lists the tables that have a foreign key to one.
func (d Dictionary) Children(t *catalog.Table) (children []*catalog.Table) {
	for _, other := range d.Tables {
		if slices.ContainsFunc(other.Definition.ForeignKeys, func(key catalog.ForeignKey) bool { return key.Parent.Key() == t.Name.Key() }) {
			children = append(children, other.Definition)
		}
	}
	slices.SortFunc(children, func(a, b *catalog.Table) int { return cmp.Compare(a.ID, b.ID) })
	return children
}

// Entries lists the tables and objects that all sessions see, in order; or just those of one database.
func (d Dictionary) Entries(database string) (entries []plan.Entry) {
	for _, t := range d.Tables {
		entries = append(entries, plan.Entry{Table: t.Definition})
	}
	for _, o := range d.Objects {
		entries = append(entries, plan.Entry{Object: o})
	}
	entries = slices.DeleteFunc(entries, func(e plan.Entry) bool {
		return NameOf(e).Session != "" || database != "" && !catalog.SameName(NameOf(e).Database, database)
	})
	slices.SortFunc(entries, func(a, b plan.Entry) int { return strings.Compare(NameOf(a).Key(), NameOf(b).Key()) })
	return entries
}
