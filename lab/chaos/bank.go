package chaos

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"ampsim/internal/dberr"
	"ampsim/lab/chaos/oracle"
	"ampsim/loaders/query"
	"ampsim/loaders/session"
)

// bank is concurrent sessions: tellers who move money in BT … ET, a clerk whose single statements
// each change rows on every AMP, and a reader.
type bank struct {
	run     *run
	history oracle.History
	lastID  atomic.Int64
	// hangUp ends the sessions of the moment, as their clients' death would.
	hangUp atomic.Pointer[context.CancelFunc]
}

const tellers = 3

// constraints has the ledger move the money itself.
const constraints = `CREATE INDEX (balance) ON chaos.accounts;
	CREATE UNIQUE INDEX (payer, id) ON chaos.ledger;
	CREATE UNIQUE INDEX (batch, n) ON chaos.items;
	CREATE INDEX (version) ON chaos.items;
	ALTER TABLE chaos.ledger ADD FOREIGN KEY (payee) REFERENCES chaos.accounts (id);
	ALTER TABLE chaos.items ADD FOREIGN KEY (n) REFERENCES chaos.numbers (n);
	CREATE TRIGGER chaos.pay AFTER INSERT ON chaos.ledger REFERENCING NEW AS t FOR EACH ROW (
		UPDATE chaos.accounts SET balance = balance - t.amount WHERE id = t.payer;
		UPDATE chaos.accounts SET balance = balance + t.amount WHERE id = t.payee;);`

func newBank(ctx context.Context, r *run) (*bank, error) {
	// With version in the primary index, an UPDATE moves rows between AMPs.
	statements := []string{fmt.Sprintf(`CREATE TABLE chaos.accounts, %s (id INTEGER NOT NULL, balance INTEGER) UNIQUE PRIMARY INDEX (id);
		CREATE MULTISET TABLE chaos.ledger, %[1]s (id INTEGER, payer INTEGER, payee INTEGER, amount INTEGER);
		CREATE MULTISET TABLE chaos.items, %[1]s (batch INTEGER, n INTEGER, version INTEGER) PRIMARY INDEX (%s);
		CREATE TABLE chaos.numbers, %[1]s (n INTEGER NOT NULL) UNIQUE PRIMARY INDEX (n);`, r.plan.protection(), pick(r.random, "n", "n, version"))}
	for n := range oracle.BatchRows {
		statements = append(statements, fmt.Sprintf("INSERT INTO chaos.numbers VALUES (%d);", n))
	}
	statements = append(statements, fmt.Sprintf("INSERT INTO chaos.accounts SELECT n, %d FROM chaos.numbers WHERE n < %d;", oracle.OpeningBalance, oracle.Accounts))
	if r.plan.workload == Constraints {
		statements = append(statements, constraints)
	}
	return &bank{run: r}, r.asOwner(ctx, func(owner *session.Session) error {
		_, err := sql(ctx, owner, strings.Join(statements, "\n"))
		return err
	})
}

type turn func(context.Context, *session.Session, *rand.Rand) error

func (b *bank) work(ctx context.Context, more func() bool) error {
	for round := 1; ; round++ {
		alive, hangUp := context.WithCancel(ctx)
		b.hangUp.Store(&hangUp)
		clients, alive := errgroup.WithContext(alive)
		for i, next := range append(slices.Repeat([]turn{b.transfer}, tellers), b.stock, b.read) {
			clients.Go(func() error { return b.serve(alive, next, b.run.newRandom(100*round+i), more) })
		}
		err := clients.Wait()
		if hangUp(); err != nil || !more() || ctx.Err() != nil {
			return err
		}
	}
}

func (b *bank) serve(alive context.Context, next turn, random *rand.Rand, more func() bool) error {
	err := b.run.asOwner(alive, func(s *session.Session) (err error) {
		for ; more() && err == nil && alive.Err() == nil; pause(alive, time.Duration(random.IntN(30))*time.Millisecond) {
			if err = next(alive, s, random); outcomeOf(err) == oracle.Refused {
				err = nil
			}
		}
		return err
	})
	if errors.Is(err, context.Canceled) {
		return nil
	}
	return err
}

func (b *bank) killClient() bool {
	(*b.hangUp.Load())()
	return true
}

var errChangedMind = errors.New("rolled back on purpose")

// outcomeOf knows the refusals that faults and other sessions may cause.
func outcomeOf(err error) oracle.Outcome {
	switch code := dberr.CodeOf(err); {
	case err == nil:
		return oracle.Acknowledged
	case code == dberr.Deadlock, code == dberr.RolledBack, code == dberr.DatabaseFull, errors.Is(err, errChangedMind):
		return oracle.Refused
	}
	return oracle.Unknown
}

