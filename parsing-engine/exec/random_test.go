package exec

import (
	"math/rand/v2"
	"strings"
	"testing"

	"ampsim/internal/dberr"
)

var (
	leaves = strings.Fields("i g d n f c v b dt tm ts NULL 0 -3 2.5 1e0 '' 'a%' '1' '00'XB DATE CURRENT_TIME")
	forms  = []string{
		"(? + ?)", "(? - ?)", "(? * ?)", "(? / ?)", "(? MOD ?)", "(- ?)", "(? || ?)", "ABS(?)", "COALESCE(?, ?)", "NULLIF(?, ?)",
		"ZEROIFNULL(?)", "TRIM(?)", "TRIM(? FROM ?)", "SUBSTR(?, ?, ?)", "UPPER(?)", "CHARS(?)", "EXTRACT(DAY FROM ?)",
		"EXTRACT(SECOND FROM ?)", "HASHROW(?, ?)", "HASHBUCKET(?)", "CAST(? AS CHAR(12))", "CAST(? AS NUMBER)", "(? (DATE))",
		"(? (FORMAT '99'))", "(? (CS))", "CASE WHEN ? < ? THEN ? ELSE ? END", "CASE WHEN ? LIKE ? THEN ? END",
	}
	queries = []string{
		"SEL ? FROM t ORDER BY 1", "SEL DISTINCT ? FROM t", "SEL TOP 2 ? FROM t", "SEL i FROM t WHERE i = ? ORDER BY 1",
		"SEL ?, MIN(?), COUNT(DISTINCT ?) FROM t GROUP BY 1", "SEL SUM(?) (DEC(38,2)) FROM t", "SEL AVG(DISTINCT ?) FROM t",
	}
)

// fill replaces each ? with a random expression.
func fill(random *rand.Rand, form string, depth int) string {
	for strings.Contains(form, "?") {
		part := leaves[random.IntN(len(leaves))]
		if random.IntN(3) < depth {
			part = fill(random, forms[random.IntN(len(forms))], depth-1)
		}
		form = strings.Replace(form, "?", part, 1)
	}
	return form
}

func TestAnyMixOfTypesGivesOneAnswerOrIsRefused(t *testing.T) {
	all := clusters(t,
		`CT t (i INT, g BIGINT, d DEC(20,3), n NUMBER, f FLOAT, c CHAR(3), v VARCHAR(5) CS, b BYTE(2), dt DATE, tm TIME(0),
			ts TIMESTAMP(2) WITH TIME ZONE)`,
		"INS t (1, 2, 3.5, 0.25, 4, '1', '2 ', '01'XB, DATE, TIME '01:02:03', TIMESTAMP '2020-01-01 01:00:00+01:00')",
		"INS t (-3, 9000000000, -1, 100, 0.5, '', '1', '0102'XB, DATE - 9, TIME '23:00:00', TIMESTAMP '2020-01-01 00:00:00+00:00')",
		"INS t (i = 0)")
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		sql := fill(random, queries[random.IntN(len(queries))], 2)
		want, wantErr := all[0].run(sql)
		got, err := all[2].run(sql)
		code := dberr.CodeOf(err)
		if (err == nil) != (wantErr == nil) || err == nil && got != want || err != nil && (code == 0 || code == dberr.Internal) {
			t.Errorf("%s: %q, %v on 8 AMPs; %q, %v on one", sql, got, err, want, wantErr)
		}
	}
}
