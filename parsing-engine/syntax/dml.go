package syntax

import (
	"ampsim/internal/catalog"
	"ampsim/parsing-engine/scan"
)

// manipulation reads a query or a change, if one comes next.
func (p parser) manipulation() Statement {
	switch verb := p.Peek().Keyword(); {
	case p.At("LOCKING") || p.At("LOCK"):
		locked := &Locked{Locks: p.locks()}
		if !p.At(";") && !p.AtEOF() {
			if locked.Statement = p.manipulation(); locked.Statement == nil {
				p.Expected("a query or a change")
			}
		}
		return locked
	case p.AcceptAny("INSERT", "INS") != "":
		return p.insert()
	case p.AcceptAny("UPDATE", "UPD") != "":
		return p.update()
	case p.AcceptAny("DELETE", "DEL") != "":
		return p.delete()
	case p.Accept("MERGE"):
		return p.merge()
	case p.AcceptAny("ROLLBACK WORK", "ROLLBACK", "ABORT") != "":
		stmt := &Rollback{}
		if p.Peek().Kind == scan.String {
			stmt.Message = new(p.Next().Text)
		}
		if stmt.From = p.from(); p.Accept("WHERE") {
			stmt.Where = p.expr()
		}
		return stmt
	case p.AcceptAny("EXECUTE", "EXEC") != "":
		return p.exec()
	case verb == "(" || p.atQuery():
		return p.query()
	}
	return nil
}

func (p parser) insert() Statement {
	p.Accept("INTO")
	table := p.tableName()
	if p.Accept(". *") {
		return &Insert{Table: table, AllFields: true}
	}
	var columns []string
	if p.atColumnList() {
		columns = parenthesized(p, p.columnName)
	}
	defer p.refuse("LOGGING")
	if p.atQuery() {
		return &InsertSelect{Table: table, Columns: columns, Query: p.query()}
	}
	return p.insertValues(table, columns)
}

func (p parser) insertValues(table catalog.Name, columns []string) *Insert {
	ins := &Insert{Table: table, Columns: columns}
	switch {
	case columns == nil && p.Accept("DEFAULT VALUES"):
		ins.DefaultValues = true
	case columns == nil && p.atAssignments():
		ins.Values = parenthesized(p, p.assignment(&ins.Columns, p.insertValue))
	default:
		p.Accept("VALUES")
		ins.Values = parenthesized(p, p.insertValue)
		if p.At(", (") {
			p.Errorf(p.Pos(), "Teradata takes one row in VALUES; write an INSERT for each")
		}
	}
	return ins
}

// assignment returns the rule for `column = value`, which adds the column to a list.
func (p parser) assignment(columns *[]string, value func() Expr) func() Expr {
	return func() Expr {
		*columns = append(*columns, p.columnName())
		if p.At(".") {
			p.Errorf(p.Pos(), "Teradata takes no table's name before a column that is assigned")
		}
		p.Expect("=")
		return value()
	}
}

func (p parser) set() (set Assignments) {
	p.Expect("SET")
	set.Values = list(p, p.assignment(&set.Columns, p.valueOrDefault))
	return set
}

func (p parser) atAssignments() bool {
	defer p.Reset(p.Mark())
	return p.Accept("(") && p.Next().Kind != scan.EOF && p.At("=")
}

// atColumnList tells a list of columns from values that have no VALUES keyword: more follows it.
func (p parser) atColumnList() bool {
	defer p.Reset(p.Mark())
	if !p.Accept("(") || p.Peek().Kind != scan.Word && p.Peek().Kind != scan.Quoted {
		return false
	}
	for p.Next(); p.Accept(","); {
		p.Next()
	}
	return p.Accept(")") && p.AcceptAny("VALUES", "(", "SELECT", "SEL", "WITH") != ""
}

func (p parser) insertValue() Expr {
	if p.At(",") || p.At(")") {
		return nil
	}
	return p.valueOrDefault()
}

func (p parser) valueOrDefault() Expr {
	if p.Accept("DEFAULT") {
		return nil
	}
	return p.expr()
}

func (p parser) update() Statement {
	upd := &Update{Table: p.tableRef(), From: p.from(), Set: p.set(), Where: p.whereOrAll()}
	if pos := p.Pos(); p.Accept("ELSE") {
		p.ExpectAny("INSERT", "INS")
		if upd.Else, _ = p.insert().(*Insert); upd.Else == nil {
			p.Errorf(pos, "an upsert inserts one row of VALUES")
		}
	}
	return upd
}

func (p parser) delete() Statement {
	p.Accept("FROM")
	del := &Delete{Table: p.tableRef(), From: p.from()}
	if del.From == nil && p.Accept(",") {
		del.From = list(p, p.joined)
	}
	del.Where = p.whereOrAll()
	return del
}

func (p parser) whereOrAll() Expr {
	if p.Accept("WHERE") {
		return p.expr()
	}
	p.Accept("ALL")
	return nil
}

func (p parser) merge() Statement {
	p.Accept("INTO")
	m := &Merge{Table: p.tableRef()}
	if p.Expect("USING"); p.Accept("VALUES") {
		values := &Select{}
		for _, value := range parenthesized(p, p.expr) {
			values.Items = append(values.Items, SelectItem{Expr: value})
		}
		m.Source = p.derived(values)
	} else {
		m.Source = p.fromPrimary()
	}
	p.Expect("ON")
	m.On = p.expr()
	p.Expect("WHEN")
	for more := true; more; more = p.Accept("WHEN") {
		p.foreign("MATCHED AND", "put the condition after ON, or in the source")
		if m.Insert == nil && p.Accept("NOT MATCHED") {
			p.Expect("THEN")
			p.ExpectAny("INSERT", "INS")
			var columns []string
			if p.atColumnList() {
				columns = parenthesized(p, p.columnName)
			}
			m.Insert = p.insertValues(m.Table.Name, columns)
		} else if p.Expect("MATCHED THEN"); m.Update != nil || m.Delete || m.Insert != nil {
			p.Errorf(p.Pos(), "MERGE takes one WHEN MATCHED, and then one WHEN NOT MATCHED")
		} else if m.Delete = p.ExpectAny("UPDATE", "UPD", "DELETE") == "DELETE"; !m.Delete {
			m.Update = new(p.set())
		}
	}
	if m.Delete && m.Insert != nil {
		p.Errorf(p.End(), "a MERGE that deletes cannot also insert")
	}
	p.refuse("LOGGING")
	return m
}

func (p parser) exec() Statement {
	e := &Exec{Macro: p.tableName()}
	if p.atAssignments() {
		e.Arguments.Values = parenthesized(p, p.assignment(&e.Arguments.Columns, p.expr))
	} else if p.At("(") {
		e.Arguments.Values = parenthesized(p, p.insertValue)
	}
	return e
}

var severities = map[string]Severity{
	"ACCESS": ForAccess, "READ": ForRead, "SHARE": ForRead, "WRITE": ForWrite, "EXCLUSIVE": ForExclusive, "EXCL": ForExclusive,
}

// locks reads any LOCKING modifiers.
func (p parser) locks() (locks []Lock) {
	for p.AcceptAny("LOCKING", "LOCK") != "" {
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
		locks = append(locks, lock)
	}
	return locks
}
