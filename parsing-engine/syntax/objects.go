package syntax

import (
	"math"
	"strings"

	"ampsim/internal/catalog"
	"ampsim/parsing-engine/scan"
)

var objectKinds = []string{"TABLE", "VIEW", "MACRO", "TRIGGER", "JOIN INDEX"}

func (p parser) objectKind() catalog.Kind { return catalog.Kind(p.ExpectAny(objectKinds...)) }

// object is a statement that is kept as text.
type object interface {
	Statement
	Head() *Stored
}

// Head returns what is common to the stored objects.
func (s *Stored) Head() *Stored { return s }

// stored reads the statement that makes a view, a macro, a trigger or a join index, if one comes next.
func (p parser) stored() Statement {
	start := p.Pos()
	phrase := p.AcceptAny("CREATE VIEW", "REPLACE VIEW", "CV", "CREATE MACRO", "REPLACE MACRO", "CM",
		"CREATE TRIGGER", "REPLACE TRIGGER", "CREATE JOIN INDEX")
	if phrase == "" {
		return nil
	}
	name := p.tableName()
	var stmt object
	switch phrase[strings.LastIndex(phrase, " ")+1:] {
	case "VIEW", "CV":
		columns := p.optionalColumns()
		p.Expect("AS")
		stmt = &CreateView{Columns: columns, Locks: p.locks(), Query: p.query()}
	case "MACRO", "CM":
		var parameters []Parameter
		if p.At("(") {
			parameters = parenthesized(p, p.parameter)
		}
		p.Expect("AS")
		stmt = &CreateMacro{Parameters: parameters, Body: p.body(p.statement)}
	case "TRIGGER":
		stmt = p.trigger()
	default:
		stmt = p.joinIndex()
	}
	*stmt.Head() = Stored{Name: name, Replace: strings.HasPrefix(phrase, "REPLACE"), Text: p.Source(start, p.End())}
	return stmt
}

func (p parser) parameter() Parameter {
	param := Parameter{Name: p.fieldName()}
	if p.Accept("(") { // as BTEQ takes it
		defer p.Expect(")")
	}
	for param.Type = p.dataType(); p.typeAttribute(&param.Type) || p.columnAttribute(&param.ColumnDef); {
		continue
	}
	param.ByName = p.Accept("AS DEFERRED BY NAME")
	p.refuse("AS DEFERRED", "AS LOCATOR")
	return param
}

// body reads statements in parentheses, each with its semicolon.
func (p parser) body(statement func() Statement) (body []Statement) {
	p.Enter()
	defer p.Leave()
	for p.Expect("("); body == nil || !p.Accept(")") && p.Err() == nil; {
		body = append(body, statement())
		p.Expect(";")
	}
	return body
}

func (p parser) trigger() *CreateTrigger {
	t := &CreateTrigger{Disabled: p.AcceptAny("ENABLED", "DISABLED") == "DISABLED", Order: math.MaxInt16}
	t.Before = p.ExpectAny("BEFORE", "AFTER") == "BEFORE"
	if t.Event = Event(p.ExpectAny("INSERT", "UPDATE", "DELETE")); t.Event == OnUpdate && p.Accept("OF") {
		if t.Columns = p.optionalColumns(); t.Columns == nil {
			t.Columns = list(p, p.columnName)
		}
	}
	p.Expect("ON")
	if t.Table = p.tableName(); p.Accept("ORDER") {
		t.Order = p.ExpectInt("the order", 0, math.MaxInt16)
	}
	pos := p.Pos()
	if p.Accept("REFERENCING") {
		p.transitions(t)
	}
	t.EachRow = p.AcceptAny("FOR EACH ROW", "FOR EACH STATEMENT") == "FOR EACH ROW"
	switch {
	case t.Before && !t.EachRow:
		p.Errorf(pos, "a BEFORE trigger must be FOR EACH ROW")
	case !t.EachRow && t.OldRow+t.NewRow != "", t.Before && t.OldTable+t.NewTable != "":
		p.Errorf(pos, "only a row trigger has OLD and NEW rows, and only an AFTER trigger has their tables")
	case t.Event == OnInsert && t.OldRow+t.OldTable != "", t.Event == OnDelete && t.NewRow+t.NewTable != "":
		p.Errorf(pos, "an INSERT has nothing OLD, and a DELETE nothing NEW")
	}
	if p.Accept("WHEN (") {
		t.When = p.expr()
		p.Expect(")")
	}
	if p.Accept("BEGIN ATOMIC") {
		defer p.Expect("END")
	}
	action := func() Statement { return p.triggered(t) }
	if p.At("(") {
		t.Body = p.body(action)
	} else if t.Body = []Statement{action()}; p.At("; END") {
		p.Next()
	}
	return t
}

func (p parser) transitions(t *CreateTrigger) {
	p.refuse("OLD_NEW_TABLE")
	names := map[string]*string{
		"OLD_TABLE": &t.OldTable, "OLD TABLE": &t.OldTable, "NEW_TABLE": &t.NewTable, "NEW TABLE": &t.NewTable, "OLD": &t.OldRow, "NEW": &t.NewRow,
	}
	phrases := []string{"OLD_TABLE", "OLD TABLE", "NEW_TABLE", "NEW TABLE", "OLD", "NEW"}
	for phrase := p.ExpectAny(phrases...); phrase != ""; phrase = p.AcceptAny(phrases...) {
		p.Accept("ROW")
		p.Accept("AS")
		*names[phrase] = p.name("a name")
	}
}