func (b *bank) transfer(ctx context.Context, s *session.Session, random *rand.Rand) (err error) {
	t := oracle.Transfer{ID: int(b.lastID.Add(1)), Payer: random.IntN(oracle.Accounts), Payee: random.IntN(oracle.Accounts), Amount: 1 + random.IntN(99)}
	statements := fmt.Sprintf(`BT; UPDATE chaos.accounts SET balance = balance - %d WHERE id = %d;
		UPDATE chaos.accounts SET balance = balance + %[1]d WHERE id = %[3]d; INSERT INTO chaos.ledger VALUES (%s);`, t.Amount, t.Payer, t.Payee, t.Row())
	if b.run.plan.workload == Constraints {
		statements = fmt.Sprintf("BT; INSERT INTO chaos.ledger VALUES (%s);", t.Row())
	}
	if b.run.plan.workload == Constraints && random.IntN(5) == 0 {
		err = violate(ctx, s, statements, t, random)
	} else if random.IntN(10) > 0 {
		_, err = sql(ctx, s, statements+"ET;")
	} else if _, err = sql(ctx, s, statements+"ROLLBACK;"); err == nil {
		err = errChangedMind
	}
	b.history.Transferred(t, outcomeOf(err))
	return b.record("transfer "+t.Row(), err)
}

func (b *bank) lastWord(ctx context.Context, owner *session.Session) error {
	for random := b.run.newRandom(1); ; {
		if err := b.transfer(ctx, owner, random); outcomeOf(err) != oracle.Refused {
			return err
		}
	}
}

// violate goes on from a transfer to one that a constraint must refuse, which undoes both.
func violate(ctx context.Context, s *session.Session, begun string, t oracle.Transfer, random *rand.Rand) error {
	want := dberr.DuplicateIndexKey
	if random.IntN(2) == 0 {
		t.ID, t.Payee, want = -t.ID, oracle.Accounts, dberr.NoParent
	}
	_, err := sql(ctx, s, fmt.Sprintf("%s INSERT INTO chaos.ledger VALUES (%s); ET;", begun, t.Row()))
	if err == nil {
		return fmt.Errorf("ledger: %q was accepted, and should have got error %d", t.Row(), want)
	} else if dberr.CodeOf(err) == want {
		return errChangedMind
	}
	return err
}

// stock takes one batch of items through its life.
func (b *bank) stock(ctx context.Context, s *session.Session, random *rand.Rand) error {
	batch := int(b.lastID.Add(1))
	for version, statement := range []string{
		"INSERT INTO chaos.items SELECT %d, (SELECT MAX(n) FROM chaos.numbers) - n, 1 FROM chaos.numbers", // most rows change AMP
		"UPDATE chaos.items SET version = version + 1 WHERE batch = %d",
		"DELETE FROM chaos.items WHERE batch = %d",
	}[:pick(random, 2, 3, 3)] {
		statement = fmt.Sprintf(statement, batch)
		_, err := sql(ctx, s, statement)
		if b.history.Changed(batch, version, (version+1)%3, outcomeOf(err)); b.record(statement, err) != nil {
			return err
		}
	}
	return nil
}

func (b *bank) record(what string, err error) error {
	if b.run.timeline.note("client", "%s: %s (%v)", what, outcomeOf(err), err); err == nil {
		b.run.finished.Add(1)
	}
	return err
}

func (b *bank) read(ctx context.Context, s *session.Session, random *rand.Rand) error {
	together := random.IntN(2) == 0
	audit, err := b.audit(ctx, s, together)
	switch {
	case dberr.CodeOf(err) == dberr.GaveUp && strings.Contains(err.Error(), "incomplete"):
		return nil
	case err != nil:
		return err
	case together:
		b.history.Audited(audit)
		return nil
	}
	return oracle.CheckStatement(audit.Accounts, audit.Items)
}

// audit reads the tables, in one transaction if together is set.
func (b *bank) audit(ctx context.Context, s *session.Session, together bool) (oracle.Audit, error) {
	audit := oracle.Audit{Since: b.history.Now()}
	statements := "SELECT * FROM chaos.accounts; SELECT * FROM chaos.ledger; SELECT * FROM chaos.items"
	if b.run.plan.workload == Constraints && together { // by the index
		statements += " WHERE version IN (1, 2)"
	}
	if together {
		statements = "BT;" + statements + ";ET;"
	}
	var out strings.Builder
	err := query.Run(ctx, s, statements, query.CSV, &out)
	accounts, rest, _ := strings.Cut(out.String(), "id,payer")
	ledger, items, _ := strings.Cut(rest, "batch,n")
	audit.Accounts, audit.Ledger, audit.Items = csvRows(accounts), csvRows(ledger), csvRows(items)
	return audit, err
}

func (b *bank) check(ctx context.Context, owner *session.Session) error {
	final, err := b.audit(ctx, owner, true)
	for outcomeOf(err) == oracle.Refused {
		final, err = b.audit(ctx, owner, true)
	}
	if err != nil {
		return err
	}
	return errors.Join(b.history.Check(final), verify(ctx, owner, ""))
}
