package syntax

import (
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/types"
	"ampsim/parsing-engine/scan"
)

func TestTrees(t *testing.T) {
	table, a, b := catalog.Name{Table: "t"}, &Field{Name: "a"}, &Field{Name: "b"}
	date := DataType{Kind: types.Date, Format: "x"}
	for text, want := range map[string]Statement{
		"CREATE USER u FROM o AS PERM = 1e9 BYTES, SPOOL = 2 * 1e6 PASSWORD = \"p;w\", DEFAULT DATABASE = d, FALLBACK PROTECTION, NO BEFORE JOURNAL, DUAL AFTER JOURNAL, ACCOUNT = ('a', 'b');": &CreateDatabase{
			Name: "u", Kind: catalog.UserKind, Owner: "o", Perm: new(int64(1e9)), Fallback: new(true), Password: new("p;w"), DefaultDatabase: new("d"),
		},
		"modify database d as permanent = 20*1.5E3": &ModifyDatabase{Name: "d", Kind: catalog.DatabaseKind, Perm: new(int64(30000))},
		"DROP USER u":             &DropDatabase{Name: "u"},
		`DROP TABLE d."my table"`: &Drop{Kind: catalog.TableKind, Name: catalog.Name{Database: "d", Table: "my table"}},
		"DATABASE d":              &UseDatabase{Name: "d"},
		"SET QUERY_BAND = 'a=b;' UPDATE FOR SESSION":  &SetQueryBand{Band: "a=b;", Update: true},
		"BEGIN TRANSACTION":                           &Begin{},
		"bt":                                          &Begin{},
		"END TRANSACTION":                             &End{},
		"ET":                                          &End{},
		"ROLLBACK WORK":                               &Rollback{},
		"ABORT":                                       &Rollback{},
		"UPD t AS u SET x = :a, y = DEFAULT ALL":      &Update{Table: TableRef{Name: table, Alias: "u"}, Set: Assignments{[]string{"x", "y"}, []Expr{a, nil}}},
		"LOCK ROW WRITE DEL t":                        &Locked{Locks: []Lock{{Severity: ForWrite}}, Statement: &Delete{Table: TableRef{Name: table}}},
		"INS t (x) (SEL :a)":                          &InsertSelect{Table: table, Columns: []string{"x"}, Query: &Select{Items: []SelectItem{{Expr: a, Text: ":a"}}}},
		"DEL t ALL":                                   &Delete{Table: TableRef{Name: table}},
		"INS t (:a, :b)":                              &Insert{Table: table, Values: []Expr{a, b}},
		"INSERT INTO t VALUES (:a,, :b)":              &Insert{Table: table, Values: []Expr{a, nil, b}},
		"INSERT t (x, y) VALUES (:a, :b)":             &Insert{Table: table, Columns: []string{"x", "y"}, Values: []Expr{a, b}},
		"INSERT t (x = :a, y = :b)":                   &Insert{Table: table, Columns: []string{"x", "y"}, Values: []Expr{a, b}},
		"INSERT t.*":                                  &Insert{Table: table, AllFields: true},
		"INSERT d.t.*":                                &Insert{Table: table.In("d"), AllFields: true},
		"INSERT t (:a (DATE, FORMAT 'x'))":            &Insert{Table: table, Values: []Expr{&Cast{Value: a, To: date, Teradata: true}}},
		"INSERT t (:a (FORMAT 'x', DATE))":            &Insert{Table: table, Values: []Expr{&Cast{Value: a, To: date, Teradata: true}}},
		"INSERT t (CAST(:a AS DATE FORMAT 'x'))":      &Insert{Table: table, Values: []Expr{&Cast{Value: a, To: date}}},
		"INSERT t ('FF'XI1, '4142'XC, '00ff'XB, -1.)": &Insert{Table: table, Values: []Expr{&Literal{Kind: types.ByteInt, Text: "-1"}, &Literal{Kind: types.VarChar, Text: "AB"}, &Literal{Kind: types.VarByte, Text: "\x00\xff"}, number("-1.")}},
		`CREATE MULTISET TABLE t, NO FALLBACK, NO BEFORE JOURNAL, CHECKSUM = DEFAULT, DEFAULT MERGEBLOCKRATIO, MAP = TD_MAP1 (
			a VARCHAR (08) CHARACTER SET LATIN NOT CASESPECIFIC NOT NULL TITLE 'A' COMPRESS ('x', NULL),
			b DEC(9,2) COMPRESS DEFAULT -1.5 CHECK (b < 9), c INT COMPRESS 0 NOT NULL UNIQUE, CONSTRAINT k CHECK (a <> ''))
			UNIQUE PRIMARY INDEX pi (a, b)`: &CreateTable{
			Name: table, Multiset: true, Fallback: new(false),
			Columns: []ColumnDef{
				{Name: "a", Type: DataType{Type: types.Type{Kind: types.VarChar, Length: 8, Latin: true}, HasCharset: true, HasCase: true}, NotNull: true, Title: "A"},
				{Name: "b", Type: DataType{Type: types.Type{Kind: types.Decimal, Precision: 9, Scale: 2}}, Default: "-1.5"},
				{Name: "c", Type: DataType{Type: types.Type{Kind: types.Integer}}, NotNull: true},
			},
			Checks:       []catalog.Check{{Condition: "b < 9", Column: "b"}, {Name: "k", Condition: "a <> ''"}},
			Keys:         []Index{{Columns: []string{"c"}, Unique: true}},
			PrimaryIndex: &Index{Name: "pi", Columns: []string{"a", "b"}, Unique: true},
		},
	} {
		if got, err := Parse(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s\n got %+v, %v\nwant %+v", text, got, err, want)
		}
	}
}

