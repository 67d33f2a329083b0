package syntax

import (
	"math"

	"ampsim/internal/catalog"
	"ampsim/parsing-engine/scan"
)

func (p parser) insert() Statement {
	p.Accept("INTO")
	ins := &Insert{Table: p.tableName()}
	switch {
	case p.Accept(". *"):
		ins.AllFields = true
	case p.Accept("DEFAULT VALUES"):
		ins.DefaultValues = true
	case p.atAssignments():
		ins.Values = parenthesized(p, func() Expr {
			ins.Columns = append(ins.Columns, p.columnName())
			p.Expect("=")
			return p.insertValue()
		})
	default:
		if p.atColumnList() {
			ins.Columns = parenthesized(p, p.columnName)
		}
		p.refuseAs("INSERT ... SELECT", "SELECT", "SEL", "WITH", "( SELECT", "( SEL")
		p.Accept("VALUES")
		ins.Values = parenthesized(p, p.insertValue)
		if p.At(", (") {
			p.Errorf(p.Pos(), "Teradata takes one row in VALUES; write an INSERT for each")
		}
	}
	return ins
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
	if p.At(",") || p.At(")") || p.Accept("DEFAULT") {
		return nil
	}
	return p.expr()
}

func (p parser) delete() Statement {
	p.Accept("FROM")
	del := &Delete{From: p.tableRef()}
	p.refuseAs("A join", "FROM")
	if p.Accept("WHERE") {
		del.Where = p.expr()
	} else {
		p.Accept("ALL")
	}
	return del
}

func (p parser) tableRef() TableRef {
	p.refuseAs("A derived table", "(")
	p.refuseAs("A table function", "TABLE")
	ref := TableRef{Name: p.tableName(), Alias: p.alias()}
	p.refuseAs("A join", joinOpeners...)
	return ref
}

func (p parser) query() Statement {
	q := &Select{}
	for p.AcceptAny("LOCKING", "LOCK") != "" {
		q.Locks = append(q.Locks, p.lock())
	}
	p.refuseAfter("LOCKING before ", "INSERT", "INS", "UPDATE", "UPD", "DELETE", "DEL", "MERGE", "WITH", ";")
	p.ExpectAny("SELECT", "SEL")
	p.refuseAfter("SELECT ", "AND CONSUME", "NORMALIZE")
	q.Distinct = p.AcceptAny("DISTINCT", "ALL") == "DISTINCT"
	if pos := p.Pos(); p.Accept("TOP") {
		count := p.Mark()
		p.Next()
		p.refuseAfter("TOP n ", "PERCENT", "WITH TIES")
		if p.Err() == nil {
			p.Reset(count)
		}
		q.Top = new(p.ExpectInt("the number of rows", 0, math.MaxInt))
		if q.Distinct {
			p.Errorf(pos, "TOP cannot be used with DISTINCT")
		}
	}
	q.Items = list(p, p.selectItem)
	if p.Accept("FROM") {
		q.From = new(p.tableRef())
	}
	for p.clause(q) {
		continue
	}
	return q
}

// clause reads one of the clauses after FROM, which Teradata takes in any order.
func (p parser) clause(q *Select) bool {
	p.refuse("QUALIFY", "SAMPLE", "UNION", "INTERSECT", "EXCEPT", "MINUS", "EXPAND ON", "WITH", "INTO")
	p.foreign("LIMIT", "write SELECT TOP n")
	switch {
	case q.Where == nil && p.Accept("WHERE"):
		q.Where = p.expr()
	case q.GroupBy == nil && p.Accept("GROUP BY"):
		q.GroupBy = list(p, func() Expr {
			p.refuse("ROLLUP", "CUBE", "GROUPING SETS")
			return p.expr()
		})
	case q.Having == nil && p.Accept("HAVING"):
		q.Having = p.expr()
	case q.OrderBy == nil && p.Accept("ORDER BY"):
		q.OrderBy = list(p, p.orderItem)
	default:
		return false
	}
	return true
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
	p.refuseAfter("LOCKING FOR ", "WRITE", "EXCLUSIVE", "EXCL", "CHECKSUM", "LOAD COMMITTED", "READ OVERRIDE")
	lock.Access = p.ExpectAny("ACCESS", "READ", "SHARE") == "ACCESS"
	p.Accept("MODE")
	p.refuse("NOWAIT")
	return lock
}

func (p parser) selectItem() SelectItem {
	if p.Accept("*") {
		return SelectItem{Expr: &Star{}}
	}
	start := p.Pos()
	item := SelectItem{Expr: p.expr()}
	item.Text = p.Source(start, p.End())
	if _, star := item.Expr.(*Star); !star {
		item.Alias = p.alias()
	}
	return item
}

func (p parser) orderItem() OrderItem {
	item := OrderItem{Expr: p.expr(), Descending: p.AcceptAny("ASC", "DESC") == "DESC"}
	item.NullsFirst = !item.Descending
	if p.Accept("NULLS") {
		item.NullsFirst = p.ExpectAny("FIRST", "LAST") == "FIRST"
	}
	return item
}
