package session

import (
	"cmp"
	"context"
	"errors"
	"io"

	"ampsim/bynet"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/ledger"
	"ampsim/internal/row"
)

// Sink receives the results of a request's queries.
type Sink interface {
	// Columns is called before the rows of each.
	Columns([]bynet.Column) error
	// Row may not keep its argument.
	Row(row.Row) error
}

// rewinder is a Sink that has shown nobody its rows yet, so that a request can be repeated after a failure.
type rewinder interface{ Rewind() }

// Execute is Request for one statement. It counts the rows that it returned or changed.
func (s *Session) Execute(ctx context.Context, sql string, sink Sink) (count int64, err error) {
	activities, err := s.Request(ctx, sql, nil, sink)
	for _, activity := range activities {
		count += activity.Count
	}
	return count, err
}

// Request runs statements exactly once, or with USING once for each row of data. sink may be nil if none
// returns rows. After any error but dberr.GaveUp, dberr.AnswerLost or that of ctx, the request had no
// effect, and the transaction that it was in has been rolled back.
func (s *Session) Request(ctx context.Context, sql string, data row.Batch, sink Sink) ([]bynet.Activity, error) {
	s.sequence++
	var outcome bynet.Outcome
	// columns are held back until a row comes, so that a query that fails before that has shown nothing.
	var columns []bynet.Column
	announce := func() (err error) {
		if columns != nil {
			err, columns = sink.Columns(columns), nil
		}
		return err
	}
	rewinds, _ := sink.(rewinder)
	begin := func() {
		if columns = nil; rewinds != nil {
			rewinds.Rewind()
		}
	}
	request := bynet.Request{Sequence: s.sequence, SQL: sql, Data: bynet.Bin(data), InTransaction: s.inTransaction}
	err := stream(ctx, s, bynet.Execute, request, begin, func(part bynet.ResultPart) (shown bool, err error) {
		switch shown = columns != nil; {
		case part.Outcome != nil:
			outcome = *part.Outcome
			return false, nil
		case part.Columns != nil:
			err, columns = announce(), part.Columns
		default:
			shown, err = true, errors.Join(announce(), row.Each(new(row.Batch(part.Rows)), sink.Row))
		}
		return shown && rewinds == nil, err
	})
	if err != nil {
		// Any failure ends a transaction. Where the client gave up, hanging up is what ends it.
		if s.inTransaction {
			s.hangUp()
		}
		s.inTransaction = false
		return nil, err
	}
	s.inTransaction, s.logon.Database = outcome.InTransaction, cmp.Or(outcome.Database, s.logon.Database)
	s.logon.ANSIDate = *cmp.Or(outcome.ANSIDate, &s.logon.ANSIDate)
	s.Notify(outcome.Notices...)
	return outcome.Activities, announce()
}

// Rejects calls each for every record that the table's last job rejected, in input order.
func (s *Session) Rejects(ctx context.Context, table catalog.Name, each func(source string, r ledger.Reject) error) error {
	var sources []string
	return stream(ctx, s, bynet.Rejects, table, func() {}, func(part bynet.RejectsPart) (bool, error) {
		if part.Sources != nil {
			sources = part.Sources
		}
		return part.Rows != nil, row.Each(new(row.Batch(part.Rows)), func(r row.Row) error {
			reject := ledger.RejectOf(r)
			source := ""
			if i := reject.Position.Source(); i < len(sources) {
				source = sources[i]
			}
			return each(source, reject)
		})
	})
}

// stream hands an answer's parts to take, which says whether it has shown any to the user.
// After that the call cannot be repeated unseen.
func stream[Q, P any](ctx context.Context, s *Session, method bynet.Stream[Q, P], request Q, begin func(), take func(P) (shown bool, err error)) error {
	return s.persist(ctx, func() error {
		begin()
		parts, err := method.Open(ctx, s.conn, request)
		if err != nil {
			return err
		}
		for begun := false; ; {
			part, err := parts.Next()
			switch {
			case errors.Is(err, io.EOF):
				return nil
			case begun && bynet.Transient(err):
				s.hangUp()
				return dberr.New(dberr.GaveUp, "A node failed while the rows were being returned, so they are incomplete.").
					WithWayOut("Run the query again.")
			case err != nil:
				return err
			}
			shown, err := take(part)
			if begun = begun || shown; err != nil {
				parts.Close()
				s.hangUp()
				return err
			}
		}
	})
}