// refusals gives, for each error, the statements that raise it and a part of the message.
var refusals = map[dberr.Code]map[string]string{
	dberr.Syntax: {
		"INSERT t VALUES (1), (2)":                         "one row",
		"SELECT a FROM t\n LIMIT 1":                        "line 2, column 2: Teradata has no LIMIT",
		"SELECT a FROM t WHERE a != 1":                     "write <>",
		"SELECT DISTINCT TOP 1 a FROM t":                   "TOP cannot",
		"SELECT a, FROM t":                                 "reserved word FROM",
		"SELECT a AS year FROM t":                          "reserved word YEAR",
		"SELECT a::INT":                                    `found ":"`,
		"CT t (date DATE)":                                 "reserved word DATE",
		"CT t (a TEXT)":                                    "a data type",
		"CT t (a VARCHAR)":                                 "a length",
		"CT t (a DECIMAL(39))":                             "1 to 38",
		"CT t (a INT CASESPECIFIC)":                        "only a character type",
		"CT t (a INT DEFAULT 1 + 1)":                       `found "+"`,
		"CT t (a INT) PRIMARY INDEX (a), NO PRIMARY INDEX": "only one",
		"CREATE TABLE IF NOT EXISTS t (a INT)":             "no IF NOT EXISTS",
		"DROP TABLE IF EXISTS t":                           "no IF EXISTS",
		"DROP TABLE " + strings.Repeat("x", 129):           "1 to 128",
		"CREATE DATABASE d AS SPOOL = 1":                   "needs PERM",
		"CREATE DATABASE d AS PERM = 1e99":                 "too large",
		"CREATE USER u AS PERM = 1":                        "needs a PASSWORD",
		"COMMIT WORK":                                      "end a transaction with ET",
		"UPDATE t SET a = 1, WHERE a = 2":                  "reserved word WHERE",
		"INSERT t (SEL 1":                                  `")"`,
		"TRUNCATE TABLE t":                                 "no TRUNCATE",
		"":                                                 "an SQL statement",
	},
	dberr.NotSupported: {
		"LOCKING t FOR WRITE NOWAIT SELECT 1": "NOWAIT",
		"BEGIN LOGGING":                       "BEGIN LOGGING",
		"CREATE HASH INDEX h (a) ON t":        "HASH INDEX",
		"CT t (a JSON)":                       "JSON",
		"SEL a FROM t GROUP BY CUBE (a)":      "CUBE",
	},
	dberr.LimitExceeded: {
		"SELECT " + strings.Repeat("(", 1e5):                     "Nesting",
		"SELECT " + strings.Repeat("- ", 1e3) + "a":              "Nesting",
		"SELECT 1" + strings.Repeat("+1", 1e3):                   "Nesting",
		"SELECT 1" + strings.Repeat("(INT)", 1e3):                "Nesting",
		"SELECT 1 WHERE " + strings.Repeat("NOT ", 1e3):          "Nesting",
		"SELECT '" + strings.Repeat("x", MaxStatementSize) + "'": "longer",
	},
}

