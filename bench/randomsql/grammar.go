package randomsql

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// rules gives the forms that each <name> may take. Where nesting must stop it takes the first.
// Text is in lower case and has no trailing blanks, on which the dialects differ.
var rules = map[string][]string{
	"table": {"t0", "t1", "t2", "t3"},
	"source": {
		"<table>", "<table>", "<table>", "<table>", "(SELECT * FROM <table> z WHERE <condition>)", "(SELECT * FROM <table> UNION ALL SELECT * FROM <table>)",
		"(SELECT COUNT(*) AS k, a, MAX(b) AS b, MIN(d) AS d, MIN(s) AS s, MAX(dt) AS dt FROM <table> GROUP BY a)",
		"(SELECT k, COALESCE(a, <small>) AS a, <small> AS b, d, s, dt FROM <table>)",
	},
	"word": {"'a'", "'ab'", "'abc'", "'b'", "'ba'", "'cab'"},

	"int column":    {"<alias>.k", "<alias>.a", "<alias>.a", "<alias>.b"},
	"number column": {"<int column>", "<alias>.d"},
	"column":        {"<number column>", "<int column>", "<alias>.s", "<alias>.dt"},

	"value":  {"<column>", "<column>", "<int>", "<int>", "<number>", "<text>", "<date>"},
	"number": {"<number column>", "<int>", "(<alias>.d + <int>)", "(<alias>.d * <small>)", "COALESCE(<alias>.d, <cents>)"},
	"int": {
		"<int column>", "<int column>", "<int column>", "<small>", "(<int> + <int>)", "(<int> - <int>)", "(<int> * <small>)", "(<int> / NULLIF(<int>, 0))",
		"MOD(CAST(<int> AS INTEGER), 3)", "ABS(<int>)", "COALESCE(<int>, <int>)", "CASE WHEN <plain condition> THEN <int> ELSE <int> END", "CHARACTER_LENGTH(<text>)",
		"(<date> - <day>)", "CAST(EXTRACT(DAY FROM <date>) AS INTEGER)", "POSITION('b' IN <text>)", "<scalar>",
	},
	"text": {"<alias>.s", "<alias>.s", "(<text> || <word>)", "SUBSTR(<text> || 'z', 1, 2)", "COALESCE(<text>, <word>)", "CASE <int column> WHEN <small> THEN <word> ELSE <text> END"},
	"date": {"<alias>.dt", "<alias>.dt", "(<date> + <small>)", "COALESCE(<date>, <day>)"},

	"is": {"=", "=", "<>", "< ", "<=", " >", " >="},
	"plain condition": {
		"<int column> <is> <small>", "<int column> <is> <int column>", "<alias>.d <is> <cents>", "<alias>.s <is> <word>", "<alias>.dt <is> <day>",
		"<column> IS <not> NULL", "<int column> <not> IN (<small>, <small>, <maybe:small>)", "<int column> <not> BETWEEN <small> AND 9",
	},
	"not": {"", "NOT"},
	"condition": {
		"<plain condition>", "<plain condition>", "<number> <is> <number>", "<text> <is> <text>", "<date> <is> <date>", "<text> <not> LIKE '%a_%'",
		"(<condition> AND <condition>)", "(<condition> OR <condition>)", "NOT (<condition>)",
		"<not> EXISTS (SELECT 1 FROM <sub>)", "<int> <not> IN (SELECT <own>.a FROM <sub>)", "(<int column>, <int column>) <not> IN (SELECT <own>.a, <own>.b FROM <sub>)",
		"<int> <is> ANY (SELECT <own>.b FROM <sub>)", "<int> <is> ALL (SELECT <own>.b FROM <sub>)", "<int column> <is> <scalar>",
		"<int column> IN (SELECT MAX(<own>.a) FROM <sub> GROUP BY <own>.b)",
	},
	"scalar": {"(SELECT COUNT(*) FROM <sub>)", "(SELECT MAX(<own>.a) FROM <sub>)", "(SELECT COALESCE(SUM(<own>.b), 0) FROM <sub>)", "(SELECT COUNT(DISTINCT <own>.s) FROM <sub>)"},

	"aggregate": {
		"COUNT(*)", "COUNT(<column>)", "COUNT(DISTINCT <column>)", "SUM(<number column>)", "SUM(DISTINCT <int column>)", "AVG(<number column>)",
		"MIN(<column>)", "MAX(<column>)", "SUM(CASE WHEN <plain condition> THEN <int column> END)",
	},
	"having":     {"", "HAVING COUNT(*) > 1", "HAVING MAX(<int column>) <is> <small>"},
	"set":        {"UNION", "UNION ALL", "INTERSECT", "INTERSECT ALL", "EXCEPT", "EXCEPT ALL"},
	"assignment": {"a = MOD(CAST(<int> AS INTEGER), 10)", "b = a, a = b", "s = <maybe:word>, d = <cents>", "dt = <maybe:day>, b = <small>"},

	"ranking":   {"ROW_NUMBER()", "RANK()", "DENSE_RANK()"},
	"partition": {"", "PARTITION BY p"},
	"total":     {"SUM(v)", "COUNT(v)", "MIN(v)", "MAX(q)", "AVG(v)", "COUNT(*)"},
	"window": {
		"<total> OVER (<partition>)", "RANK() OVER (<partition> ORDER BY q DESC «¦NULLS LAST»)", "DENSE_RANK() OVER (<partition> ORDER BY v «¦NULLS FIRST»)",
		"ROW_NUMBER() OVER (<in order>)", "LAG(v, <small>) OVER (<in order>)", "LEAD(q) OVER (<in order>)",
		"<total> OVER (<in order> ROWS <frame>)", "<total> OVER (<in order> ROWS <frame>)", "FIRST_VALUE(v) OVER (<in order> ROWS <frame>)",
	},
	"in order": {"PARTITION BY p ORDER BY q NULLS FIRST, v NULLS LAST"},
	"frame":    {"UNBOUNDED PRECEDING", "2 PRECEDING", "BETWEEN 1 PRECEDING AND 2 FOLLOWING", "BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING", "BETWEEN 3 PRECEDING AND 1 PRECEDING"},
}

