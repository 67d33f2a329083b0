package syntax

func (p parser) alterTable() Statement {
	a := &AlterTable{Name: p.tableName()}
	p.refuseAfter("ALTER TABLE ", "TO CURRENT", "REVALIDATE")
	for first := true; p.Accept(",") || first || p.At("ADD") || p.At("DROP") || p.At("RENAME"); first = false {
		p.refuseAfter("ALTER TABLE ... ", "MODIFY", "DROP CHECK", "DROP INCONSISTENT REFERENCES")
		switch {
		case p.Accept("ADD"):
			if !p.constraint(&a.Add, "") {
				p.columnDef(&a.Add, true)
			}
		case p.Accept("DROP CONSTRAINT"):
			a.DropConstraints = append(a.DropConstraints, p.name("a constraint name"))
		case p.Accept("DROP FOREIGN KEY"):
			a.DropForeignKeys = append(a.DropForeignKeys, p.references("", parenthesized(p, p.columnName)))
		case p.Accept("DROP"):
			a.DropColumns = append(a.DropColumns, p.columnName())
			p.refuseAfter("ALTER TABLE ... DROP ", "IDENTITY")
		case p.Accept("RENAME"):
			from := p.columnName()
			p.ExpectAny("TO", "AS")
			a.Renames = append(a.Renames, [2]string{from, p.columnName()})
		default:
			p.tableOption(&a.Fallback)
		}
	}
	return a
}

func (p parser) createIndex() Statement {
	c := &CreateIndex{Indexes: list(p, func() Index { return p.indexColumns(p.ExpectAny("INDEX", "UNIQUE INDEX") != "INDEX") })}
	p.Expect("ON")
	c.Table = p.tableName()
	return c
}

// indexColumns reads `[name] (columns)`. ALL and ORDER BY tune storage, and change no result.
func (p parser) indexColumns(unique bool) Index {
	index := Index{Unique: unique}
	if !p.At("(") && !p.At("ALL") {
		index.Name = p.name("an index name")
	}
	p.Accept("ALL")
	if index.Columns = parenthesized(p, p.columnName); p.Accept("ORDER BY") {
		p.AcceptAny("VALUES", "HASH")
		p.optionalColumns()
	}
	return index
}

func (p parser) indexNameOrColumns() Index {
	if p.At("(") {
		return Index{Columns: parenthesized(p, p.columnName)}
	}
	return Index{Name: p.name("a name")}
}
