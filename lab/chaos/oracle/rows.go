// Package oracle works out what a cluster should hold from the input and the clients' history alone.
// It imports nothing of ampsim, so that no bug can agree with itself.
package oracle

import (
	"fmt"
	"slices"
)

// Rows is a table, in any order: a line of comma-separated values for each row.
type Rows []string

// Compare says how got differs from want, counting repeats.
func Compare(table string, got, want Rows) error {
	surplus := map[string]int{}
	for _, row := range got {
		surplus[row]++
	}
	wanted := map[string]bool{}
	for _, row := range want {
		surplus[row]--
		wanted[row] = true
	}
	var lost, duplicated, wrong Rows
	for row, n := range surplus {
		switch {
		case n < 0:
			lost = append(lost, row)
		case n > 0 && wanted[row]:
			duplicated = append(duplicated, row)
		case n > 0:
			wrong = append(wrong, row)
		}
	}
	if found := lost.sample("lost") + duplicated.sample("duplicated") + wrong.sample("wrong"); found != "" {
		return fmt.Errorf("%s:%s", table, found)
	}
	return nil
}

func (r Rows) sample(kind string) string {
	if len(r) == 0 {
		return ""
	}
	slices.Sort(r)
	return fmt.Sprintf(" %d %s %.80q", len(r), kind, r[:min(len(r), 3)])
}
