package oracle

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func wantError(t *testing.T, name string, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("%s: got %v, want %q", name, err, want)
	}
}

func TestCompare(t *testing.T) {
	want := Rows{"a", "b", "b"}
	for got, problem := range map[string]string{"bab": "", "ab": "1 lost", "aabb": "1 duplicated", "abbc": "1 wrong"} {
		wantError(t, got, Compare("t", strings.Split(got, ""), want), problem)
	}
}

func TestExpect(t *testing.T) {
	const input = "1|5|2026-01-01|a\n1|5|2026-01-01|a\n1||2026-01-01|b\n2|5|2026-02-30|c\n3|5\n"
	first, clash := "1,5,2026-01-01,a", "1,,2026-01-01,b"
	for index, want := range map[Index][2]Rows{UPI: {{first}, {clash}}, NUPI: {{first, clash}}, NoPI: {{first, first, clash}}} {
		l := Expect(input, index)
		if !slices.Equal(l.Table, want[0]) || !slices.Equal(l.Violations, want[1]) || len(l.Errors) != 1 || !strings.HasPrefix(l.Errors[0], "in_placed,00010032") {
			t.Errorf("%s: got %+v", index, l)
		}
	}
	log := "Total Records Read = 5\nTotal Error Table 1 = 1\nTotal Error Table 2 = 1\nTotal Inserts Applied = 1\nTotal Malformed Records Skipped = 1\n"
	wantError(t, "whole log", Expect(input, UPI).CheckLog(log+"Total Duplicate Rows = 1"), "")
	wantError(t, "short log", Expect(input, UPI).CheckLog(log), "Duplicate Rows is 0")
}

// after returns the tables as they are after some transfers.
func after(since int, transfers ...Transfer) Audit {
	a := Audit{Since: since}
	for id := range Accounts {
		balance := OpeningBalance
		for _, t := range transfers {
			balance += map[int]int{t.Payer: -t.Amount, t.Payee: t.Amount}[id]
		}
		a.Accounts = append(a.Accounts, fmt.Sprintf("%d,%d", id, balance))
	}
	for _, t := range transfers {
		a.Ledger = append(a.Ledger, t.Row())
	}
	return a
}

func TestHistory(t *testing.T) {
	done, refused, unknown := Transfer{1, 0, 1, 10}, Transfer{2, 1, 2, 20}, Transfer{3, 2, 3, 30}
	torn := after(3, done)
	torn.Accounts = after(3, done, unknown).Accounts
	for name, c := range map[string]struct {
		earlier, final Audit
		want           string
	}{
		"unknown never happened":  {after(0), after(3, done), ""},
		"unknown happened":        {after(0, done), after(3, done, unknown), ""},
		"acknowledged is missing": {after(0), after(3), "ledger: 1 lost"},
		"refused happened":        {after(0), after(3, done, refused), "ledger: 1 wrong"},
		"twice":                   {after(0), after(3, done, done), "ledger: 1 duplicated"},
		"half a transaction":      {after(0), torn, "accounts: 2 lost"},
		"stale reading":           {after(1), after(3, done), "a reader that began after 1"},
		"seen and then lost":      {after(1, done, unknown), after(3, done), "was read, and then lost"},
	} {
		var h History
		h.Transferred(done, Acknowledged)
		h.Transferred(refused, Refused)
		h.Transferred(unknown, Unknown)
		h.Audited(c.earlier)
		wantError(t, name, h.Check(c.final), c.want)
	}
}

func TestBatchesAreWhole(t *testing.T) {
	var items Rows
	for n := range BatchRows {
		items = append(items, fmt.Sprintf("7,%d,1", n))
	}
	accounts := after(0).Accounts
	wantError(t, "whole", CheckStatement(accounts, items), "")
	wantError(t, "part", CheckStatement(accounts, items[1:]), "1 lost")
	wantError(t, "two versions", CheckStatement(accounts, append(Rows{"7,0,2"}, items[1:]...)), "1 wrong")
	wantError(t, "money in flight", CheckStatement(append(Rows{"0,990"}, accounts[1:]...), items), "part of a transfer")

	var h History
	h.Changed(7, 1, 2, Acknowledged)
	wantError(t, "lost update", h.Check(Audit{Accounts: accounts, Items: items}), "12 lost")
}
