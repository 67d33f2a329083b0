package syntax

import (
	"ampsim/internal/catalog"
	"ampsim/parsing-engine/scan"
)

func (p parser) createTable() Statement {
	t := &CreateTable{}
	if !p.Accept("CT") {
		p.Expect("CREATE")
		p.refuseAfter("CREATE ", unbuiltObjects...)
		kind := p.AcceptAny("SET", "MULTISET")
		t.Set, t.Multiset = kind == "SET", kind == "MULTISET"
		p.refuseAs("A volatile table", "VOLATILE")
		p.refuseAs("A global temporary table", "GLOBAL TEMPORARY")
		p.Expect("TABLE")
	}
	p.foreign("IF NOT EXISTS", "create the table anyway and ignore error 3803")
	t.Name = p.tableName()
	for p.Accept(",") {
		p.tableOption(t)
	}
	p.refuseAs("CREATE TABLE AS", "AS")
	p.refuseCopyWithColumns()
	p.Expect("(")
	for more := true; more; more = p.Accept(",") {
		if !p.constraint(t, "") {
			p.columnDef(t)
		}
	}
	p.Expect(")")
	p.refuseAs("CREATE TABLE AS", "AS")
	for more := p.index(t); more; {
		comma := p.Accept(",")
		if more = p.index(t); comma && !more {
			p.Expected("an index")
		}
	}
	return t
}

// refuseCopyWithColumns spots `(a, b) AS …`, whose columns have no types.
func (p parser) refuseCopyWithColumns() {
	start, pos := p.Mark(), p.Pos()
	parenthesized(p, p.columnName)
	copies := p.At("AS")
	if p.Reset(start); copies {
		p.unsupported(pos, "CREATE TABLE AS")
	}
}

// tableOption reads one option. All but FALLBACK tune the real system's storage and change no result.
func (p parser) tableOption(t *CreateTable) {
	if fallback := p.fallback(); fallback != nil {
		t.Fallback = fallback
		return
	}
	switch {
	case p.journal():
	case p.AcceptAny("LOG", "NO LOG", "DEFAULT MERGEBLOCKRATIO", "NO MERGEBLOCKRATIO", "DEFAULT FREESPACE") != "":
	case p.AcceptAny("MINIMUM DATABLOCKSIZE", "MAXIMUM DATABLOCKSIZE", "MIN DATABLOCKSIZE", "MAX DATABLOCKSIZE",
		"DEFAULT DATABLOCKSIZE") != "":
	case p.AcceptAny("WITH JOURNAL TABLE =", "MAP =") != "":
		p.tableName()
	case p.Accept("CHECKSUM ="):
		p.ExpectAny("DEFAULT", "ON", "OFF", "NONE", "LOW", "MEDIUM", "HIGH", "ALL")
	case p.Accept("BLOCKCOMPRESSION ="):
		p.ExpectAny("DEFAULT", "AUTOTEMP", "MANUAL", "ALWAYS", "NEVER")
	case p.AcceptAny("FREESPACE =", "MERGEBLOCKRATIO =") != "":
		p.ExpectInt("the percentage", 0, 100)
		p.Accept("PERCENT")
	case p.Accept("DATABLOCKSIZE ="):
		p.ExpectKind(scan.Number, "a block size")
		p.AcceptAny("BYTES", "KBYTES", "KILOBYTES")
	default:
		p.refuseAs("A queue table", "QUEUE")
		p.refuseAs("ISOLATED LOADING", "WITH ISOLATED", "WITH CONCURRENT", "WITH NO")
		p.refuse("BLOCKCOMPRESSIONALGORITHM", "BLOCKCOMPRESSIONLEVEL")
		p.Expected("a table option")
	}
}

func (p parser) columnDef(t *CreateTable) {
	c := ColumnDef{Name: p.columnName()}
	p.refuseAs("A period column", "FOR")
	c.Type = p.dataType()
	for p.typeAttribute(&c.Type) || p.columnAttribute(&c) || p.constraint(t, c.Name) {
		continue
	}
	t.Columns = append(t.Columns, c)
}

func (p parser) columnAttribute(c *ColumnDef) bool {
	p.refuseAs("An identity column", "GENERATED")
	p.refuse("COMPRESS USING", "DECOMPRESS USING", "NAMED")
	switch {
	case p.Accept("NOT NULL"):
		c.NotNull = true
	case p.Accept("TITLE"):
		c.Title = p.ExpectKind(scan.String, "a title in single quotes")
	case p.Accept("WITH DEFAULT"):
		c.WithDefault = true
	case p.Accept("DEFAULT"):
		start := p.Pos()
		p.constant()
		c.Default = p.Source(start, p.End())
	case p.Accept("COMPRESS"):
		if p.At("(") {
			parenthesized(p, p.constant)
		} else if start := p.Mark(); p.constant() == nil || p.Err() != nil {
			p.Reset(start) // the value is optional
		}
	default:
		return p.AcceptAny("NULL", "NO COMPRESS") != ""
	}
	return true
}

// constant reads a literal with an optional sign, or a built-in value such as CURRENT_DATE.
func (p parser) constant() Expr {
	if sign := p.AcceptAny("-", "+"); sign != "" {
		return number(sign + p.ExpectKind(scan.Number, "a number"))
	}
	if e := p.literal(); e != nil {
		return e
	}
	e := p.builtIn()
	if e == nil {
		p.Expected("a constant")
	}
	return e
}

// constraint reads an optional constraint, on the named column or, with no name, on the table.
func (p parser) constraint(t *CreateTable, column string) bool {
	var name string
	if p.Accept("CONSTRAINT") {
		name = p.name("a constraint name")
	}
	p.refuseAs("A foreign key", "FOREIGN KEY", "REFERENCES")
	switch kind := p.AcceptAny("CHECK", "PRIMARY KEY", "UNIQUE"); kind {
	case "CHECK":
		p.Expect("(")
		start := p.Pos()
		p.expr()
		t.Checks = append(t.Checks, catalog.Check{Name: name, Condition: p.Source(start, p.End()), Column: column})
		p.Expect(")")
	case "PRIMARY KEY", "UNIQUE":
		key := Key{Columns: []string{column}, Primary: kind == "PRIMARY KEY"}
		if column == "" {
			key.Columns = parenthesized(p, p.columnName)
		}
		t.Keys = append(t.Keys, key)
	default:
		if name != "" {
			p.Expected("CHECK, PRIMARY KEY or UNIQUE")
		}
		return false
	}
	return true
}

// index reads an optional index clause.
func (p parser) index(t *CreateTable) bool {
	p.refuseAs("A secondary index", "INDEX", "UNIQUE INDEX")
	p.refuse("PARTITION BY", "PRIMARY AMP", "PRIMARY TIME INDEX", "ON COMMIT")
	pos := p.Pos()
	kind := p.AcceptAny("PRIMARY INDEX", "UNIQUE PRIMARY INDEX", "NO PRIMARY INDEX")
	switch {
	case kind == "":
		return false
	case t.PrimaryIndex != nil || t.NoPrimaryIndex:
		p.Errorf(pos, "a table has only one primary index")
	case kind == "NO PRIMARY INDEX":
		t.NoPrimaryIndex = true
	default:
		if !p.At("(") {
			p.name("an index name")
		}
		t.PrimaryIndex = &Index{Columns: parenthesized(p, p.columnName), Unique: kind != "PRIMARY INDEX"}
	}
	return true
}
