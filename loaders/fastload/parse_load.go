package fastload

import (
	"ampsim/internal/dberr"
	"ampsim/internal/record"
	"ampsim/loaders/input"
	"ampsim/parsing-engine/scan"
	"ampsim/parsing-engine/syntax"
)

var (
	formats = map[string]record.Format{
		"FORMATTED": record.Formatted, "FASTLOAD": record.Formatted, "UNFORMATTED": record.Unformatted,
		"UNFORMAT": record.Unformatted, "BINARY": record.Binary, "TEXT": record.Text, "VARTEXT": record.VarText,
	}
	quotings = map[string]record.Quoting{"NO": record.QuoteNo, "OPTIONAL": record.QuoteOptional, "YES": record.QuoteYes}
)

func (p parser) setRecord() (r setRecord) {
	format, known := formats[p.Peek().Keyword()]
	if !known {
		p.Expected("FORMATTED, UNFORMATTED, BINARY, TEXT or VARTEXT")
	}
	p.Next()
	r.layout.Format = format
	for format == record.VarText && p.varTextOption(&r) {
		continue
	}
	return r
}

func (p parser) varTextOption(r *setRecord) bool {
	layout := &r.layout
	switch {
	case layout.Delimiter == "" && (p.Accept("DELIMITER") || p.atString()):
		pos := p.Pos()
		if layout.Delimiter = p.optionalString(); layout.Delimiter == "" {
			p.Errorf(pos, "expected a delimiter in quotes")
		}
	case p.AcceptAny("DISPLAY_ERRORS", "DISPLAY ERRORS") != "":
		r.displayErrors = true
	case p.Accept("NOSTOP"):
		r.noStop = true
	case p.Accept("TRIM"):
		side := p.ExpectAny("NONE", "LEADING", "TRAILING", "BOTH")
		layout.TrimLeading = side == "LEADING" || side == "BOTH"
		layout.TrimTrailing = side == "TRAILING" || side == "BOTH"
		layout.TrimChar = p.optionalString()
	case p.Accept("QUOTE"):
		layout.Quoting = quotings[p.ExpectAny("NO", "OPTIONAL", "YES")]
		layout.OpenQuote = p.optionalString()
		layout.CloseQuote = p.optionalString()
	default:
		return false
	}
	return true
}

func (p parser) pickRecords() (r pickRecords) {
	if !p.At("THRU") {
		r.first = p.count("the first record", 1)
	}
	if p.Accept("THRU") {
		r.last = p.count("the last record", max(1, int(r.first)))
	}
	return r
}

func (p parser) define() (d define) {
	for p.atField() {
		d.fields = append(d.fields, p.field())
		p.Accept(",")
	}
	pos := p.Pos()
	switch kind := p.AcceptAny("FILE", "INMOD", "DDNAME"); {
	case kind == "DDNAME":
		p.Fail(pos, dberr.Unsupported("DDNAME").WithWayOut("Write FILE=path."))
	case kind != "":
		p.Accept("=")
		d.source = source{name: p.FileName(), inmod: kind == "INMOD"}
	case d.fields == nil || !p.atEnd():
		p.Expected(`a field as name (type), FILE=, INMOD= or ";"`)
	}
	if err := input.CheckInmod(d.source.name); d.source.inmod && err != nil {
		p.Fail(pos, err)
	}
	return d
}

func (p parser) atField() bool {
	defer p.Reset(p.Mark())
	kind := p.Next().Kind
	return (kind == scan.Word || kind == scan.Quoted) && p.At("(")
}

func (p parser) field() record.Field {
	field := record.Field{Name: p.Next().Text}
	p.Expect("(")
	declared, _ := syntax.ParseType(p.Scanner)
	field.Type = declared.Type
	if p.AcceptAny(", NULLIF", "NULLIF") != "" {
		p.Accept("=")
		field.NullIf = new(p.nullValue())
	}
	p.Expect(")")
	return field
}

func (p parser) nullValue() string {
	if p.atString() {
		return p.optionalString()
	}
	return p.bareWord("the value that stands for NULL", ")")
}

func (p parser) beginLoading() (b beginLoading) {
	p.Expect("LOADING")
	b.table = p.tableName()
	p.Expect("ERRORFILES")
	b.errors = p.tableName()
	p.Accept(",")
	b.violations = p.tableName()
	for {
		switch pos := p.Pos(); p.AcceptAny(",", "CHECKPOINT", "INDICATORS", "NODROP", "DATAENCRYPTION") {
		case "CHECKPOINT":
			b.checkpoint = p.count("the number of records", 0)
		case "INDICATORS":
			b.indicators = true
		case "NODROP":
			b.noDrop = true
		case "DATAENCRYPTION":
			p.Fail(pos, dberr.Unsupported("DATAENCRYPTION").WithWayOut("Leave it out."))
		case "":
			return b
		}
	}
}
