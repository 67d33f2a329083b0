package plan

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/record"
	"ampsim/internal/row"
	"ampsim/internal/types"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/syntax"
)

var session = Session{User: "me", Database: "db", HashMap: catalog.HashMap{AMPs: 4}}

// oneTable is a catalog that holds db.t.
type oneTable struct{}

func (oneTable) Table(name catalog.Name) (*catalog.Table, error) {
	if name.Key() != (catalog.Name{Database: "db", Table: "t"}).Key() {
		return nil, dberr.New(dberr.NoSuchObject, "No %s.", name)
	}
	p, err := bind(`CT t (a INT NOT NULL TITLE 'Key', b VARCHAR(3), d DATE, n BYTEINT DEFAULT 7 CHECK (n > 0),
		CHECK (b <> 'no')) PRIMARY INDEX (a, b)`)
	if err != nil {
		return nil, err
	}
	return &p.(*CreateTable).Table, nil
}

func bind(sql string) (Plan, error) {
	stmt, err := syntax.Parse(sql)
	if err != nil {
		return nil, err
	}
	return Bind(stmt, oneTable{}, session)
}

func mustBind[P Plan](t *testing.T, sql string) P {
	t.Helper()
	p, err := bind(sql)
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return p.(P)
}

func TestTableDefaultsE8(t *testing.T) {
	for sql, want := range map[string]string{
		"CT t (a INT, b INT)": "db.t [0] unique=false multiset=false fallback=false stated=false",
		"CT x.t, FALLBACK (a INT, b INT NOT NULL PRIMARY KEY)":                    "x.t [1] unique=true multiset=false fallback=true stated=true",
		"CT t, NO FALLBACK (a INT NOT NULL, b INT NOT NULL, UNIQUE (B, a))":       "db.t [1 0] unique=true multiset=false fallback=false stated=true",
		"CT t (a LONG VARCHAR, b TIME(2) WITH DEFAULT) NO PRIMARY INDEX":          "db.t [] unique=false multiset=true fallback=false stated=false",
		"CT t (a TIMESTAMP(0) DEFAULT CURRENT_TIMESTAMP(0), b BYTE WITH DEFAULT)": "db.t [0] unique=false multiset=false fallback=false stated=false",
	} {
		p := mustBind[*CreateTable](t, sql)
		got := fmt.Sprintf("%s %v unique=%t multiset=%t fallback=%t stated=%t",
			p.Table.Name, p.Table.PrimaryIndex, p.Table.Unique, p.Table.Multiset, p.Table.Fallback, p.FallbackStated)
		if got != want {
			t.Errorf("%s: got %s", sql, got)
		}
	}
	stmt, _ := syntax.Parse("CT t (a CHAR, b CHAR CHARACTER SET UNICODE, c INT)")
	p, _ := Bind(stmt, nil, Session{DefaultLatin: true})
	if c := p.(*CreateTable).Table.Columns; !c[0].Type.Latin || c[1].Type.Latin || c[2].Type.Latin {
		t.Errorf("with LATIN as the default: %+v", c)
	}
}