func (p parser) triggered(t *CreateTrigger) Statement {
	pos := p.Pos()
	if t.Before && p.Accept("SET") {
		set := &SetRow{}
		set.Set.Values = list(p, func() Expr {
			set.Row = p.name("the name of the NEW row")
			if p.Expect("."); !catalog.SameName(set.Row, t.NewRow) {
				p.Errorf(pos, "SET takes a column of the NEW row")
			}
			return p.assignment(&set.Set.Columns, p.valueOrDefault)()
		})
		return set
	}
	p.refuse("CALL")
	stmt := p.manipulation()
	_, aborts := stmt.(*Rollback)
	if _, reads := stmt.(Query); reads || stmt == nil || t.Before && !aborts {
		p.Errorf(pos, "a BEFORE trigger takes SET and ABORT, and an AFTER trigger takes changes, EXEC and ABORT")
	}
	return stmt
}

func (p parser) joinIndex() *CreateJoinIndex {
	for p.Accept(",") {
		p.tableOption(new(*bool))
	}
	p.Expect("AS")
	index := &CreateJoinIndex{Query: p.selection()}
	p.refuseAs("A unique join index", "UNIQUE")
	if p.Accept("PRIMARY INDEX") {
		index.PrimaryIndex = p.indexColumns(false).Columns
	}
	p.refuseAs("A further index or partitioning on a join index", ",", "INDEX", "PARTITION BY")
	return index
}

func (p parser) drop() Statement {
	p.refuseAfter("DROP ", unbuiltObjects...)
	switch {
	case p.AcceptAny("DATABASE", "USER") != "":
		return &DropDatabase{Name: p.name("a database name")}
	case p.AcceptAny(statisticsWords...) != "":
		return p.statistics(true)
	case p.Accept("INDEX"):
		drop := &DropIndex{Index: p.indexNameOrColumns()}
		p.Expect("ON")
		drop.Table = p.tableName()
		return drop
	}
	drop := &Drop{Temporary: p.Accept("TEMPORARY"), Kind: p.objectKind()}
	p.foreign("IF EXISTS", "drop it anyway and ignore the error")
	drop.Name, drop.All = p.tableName(), p.Accept("ALL")
	return drop
}

func (p parser) rename() Statement {
	r := &Rename{Kind: p.objectKind(), From: p.tableName()}
	p.ExpectAny("TO", "AS")
	r.To = p.tableName()
	return r
}

var statisticsWords = []string{"STATISTICS", "STATS", "STAT"}

func (p parser) statistics(drop bool) *Statistics {
	s := &Statistics{Drop: drop}
	// USING tunes how they are gathered, which changes no result.
	for using := p.Accept("USING"); using && !p.At("COLUMN") && !p.At("INDEX") && !p.At("ON") && !p.At(";") && !p.AtEOF(); {
		p.Next()
	}
	targets := func() {
		for ; p.AcceptAny("COLUMN", "UNIQUE INDEX", "INDEX") != ""; p.Accept(",") {
			s.Targets = append(s.Targets, p.indexNameOrColumns())
			p.refuseAs("Naming statistics", "AS")
		}
	}
	targets()
	p.Accept("ON")
	p.Accept("TEMPORARY")
	s.Table = p.tableName()
	p.refuseAs("Copying statistics", "FROM")
	targets()
	return s
}

func (p parser) comment() Statement {
	c := &Comment{}
	switch p.Accept("ON"); p.AcceptAny(append(objectKinds, "DATABASE", "USER", "COLUMN")...) {
	case "DATABASE", "USER":
		c.Name.Database = p.name("a database name")
	case "COLUMN":
		c.Name, c.Column = p.qualifiedColumn()
	default:
		c.Name = p.tableName()
	}
	if p.AcceptAny("AS", "IS") != "" || p.Peek().Kind == scan.String {
		c.Text = new(p.ExpectKind(scan.String, "a comment in single quotes"))
	}
	return c
}

// qualifiedColumn reads `[database.]table.column`. The column is empty for a star.
func (p parser) qualifiedColumn() (table catalog.Name, column string) {
	pos := p.Pos()
	switch c := p.column().(type) {
	case *Star:
		table = c.Table
	case *Column:
		table, column = c.Table, c.Name
	}
	if table.Table == "" && p.Accept("FROM") {
		table = p.tableName()
	} else if table.Table == "" {
		p.Errorf(pos, "expected table.column")
	}
	return table, column
}

func (p parser) help() Statement {
	pos := p.Pos()
	h := &Help{Topic: p.AcceptAny("TABLE", "VIEW", "MACRO", "DATABASE", "USER", "COLUMN", "INDEX", "SESSION", "VOLATILE TABLE")}
	switch {
	case h.Topic == "DATABASE" || h.Topic == "USER":
		h.Name.Database = p.name("a database name")
	case h.Topic == "COLUMN" && p.Accept("* FROM"):
		h.Name = p.tableName()
	case h.Topic == "COLUMN":
		h.Name, h.Column = p.qualifiedColumn()
	case h.Topic == "SESSION" || h.Topic == "VOLATILE TABLE":
	case h.Topic != "":
		h.Name = p.tableName()
	case p.AcceptAny(statisticsWords...) != "":
		h.Topic, h.Name = "STATISTICS", p.tableName()
	default:
		p.unsupported(pos, "HELP "+p.Peek().Keyword())
	}
	return h
}

func (p parser) show() Statement {
	kind := p.AcceptAny(objectKinds...)
	if kind == "" {
		p.unsupported(p.Pos(), "SHOW "+p.Peek().Keyword())
	}
	return &Show{Kind: catalog.Kind(kind), Name: p.tableName()}
}
