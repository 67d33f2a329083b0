package coordinator

import (
	"context"
	"time"

	"ampsim/bynet"
	"ampsim/coordinator/state"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/rowhash"
	"ampsim/parsing-engine/plan"
	"ampsim/parsing-engine/syntax"
)

// statement is one request on its way through the coordinator.
type statement struct {
	*client
	sequence uint64
	outcome  bynet.Outcome
}

func (c *client) execute(ctx context.Context, request bynet.Statement, send func(bynet.ResultPart) error) error {
	s := &statement{client: c, sequence: request.Sequence}
	// A commit whose outcome was in doubt ended its epoch, and is settled once the next has begun.
	if _, err := c.await(ctx, nil); err != nil {
		return err
	}
	if done := c.replica.State().Outcomes[c.id]; done != nil && done.Sequence == request.Sequence {
		s.outcome = done.Answer
	} else if err := s.run(ctx, request.SQL, send); err != nil {
		return err
	}
	if s.outcome.Database != "" {
		c.database = s.outcome.Database
	}
	return send(bynet.ResultPart{Outcome: &s.outcome})
}

func (s *statement) run(ctx context.Context, sql string, send func(bynet.ResultPart) error) error {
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
		return s.query(ctx, p, send)
	case *plan.Insert:
		return s.insert(ctx, p)
	case *plan.Delete:
		return s.delete(ctx, p)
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
	case *plan.SetQueryBand:
		return nil // a label for workload management and query logs, which changes no result
	}
	return dberr.New(dberr.Internal, "The coordinator cannot run a %T.", bound)
}

// remember puts the outcome in the entry that makes the change, so the statement runs exactly once.
func (s *statement) remember(d *state.Draft) {
	d.SetOutcome(s.id, &state.Outcome{Sequence: s.sequence, Answer: s.outcome, UnixTime: time.Now().Unix()})
}

// define changes the catalog.
func (s *statement) define(edit func(*state.Draft) error) error {
	return s.update(func(d *state.Draft) error {
		err := edit(d)
		s.remember(d)
		return err
	})
}

func (s *statement) drop(ctx context.Context, name catalog.Name) error {
	table, err := s.stored(name)
	if err != nil {
		return err
	}
	unlock, err := s.locks.acquire(ctx, writeLock, table.ID)
	if err != nil {
		return err
	}
	defer unlock()
	return s.define(func(d *state.Draft) error { return dropTable(d, table) })
}

func (s *statement) insert(ctx context.Context, p *plan.Insert) error {
	hash := catalog.RowHash(rowhash.NewKeyer(p.Table).Key(p.Row) >> 32)
	amps := s.ampsFor(&hash)
	if p.Table.NoPI() {
		amps[0] = int(s.serial.Load() % uint64(len(s.allAMPs())))
	}
	return s.change(ctx, p.Table, amps, func(t *transaction) ([]int64, error) {
		step := bynet.InsertStep{Txn: t.Txn, Table: p.Table, Row: p.Row, Quota: quota(s.replica.State(), p.Table.Name.Database)}
		return ask(ctx, t.epoch, amps, bynet.StageInsert, toAll(step))
	})
}

func (s *statement) delete(ctx context.Context, p *plan.Delete) error {
	packed, err := bynet.Pack(p)
	if err != nil {
		return err
	}
	return s.change(ctx, p.Table, s.ampsFor(p.Hash), func(t *transaction) ([]int64, error) {
		return ask(ctx, t.epoch, t.amps, bynet.StageDelete, toAll(bynet.DeleteStep{Txn: t.Txn, Plan: packed}))
	})
}

// change runs a statement that stages rows on some AMPs, each of which counts its own.
func (s *statement) change(ctx context.Context, table *catalog.Table, amps []int, stage func(*transaction) ([]int64, error)) error {
	if table == fastlog {
		return errFastlogChange
	}
	if _, err := usable(s.replica.State(), table); err != nil {
		return err
	}
	e, unlock, err := s.lockAndAwait(ctx, amps, writeLock, table.ID)
	if err != nil {
		return err
	}
	defer unlock()
	t := s.begin(e, amps)
	counts, err := stage(t)
	if err != nil {
		return t.abort(err)
	}
	for _, count := range counts {
		s.outcome.Count += count
	}
	return t.commit(func(d *state.Draft) error {
		s.remember(d)
		return noteWrite(d, table)
	})
}
