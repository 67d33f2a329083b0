package syntax

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"ampsim/internal/catalog"
	"ampsim/parsing-engine/scan"
)

func (p parser) createTable() Statement {
	t := &CreateTable{}
	if !p.Accept("CT") {
		p.Expect("CREATE")
		p.refuseAfter("CREATE ", unbuiltObjects...)
		p.foreign("OR REPLACE", "write REPLACE")
		lifetime := func() string { return p.AcceptAny(string(catalog.Volatile), string(catalog.GlobalTemporary)) }
		early, kind := lifetime(), p.AcceptAny("SET", "MULTISET")
		t.Set, t.Multiset, t.Lifetime = kind == "SET", kind == "MULTISET", catalog.Lifetime(cmp.Or(early, lifetime()))
		p.Expect("TABLE")
	}
	p.foreign("IF NOT EXISTS", "create the table anyway and ignore error 3803")
	t.Name = p.tableName()
	for p.Accept(",") {
		p.tableOption(&t.Fallback)
	}
	if !p.At("AS") {
		p.elements(&t.TableElements)
	}
	if p.Accept("AS") {
		p.copySource(t)
	}
	for more := p.index(t); more; {
		comma := p.Accept(",")
		if more = p.index(t); comma && !more {
			p.Expected("an index")
		}
	}
	if t.Lifetime != catalog.Permanent && p.Accept("ON COMMIT") {
		t.PreserveRows = p.ExpectAny("PRESERVE ROWS", "DELETE ROWS") == "PRESERVE ROWS"
	}
	return t
}

func (p parser) elements(t *TableElements) {
	start := p.Mark()
	p.skipParentheses()
	copies := p.At("AS")
	p.Reset(start)
	p.Expect("(")
	for more := true; more; more = p.Accept(",") {
		if !p.constraint(t, "") {
			p.columnDef(t, copies)
		}
	}
	p.Expect(")")
}

func (p parser) copySource(t *CreateTable) {
	if p.At("(") {
		t.As = p.subquery()
	} else {
		t.Like = new(p.tableName())
	}
	t.WithData = p.ExpectAny("WITH DATA", "WITH NO DATA") == "WITH DATA"
	if p.Accept("AND") {
		p.Accept("NO")
		p.ExpectAny(statisticsWords...)
	}
}

// tableOption reads one option. All but FALLBACK tune the real system's storage and change no result.
func (p parser) tableOption(fallback **bool) {
	if stated := p.fallback(); stated != nil {
		*fallback = stated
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

func (p parser) columnDef(t *TableElements, typeOptional bool) {
	c := ColumnDef{Name: p.columnName()}
	p.refuseAs("A period column", "FOR")
	if p.refuseAfter("The type ", unbuiltTypes...); !typeOptional || p.atType() {
		c.Type = p.dataType()
	}
	for p.typeAttribute(&c.Type) || p.columnAttribute(&c) || p.constraint(t, c.Name) {
		continue
	}
	t.Columns = append(t.Columns, c)
}

func (p parser) columnAttribute(c *ColumnDef) bool {
	p.refuse("COMPRESS USING", "DECOMPRESS USING", "NAMED")
	switch {
	case p.Accept("NOT NULL"):
		c.NotNull = true
	case p.Accept("NULL"):
		c.Nullable = true
	case p.Accept("GENERATED"):
		c.Identity = p.identity()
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
		return p.Accept("NO COMPRESS")
	}
	return true
}

func (p parser) identity() *catalog.Identity {
	id := &catalog.Identity{Always: p.ExpectAny("ALWAYS", "BY DEFAULT") == "ALWAYS", Start: 1, Increment: 1, Min: math.MinInt64, Max: math.MaxInt64}
	p.refuseAs("A temporal column", "AS ROW")
	p.Expect("AS IDENTITY")
	numbers := map[string]*int64{"START WITH": &id.Start, "INCREMENT BY": &id.Increment, "MINVALUE": &id.Min, "MAXVALUE": &id.Max}
	for open := p.Accept("("); open && !p.Accept(")") && p.Err() == nil; {
		option := p.ExpectAny("START WITH", "INCREMENT BY", "MINVALUE", "MAXVALUE", "NO MINVALUE", "NO MAXVALUE", "CYCLE", "NO CYCLE")
		if id.Cycle = id.Cycle || option == "CYCLE"; numbers[option] != nil {
			pos := p.Pos()
			n, err := strconv.ParseInt(p.AcceptAny("-", "+")+p.ExpectKind(scan.Number, "a number"), 10, 64)
			if *numbers[option] = n; err != nil {
				p.Errorf(pos, "%s takes a whole number that fits BIGINT", option)
			}
		}
	}
	return id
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
func (p parser) constraint(t *TableElements, column string) bool {
	var name string
	if p.Accept("CONSTRAINT") {
		name = p.name("a constraint name")
	}
	if column != "" && p.At("REFERENCES") {
		t.ForeignKeys = append(t.ForeignKeys, p.references(name, []string{column}))
		return true
	}
	switch kind := p.AcceptAny("CHECK", "PRIMARY KEY", "UNIQUE", "FOREIGN KEY"); kind {
	case "FOREIGN KEY":
		t.ForeignKeys = append(t.ForeignKeys, p.references(name, parenthesized(p, p.columnName)))
	case "CHECK":
		p.Expect("(")
		start := p.Pos()
		p.expr()
		t.Checks = append(t.Checks, catalog.Check{Name: name, Condition: p.Source(start, p.End()), Column: column})
		p.Expect(")")
	case "PRIMARY KEY", "UNIQUE":
		key := Index{Name: name, Columns: []string{column}, Unique: true, Primary: kind == "PRIMARY KEY"}
		if column == "" {
			key.Columns = parenthesized(p, p.columnName)
		}
		t.Keys = append(t.Keys, key)
	default:
		if name != "" {
			p.Expected("CHECK, PRIMARY KEY, UNIQUE or FOREIGN KEY")
		}
		return false
	}
	return true
}

func (p parser) references(name string, columns []string) ForeignKey {
	p.Expect("REFERENCES")
	soft := p.AcceptAny("WITH NO CHECK OPTION", "WITH CHECK OPTION") == "WITH NO CHECK OPTION"
	key := ForeignKey{Name: name, Columns: columns, Soft: soft, Parent: p.tableName(), ParentColumns: p.optionalColumns()}
	p.foreign("ON DELETE", "delete the child rows first")
	return key
}

// index reads an optional index clause.
func (p parser) index(t *CreateTable) bool {
	p.refuse("PRIMARY AMP", "PRIMARY TIME INDEX")
	pos := p.Pos()
	switch kind := p.AcceptAny("PRIMARY INDEX", "UNIQUE PRIMARY INDEX", "NO PRIMARY INDEX", "INDEX", "UNIQUE INDEX", "PARTITION BY"); {
	case kind == "":
		return false
	case kind == "PARTITION BY":
		t.Partitioning = p.partitioning()
	case !strings.Contains(kind, "PRIMARY"):
		t.Indexes = append(t.Indexes, p.indexColumns(kind != "INDEX"))
	case t.PrimaryIndex != nil || t.NoPrimaryIndex:
		p.Errorf(pos, "a table has only one primary index")
	case kind == "NO PRIMARY INDEX":
		t.NoPrimaryIndex = true
	default:
		t.PrimaryIndex = new(p.indexColumns(kind != "PRIMARY INDEX"))
	}
	return true
}
