package syntax

import (
	"math"

	"ampsim/parsing-engine/scan"
)

// change reads an INSERT, an UPDATE or a DELETE, if one comes next.
func (p parser) change() Statement {
	switch {
	case p.AcceptAny("INSERT", "INS") != "":
		return p.insert()
	case p.AcceptAny("UPDATE", "UPD") != "":
		return p.update()
	case p.AcceptAny("DELETE", "DEL") != "":
		return p.delete()
	}
	return nil
}

func (p parser) insert() Statement {
	p.Accept("INTO")
	ins := &Insert{Table: p.tableName()}
	switch {
	case p.Accept(". *"):
		ins.AllFields = true
	case p.Accept("DEFAULT VALUES"):
		ins.DefaultValues = true
	case p.atAssignments():
		ins.Values = parenthesized(p, p.assignment(&ins.Columns, p.insertValue))
	default:
		if p.atColumnList() {
			ins.Columns = parenthesized(p, p.columnName)
		}
		if query := p.source(); query != nil {
			return &InsertSelect{Table: ins.Table, Columns: ins.Columns, Query: query}
		}
		p.Accept("VALUES")
		ins.Values = parenthesized(p, p.insertValue)
		if p.At(", (") {
			p.Errorf(p.Pos(), "Teradata takes one row in VALUES; write an INSERT for each")
		}
	}
	return ins
}

// source reads the query of an INSERT ... SELECT, if one comes next.
func (p parser) source() *Select {
	p.refuse("WITH")
	switch {
	case p.At("SELECT") || p.At("SEL"):
		return p.query()
	case p.At("( SELECT") || p.At("( SEL"):
		p.Next()
		defer p.Expect(")")
		return p.query()
	}
	return nil
}

// assignment returns the rule for `column = value`, which adds the column to a list.
func (p parser) assignment(columns *[]string, value func() Expr) func() Expr {
	return func() Expr {
		*columns = append(*columns, p.columnName())
		p.Expect("=")
		return value()
	}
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
	upd := &Update{Table: p.tableRef()}
	p.refuseAs("UPDATE ... FROM", "FROM")
	p.Expect("SET")
	upd.Values = list(p, p.assignment(&upd.Columns, p.valueOrDefault))
	upd.Where = p.whereOrAll()
	p.refuseAs("UPDATE ... ELSE INSERT", "ELSE")
	return upd
}

func (p parser) delete() Statement {
	p.Accept("FROM")
	from := p.tableRef()
	p.refuseAs("A join", "FROM")
	return &Delete{From: from, Where: p.whereOrAll()}
}

func (p parser) whereOrAll() Expr {
	if p.Accept("WHERE") {
		return p.expr()
	}
	p.Accept("ALL")
	return nil
}

func (p parser) tableRef() TableRef {
	p.refuseAs("A derived table", "(")
	p.refuseAs("A table function", "TABLE")
	ref := TableRef{Name: p.tableName(), Alias: p.alias()}
	p.refuseAs("A join", joinOpeners...)
	return ref
}

func (p parser) query() *Select {
	q := &Select{}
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
