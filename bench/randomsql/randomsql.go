// Package randomsql makes seeded statements that mean the same to Teradata and to PostgreSQL.
package randomsql

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
)

// Statement is SQL in which «a¦b» reads a to Teradata and b to PostgreSQL.
type Statement string

var fork = regexp.MustCompile(`«([^¦]*)¦([^»]*)»`)

// Teradata returns its text in that dialect.
func (s Statement) Teradata() string { return fork.ReplaceAllString(string(s), "$1") }

// Postgres returns its text in that dialect.
func (s Statement) Postgres() string { return fork.ReplaceAllString(string(s), "$2") }

const columns = "k INTEGER NOT NULL, a INTEGER, b SMALLINT, d DECIMAL(7,2), s VARCHAR(6), dt DATE"

// Schema gives the tables the same columns, and each its own way to place and find rows. None is a SET
// table, whose INSERT … SELECT passes over a repeated row that PostgreSQL refuses.
const Schema Statement = `
CREATE «MULTISET¦» TABLE t0 (` + columns + `«¦, UNIQUE (k) DEFERRABLE») «UNIQUE PRIMARY INDEX (k), INDEX (s)¦»;
CREATE «MULTISET¦» TABLE t1«, FALLBACK¦» (` + columns + `) «PRIMARY INDEX (a), INDEX (b)¦»;
CREATE «MULTISET¦» TABLE t2 (` + columns + `«¦, UNIQUE (k) DEFERRABLE») «NO PRIMARY INDEX, UNIQUE INDEX (k)¦»;
CREATE «MULTISET¦» TABLE t3 (` + columns + `) «PRIMARY INDEX (k) PARTITION BY RANGE_N (a BETWEEN 0 AND 8 EACH 3, NO RANGE, UNKNOWN)¦»`

// Generator makes statements.
type Generator struct {
	random *rand.Rand
	// Rows holds each table's size, which the caller keeps up to date.
	Rows    [4]int
	aliases int
}

// New returns a generator for empty tables.
func New(seed int64) *Generator { return &Generator{random: rand.New(rand.NewPCG(uint64(seed), 0))} }

// Tables stay about this small, so that products do.
const fewRows, manyRows = 8, 24

// Change returns one that ends by selecting the table that it changed.
func (g *Generator) Change() (_ Statement, table int) {
	table = g.random.IntN(len(g.Rows))
	t := fmt.Sprint("t", table)
	own, other := scope{t}, scope{g.alias()}
	const (
		insert = "INSERT INTO @ VALUES (<key>, <maybe:small>, <maybe:small>, <maybe:cents>, <maybe:word>, <maybe:day>)"
		// source has one row for each key.
		source = "(SELECT k, MIN(a) AS a, MAX(b) AS b, MIN(d) AS d, MAX(s) AS s, MIN(dt) AS dt FROM <table> GROUP BY 1) #"
	)
	forms := []string{
		insert,
		"UPDATE @ SET <assignment> WHERE <condition>",
		"UPDATE @ SET k = MOD(k + <small>, 40) WHERE <condition>",
		"UPDATE @ «FROM " + source + " SET a = #.b, s = #.s¦SET a = #.b, s = #.s FROM " + source + "» WHERE @.k = #.k AND <condition>",
		"DELETE FROM @ WHERE (<condition>) AND @.a = <small>",
		"DELETE FROM @«, ¦ USING »<table> # WHERE @.k = #.a AND #.b = <small>",
		"INSERT INTO @ SELECT MOD(k + <key>, 40), b, a, d, s, dt FROM <table> # WHERE #.a = <small>",
	}
	if table == 0 {
		forms = append(forms, "MERGE INTO @ USING "+source+" ON @.k = #.k WHEN MATCHED THEN UPDATE SET d = #.d, a = @.b "+
			"WHEN NOT MATCHED THEN INSERT VALUES (#.k, #.a, #.b, #.d, #.s, #.dt)")
	}
	form := g.pick(forms...)
	if g.Rows[table] < fewRows {
		form = insert
	} else if g.Rows[table] > manyRows {
		form = "DELETE FROM @ WHERE MOD(k, 3) = MOD(<small>, 3)"
	}
	// Both dialects must get the same source.
	form = strings.NewReplacer("@", t, "#", other[0], "<table>", g.pick(without(t)...)).Replace(form)
	return Statement(g.expand(form, own, 2) + "; SELECT * FROM " + t), table
}

