package exec

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ampsim/internal/dberr"
	"ampsim/internal/row"
	"ampsim/internal/types"
)

var staff = []string{
	`CT t (id INT, team VARCHAR(8), pay DECIMAL(7,2), born DATE FORMAT 'DD/MM/YYYY', code CHAR(4) CASESPECIFIC DEFAULT 'z')`,
	`INS t (1, 'red', 10.50, '31/01/1990', 'a')`,
	`INS t (2, 'RED', 20, '01/03/2000', 'A')`,
	`INS t (3, 'red ', 10.5, NULL, 'ab')`,
	`INS t (id, team, born) VALUES (4, 'blue', DATE '1985-12-25')`,
	`INS t (id = 5, pay = '7.125')`,
	`INS t (6, 'Blue', 1, 1000301, 'a')`,
}

func TestExpressions(t *testing.T) {
	expectResults(t, clusters(t), map[string]string{
		"SEL 1 + 2 * 3, (1 + 2) * 3, 7 / 2, -7 / 2, -7 MOD 3, 7.0 / 2, 10 - 2 - 3, - (2 - 5), ABS(-1.50)": "7,9,3,-3,-1,3.5,5,3,1.50",
		"SEL 1 + NULL, NULL, 'a' || NULL, COALESCE(NULL, 2, 1.5), NULLIF(1, 1.0), NULLIF(1, 2)":           "?,?,?,2.0,?,1",
		"SEL ZEROIFNULL(NULL), NULLIFZERO(0.0), CAST('2' + 1 AS INT), CAST(2.9 AS INT), 2.5 (DEC(1))":     "0,?,3,2,2",
		"SEL CASE WHEN 1 = 0 THEN 1 / 0 ELSE 2 END, CASE 'a' WHEN 'b' THEN 1 WHEN 'A ' THEN 2 END":        "2,2",
		"SEL CASE WHEN NULL = NULL THEN 'y' END, CASE WHEN 1 = 1 THEN 5 ELSE 'x' END":                     "?,   5",
		"SEL 'a' (CHAR(3)) || 'b', 5 || 'x', CAST(5 AS VARCHAR(9)), 12345 (CHAR(8)), TRIM(12)":            "a  b,   5x,5, 12345,12",
		"SEL TRIM('  a '), TRIM(LEADING '0' FROM '0010'), TRIM(TRAILING FROM ' a ') || '|'":               "a,10, a|",
		"SEL SUBSTR('héllo', 2, 2), SUBSTR('abc', 0, 2), SUBSTR('abc', 9), SUBSTRING('abc' FROM 2 FOR 9)": "él,a,,bc",
		"SEL UPPER('é'), LOWER('ÉA'), CHARACTER_LENGTH('é '), CHAR_LENGTH('a' (CHAR(5))), 'a' (UC)":       "É,éa,2,5,A",
		"SEL CURRENT_DATE, DATE + 1, 1 + DATE, DATE - 60, DATE - DATE '2024-01-01', DATE / 10000":         "2024-02-29,2024-03-01,2024-03-01,2023-12-31,59,124",
		"SEL CURRENT_TIME, CURRENT_TIMESTAMP(2), TIME (INT), USER, DATABASE":                              "13:14:15+00:00,2024-02-29 13:14:15.12+00:00,131415,me,db",
		"SEL DATE (FORMAT 'DDbMMM') (CHAR(6)), '03-2020-04' (DATE, FORMAT 'MM-YYYY-DD')":                  "29 Feb,2020-03-04",
		"SEL DATE (CHAR(4), FORMAT 'YYYY'), CAST(CAST(DATE AS FORMAT 'MM') AS CHAR(2))":                   "2024,02",
		"SEL EXTRACT(MONTH FROM DATE), EXTRACT(SECOND FROM TIMESTAMP '2020-01-02 03:04:05.5')":            "2,5.500000",
		"SEL EXTRACT(TIMEZONE_HOUR FROM TIME '03:04:05-02:30'), TIME '03:04:05.25'":                       "-2,03:04:05.25",
		"SEL HASHBUCKET('12345678'XB), HASHBUCKET(), HASHROW(), HASHAMP(0), '01'XB || '02'XB":             "74565,1048575,FFFFFFFF,0,0102",
		"SEL 2 AS a, a * b, a + 1 (NAMED c), 5 b":                                                         "2,10,3,5",
	})
}

