package syntax

import (
	"slices"

	"ampsim/internal/types"
	"ampsim/parsing-engine/scan"
)

const maxFloatBits = 54

var typeNames = map[string]types.Kind{
	"BYTEINT": types.ByteInt, "SMALLINT": types.SmallInt, "INTEGER": types.Integer, "INT": types.Integer,
	"BIGINT": types.BigInt, "DECIMAL": types.Decimal, "DEC": types.Decimal, "NUMERIC": types.Decimal,
	"NUMBER": types.Number, "FLOAT": types.Float, "REAL": types.Float, "DOUBLE": types.Float,
	"CHAR": types.Char, "CHARACTER": types.Char, "VARCHAR": types.VarChar, "LONG": types.VarChar,
	"BYTE": types.Byte, "VARBYTE": types.VarByte,
	"DATE": types.Date, "ANSIDATE": types.Date, "INTEGERDATE": types.Date,
	"TIME": types.Time, "TIMESTAMP": types.Timestamp, "INTERVAL": types.Interval,
	"CLOB": types.VarChar, "BLOB": types.VarByte, "BINARY": types.VarByte,
}

// Resolve returns the type, in the given character set unless it states its own.
func (t DataType) Resolve(latin bool) types.Type {
	if t.IsText() && !t.HasCharset {
		t.Latin = latin
	}
	if t.long && !t.Latin {
		t.Length = types.MaxUnicodeLength
	}
	return t.Type
}

func (p parser) atType() bool {
	return typeNames[p.Peek().Keyword()] != types.Null && !p.At("CHARACTER SET")
}

func (p parser) dataType() DataType {
	p.refuseAfter("The type ", unbuiltTypes...)
	if !p.atType() {
		p.Expected("a data type")
	}
	name := p.Next().Keyword()
	t := DataType{Kind: typeNames[name]}
	if t.Kind == types.Char && p.Accept("VARYING") {
		t.Kind = types.VarChar
	}
	switch {
	case name == "INTERVAL":
		t.Type = p.intervalFields()
	case name == "CLOB", name == "BLOB":
		t.Large, t.Length = true, p.largeSize()
	case name == "BINARY", p.At("LARGE"):
		p.Expect("LARGE OBJECT")
		t.Kind, t.Large, t.Length = max(t.Kind, types.VarChar), true, p.largeSize()
	case name == "DOUBLE":
		p.Expect("PRECISION")
	case name == "FLOAT":
		p.size("the precision", 1, maxFloatBits, 0)
	case name == "LONG":
		p.Expect("VARCHAR")
		t.Length, t.long = types.MaxLength, true
	case t.Kind == types.Char || t.Kind == types.Byte:
		t.Length = p.size("the length", 1, types.MaxLength, 1)
	case t.Kind == types.VarChar || t.Kind == types.VarByte:
		if t.Length = p.size("the length", 1, types.MaxLength, 0); t.Length == 0 {
			p.Expected("a length in parentheses")
		}
	case t.Kind == types.Decimal || t.Kind == types.Number:
		p.digits(&t.Type)
	case t.Kind == types.Time || t.Kind == types.Timestamp:
		t.Scale = p.size("the precision", 0, types.MaxSecondScale, types.MaxSecondScale)
		t.WithZone = p.Accept("WITH TIME ZONE")
	}
	return t
}

// size reads an optional `(n)`.
func (p parser) size(what string, least, most, otherwise int) int {
	if !p.Accept("(") {
		return otherwise
	}
	defer p.Expect(")")
	return p.ExpectInt(what, least, most)
}

// largeSize reads an optional `(n [K|M|G])`.
func (p parser) largeSize() int {
	if !p.Accept("(") {
		return types.MaxLargeLength
	}
	defer p.Expect(")")
	return p.ExpectInt("the length", 1, types.MaxLargeLength) << map[string]int{"K": 10, "M": 20, "G": 30}[p.AcceptAny("K", "M", "G")]
}

