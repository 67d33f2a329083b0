package syntax

import (
	"encoding/hex"
	"strconv"
	"strings"

	"ampsim/internal/catalog"
	"ampsim/internal/types"
	"ampsim/parsing-engine/scan"
)

// notFunctions are the reserved words that may stand before a parenthesis without being a call.
var notFunctions = wordSet(`SELECT SEL FROM WHERE HAVING BY AND OR NOT IN WHEN THEN ELSE END AS VALUES`)

// dateFunctions are not reserved, but in `f(DATE)` they are no column with a conversion.
var dateFunctions = wordSet(`LAST_DAY NEXT_DAY TRUNC TO_CHAR OADD_MONTHS MONTHS_BETWEEN NVL GREATEST LEAST TD_DAY_OF_WEEK
	TD_DAY_OF_MONTH TD_DAY_OF_YEAR TD_MONTH_OF_YEAR TD_QUARTER_OF_YEAR TD_MONTH_BEGIN TD_MONTH_END TD_YEAR_BEGIN`)

func (p parser) primary() Expr {
	p.refuse("ACCOUNT", "ROLE", "CURRENT_ROLE", "PROFILE", "SAMPLEID")
	p.refuseAs("A parameter marker", "?")
	if e := p.literal(); e != nil {
		return e
	}
	if e := p.builtIn(); e != nil {
		return e
	}
	switch {
	case p.atSubquery():
		return &Subquery{p.subquery()}
	case p.At("("):
		values := parenthesized(p, p.expr)
		if len(values) > 1 {
			return &tuple{values}
		}
		return values[0]
	case p.Accept(":"):
		return &Field{Name: p.fieldName()}
	case p.Accept("RANGE_N ("):
		return p.rangeN()
	case p.Accept("CASE_N ("):
		return p.caseN()
	case p.Accept("CASE"):
		return p.caseExpr()
	case p.At("CAST (") || p.At("TRYCAST ("):
		c := &Cast{Try: p.AcceptAny("CAST (", "TRYCAST (") != "CAST (", Value: p.expr()}
		p.Expect("AS")
		return p.conversion(c)
	case p.atCall():
		return p.call()
	case p.Peek().Kind != scan.Word && !p.atName():
		p.Expected("a value")
	}
	return p.column()
}

func (p parser) fieldName() string {
	if p.Peek().Kind == scan.Quoted {
		return p.Next().Text
	}
	return p.ExpectKind(scan.Word, "a field name")
}

func number(text string) Expr {
	return &Literal{Kind: types.Number, Text: strings.TrimPrefix(text, "+")}
}

// literal reads an optional literal.
func (p parser) literal() Expr {
	start := p.Mark()
	switch t := p.Next(); {
	case t.Kind == scan.Number:
		return number(t.Text)
	case t.Kind == scan.String:
		return &Literal{Kind: types.VarChar, Text: t.Text}
	case t.Kind == scan.Hex:
		return p.hexLiteral(t)
	case t.Is("INTERVAL"):
		text := p.AcceptAny("-", "+") + p.ExpectKind(scan.String, "an interval in single quotes")
		return &Literal{Kind: types.Interval, Text: text, Interval: p.intervalFields()}
	case t.Is("NULL"):
		return &Literal{}
	case (t.Is("DATE") || t.Is("TIME") || t.Is("TIMESTAMP")) && p.Peek().Kind == scan.String:
		return &Literal{Kind: typeNames[t.Keyword()], Text: p.Next().Text}
	}
	p.Reset(start)
	return nil
}

var hexIntegers = map[string]struct {
	kind types.Kind
	bits int
}{
	"X": {types.Integer, 32}, "XI": {types.Integer, 32}, "XI1": {types.ByteInt, 8},
	"XI2": {types.SmallInt, 16}, "XI4": {types.Integer, 32}, "XI8": {types.BigInt, 64},
}

func (p parser) hexLiteral(t scan.Token) Expr {
	if integer, ok := hexIntegers[t.Suffix]; ok {
		n, err := strconv.ParseUint(t.Text, 16, integer.bits)
		if err != nil {
			p.Errorf(t.Pos, "the hex literal is not an integer of %d bits", integer.bits)
		}
		unused := 64 - integer.bits
		return &Literal{Kind: integer.kind, Text: strconv.FormatInt(int64(n)<<unused>>unused, 10)}
	}
	bytes, err := hex.DecodeString(t.Text)
	if err != nil {
		p.Errorf(t.Pos, "the hex literal has an odd number of digits")
	}
	if strings.HasPrefix(t.Suffix, "XC") {
		return &Literal{Kind: types.VarChar, Text: string(bytes)}
	}
	return &Literal{Kind: types.VarByte, Text: string(bytes)}
}