func TestConditions(t *testing.T) {
	cases := map[string]string{}
	for want, conditions := range map[string][]string{
		"true": {
			"'a' = 'A  '", "1 EQ 1.00", "'10' > 9", "1 ^= 2", "2 BETWEEN 1 AND 2 AND 1 = 1", "1 IN (NULL, 1)", "1 NOT IN (2, 3)",
			"NULL IS NULL", "1 = NULL OR 1 = 1", "1 = 1 OR 1 = 1 AND 1 = 0", "DATE = 1240229", "DATE > '2024-02-28'",
			"CURRENT_TIMESTAMP = DATE", "CURRENT_TIMESTAMP > '2024-02-29 13:14:15'", "'abcabd' LIKE '%AB_'", "'' LIKE '%%'",
			"'é' LIKE '_'", `'5%' LIKE '_\%' ESCAPE '\'`, "'ab' LIKE ANY ('x', 'a%')", "HASHROW(1, 'a') = HASHROW(1.0, 'A ')",
			"HASHBAKAMP(0) = 1 MOD (HASHAMP() + 1)",
		},
		"false": {
			"'a' (CS) = 'A'", "'a ' LIKE 'a'", "'a' (CHAR(2)) LIKE 'a'", "'a' LIKE 'A' (CS)", `'5x' LIKE '5\%' ESCAPE '\'`,
			"'ab' LIKE ALL ('x', 'a%')", "1 = NULL AND 1 = 0", "1 IS NULL", "3 NOT BETWEEN 1 AND 5",
		},
		"unknown": {"NULL = NULL", "1 NOT IN (2, NULL)", "NOT 1 = NULL", "NULL LIKE 'a'", "1 = NULL AND 1 = 1"},
	} {
		for _, c := range conditions {
			cases[fmt.Sprintf("SEL CASE WHEN %s THEN 'true' WHEN NOT (%[1]s) THEN 'false' ELSE 'unknown' END", c)] = want
		}
	}
	expectResults(t, clusters(t), cases)
}

func TestQueries(t *testing.T) {
	expectResults(t, clusters(t, staff...), map[string]string{
		"SEL * FROM t WHERE id = 5":                                                                      "5,?,7.12,?,z",
		"SEL x.*, x.id FROM db.t x WHERE 6.0 = id AND pay = 1":                                           "6,Blue,1.00,2000-03-01,a,6",
		"SEL id FROM t WHERE id = 1.5":                                                                   "",
		"SEL db.t.id FROM t WHERE id = '2' OR id = 3 ORDER BY t.id":                                      "2; 3",
		"SEL id FROM t WHERE born < '01/01/2000' ORDER BY born":                                          "4; 1",
		"SEL id FROM t WHERE code = 'a' ORDER BY 1 DESC":                                                 "6; 1",
		"SEL id FROM t ORDER BY pay, id DESC":                                                            "4; 6; 5; 3; 1; 2",
		"SEL id FROM t ORDER BY pay DESC":                                                                "2; 1; 3; 5; 6; 4",
		"SEL TOP 2 id FROM t ORDER BY pay NULLS LAST":                                                    "6; 5",
		"SEL TOP 2 id FROM t ORDER BY pay DESC NULLS FIRST":                                              "4; 2",
		"SEL TOP 2 -id AS id FROM t WHERE id > 1 ORDER BY id":                                            "-6; -5",
		"SEL TOP 3 id FROM t":                                                                            "1; 2; 3",
		"SEL TOP 0 id FROM t ORDER BY pay":                                                               "",
		"SEL pay * 2 twice FROM t WHERE twice > 30":                                                      "40.00",
		"SEL DISTINCT team FROM t ORDER BY 1 DESC":                                                       "RED; Blue; ?",
		"SEL DISTINCT code FROM t":                                                                       "A; a; ab; z",
		"SEL DISTINCT COUNT(*) FROM t GROUP BY code":                                                     "1; 2",
		"SEL COUNT(*), COUNT(pay), SUM(pay), MIN(team), MAX(team) FROM t":                                "6,5,49.12,Blue,RED",
		"SEL AVG(id) (DEC(3,2)), MAX(born), SUM(id * 1e0) (INT) FROM t":                                  "3.50,2000-03-01,21",
		"SEL COUNT(*), SUM(id), AVG(id), MIN(id), COUNT(DISTINCT id) FROM t WHERE id > 9":                "0,?,?,?,0",
		"SEL team, COUNT(*) FROM t WHERE id > 9 GROUP BY 1":                                              "",
		"SEL team, COUNT(*) n, SUM(pay) FROM t GROUP BY team HAVING n > 1 ORDER BY n":                    "Blue,2,1.00; RED,3,41.00",
		"SEL id MOD 2 + 10 FROM t GROUP BY id MOD 2 ORDER BY SUM(id) DESC":                               "10; 11",
		"SEL TOP 1 EXTRACT(YEAR FROM born) y, COUNT(*) FROM t WHERE y > 0 GROUP BY y ORDER BY 2 DESC":    "2000,2",
		"SEL COUNT(DISTINCT team), SUM(DISTINCT pay), COUNT(DISTINCT pay), COUNT(*), SUM(pay) FROM t":    "2,38.62,4,6,49.12",
		"SEL SUM(CAST(9e18 AS BIGINT) (DEC(19))) FROM t":                                                 "54000000000000000000",
		"SEL SUM(CASE WHEN id < 4 THEN 2000000000 ELSE -2000000000 END) FROM t":                          "0",
		"LOCKING ROW FOR ACCESS SEL COUNT(*) FROM t WHERE HASHAMP(HASHBUCKET(HASHROW(id))) <= HASHAMP()": "6",
		"SEL COUNT(*), MAX(1)":                                                                           "1,1",
		"SEL 1 WHERE 1 = 0":                                                                              "",
	})
}

