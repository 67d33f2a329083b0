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

func (p parser) primary() Expr {
	p.refuseAs("A subquery", subqueryOpeners...)
	p.refuse("INTERVAL", "SESSION", "ACCOUNT", "ROLE", "CURRENT_ROLE", "PROFILE")
	p.refuseAs("A parameter marker", "?")
	if e := p.literal(); e != nil {
		return e
	}
	if e := p.builtIn(); e != nil {
		return e
	}
	switch {
	case p.Accept("("):
		e := p.expr()
		p.refuseAs("A list of values in parentheses", ",")
		p.Expect(")")
		return e
	case p.Accept(":"):
		if p.Peek().Kind == scan.Quoted {
			return &Field{Name: p.Next().Text}
		}
		return &Field{Name: p.ExpectKind(scan.Word, "a field name")}
	case p.Accept("CASE"):
		return p.caseExpr()
	case p.Accept("CAST ("):
		c := &Cast{Value: p.expr()}
		p.Expect("AS")
		return p.conversion(c)
	case p.atCall():
		return p.call()
	case p.Peek().Kind != scan.Word && !p.atName():
		p.Expected("a value")
	}
	return p.column()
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
	name := p.AcceptAny("CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP", "CURRENT_USER", "DATE", "TIME", "USER", "DATABASE")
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
	return t.Kind == scan.Word && p.At("(") && !notFunctions[t.Keyword()] && (reserved[t.Keyword()] || !p.atConversion())
}

func (p parser) call() Expr {
	p.refuseAfter("The function ", "POSITION", "TRANSLATE", "TRANSLATE_CHK", "TRYCAST", "RANGE_N", "CASE_N", "RANK", "CSUM")
	c := &Call{Name: p.Next().Keyword()}
	p.Expect("(")
	defer p.Expect(")")
	switch {
	case p.At(")"):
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
	return c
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