// builtIn reads an optional function that takes no parentheses.
func (p parser) builtIn() Expr {
	name := p.AcceptAny("CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "CURRENT_USER", "DATE", "TIME", "USER", "DATABASE", "SESSION")
	if name == "" {
		return nil
	}
	call := &Call{Name: name}
	if strings.HasPrefix(name, "CURRENT_TIME") && p.At("(") && !p.atConversion() {
		call.Args = []Expr{number(strconv.Itoa(p.size("the precision", 0, types.MaxSecondScale, 0)))}
	}
	return call
}

func (p parser) column() Expr {
	var table catalog.Name
	name := p.columnName()
	for table.Database == "" && p.Accept(".") {
		table = catalog.Name{Database: table.Table, Table: name}
		if p.Accept("*") {
			return &Star{Table: table}
		}
		name = p.columnName()
	}
	if p.At("(") && table.Table != "" && !p.atConversion() {
		if catalog.SameName(table.Table, "TD_SYSFNLIB") || catalog.SameName(table.Table, "SYSLIB") {
			return p.callOf(catalog.Fold(name))
		}
		p.unsupported(p.Pos(), "The function "+table.Table+"."+name)
	}
	return &Column{Table: table, Name: name}
}

func (p parser) caseExpr() Expr {
	c := &Case{}
	if !p.At("WHEN") {
		c.Operand = p.expr()
	}
	p.Expect("WHEN")
	for more := true; more; more = p.Accept("WHEN") {
		test := p.expr()
		p.Expect("THEN")
		c.Whens = append(c.Whens, When{Test: test, Then: p.expr()})
	}
	if p.Accept("ELSE") {
		c.Else = p.expr()
	}
	p.Expect("END")
	return c
}

// atCall tells `f(x)` from a column with a conversion, `c (DATE)`.
func (p parser) atCall() bool {
	defer p.Reset(p.Mark())
	t := p.Next()
	return t.Kind == scan.Word && p.At("(") && !notFunctions[t.Keyword()] && (reserved[t.Keyword()] || dateFunctions[t.Keyword()] || !p.atConversion())
}

func (p parser) call() Expr {
	p.refuseAfter("The function ", "TRANSLATE", "TRANSLATE_CHK", "CSUM", "MSUM", "MAVG", "MDIFF", "QUANTILE")
	return p.callOf(p.Next().Keyword())
}

func (p parser) callOf(name string) Expr {
	c := &Call{Name: name}
	p.Expect("(")
	p.arguments(c)
	nulls := func() {
		if p.AcceptAny("IGNORE NULLS", "RESPECT NULLS") == "IGNORE NULLS" {
			c.Modifier = "IGNORE NULLS"
		}
	}
	nulls()
	p.Expect(")")
	if nulls(); p.Accept("OVER") {
		c.Over = p.window()
	}
	p.refuse("WITHIN GROUP")
	return c
}

func (p parser) arguments(c *Call) {
	switch {
	case p.At(")"):
	case c.Name == "RANK":
		p.unsupported(p.Pos(), "RANK with an argument, in place of RANK() OVER,")
	case c.Name == "POSITION":
		sought := p.value()
		p.Expect("IN")
		c.Name, c.Args = "INDEX", []Expr{p.value(), sought}
	case c.Name == "COUNT" && p.Accept("*"):
		c.Args = []Expr{&Star{}}
	case c.Name == "EXTRACT":
		c.Modifier = p.ExpectAny("YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND", "TIMEZONE_HOUR", "TIMEZONE_MINUTE")
		p.Expect("FROM")
		c.Args = []Expr{p.expr()}
	case c.Name == "TRIM":
		p.trimArguments(c)
	default:
		if p.AcceptAny("DISTINCT", "ALL") == "DISTINCT" {
			c.Modifier = "DISTINCT"
		}
		c.Args = list(p, p.expr)
		if c.Name == "SUBSTRING" && p.Accept("FROM") {
			if c.Args = append(c.Args, p.expr()); p.Accept("FOR") {
				c.Args = append(c.Args, p.expr())
			}
		}
	}
}

// trimArguments reads `[side [character] FROM] string`. The string becomes the first argument.
func (p parser) trimArguments(c *Call) {
	if c.Modifier = p.AcceptAny("BOTH", "LEADING", "TRAILING"); c.Modifier == "" {
		c.Modifier = "BOTH"
		if c.Args = []Expr{p.expr()}; !p.At("FROM") {
			return
		}
	} else if !p.At("FROM") {
		c.Args = []Expr{p.expr()}
	}
	p.Expect("FROM")
	c.Args = append([]Expr{p.expr()}, c.Args...)
}