func TestRefusalsE4(t *testing.T) {
	for code, cases := range refusals {
		for text, want := range cases {
			stmt, err := Parse(text)
			if stmt != nil || dberr.CodeOf(err) != code || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "line ") {
				t.Errorf("%.60s: got %v, want %d with %q", text, err, code, want)
			}
		}
	}
}

func TestPasswordsStayHidden(t *testing.T) {
	for _, text := range []string{
		"CREATE USER u AS PASSWORD = hunter2, PERM = x",
		"CREATE USER u AS PERM = 1, PASSWORD hunter2",
		"CREATE USER u AS PERM = 1, PASSWORD = 'hunter2'",
		"CREATE USER u AS PERM = 1, PASSWORD = a-hunter2",
		`CREATE USER u AS PERM = 1, PASSWORD = "a,hunter2`,
		"CREATE DATABASE u AS PERM = 1, PASSWORD =\n/* c */ hunter2",
		"CREAT USER u AS PASSWORD = hunter2",
		"MODIFY USER u AS PASSWORD = hunter2, x",
	} {
		if _, err := Parse(text); err == nil || strings.Contains(err.Error()+Redact(text), "hunter2") {
			t.Errorf("%s: got %v and %s", text, err, Redact(text))
		}
	}
	if text := "SELECT 'password = x'"; Redact(text) != text {
		t.Errorf("masked %s", Redact(text))
	}
}

func TestNextGoesOnAfterARefusal(t *testing.T) {
	s := scan.New("-- c\nSEL ';' ;;\n  CALL p(';');\r\nDROP\r\nTABLE t")
	for _, want := range []struct {
		text         string
		line, column int
		code         dberr.Code
	}{{"SEL ';'", 2, 1, 0}, {"CALL p(';')", 3, 3, dberr.NotSupported}, {"DROP\nTABLE t", 4, 1, 0}} {
		got, err := Next(s)
		if got.Text != want.text || got.Pos.Line != want.line || got.Pos.Column != want.column || dberr.CodeOf(err) != want.code {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
	if _, err := Next(s); !errors.Is(err, io.EOF) {
		t.Errorf("got %v at the end", err)
	}
}

func TestPartsOnASharedScanner(t *testing.T) {
	s := scan.New("TIMESTAMP(0) WITH TIME ZONE FORMAT 'x', d.t u\n.LOGOFF 'stray")
	got, _ := ParseType(s)
	s.Expect(",")
	first, _ := ParseName(s)
	second, err := ParseName(s)
	want := types.Type{Kind: types.Timestamp, WithZone: true, Format: "x"}
	if got.Type != want || first.String() != "d.t" || second.String() != "u" || err != nil || !s.Accept(". LOGOFF") {
		t.Errorf("got %+v, %s, %s, %v", got, first, second, err)
	}
}

func FuzzParse(f *testing.F) {
	for _, cases := range refusals {
		for text := range cases {
			f.Add(text[:min(len(text), 200)])
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		if stmt, err := Parse(text); (stmt == nil) == (err == nil) || err != nil && dberr.CodeOf(err) == 0 {
			t.Fatalf("got %v and %v", stmt, err)
		}
		s := scan.New(text)
		for range len(text) + 1 {
			if _, err := Next(s); errors.Is(err, io.EOF) {
				return
			}
		}
		t.Fatal("Next makes no progress")
	})
}