// intervalFields reads what follows INTERVAL, such as DAY(4) TO SECOND(0).
func (p parser) intervalFields() types.Type {
	pos := p.Pos()
	unit := func() types.Unit {
		return types.Unit(max(1, slices.Index(types.UnitNames, p.ExpectAny(types.UnitNames[1:]...))))
	}
	t := types.Type{Kind: types.Interval, From: unit(), Precision: 2, Scale: types.MaxSecondScale}
	if p.Accept("(") {
		if t.Precision = p.ExpectInt("the precision", 1, types.MaxIntervalPrecision); t.From == types.Second && p.Accept(",") {
			t.Scale = p.ExpectInt("the precision", 0, types.MaxSecondScale)
		}
		p.Expect(")")
	}
	if t.To = t.From; p.Accept("TO") {
		if t.To = unit(); t.To <= t.From || t.InMonths() && t.To > types.Month {
			p.Errorf(pos, "an interval runs from YEAR to MONTH, or from a larger to a smaller of DAY, HOUR, MINUTE and SECOND")
			t.To = t.From
		} else if t.To == types.Second {
			t.Scale = p.size("the precision", 0, types.MaxSecondScale, t.Scale)
		}
	}
	if t.To != types.Second {
		t.Scale = 0
	}
	return t
}

// digits reads the optional precision and scale of DECIMAL and NUMBER.
func (p parser) digits(t *types.Type) {
	t.Precision = 5
	if t.Kind == types.Number {
		t.Precision, t.Floating = types.MaxPrecision, true
	}
	if !p.Accept("(") {
		return
	}
	if !t.Floating || !p.Accept("*") {
		t.Precision, t.Floating = p.ExpectInt("the precision", 1, types.MaxPrecision), false
	}
	if p.Accept(",") {
		t.Scale, t.Floating = p.ExpectInt("the scale", 0, t.Precision), false
	}
	p.Expect(")")
}

// typeAttribute reads one attribute into t, and reports whether there was one.
func (p parser) typeAttribute(t *DataType) bool {
	pos := p.Pos()
	switch {
	case p.Accept("FORMAT"):
		t.Format = p.ExpectKind(scan.String, "a format in single quotes")
		return true
	case p.AcceptAny("CHARACTER SET", "CHAR SET") != "":
		p.refuseAfter("CHARACTER SET ", "GRAPHIC", "KANJISJIS", "KANJI1")
		t.Latin, t.HasCharset = p.ExpectAny("LATIN", "UNICODE") == "LATIN", true
	case p.AcceptAny("CASESPECIFIC", "CS") != "":
		t.CaseSpecific, t.HasCase = true, true
	case p.AcceptAny("NOT CASESPECIFIC", "NOT CS") != "":
		t.CaseSpecific, t.HasCase = false, true
	case p.AcceptAny("UPPERCASE", "UC") != "":
		t.Uppercase = true
	default:
		return false
	}
	if t.Kind != types.Null && t.Kind != types.Char && t.Kind != types.VarChar {
		p.Errorf(pos, "only a character type takes %s", p.Source(pos, p.End()))
	}
	return true
}

var attributeOpeners = wordSet(`FORMAT TITLE NAMED CASESPECIFIC CS UPPERCASE UC`)

// atConversion reports whether a parenthesis comes next that opens `(type, attributes)`, not arguments.
func (p parser) atConversion() bool {
	defer p.Reset(p.Mark())
	if !p.Accept("(") {
		return false
	}
	if attributeOpeners[p.Peek().Keyword()] || p.AcceptAny("NOT CASESPECIFIC", "NOT CS", "CHARACTER SET") != "" {
		return true
	}
	if !p.atType() {
		return false
	}
	p.Next()
	return p.Peek().Kind != scan.String && !p.At("-") && !p.At("+") // DATE '…' is a literal
}

// conversion reads the type and attributes of either form of cast, and the closing parenthesis.
func (p parser) conversion(c *Cast) *Cast {
	for more := true; more; {
		switch {
		case p.Accept("TITLE"):
			c.Title = new(p.ExpectKind(scan.String, "a title in single quotes"))
		case p.Accept("NAMED"):
			c.Named = p.name("an alias")
		case p.typeAttribute(&c.To):
		case c.To.Kind == types.Null:
			t := p.dataType()
			t.Format, t.Latin, t.CaseSpecific, t.Uppercase = c.To.Format, c.To.Latin, c.To.CaseSpecific, c.To.Uppercase
			c.To.Type, c.To.long = t.Type, t.long
		default:
			p.Expected(`")"`)
		}
		p.refuse("AT LOCAL", "AT TIME ZONE", "AT SOURCE")
		more = c.Teradata && p.Accept(",") || !p.Accept(")") && p.Err() == nil
	}
	return c
}
