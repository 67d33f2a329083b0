package syntax

import (
	"slices"

	"ampsim/internal/catalog"
	"ampsim/parsing-engine/scan"
)

// rollback reads what follows ROLLBACK or ABORT.
func (p parser) rollback(verb string) Statement {
	if verb == "ROLLBACK" {
		p.Accept("WORK")
	}
	p.refuseAs(verb+" with a condition", "FROM", "WHERE")
	if p.Peek().Kind == scan.String {
		p.unsupported(p.Pos(), verb+" with a message")
	}
	return &Rollback{}
}

// locked reads LOCKING modifiers and the statement that they precede.
func (p parser) locked() Statement {
	var locks []Lock
	for p.AcceptAny("LOCKING", "LOCK") != "" {
		locks = append(locks, p.lock())
	}
	p.refuseAfter("LOCKING before ", "MERGE", "WITH", ";")
	pos, verb := p.Pos(), p.Peek().Keyword()
	stmt := p.change()
	if stmt == nil {
		q := p.query()
		q.Locks = locks
		return q
	}
	// ROW FOR WRITE asks for what a change takes anyway, unless it also reads a table.
	_, reads := stmt.(*InsertSelect)
	if reads || slices.ContainsFunc(locks, func(lock Lock) bool { return lock != Lock{Severity: ForWrite} }) {
		p.unsupported(pos, "LOCKING before "+verb)
	}
	return stmt
}

var severities = map[string]Severity{
	"ACCESS": ForAccess, "READ": ForRead, "SHARE": ForRead, "WRITE": ForWrite, "EXCLUSIVE": ForExclusive, "EXCL": ForExclusive,
}

func (p parser) lock() Lock {
	var lock Lock
	switch {
	case p.Accept("ROW"):
	case p.Accept("DATABASE"):
		lock.On = catalog.Name{Database: p.name("a database name")}
	default:
		p.AcceptAny("TABLE", "VIEW")
		lock.On = p.tableName()
	}
	p.AcceptAny("FOR", "IN")
	p.refuseAfter("LOCKING FOR ", "CHECKSUM", "LOAD COMMITTED", "READ OVERRIDE")
	lock.Severity = severities[p.ExpectAny("ACCESS", "READ", "SHARE", "WRITE", "EXCLUSIVE", "EXCL")]
	p.Accept("MODE")
	p.refuse("NOWAIT")
	return lock
}