var refusals = map[dberr.Code][]string{
	dberr.NoSuchObject:       {"SEL * FROM u", "DEL x.t", "LOCKING u FOR ACCESS SEL 1", "INS u SEL 1", "INS t SEL * FROM u"},
	dberr.NoSuchColumn:       {"UPD t SET z = 1", "UPD t SET a = z", "INS t (a) SEL z FROM t", "SEL z FROM t", "SEL *", "SEL x + 1 AS x", "INS t (z) VALUES (1)", "INS t (a = b)", "CT u (a INT) PRIMARY INDEX (z)", "CT u (a INT, CHECK (z = 1))"},
	dberr.ColumnRepeated:     {"CT u (a INT, A INT)", "INS t (a = 1, a = 2)", "UPD t SET a = 1, A = 2"},
	dberr.NullableKey:        {"CT u (a INT PRIMARY KEY)"},
	dberr.BadFormat:          {"CT u (a DATE FORMAT 'QQ')", "SEL d (FORMAT 'QQ') FROM t"},
	dberr.BadCharacter:       {"CT u (a INT DEFAULT 'x')", "INS t (a = 'x')"},
	dberr.InvalidDate:        {"SEL DATE '2023-02-29'"},
	dberr.NumericOverflow:    {"INS t (a = 1, n = 128)"},
	dberr.TooFewValues:       {"INS t (1, 2)", "INS t SEL a FROM t"},
	dberr.TooManyValues:      {"INS t (a) VALUES (1, 2)", "INS t (a) SEL * FROM t"},
	dberr.NullInNotNull:      {"INS t (a = NULL)"},
	dberr.MissingValue:       {"INS t (b = 'x')", "INS t DEFAULT VALUES", "INS t (b) SEL b FROM t", "UPD t SET a = DEFAULT"},
	dberr.CheckViolation:     {"INS t (a = 1, n = 0)", "INS t (a = 1, b = 'NO')"},
	dberr.NotGrouped:         {"SEL a, COUNT(*) FROM t", "SEL a FROM t GROUP BY a + 1", "SEL b FROM t GROUP BY b ORDER BY a", "SEL 1 FROM t HAVING a = 1"},
	dberr.MisplacedAggregate: {"SEL a FROM t WHERE SUM(a) > 1", "SEL SUM(MAX(a)) FROM t", "SEL COUNT(*) FROM t GROUP BY 1", "INS t (a = MAX(1))", "UPD t SET a = MAX(a)"},
	dberr.BadPosition:        {"SEL a FROM t ORDER BY 2", "SEL a FROM t GROUP BY 0"},
	dberr.NotSelected:        {"SEL DISTINCT a FROM t ORDER BY b"},
	dberr.TypeMismatch:       {"SEL COALESCE(d, 'x') FROM t"},
	dberr.InvalidOperation:   {"SEL 1 FROM t WHERE a LIKE '1'", "SEL 1 WHERE '00'XB = 0", "SEL EXTRACT(HOUR FROM DATE)", "SEL CURRENT_TIME + 1"},
	dberr.NotSupported:       {"LOCKING t FOR WRITE SEL 1", "LOCKING DATABASE db FOR READ SEL 1 FROM t", "SEL SQRT(4)", "SEL u.a FROM t", "CT u (a INT NOT NULL UNIQUE, b INT) PRIMARY INDEX (b)"},
	dberr.Syntax: {
		"SEL 1 = 1", "SEL 1 WHERE 1", "SEL ABS(1, 2)", "SEL ABS(DISTINCT 1)", "SEL IFNULL(1, 2)", "INS t.*", "INS t (a = :a)",
		"CREATE SET TABLE u (a INT) NO PRIMARY INDEX", "CT u (a INT CHECK (b > 0), b INT)",
	},
	dberr.LimitExceeded: {
		"SEL " + strings.Repeat("NULLIF(", 60) + "a" + strings.Repeat(", 1)", 60) + " FROM t",
		"SEL " + strings.Repeat("NULLIF(", 12) + "a" + strings.Repeat(", 1)", 12) + " x" + strings.Repeat(", x", 100) + " FROM t",
		"SEL " + strings.Repeat("*, ", 600) + "1 FROM t",
	},
}

func TestRefusals(t *testing.T) {
	for want, statements := range refusals {
		for _, sql := range statements {
			if p, err := bind(sql); p != nil || dberr.CodeOf(err) != want {
				t.Errorf("%.70s: got %v, want %d", sql, err, want)
			}
		}
	}
}

func TestHashNeedsTheWholePrimaryIndex(t *testing.T) {
	for where, want := range map[string]bool{
		"a = 1 AND b = 'x'": true, "n > 0 AND ('x' = b AND a IN (1 + 1))": true, "a = '1' AND b = 'x'": true,
		"a = 1": false, "a = 1 OR b = 'x'": false, "a = n AND b = 'x'": false, "a = 1 AND b = 1": false, "NOT (a = 1 AND b = 'x')": false,
	} {
		if got := mustBind[*Delete](t, "DEL t WHERE "+where).Hash != nil; got != want {
			t.Errorf("%s: got %t", where, got)
		}
	}
}

func TestDeletePredicate(t *testing.T) {
	r := mustBind[*Insert](t, "INS t (a = 1, b = 'abcd')").Row
	for sql, want := range map[string]bool{"DEL t": true, "DEL t WHERE b = 'ABC' AND n = 7": true, "DEL t WHERE d < DATE": false} {
		holds, _ := expr.Predicate(mustBind[*Delete](t, sql).Where)
		if got, err := holds(r); got != want || err != nil {
			t.Errorf("%s: got %t, %v", sql, got, err)
		}
	}
}

