package coordinator

import (
	"context"
	"errors"
	"time"

	"ampsim/bynet"
	"ampsim/coordinator/state"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/parsing-engine/plan"
	"ampsim/parsing-engine/syntax"
)

// statement is one request on its way through the coordinator.
type statement struct {
	*client
	sequence uint64
	outcome  bynet.Outcome
	send     func(bynet.ResultPart) error
}

func rolledBack() error {
	return dberr.New(dberr.RolledBack, "The transaction was rolled back, because a node failed or a connection broke.").WithWayOut("Run it again from its BT.")
}

func (c *client) execute(ctx context.Context, request bynet.Statement, send func(bynet.ResultPart) error) error {
	// A commit whose outcome was in doubt ended its epoch, and is settled once the next has begun.
	if _, err := c.await(ctx); err != nil {
		return err
	}
	if err := c.replica.Confirm(); err != nil {
		return err
	}
	s := &statement{client: c, sequence: request.Sequence, send: send}
	switch done := c.replica.State().Outcomes[c.id]; {
	case done != nil && done.Sequence == request.Sequence:
		s.outcome = done.Answer
	case request.InTransaction && c.depth == 0, c.open != nil && c.open.epoch.ctx.Err() != nil:
		c.rollBack()
		return rolledBack()
	default:
		if err := s.run(ctx, request.SQL); err != nil {
			if !bynet.Transient(err) {
				c.rollBack()
			}
			return err
		}
	}
	if s.outcome.InTransaction = c.depth > 0; s.outcome.Database != "" {
		c.database = s.outcome.Database
	}
	return send(bynet.ResultPart{Outcome: &s.outcome})
}

// rollBack ends the session's BT … ET, if it is in one.
func (c *client) rollBack() {
	if c.open != nil {
		c.open.close()
	}
	c.open, c.depth = nil, 0
}

func (s *statement) run(ctx context.Context, sql string) error {
	parsed, err := syntax.Parse(sql)
	if err != nil {
		return err
	}
	bound, err := plan.Bind(parsed, s.dictionary(), s.planning())
	if err != nil {
		return err
	}
	switch p := bound.(type) {
	case *plan.Query:
		return s.inTransaction(ctx, func(t *transaction) error { return s.query(ctx, t, p) })
	case *plan.Insert:
		return s.inTransaction(ctx, func(t *transaction) error { return s.insert(ctx, t, p) })
	case *plan.InsertSelect:
		return s.inTransaction(ctx, func(t *transaction) error { return s.insertSelect(ctx, t, p) })
	case *plan.Update:
		return s.inTransaction(ctx, func(t *transaction) error { return s.updateRows(ctx, t, p) })
	case *plan.Delete:
		return s.inTransaction(ctx, func(t *transaction) error { return s.delete(ctx, t, p) })
	case *plan.Begin:
		s.depth++
		return nil
	case *plan.End:
		return s.end()
	case *plan.Rollback:
		s.rollBack()
		return nil
	case *plan.SetQueryBand:
		return nil // a label for workload management and query logs, which changes no result
	}
	if s.depth > 0 {
		return dberr.Unsupported("Anything but INSERT, UPDATE, DELETE and SELECT between BT and ET")
	}
	return s.runDefinition(ctx, bound)
}

func (s *statement) runDefinition(ctx context.Context, bound plan.Plan) error {
	switch p := bound.(type) {
	case *plan.CreateTable:
		return s.define(func(d *state.Draft) error { return s.createTable(d, p, &s.outcome) })
	case *plan.DropTable:
		return s.drop(ctx, p.Name)
	case *plan.CreateDatabase:
		return s.define(func(d *state.Draft) error { return s.createDatabase(d, p, &s.outcome) })
	case *plan.ModifyDatabase:
		return s.define(func(d *state.Draft) error { return s.modifyDatabase(d, p, &s.outcome) })
	case *plan.DropDatabase:
		return s.define(func(d *state.Draft) error { return dropDatabase(d, p) })
	case *plan.UseDatabase:
		return s.update(func(d *state.Draft) error {
			db, err := s.ensureDatabase(d, p.Name, &s.outcome.Notices)
			if err == nil {
				s.outcome.Database = db.Name
			}
			return err
		})
	}
	return dberr.New(dberr.Internal, "The coordinator cannot run a %T.", bound)
}

// inTransaction runs work in the session's BT … ET, or else in a transaction of its own.
func (s *statement) inTransaction(ctx context.Context, work func(*transaction) error) (err error) {
	if s.depth == 0 {
		return s.transact(ctx, func(t *transaction) error {
			if err := work(t); err != nil {
				return err
			}
			return s.conclude(t)
		})
	}
	first := s.open == nil
	if first {
		if s.open, err = s.begin(ctx); err != nil {
			return err
		}
	}
	t, steps := s.open, s.open.steps
	switch err = work(t); {
	case !bynet.Transient(err):
	case first: // nothing is lost by starting again
		t.close()
		s.open = nil
	case t.steps > steps || t.epoch.ctx.Err() != nil:
		return rolledBack()
	}
	return err
}

func (s *statement) end() error {
	if s.depth == 0 {
		return dberr.New(dberr.NoTransaction, "Too many END TRANSACTION statements.")
	}
	if s.depth--; s.depth > 0 || s.open == nil {
		return nil
	}
	// If the answer is transient, the client asks again: it then finds the outcome, or is told of the rollback.
	defer s.rollBack()
	return s.conclude(s.open)
}

// conclude commits what a transaction wrote, if anything.
func (s *statement) conclude(t *transaction) error {
	if t.steps == 0 {
		return nil
	}
	if err := t.stage(); err != nil {
		return err
	}
	return t.commit(s.remember)
}

// remember puts the outcome in the entry that makes the change, so the statement runs exactly once.
func (s *statement) remember(d *state.Draft) error {
	d.SetOutcome(s.id, &state.Outcome{Sequence: s.sequence, Answer: s.outcome, UnixTime: time.Now().Unix()})
	return nil
}

// define changes the catalog.
func (s *statement) define(edit func(*state.Draft) error) error {
	return s.update(func(d *state.Draft) error { return errors.Join(edit(d), s.remember(d)) })
}

func (s *statement) drop(ctx context.Context, name catalog.Name) error {
	table, err := s.stored(name)
	if err != nil {
		return err
	}
	return s.transact(ctx, func(t *transaction) error {
		if err := t.lock(ctx, writeLock, table, nil); err != nil {
			return err
		}
		return t.commit(func(d *state.Draft) error { return errors.Join(dropTable(d, table), s.remember(d)) })
	})
}
