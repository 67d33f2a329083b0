package plan

import (
	"slices"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/parsing-engine/syntax"
)

// everyTable is the object of a lock that has passed from a view to the tables beneath it.
var everyTable = catalog.Name{Session: "*"}

// locked binds a statement under LOCKING modifiers. One that names a table locks it even if the statement does not read it.
func (b *binder) locked(stmt *syntax.Locked) {
	if b.locks, b.program.Kind = stmt.Locks, "LOCKING"; stmt.Statement != nil {
		b.statement(stmt.Statement)
	}
	for _, lock := range stmt.Locks {
		switch {
		case lock.On.Table != "" && !slices.ContainsFunc(b.aliases, func(alias string) bool { return catalog.SameName(alias, lock.On.Table) }):
			b.lockObject(lock)
		case lock.On.Table == "" && lock.On.Database != "" && lock.Severity != syntax.ForAccess:
			b.Fail(dberr.Unsupported("LOCKING DATABASE, other than FOR ACCESS,"))
		}
	}
}

func (b *binder) lockObject(lock syntax.Lock) {
	other := newBinder(b.call, b.catalog)
	other.locks = []syntax.Lock{lock}
	other.run(other.open(syntax.TableRef{Name: lock.On}).rel)
	if b.Fail(other.Err()); lock.Severity != syntax.ForAccess {
		b.planner.Locks = append(b.planner.Locks, other.planner.Locks...)
	}
}

// lockOn returns the lock that reading a table takes. Of several modifiers, the strongest holds.
func (b *binder) lockOn(table catalog.Name, alias string) (severity syntax.Severity, whole bool) {
	modified := false
	for _, lock := range b.locks {
		if b.covers(lock.On, table, alias) {
			modified, severity, whole = true, max(severity, lock.Severity), whole || lock.On != catalog.Name{}
		}
	}
	if !modified {
		severity = syntax.ForRead
	}
	return severity, whole
}

// covers reports whether the object of a lock is, or holds, a table or a view.
func (b *binder) covers(on, name catalog.Name, alias string) bool {
	switch {
	case on.Table == "":
		return on.Database == "" || catalog.SameName(on.Database, name.Database)
	case on.Database == "" && catalog.SameName(on.Table, alias):
		b.aliases = append(b.aliases, alias)
		return true
	}
	return catalog.SameName(on.Table, name.Table) && (catalog.SameName(on.In(b.database).Database, name.Database) || on.Database == "" && name.Session != "")
}