func TestResultColumns(t *testing.T) {
	q := mustBind[*Query](t, "SEL A, a x, b (TITLE ''), a + 1, CAST(d AS CHAR(8)), NULL FROM t")
	var got []string
	for _, c := range q.Columns {
		got = append(got, c.Name+"/"+c.Title+"/"+c.Type.String())
	}
	want := []string{"a/Key/INTEGER", "x/x/INTEGER", "b//VARCHAR(3)", "a + 1/a + 1/INTEGER", "d/d/CHAR(8)", "NULL/NULL/INTEGER"}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestLocks(t *testing.T) {
	type locks struct{ access, write, whole bool }
	for modifiers, want := range map[string]locks{
		"":                                  {},
		"LOCKING ROW FOR ACCESS":            {access: true},
		"LOCKING DATABASE db FOR ACCESS":    {access: true},
		"LOCKING DATABASE other FOR ACCESS": {},
		"LOCKING ROW FOR WRITE":             {write: true},
		"LOCKING TABLE db.t FOR READ":       {whole: true},
		"LOCKING x FOR EXCLUSIVE":           {write: true, whole: true},
		"LOCK ROW WRITE LOCK ROW ACCESS":    {write: true},
	} {
		q := mustBind[*Query](t, modifiers+" SEL 1 FROM t x")
		if got := (locks{q.Access, q.ForWrite, q.WholeTable}); got != want {
			t.Errorf("%s: got %+v", modifiers, got)
		}
	}
}

func bindLoad(sql string) (*Load, error) {
	var layout record.Layout
	for _, name := range []string{"f", "g", "h", "i"} {
		layout.Fields = append(layout.Fields, record.Field{Name: name, Type: types.Type{Kind: types.VarChar, Length: 20}})
	}
	stmt, err := syntax.Parse(sql)
	if err != nil {
		return nil, err
	}
	table, _ := oneTable{}.Table(catalog.Name{Database: "db", Table: "t"})
	return BindLoad(stmt.(*syntax.Insert), table, layout, session)
}

func TestLoadTargets(t *testing.T) {
	null := record.Target{Field: record.NoField, Constant: row.AppendNull(nil)}
	seven := record.Target{Field: record.NoField, Constant: row.AppendCell(nil, []byte{7})}
	x := record.Target{Field: record.NoField, Constant: row.AppendCell(nil, []byte("x"))}
	for sql, want := range map[string][]record.Target{
		"INS t.*": {{Field: 0}, {Field: 1}, {Field: 2}, {Field: 3}},
		"INS t (d, a) VALUES (:F (FORMAT 'YYYYMMDD'), :i)":    {{Field: 3}, null, {Format: "YYYYMMDD"}, seven},
		"INS t (:g (DATE, FORMAT 'YYYYMMDD'), 'x', NULL, :h)": {{Field: 1, Via: &types.Type{Kind: types.Date, Format: "YYYYMMDD"}}, x, null, {Field: 2}},
	} {
		if load, err := bindLoad(sql); err != nil || !reflect.DeepEqual(load.Targets, want) {
			t.Errorf("%s: got %+v, %v", sql, load, err)
		}
	}
	for sql, want := range map[string]dberr.Code{
		"INS t (a = :z)": dberr.NoSuchColumn, "INS t (a = :f + 1)": dberr.Syntax, "INS t (a = TRIM(:f))": dberr.Syntax,
		"INS t (b = :f)": dberr.MissingValue, "INS t (:f)": dberr.TooFewValues, "INS t (a = :f, d = :g (FORMAT 'QQ'))": dberr.BadFormat,
	} {
		if _, err := bindLoad(sql); dberr.CodeOf(err) != want {
			t.Errorf("%s: got %v, want %d", sql, err, want)
		}
	}
}

func TestLoadChecksSurviveTheWire(t *testing.T) {
	sent, _ := bindLoad("INS t.*")
	encoded, _ := msgpack.Marshal(sent)
	var load Load
	if err := msgpack.Unmarshal(encoded, &load); err != nil || !reflect.DeepEqual(&load, sent) {
		t.Fatalf("got %+v, %v", load, err)
	}
	passes, _ := load.Checks.Compile()
	for want, r := range map[string]row.Row{"": {0, 0, 0, 0}, "b": {0, 3, 'n', 'o'}, "n": {0, 0, 0, 2, 0}} {
		if column, ok := passes(r); column != want || ok != (want == "") {
			t.Errorf("%v: got %q, %t", r, column, ok)
		}
	}
}

func FuzzBind(f *testing.F) {
	for _, statements := range refusals {
		for _, sql := range statements {
			f.Add(sql[:min(len(sql), 200)])
		}
	}
	f.Add("SEL TOP 2 TRIM(LEADING 'a' FROM b) || SUBSTR(d, 1, n), AVG(DISTINCT n) FROM t WHERE b LIKE 'x' ESCAPE 'y' GROUP BY 1 ORDER BY 2")
	f.Fuzz(func(t *testing.T, sql string) {
		if _, err := bind(sql); err != nil && (dberr.CodeOf(err) == 0 || dberr.CodeOf(err) == dberr.Internal) {
			t.Fatal(err)
		}
	})
}
