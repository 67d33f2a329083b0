package plan

import (
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/parsing-engine/syntax"
	"fmt"
	"reflect"
	"strings"
	"testing"
)

var session = Session{User: "me", Database: "db", HashMap: catalog.HashMap{AMPs: 4}}

// oneTable is a catalog that holds db.t, and permits everything.
type oneTable struct{}

func (oneTable) Find(name catalog.Name, database string) (Entry, error) {
	if name.In(database).Key() != (catalog.Name{Database: "db", Table: "t"}).Key() {
		return Entry{}, dberr.New(dberr.NoSuchObject, "No %s.", name)
	}
	table, err := define(`CT t (a INT NOT NULL TITLE 'Key', b VARCHAR(3), d DATE, n BYTEINT DEFAULT 7 CHECK (n > 0),
		CHECK (b <> 'no')) PRIMARY INDEX (a, b)`, session)
	return Entry{Table: table}, err
}

func (oneTable) Permit(string, catalog.Rights, catalog.Name) error { return nil }
func (oneTable) Triggers(*catalog.Table) []*catalog.Object         { return nil }
func (oneTable) Children(*catalog.Table) []*catalog.Table          { return nil }
func (oneTable) Size(*catalog.Table) float64                       { return 100 }
func (oneTable) Numbered(*catalog.Table) (int64, error)            { return 0, nil }

func define(sql string, s Session) (*catalog.Table, error) {
	stmt, err := syntax.Parse(sql)
	if err != nil {
		return nil, err
	}
	table, _, err := Define(Call{Session: s}, stmt.(*syntax.CreateTable), oneTable{})
	return table, err
}

func bind(sql string) (*Program, error) {
	stmt, err := syntax.Parse(sql)
	if err != nil {
		return nil, err
	}
	return Bind(Call{Statement: stmt, Session: session}, oneTable{})
}

func mustBind(t *testing.T, sql string) *Program {
	t.Helper()
	p, err := bind(sql)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return p
}

func TestTableDefaultsE8(t *testing.T) {
	for sql, want := range map[string]string{
		"CT t (a INT, b INT)":                                            "db.t [0] unique=false multiset=false",
		"CT x.t (a INT, b INT NOT NULL PRIMARY KEY)":                     "x.t [1] unique=true multiset=false",
		"CT t (a INT NOT NULL, b INT NOT NULL, UNIQUE (B, a))":           "db.t [1 0] unique=true multiset=false",
		"CT t (a LONG VARCHAR, b TIME(2) WITH DEFAULT) NO PRIMARY INDEX": "db.t [] unique=false multiset=true",
	} {
		table, err := define(sql, session)
		if err != nil {
			t.Fatal(sql, err)
		}
		if got := fmt.Sprintf("%s %v unique=%t multiset=%t", table.Name, table.PrimaryIndex, table.Unique, table.Multiset); got != want {
			t.Errorf("%s: got %s", sql, got)
		}
	}
	table, _ := define("CT t (a CHAR, b CHAR CHARACTER SET UNICODE, c INT)", Session{DefaultLatin: true})
	if c := table.Columns; !c[0].Type.Latin || c[1].Type.Latin || c[2].Type.Latin {
		t.Errorf("with LATIN as the default: %+v", c)
	}
}

func TestStatementsPastALimitAreRefused(t *testing.T) {
	joined := "SEL 1 FROM t"
	for i := range MaxJoined {
		joined += fmt.Sprintf(", t t%d", i)
	}
	doubled := "WITH w0 AS (SEL a FROM t)"
	for i := range 40 {
		doubled += fmt.Sprintf(", w%d AS (SEL x.a FROM w%d x, w%[2]d y)", i+1, i)
	}
	for _, sql := range []string{
		"SEL " + strings.Repeat("NULLIF(", 60) + "a" + strings.Repeat(", 1)", 60) + " FROM t",
		"SEL " + strings.Repeat("NULLIF(", 12) + "a" + strings.Repeat(", 1)", 12) + " x" + strings.Repeat(", x", 100) + " FROM t",
		"SEL " + strings.Repeat("*, ", 600) + "1 FROM t",
		"SEL a FROM " + strings.Repeat("(SEL a FROM ", 1000) + "t" + strings.Repeat(") x", 1000),
		joined, doubled + " SEL * FROM w40",
	} {
		if _, err := bind(sql); dberr.CodeOf(err) != dberr.LimitExceeded {
			t.Errorf("%.70s: got %v", sql, err)
		}
	}
}