// nesting lists the rules that can hold themselves.
var nesting = []string{"int", "text", "date", "condition", "source"}

var placeholder = regexp.MustCompile(`<([a-z][a-z :]*)>`)

// expand fills a form's placeholders. Its subquery, if it has one, is <sub>, and <own> is that one's alias.
func (g *Generator) expand(form string, tables scope, depth int) string {
	own := g.alias()
	return placeholder.ReplaceAllStringFunc(form, func(match string) string {
		name, nullable := strings.CutPrefix(match[1:len(match)-1], "maybe:")
		switch {
		case nullable && g.random.IntN(6) == 0:
			return "NULL"
		case name == "small":
			return fmt.Sprint(g.random.IntN(10))
		case name == "key":
			return fmt.Sprint(g.random.IntN(40))
		case name == "cents":
			return fmt.Sprintf("%.2f", float64(g.random.IntN(40)-8)/4)
		case name == "day":
			return fmt.Sprintf("DATE '2024-02-%d'", 22+g.random.IntN(8))
		case name == "alias":
			return g.pick(tables...)
		case name == "own":
			return own
		case name == "sub":
			return g.subquery(own, tables, depth)
		case !slices.Contains(nesting, name):
			return g.expand(g.pick(rules[name]...), tables, depth)
		case depth <= 0:
			return g.expand(rules[name][0], tables, 0)
		}
		return g.expand(g.pick(rules[name]...), tables, depth-1)
	})
}

// subquery returns what follows its FROM: independent of the outer query, tied to it by an equality, or reading it anyhow.
func (g *Generator) subquery(alias string, outer scope, depth int) string {
	text := g.pick(rules["table"]...) + " " + alias + " WHERE "
	switch g.random.IntN(3) {
	case 0:
		return text + g.expand("<condition>", scope{alias}, depth)
	case 1:
		return text + g.tie(outer, alias)
	}
	return text + g.expand("<condition>", append(slices.Clip(outer), alias, alias), depth)
}