func TestErrorsOnRows(t *testing.T) {
	all := clusters(t, staff...)
	for sql, want := range map[string]dberr.Code{
		"SEL 1 / (id - 3) FROM t":                     dberr.DivisionByZero,
		"SEL id FROM t WHERE team (INT) = 1":          dberr.BadCharacter,
		"SEL SUM(2000000000) FROM t":                  dberr.NumericOverflow,
		"SEL COUNT(*) FROM t GROUP BY id * 2e9 (INT)": dberr.NumericOverflow,
		"SEL MAX(SUBSTR(team, 1, -id)) FROM t":        dberr.BadArgument,
		"SEL id FROM t ORDER BY HASHAMP(-id)":         dberr.BadArgument,
	} {
		for _, c := range all {
			if _, err := c.run(sql); dberr.CodeOf(err) != want {
				t.Errorf("%s: got %v, want %d", sql, err, want)
			}
		}
	}
}

func TestGroupsMatchAModel(t *testing.T) {
	type pair struct {
		Key   string
		Value int
	}
	rapid.Check(t, func(t *rapid.T) {
		pairs := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) pair {
			return pair{rapid.StringMatching("[aAbB]{1,2} ?").Draw(t, "key"), rapid.IntRange(-4, 4).Draw(t, "value")}
		}), 0, 40).Draw(t, "rows")
		setup, groups := []string{"CT t (id INT, k VARCHAR(3), v INT)"}, map[string][]int{}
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
		for _, c := range clusters(t, setup...) {
			got, err := c.run("SEL UPPER(TRIM(k)), COUNT(*), SUM(v), MIN(v), COUNT(DISTINCT v) FROM t GROUP BY k ORDER BY k DESC")
			if err != nil || got != strings.Join(want, "; ") {
				t.Fatalf("got %q, %v; want %q", got, err, want)
			}
			groups, _ := c.run("SEL k, MIN(k), MAX(k) FROM t GROUP BY 1")
			ties, _ := c.run("SEL TOP 7 k, id FROM t ORDER BY v")
			spellings[groups+ties] = true
		}
		if len(spellings) > 1 {
			t.Fatalf("the answer depends on the number of AMPs: %v", spellings)
		}
	})
}

const groupQuery = "SEL team, COUNT(*), SUM(pay * 2), MAX(code) FROM t WHERE id >= 0 AND TRIM(code) NOT LIKE 'x%' GROUP BY 1"

// manyRows returns a cluster of one AMP that holds the staff so many times.
func manyRows(tb testing.TB, times int) *cluster {
	c := clusters(tb, staff...)[0]
	c.partitions[0] = slices.Repeat(c.partitions[0], times)
	return c
}

func TestRowsCostNoAllocation(t *testing.T) {
	allocations := func(c *cluster) float64 { return testing.AllocsPerRun(1, func() { _, _ = c.run(groupQuery) }) }
	if few, many := allocations(manyRows(t, 1)), allocations(manyRows(t, 2000)); many > few+500 {
		t.Errorf("%v allocations for 6 rows, and %v for 12,000", few, many)
	}
}

func BenchmarkMillionRows(b *testing.B) {
	c := manyRows(b, 0)
	for i := range int64(1e6) {
		r := types.Append(nil, c.table.Columns[0].Type, types.NewInt(i*7919%1e6))
		r = row.AppendCell(r, []byte{'a' + byte(i%9)})
		c.partitions[0] = c.partitions[0].Append(types.Append(r, c.table.Columns[2].Type, types.NewInt(i%1000)))
	}
	for name, sql := range map[string]string{
		"count":    "SEL COUNT(*) FROM t",
		"group":    "SEL team, COUNT(*), SUM(pay) FROM t GROUP BY 1",
		"top":      "SEL TOP 10 * FROM t ORDER BY id DESC",
		"distinct": "SEL COUNT(DISTINCT id) FROM t",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := c.run(sql); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
