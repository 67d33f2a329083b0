package oracle

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
)

// Outcome is what a client knows of a transaction.
type Outcome string

// What is Acknowledged happened once, what is Refused never, and what is Unknown at most once.
const (
	Acknowledged Outcome = "acknowledged"
	Refused      Outcome = "refused"
	Unknown      Outcome = "unknown"
)

// The tables: accounts (id, balance), ledger (id, payer, payee, amount) and items (batch, n, version).
const (
	Accounts       = 8
	OpeningBalance = 1000
	BatchRows      = 12
)

// Transfer moves an amount between accounts, and adds its own row to the ledger.
type Transfer struct{ ID, Payer, Payee, Amount int }

// Row returns the ledger's row.
func (t Transfer) Row() string { return fmt.Sprintf("%d,%d,%d,%d", t.ID, t.Payer, t.Payee, t.Amount) }

// Absent is the version of a batch that has no rows.
const Absent = 0

// History is what clients did and saw. It is safe for concurrent use.
type History struct {
	mu sync.Mutex
	// transfers is in the order in which they ended.
	transfers []ended
	// versions holds those that each batch may have.
	versions map[int][]int
	audits   []Audit
}

type ended struct {
	Transfer
	Outcome
}

// Audit is the tables as one transaction read them.
type Audit struct {
	// Since is the History's Now from before the reading began.
	Since                   int
	Accounts, Ledger, Items Rows
}

// Now is a logical time.
func (h *History) Now() int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.transfers)
}

// Transferred records the end of a transfer.
func (h *History) Transferred(t Transfer, outcome Outcome) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.transfers = append(h.transfers, ended{t, outcome})
}

// Changed records an attempt to give all of a batch's rows a version. None may follow an Unknown one.
func (h *History) Changed(batch, from, to int, outcome Outcome) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.versions == nil {
		h.versions = map[int][]int{}
	}
	h.versions[batch] = map[Outcome][]int{Acknowledged: {to}, Refused: {from}, Unknown: {from, to}}[outcome]
}

// Audited records a reading, which is judged once every outcome is in.
func (h *History) Audited(a Audit) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.audits = append(h.audits, a)
}

// CheckStatement judges the accounts and the items as two statements read them, outside a transaction.
func CheckStatement(accounts, items Rows) error {
	total := 0
	for _, row := range accounts {
		var id, balance int
		_, _ = fmt.Sscanf(row, "%d,%d", &id, &balance) // a bad row upsets the total
		total += balance
	}
	if len(accounts) != Accounts || total != Accounts*OpeningBalance {
		return fmt.Errorf("accounts: a query saw part of a transfer: %q", accounts)
	}
	return checkItems(items, nil)
}

// Check judges the tables as they are after all the work, and then each earlier reading.
func (h *History) Check(final Audit) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := errors.Join(h.checkAudit(final, h.versions), h.checkUnknown(final)); err != nil {
		return err
	}
	for _, a := range h.audits {
		if err := h.checkAudit(a, nil); err != nil {
			return fmt.Errorf("a reader that began after %d transfers saw %w", a.Since, err)
		}
	}
	return nil
}

// checkAudit wants every transfer that was acknowledged before the reading, and balances that match the ledger.
func (h *History) checkAudit(a Audit, versions map[int][]int) error {
	var ledger, accounts Rows
	var moved [Accounts]int
	for when, t := range h.transfers {
		if t.Outcome == Acknowledged && when < a.Since || t.Outcome != Refused && slices.Contains(a.Ledger, t.Row()) {
			ledger = append(ledger, t.Row())
			moved[t.Payer] -= t.Amount
			moved[t.Payee] += t.Amount
		}
	}
	for id, amount := range moved {
		accounts = append(accounts, fmt.Sprintf("%d,%d", id, OpeningBalance+amount))
	}
	return errors.Join(Compare("ledger", a.Ledger, ledger), Compare("accounts", a.Accounts, accounts), checkItems(a.Items, versions))
}

// checkUnknown wants a transfer to stay once anyone has seen it, though its own client never heard.
func (h *History) checkUnknown(final Audit) error {
	for _, t := range h.transfers {
		seen := func(a Audit) bool { return slices.Contains(a.Ledger, t.Row()) }
		if t.Outcome == Unknown && !seen(final) && slices.ContainsFunc(h.audits, seen) {
			return fmt.Errorf("ledger: %q was read, and then lost", t.Row())
		}
	}
	return nil
}

// checkItems wants each batch whole and of one version; and unless versions is nil, one of those.
func checkItems(items Rows, versions map[int][]int) error {
	found := map[int]int{}
	for _, row := range items {
		var batch, n, version int
		_, _ = fmt.Sscan(strings.ReplaceAll(row, ",", " "), &batch, &n, &version) // a bad row shows as wrong
		if versions == nil || versions[batch] != nil {
			found[batch] = version
		}
	}
	for batch, allowed := range versions {
		if !slices.Contains(allowed, found[batch]) {
			found[batch] = allowed[0]
		}
	}
	var want Rows
	for batch, version := range found {
		for n := 0; n < BatchRows && version != Absent; n++ {
			want = append(want, fmt.Sprintf("%d,%d,%d", batch, n, version))
		}
	}
	return Compare("items", items, want)
}
