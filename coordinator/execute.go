package coordinator

import (
	"cmp"
	"context"
	"slices"
	"time"

	"ampsim/bynet"
	"ampsim/coordinator/state"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/row"
	"ampsim/parsing-engine/plan"
	"ampsim/parsing-engine/scan"
	"ampsim/parsing-engine/syntax"
)

// request is one on its way through the coordinator. Its statements run in the session's open transaction,
// which commits when a request ends outside BT … ET.
type request struct {
	*client
	sequence uint64
	outcome  bynet.Outcome
	send     func(bynet.ResultPart) error
	sizes    map[catalog.TableID]int64
	// before is how far the transaction had got when the request came.
	before int
	// last is set while the final statement runs.
	last bool
}

func rolledBack() error {
	return dberr.New(dberr.RolledBack, "The transaction was rolled back, because a node failed or a connection broke.").WithWayOut("Run it again from its BT.")
}

func (c *client) execute(ctx context.Context, message bynet.Request, send func(bynet.ResultPart) error) error {
	// A commit whose outcome was in doubt ended its epoch, and is settled once the next has begun.
	if _, err := c.await(ctx); err != nil {
		return err
	}
	if err := c.replica.Confirm(); err != nil {
		return err
	}
	r := &request{client: c, sequence: message.Sequence, send: send, sizes: map[catalog.TableID]int64{}}
	switch done := c.replica.State().Outcomes[c.ID]; {
	case done != nil && done.Sequence == message.Sequence:
		if r.outcome = done.Answer; slices.ContainsFunc(r.outcome.Activities, func(a bynet.Activity) bool { return a.Columns > 0 }) {
			return dberr.New(dberr.AnswerLost, "The request took effect, but the rows that it returned were lost when a node failed.")
		}
	case message.InTransaction && c.depth == 0, c.open != nil && c.open.epoch.ctx.Err() != nil:
		c.rollBack()
		return rolledBack()
	default:
		if err := r.attempt(ctx, message); err != nil {
			return err
		}
	}
	r.outcome.InTransaction = c.depth > 0
	c.sessions.change(func() {
		c.Database, c.ANSIDate = cmp.Or(r.outcome.Database, c.Database), *cmp.Or(r.outcome.ANSIDate, &c.ANSIDate)
	})
	return send(bynet.ResultPart{Outcome: &r.outcome})
}

// rollBack ends the session's transaction, if it is in one.
func (c *client) rollBack() {
	if c.open != nil {
		c.open.close()
	}
	c.open, c.depth = nil, 0
}

// attempt runs the request. After a transient failure the session is as it was, so that the client can ask again.
func (r *request) attempt(ctx context.Context, message bynet.Request) (err error) {
	depth, fresh := r.depth, r.open == nil
	if fresh {
		if r.open, err = r.begin(ctx); err != nil {
			return err
		}
	}
	t := r.open
	r.before = t.progress()
	if err = r.runAll(ctx, message); depth == 0 {
		err = retryIfVictim(err)
	}
	switch {
	case err == nil && r.depth == 0:
		// If the answer is transient, the client asks again: it then finds the outcome, or is told of the rollback.
		defer r.rollBack()
		return r.conclude(ctx)
	case err == nil && t.untouched(): // a bare BT is tied to no epoch
		r.open = nil
	case err == nil:
	case !bynet.Transient(err):
		r.rollBack()
	case fresh:
		r.rollBack()
		r.depth = depth
	case t.progress() > r.before || t.epoch.ctx.Err() != nil:
		r.rollBack()
		return rolledBack()
	default:
		r.depth = depth
	}
	return err
}

func (r *request) runAll(ctx context.Context, message bynet.Request) error {
	parsed, err := syntax.ParseRequest(scan.New(message.SQL))
	if err != nil {
		return err
	}
	data := row.Batch(message.Data)
	if parsed.Using == nil {
		data = data[:0].Append(nil)
	} else if len(data) == 0 {
		return dberr.New(dberr.NoData, "The request has USING, but no data came with it.").WithWayOut("Open a file first, with BTEQ's .IMPORT.")
	}
	return row.Each(&data, func(fields row.Row) error {
		call := plan.Call{Session: r.planning(), Database: r.Database}.With(parsed.Using, fields)
		for i, stmt := range parsed.Statements {
			call.Statement, call.Anywhere = stmt, int(r.serial.Add(1)%uint64(len(r.open.epoch.links)))
			r.last = len(data) == 0 && i == len(parsed.Statements)-1
			if err := r.run(ctx, call, nil); err != nil {
				return err
			}
		}
		return nil
	})
}

func (r *request) report(kind string, count int64, columns int) {
	r.outcome.Activities = append(r.outcome.Activities, bynet.Activity{Kind: kind, Count: count, Columns: columns})
}

// run runs a statement. within is set for one that a trigger has fired, which reports nothing.
func (r *request) run(ctx context.Context, call plan.Call, within *work) error {
	switch stmt := call.Statement.(type) {
	case *syntax.End:
		if r.depth--; r.depth < 0 {
			return dberr.New(dberr.NoTransaction, "Too many END TRANSACTION statements.")
		}
		r.report("END TRANSACTION", 0, 0)
		return nil
	case *syntax.Rollback:
		if stmt.Where == nil {
			return plan.Aborted(stmt)
		}
	}
	if r.open.defined {
		return dberr.New(dberr.DDLNotLast, "Only an ET or null statement is legal after a DDL statement.")
	}
	switch stmt := call.Statement.(type) {
	case *syntax.Exec:
		return r.runMacro(ctx, call, stmt, within)
	case syntax.Query, *syntax.Locked, *syntax.Insert, *syntax.InsertSelect, *syntax.Update, *syntax.Delete, *syntax.Merge, *syntax.Rollback:
		return r.manipulate(ctx, call, within)
	}
	if within != nil {
		return dberr.New(dberr.Syntax, "Syntax error: a macro that a trigger runs can only change rows.")
	}
	return r.administer(ctx, call)
}

func (r *request) runMacro(ctx context.Context, call plan.Call, stmt *syntax.Exec, within *work) error {
	calls, err := plan.Expand(call, stmt, r.newBinding(ctx))
	for i, last := 0, r.last; i < len(calls) && err == nil; i++ {
		r.last = last && i == len(calls)-1
		err = r.run(ctx, calls[i], within)
	}
	return err
}

// conclude commits what the transaction did, if anything.
func (r *request) conclude(ctx context.Context) error {
	t := r.open
	if t.progress() == 0 {
		return nil
	}
	for _, table := range t.changed {
		if table.Lifetime != catalog.Permanent && !table.PreserveRows {
			program, err := plan.Empty(table, r.planning())
			if err == nil {
				_, err = r.newWork().run(ctx, program, nil)
			}
			if err != nil {
				return err
			}
		}
	}
	if err := t.stage(); err != nil {
		return err
	}
	return t.commit(r.remember)
}

// remember puts the outcome in the entry that makes the change, so the request runs exactly once.
func (r *request) remember(d *state.Draft) error {
	r.outcome.Notices = append(r.outcome.Notices, d.Notices...)
	d.SetOutcome(r.ID, &state.Outcome{Sequence: r.sequence, Answer: r.outcome, UnixTime: time.Now().Unix()})
	return nil
}
