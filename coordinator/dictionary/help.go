package dictionary

import (
	"strings"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/parsing-engine/plan"
	"ampsim/parsing-engine/syntax"
)

// Help answers a HELP statement.
func (d Dictionary) Help(stmt *syntax.Help, database string) (l Listing, _ error) {
	switch stmt.Topic {
	case "SESSION":
		l.Heading = "User Name, Current DataBase, Transaction Semantics:CHAR(8), Current DateForm:CHAR(11), Session Time Zone:CHAR(6)"
		l.add(d.Session.User, d.Session.Database, "Teradata", either(d.Session.ANSIDate, "ANSIDate", "IntegerDate"), "00:00")
		return l, nil
	case "VOLATILE TABLE":
		l.Heading = "Table Name"
		for _, t := range d.TablesOf(d.Session.ID) {
			if t.Definition.Lifetime == catalog.Volatile {
				l.add(t.Definition.Name.Table)
			}
		}
		return l, nil
	case "DATABASE", "USER":
		if d.Database(stmt.Name.Database) == nil && d.Strict {
			return l, NoSuchDatabase(stmt.Name.Database)
		}
		l.Heading = "Table/View/Macro name:CHAR(30), Kind:CHAR(1), Comment:VARCHAR(255)"
		for _, e := range d.Entries(stmt.Name.Database) {
			l.add(NameOf(e).Table, kindCode(e), aboutOf(e).Comment)
		}
		return l, nil
	}
	e, err := d.visible(stmt.Name, database)
	switch {
	case err != nil:
		return l, err
	case stmt.Topic == "INDEX" || stmt.Topic == "STATISTICS":
		return d.helpTable(stmt.Topic, e)
	}
	l.Heading = "Column Name:CHAR(30), Type:CHAR(2), Comment:VARCHAR(255), Nullable:CHAR(1), Format:CHAR(30), Title:VARCHAR(60), Max Length:INTEGER, " +
		"Decimal Total Digits:SMALLINT, Decimal Fractional Digits:SMALLINT, Default value:VARCHAR(1024)"
	for _, c := range columnsIn(e) {
		if total, fraction := digits(c.Type); stmt.Column == "" || catalog.SameName(stmt.Column, c.Name) {
			l.add(c.Name, typeCode(c.Type), c.Comment, yesNo(!c.NotNull), c.Type.Phrase(), c.Title, number(byteLength(c.Type)), total, fraction, c.Default)
		}
	}
	if stmt.Column != "" && l.Rows == nil {
		return l, dberr.New(dberr.NoSuchColumn, "Column %s not found in %s.", stmt.Column, NameOf(e))
	}
	return l, nil
}

// visible finds something on which the user has any right.
func (d Dictionary) visible(name catalog.Name, database string) (plan.Entry, error) {
	e, err := d.Find(name, database)
	if err == nil && e.Rows == nil && !d.Owns(d.Session.User, NameOf(e).Database) {
		err = d.Permit("", catalog.AllRights, NameOf(e))
	}
	return e, err
}

func (d Dictionary) helpTable(topic string, e plan.Entry) (l Listing, _ error) {
	t := e.Table
	switch {
	case t == nil:
		return l, dberr.New(dberr.NotATable, "'%s' is not a table.", NameOf(e))
	case topic == "STATISTICS" && t.Statistics == nil:
		return l, NoStatistics(t)
	case topic == "STATISTICS":
		l.Heading = "Column Names:VARCHAR(2048)"
		for _, columns := range t.Statistics {
			l.add(columns)
		}
		return l, nil
	}
	l.Heading = "Unique?:CHAR(1), Primary or Secondary?:CHAR(1), Column Names:VARCHAR(2048), Index Id:SMALLINT, Index Name"
	for _, x := range indexesOf(t) {
		l.add(yesNo(x.Unique), either(x.Number == 1, "P", x.code), strings.Join(t.Names(x.Columns), ","), number(x.Number), x.Name)
	}
	return l, nil
}

// NoStatistics is the error for a table that has none.
func NoStatistics(t *catalog.Table) error {
	return dberr.New(dberr.NoStatistics, "There are no statistics defined for the table %s.", t.Name).
		WithWayOut("Name what to collect them on, as in: COLLECT STATISTICS COLUMN (%s) ON %s;", t.Columns[0].Name, t.Name)
}

// Comment answers a COMMENT statement that sets none.
func (d Dictionary) Comment(stmt *syntax.Comment, database string) (Listing, error) {
	l := Listing{Heading: "Comment:VARCHAR(255)"}
	if stmt.Name.Table == "" {
		db := d.Database(stmt.Name.Database)
		if db == nil {
			return l, NoSuchDatabase(stmt.Name.Database)
		}
		l.add(db.About.Comment)
		return l, nil
	}
	e, err := d.visible(stmt.Name, database)
	if err != nil {
		return l, err
	}
	owner := catalog.Table{Columns: columnsIn(e)}
	if stmt.Column == "" {
		l.add(aboutOf(e).Comment)
	} else if i := owner.Find(stmt.Column); i >= 0 {
		l.add(owner.Columns[i].Comment)
	} else {
		err = dberr.New(dberr.NoSuchColumn, "Column %s not found in %s.", stmt.Column, NameOf(e))
	}
	return l, err
}