func TestLocks(t *testing.T) {
	for sql, want := range map[string]string{
		"SEL 1 FROM t": "db.t for read",
		"SEL 1 FROM t WHERE n > 0 AND ('x' = b AND a IN (1 + 1))":          "one row hash of db.t for read",
		"DEL t WHERE a = '1' AND b = 'x'":                                  "one row hash of db.t for write",
		"DEL t WHERE a = 1":                                                "db.t for write",
		"DEL t WHERE a = 1 OR b = 'x'":                                     "db.t for write",
		"DEL t WHERE a = n AND b = 'x'":                                    "db.t for write",
		"DEL t WHERE a = 1 AND b = 1":                                      "db.t for write",
		"INS t (a = 1)":                                                    "one row hash of db.t for write",
		"LOCKING ROW FOR ACCESS SEL 1 FROM t":                              "db.t for access",
		"LOCKING DATABASE db FOR ACCESS SEL 1 FROM t":                      "db.t for access",
		"LOCKING DATABASE other FOR ACCESS SEL 1 FROM t":                   "db.t for read",
		"LOCKING ROW FOR WRITE SEL 1 FROM t WHERE a = 1 AND b = 'x'":       "one row hash of db.t for write",
		"LOCKING TABLE db.t FOR READ SEL 1 FROM t WHERE a = 1 AND b = 'x'": "db.t for read",
		"LOCKING x FOR EXCLUSIVE SEL 1 FROM t x":                           "db.t for write",
		"LOCKING t FOR WRITE SEL 1":                                        "db.t for write",
	} {
		if got := lockWords(mustBind(t, sql).Locks); got != want {
			t.Errorf("%s: got %s", sql, got)
		}
	}
}

func TestResultColumns(t *testing.T) {
	q := mustBind(t, "SEL A, a x, b (TITLE ''), a + 1, CAST(d AS CHAR(8)), NULL FROM t")
	var got []string
	for _, c := range q.Columns {
		got = append(got, c.Name+"/"+c.Title+"/"+c.Type.String())
	}
	want := []string{"a/Key/INTEGER", "x/x/INTEGER", "b//VARCHAR(3)", "a + 1/a + 1/INTEGER", "d/d/CHAR(8)", "NULL/NULL/INTEGER"}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}

func FuzzBind(f *testing.F) {
	f.Add("SEL TOP 2 TRIM(LEADING 'a' FROM b) || SUBSTR(d, 1, n), AVG(DISTINCT n) FROM t WHERE b LIKE 'x' ESCAPE 'y' GROUP BY 1 ORDER BY 2")
	f.Add("SEL a FROM t x LEFT JOIN t y ON x.a = y.n WHERE EXISTS (SEL 1 FROM t WHERE n > x.a) QUALIFY RANK() OVER (ORDER BY x.b) = 1")
	f.Add("MERGE t USING (SEL a, b FROM t) s ON t.a = s.a AND t.b = s.b WHEN MATCHED THEN UPD SET n = 1 WHEN NOT MATCHED THEN INS (a, b) VALUES (s.a, s.b)")
	f.Fuzz(func(t *testing.T, sql string) {
		if _, err := bind(sql); err != nil && (dberr.CodeOf(err) == 0 || dberr.CodeOf(err) == dberr.Internal) {
			t.Fatal(err)
		}
	})
}