func without(table string) (others []string) {
	for _, t := range rules["table"] {
		if t != table {
			others = append(others, t)
		}
	}
	return others
}

// Query returns one, and whether the order of its rows is fixed.
func (g *Generator) Query() (_ Statement, ordered bool) {
	from, tables := g.from()
	fill := func(form string) string { return g.expand(strings.ReplaceAll(form, "<from>", from), tables, 2) }
	switch g.random.IntN(8) {
	case 0:
		return Statement(fill("SELECT <value>, <value>, <value> FROM <from>")), false
	case 1:
		return Statement(fill("SELECT DISTINCT <value>, <value> FROM <from>")), false
	case 2:
		return Statement(fill("SELECT <aggregate>, <aggregate>, <aggregate> FROM <from>")), false
	case 3:
		return Statement(fill("SELECT <column>, <column>, <aggregate>, <aggregate> FROM <from> GROUP BY 1, 2 <having>")), false
	case 4:
		top := fill("<small>")
		return Statement(fmt.Sprintf("SELECT «TOP %s¦» %s ORDER BY 1 DESC «¦NULLS LAST», 2 «¦NULLS FIRST» «¦LIMIT %[1]s»", top, fill("<value>, <value> FROM <from>"))), true
	case 5:
		const arm = "SELECT CAST(<int> AS INTEGER), CAST(<text> AS VARCHAR(60)) FROM "
		other, others := g.from()
		return Statement(fill(arm+"<from> <set> ") + g.expand(arm+other, others, 1)), false
	case 6:
		// Rows that tie are alike in all that is shown, so any order of them gives the same answer.
		return Statement(fill("SELECT p, q, v, <window>, <window> FROM (SELECT <int column> AS p, <column> AS q, <number> AS v FROM <from>) w")), false
	}
	return Statement(fill("WITH w (p, q) AS (SELECT <int column>, <value> FROM <from>) " +
		"«SELECT p, q FROM w QUALIFY¦SELECT p, q FROM (SELECT *,» <ranking> OVER (PARTITION BY p ORDER BY q NULLS LAST) «¦AS r FROM w) x WHERE r» <= 2")), false
}

// scope lists the aliases that can be read.
type scope []string

func (g *Generator) alias() string {
	g.aliases++
	return fmt.Sprint("x", g.aliases%1000)
}

func (g *Generator) pick(choices ...string) string { return choices[g.random.IntN(len(choices))] }

// from returns one to three tables, joined and filtered.
func (g *Generator) from() (text string, tables scope) {
	for i := range 1 + g.random.IntN(3) {
		alias := g.alias()
		source, before := g.expand("<source> "+alias, scope{"z"}, 1), tables
		tables = append(tables, alias)
		if i == 0 {
			text = source
			continue
		}
		switch kind, tie := g.pick("INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL", "CROSS"), g.tie(before, alias); {
		case kind == "CROSS":
			text += " CROSS JOIN " + source
		case kind != "FULL" && g.random.IntN(6) == 0: // PostgreSQL's FULL JOIN needs an equality
			text += fmt.Sprintf(" %s JOIN %s ON %s", kind, source, g.expand("<plain condition>", tables, 0))
		default:
			text += fmt.Sprintf(" %s JOIN %s ON %s %s", kind, source, tie, g.expand(g.pick("", "AND <plain condition>"), tables, 0))
		}
	}
	return text + g.expand(g.pick("", " WHERE <condition>", " WHERE <condition>"), tables, 3), tables
}

// tie equates a column of alias with one of others.
func (g *Generator) tie(others scope, alias string) string {
	kind := g.pick("<int column>", "<int column>", "<int column>", "<number column>", "<alias>.s", "<alias>.dt")
	return g.expand(kind, others, 0) + " = " + g.expand(kind, scope{alias}, 0)
}
