package plan

import (
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/parsing-engine/syntax"
)

// lock applies LOCKING modifiers to a query. Of several on its table, the strongest holds.
func (b *binder) lock(q *Query, locks []syntax.Lock, cat Catalog) {
	locked, severity := false, syntax.ForAccess
	for _, lock := range locks {
		own := b.covers(lock.On)
		if !own && lock.On.Table != "" {
			_, err := cat.Table(lock.On.In(b.Database))
			b.Fail(err)
		}
		switch {
		case lock.Severity == syntax.ForAccess, lock.On == catalog.Name{}:
		case lock.On.Table == "":
			b.Fail(dberr.Unsupported("LOCKING DATABASE, other than FOR ACCESS,"))
		case !own:
			b.Fail(dberr.Unsupported("LOCKING a table that the query does not read, other than FOR ACCESS,"))
		}
		if own {
			locked, severity = true, max(severity, lock.Severity)
			q.WholeTable = q.WholeTable || lock.On.Table != ""
		}
	}
	q.Access, q.ForWrite = locked && severity == syntax.ForAccess, severity >= syntax.ForWrite
}

// covers reports whether the object of a lock is, or holds, the statement's table.
func (b *binder) covers(on catalog.Name) bool {
	switch {
	case b.table == nil:
		return false
	case on.Table == "":
		return on.Database == "" || sameName(on.Database, b.table.Name.Database)
	}
	return on.In(b.Database).Key() == b.table.Name.Key() || on.Database == "" && sameName(on.Table, b.alias)
}
