package dictionary

import (
	"fmt"
	"slices"
	"strings"

	"ampsim/internal/catalog"
	"ampsim/parsing-engine/plan"
	"ampsim/parsing-engine/syntax"
)

// Show answers a SHOW statement.
func (d Dictionary) Show(stmt *syntax.Show, database string) (Listing, error) {
	e, err := d.FindKind(stmt.Kind, stmt.Name, database)
	if err == nil {
		_, err = d.visible(stmt.Name, database)
	}
	if err != nil {
		return Listing{}, err
	}
	return Listing{"Request Text:CLOB", [][]string{{Text(e)}}}, nil
}

// Text returns a statement that makes the entry again.
func Text(e plan.Entry) string {
	if e.Object != nil {
		return e.Object.Text + ";"
	}
	t := e.Table
	list := func(positions []int) string { return quotedList(t.Names(positions)) }
	var elements, indexes []string
	for _, c := range t.Columns {
		elements = append(elements, columnText(t, c))
	}
	for _, check := range t.Checks {
		if check.Column == "" {
			elements = append(elements, checkText(check))
		}
	}
	for _, key := range t.ForeignKeys {
		elements = append(elements, words(constraintName(key.Name), "FOREIGN KEY", list(key.Columns), "REFERENCES", either(key.Soft, "WITH NO CHECK OPTION", ""),
			quotedName(key.Parent), quotedList(key.ParentColumns)))
	}
	if indexes = []string{"NO PRIMARY INDEX"}; !t.NoPI() {
		indexes[0] = words(either(t.Unique, "UNIQUE", ""), "PRIMARY INDEX", syntax.Quote(t.IndexName), list(t.PrimaryIndex))
	}
	if levels := strings.Join(t.Partitioning, ",\n"); levels != "" {
		indexes = append(indexes, "PARTITION BY "+either(len(t.Partitioning) > 1, "("+levels+")", levels))
	}
	for _, x := range t.Indexes {
		if x.Join == nil {
			indexes = append(indexes, words(either(x.Unique, "UNIQUE", ""), "INDEX", syntax.Quote(x.Name), list(x.Columns)))
		}
	}
	if t.PreserveRows {
		indexes = append(indexes, "ON COMMIT PRESERVE ROWS")
	}
	return fmt.Sprintf("%s ,%s ,\n     NO BEFORE JOURNAL,\n     NO AFTER JOURNAL,\n     CHECKSUM = DEFAULT\n     (\n      %s)\n%s;",
		words("CREATE", either(t.Multiset, "MULTISET", "SET"), string(t.Lifetime), "TABLE", quotedName(t.Name)), either(t.Fallback, "FALLBACK", "NO FALLBACK"),
		strings.Join(elements, ",\n      "), strings.Join(indexes, "\n"))
}

func words(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(word string) bool { return word == "" }), " ")
}

func quotedName(name catalog.Name) string {
	return syntax.Quote(name.Database) + "." + syntax.Quote(name.Table)
}

func quotedList(names []string) string {
	names = slices.Clone(names)
	for i, name := range names {
		names[i] = syntax.Quote(name)
	}
	return "( " + strings.Join(names, " ,") + " )"
}

func phrase(keyword, text string) string {
	return either(text != "", keyword+" '"+strings.ReplaceAll(text, "'", "''")+"'", "")
}

func constraintName(name string) string {
	return either(name != "", "CONSTRAINT "+syntax.Quote(name), "")
}

func checkText(check catalog.Check) string {
	return words(constraintName(check.Name), "CHECK (", check.Condition, ")")
}

func columnText(t *catalog.Table, c catalog.Column) string {
	parts := []string{syntax.Quote(c.Name), c.Type.String()}
	if c.Type.IsText() {
		parts = append(parts, "CHARACTER SET", either(c.Type.Latin, "LATIN", "UNICODE"), either(c.Type.Uppercase, "UPPERCASE", ""),
			either(c.Type.CaseSpecific, "CASESPECIFIC", "NOT CASESPECIFIC"))
	}
	parts = append(parts, phrase("FORMAT", c.Type.Format), phrase("TITLE", c.Title), either(c.NotNull, "NOT NULL", ""), either(c.Default != "", "DEFAULT "+c.Default, ""))
	if id := c.Identity; id != nil {
		parts = append(parts, fmt.Sprintf("GENERATED %s AS IDENTITY (START WITH %d INCREMENT BY %d MINVALUE %d MAXVALUE %d %s)",
			either(id.Always, "ALWAYS", "BY DEFAULT"), id.Start, id.Increment, id.Min, id.Max, either(id.Cycle, "CYCLE", "NO CYCLE")))
	}
	for _, check := range t.Checks {
		if catalog.SameName(check.Column, c.Name) {
			parts = append(parts, checkText(check))
		}
	}
	return words(parts...)
}
