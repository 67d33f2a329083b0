package parsingengine_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"ampsim/internal/dberr"

	"pgregory.net/rapid"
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
		"SEL ? FROM t ORDER BY 1", "SEL DISTINCT ? FROM t ORDER BY 1", "SEL TOP 2 ? FROM t", "SEL i FROM t WHERE i = ? ORDER BY 1",
		"SEL ?, MIN(?), COUNT(DISTINCT ?) FROM t GROUP BY 1 ORDER BY 1", "SEL SUM(?) (DEC(38,2)) FROM t", "SEL AVG(DISTINCT ?) FROM t",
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
	t.Parallel()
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

func TestGroupsMatchAModel(t *testing.T) {
	t.Parallel()
	type pair struct {
		Key   string
		Value int
	}
	all := clusters(t, "CT t (id INT, k VARCHAR(3), v INT)")
	rapid.Check(t, func(t *rapid.T) {
		pairs := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) pair {
			return pair{rapid.StringMatching("[aAbB]{1,2} ?").Draw(t, "key"), rapid.IntRange(-4, 4).Draw(t, "value")}
		}), 0, 40).Draw(t, "rows")
		setup, groups := []string{"DEL t"}, map[string][]int{}
		for i, p := range pairs {
			setup = append(setup, fmt.Sprintf("INS t (%d, '%s', %d)", i, p.Key, p.Value))
			key := strings.ToUpper(strings.TrimSpace(p.Key))
			groups[key] = append(groups[key], p.Value)
		}
		var want []string
		for _, key := range slices.Backward(slices.Sorted(maps.Keys(groups))) {
			values, sum := groups[key], 0
			for _, v := range values {
				sum += v
			}
			slices.Sort(values)
			want = append(want, fmt.Sprintf("%s,%d,%d,%d,%d", key, len(values), sum, values[0], len(slices.Compact(slices.Clone(values)))))
		}
		spellings := map[string]bool{}
		for _, c := range all {
			c.expect(strings.Join(setup, ";"))
			got, err := c.run("SEL UPPER(TRIM(k)), COUNT(*), SUM(v), MIN(v), COUNT(DISTINCT v) FROM t GROUP BY k ORDER BY k DESC")
			if err != nil || got != strings.Join(want, "; ") {
				t.Fatalf("got %q, %v; want %q", got, err, want)
			}
			groups, _ := c.run("SEL k, MIN(k), MAX(k) FROM t GROUP BY 1 ORDER BY 1")
			ties, _ := c.run("SEL TOP 7 k, id FROM t ORDER BY v")
			spellings[groups+ties] = true
		}
		if len(spellings) > 1 {
			t.Fatalf("the answer depends on the number of AMPs: %v", spellings)
		}
	})
}
