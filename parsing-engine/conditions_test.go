package parsingengine_test

import (
	"fmt"
	"testing"
)

func TestConditions(t *testing.T) {
	c := start(t, 2, 1<<20)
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
		for _, condition := range conditions {
			c.expect(fmt.Sprintf("SEL CASE WHEN %s THEN 'true' WHEN NOT (%[1]s) THEN 'false' ELSE 'unknown' END", condition), "= "+want)
		}
	}
}
