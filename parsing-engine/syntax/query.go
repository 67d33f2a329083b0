package syntax

import (
	"strings"

	"ampsim/internal/types"
	"ampsim/parsing-engine/scan"
)

var setOperators = []string{"UNION", "INTERSECT", "EXCEPT", "MINUS"}

// atQuery reports whether a query comes next, which may open with an arm in parentheses.
func (p parser) atQuery() bool {
	defer p.Reset(p.Mark())
	if p.Enter(); !p.At("(") {
		return p.AcceptAny("SELECT", "SEL", "WITH") != ""
	}
	if !p.atSubquery() {
		return false
	}
	p.skipParentheses()
	return p.At(")") || p.At(";") || p.AtEOF() || p.At("ORDER BY") || p.AcceptAny(setOperators...) != ""
}

func (p parser) atSubquery() bool {
	defer p.Reset(p.Mark())
	return p.Accept("(") && p.atQuery()
}

func (p parser) skipParentheses() {
	for depth := 0; !p.AtEOF(); {
		if t := p.Next(); t.Is("(") {
			depth++
		} else if t.Is(")") {
			depth--
		}
		if depth == 0 {
			return
		}
	}
}

func (p parser) subquery() Query {
	p.Expect("(")
	defer p.Expect(")")
	return p.query()
}

func (p parser) query() Query {
	p.Enter()
	defer p.Leave()
	if !p.Accept("WITH") {
		return p.orderedQuery()
	}
	p.refuseAfter("WITH ", "RECURSIVE")
	return &With{Tables: list(p, func() *Derived {
		table := &Derived{Alias: p.name("a query's name"), Columns: p.optionalColumns()}
		p.Expect("AS")
		table.Query = p.subquery()
		return table
	}), Query: p.orderedQuery()}
}

func (p parser) optionalColumns() []string {
	if !p.At("(") {
		return nil
	}
	return parenthesized(p, p.columnName)
}

// orderedQuery gives an ORDER BY at the end of a set operation to the whole of it.
func (p parser) orderedQuery() Query {
	var last *Select
	arm := func() Query {
		if last = nil; p.At("(") {
			return p.subquery()
		}
		last = p.selection()
		return last
	}
	q := p.compound(func() Query { return p.compound(arm, "INTERSECT") }, "UNION", "EXCEPT", "MINUS")
	if c, ok := q.(*Compound); ok && last != nil {
		c.OrderBy, last.OrderBy = last.OrderBy, nil
	} else if ok && p.Accept("ORDER BY") {
		c.OrderBy = list(p, p.orderItem)
	}
	return q
}

func (p parser) compound(arm func() Query, operators ...string) Query {
	q := arm()
	var open *Compound
	for word := p.AcceptAny(operators...); word != ""; word = p.AcceptAny(operators...) {
		op, all := SetOperator(strings.Replace(word, "MINUS", "EXCEPT", 1)), p.AcceptAny("ALL", "DISTINCT") == "ALL"
		if open == nil || open.Op != op || open.All != all || op != Union {
			p.Enter()
			defer p.Leave()
			open = &Compound{Op: op, All: all, Arms: []Query{q}}
		}
		open.Arms, q = append(open.Arms, arm()), open
	}
	return q
}

func (p parser) selection() *Select {
	q := &Select{}
	p.ExpectAny("SELECT", "SEL")
	p.refuseAfter("SELECT ", "AND CONSUME", "NORMALIZE")
	q.Distinct = p.AcceptAny("DISTINCT", "ALL") == "DISTINCT"
	pos := p.Pos()
	if p.Accept("TOP") {
		q.Top = &Top{Count: p.amount(), Percent: p.Accept("PERCENT"), WithTies: p.Accept("WITH TIES")}
	}
	q.Items = list(p, p.selectItem)
	for p.clause(q) {
		continue
	}
	if q.Top != nil && (q.Distinct || q.Qualify != nil || q.Sample != nil) {
		p.Errorf(pos, "TOP cannot be used with DISTINCT, QUALIFY or SAMPLE")
	}
	return q
}

func (p parser) amount() *Literal {
	p.refuseAs("A parameter as a number of rows", ":")
	return &Literal{Kind: types.Number, Text: p.ExpectKind(scan.Number, "the number of rows")}
}

// clause reads one of the clauses after the select list, which Teradata takes in any order.
func (p parser) clause(q *Select) bool {
	p.refuse("EXPAND ON", "INTO")
	p.foreign("LIMIT", "write SELECT TOP n")
	switch {
	case q.From == nil && p.At("FROM"):
		q.From = p.from()
	case q.Where == nil && p.Accept("WHERE"):
		q.Where = p.expr()
	case q.GroupBy == nil && p.Accept("GROUP BY"):
		q.GroupBy = list(p, func() Expr {
			p.refuse("ROLLUP", "CUBE", "GROUPING SETS")
			return p.expr()
		})
	case q.Having == nil && p.Accept("HAVING"):
		q.Having = p.expr()
	case q.Qualify == nil && p.Accept("QUALIFY"):
		q.Qualify = p.expr()
	case q.Sample == nil && p.Accept("SAMPLE"):
		p.refuseAfter("SAMPLE ", "WITH REPLACEMENT", "WHEN")
		p.Accept("RANDOMIZED ALLOCATION")
		q.Sample = p.amount()
		p.refuseAs("SAMPLE of several sizes", ",")
	case q.OrderBy == nil && p.Accept("ORDER BY"):
		q.OrderBy = list(p, p.orderItem)
	default:
		p.refuse("WITH CHECK OPTION", "WITH")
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

// from reads an optional FROM clause.
func (p parser) from() []FromItem {
	if !p.Accept("FROM") {
		return nil
	}
	return list(p, p.joined)
}

func (p parser) joined() FromItem {
	item := p.fromPrimary()
	for {
		p.foreign("NATURAL", "write the condition after ON")
		kind := p.AcceptAny("CROSS", "INNER", "LEFT", "RIGHT", "FULL")
		if kind == "" && !p.At("JOIN") {
			return item
		}
		p.Enter()
		defer p.Leave()
		join := &Join{Left: item, KeepLeft: kind == "LEFT" || kind == "FULL", KeepRight: kind == "RIGHT" || kind == "FULL"}
		if join.KeepLeft || join.KeepRight {
			p.Accept("OUTER")
		}
		if p.Expect("JOIN"); kind == "CROSS" {
			join.Right = p.fromPrimary()
		} else {
			join.Right = p.joined()
			p.foreign("USING", "write the condition after ON")
			p.Expect("ON")
			join.On = p.expr()
		}
		item = join
	}
}

func (p parser) fromPrimary() FromItem {
	p.refuseAs("A table function", "TABLE")
	switch {
	case p.atSubquery():
		return p.derived(p.subquery())
	case p.Accept("("):
		p.Enter()
		defer p.Leave()
		defer p.Expect(")")
		return p.joined()
	}
	return new(p.tableRef())
}

// derived reads the names that follow a derived table's query.
func (p parser) derived(q Query) *Derived {
	p.Accept("AS")
	return &Derived{Query: q, Alias: p.name("a name for the derived table"), Columns: p.optionalColumns()}
}

func (p parser) tableRef() TableRef {
	name := p.tableName()
	p.refuseAs("A temporal qualifier", "FOR SYSTEM_TIME", "VALIDTIME", "TRANSACTIONTIME")
	return TableRef{Name: name, Alias: p.alias()}
}
