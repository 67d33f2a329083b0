package session

import (
	"context"
	"errors"
	"io"

	"ampsim/bynet"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/ledger"
	"ampsim/internal/row"
)

// Sink receives a query's result.
type Sink interface {
	// Columns is called once, before the rows, and only for a query.
	Columns([]bynet.Column) error
	// Row may not keep its argument.
	Row(row.Row) error
}

// Execute runs one statement exactly once, and counts the rows that it returned or changed.
// sink may be nil for a statement that is not a query. After any error but dberr.GaveUp, or that of
// ctx, the statement had no effect, and the transaction that it was in has been rolled back.
func (s *Session) Execute(ctx context.Context, sql string, sink Sink) (count int64, err error) {
	s.sequence++
	var inTransaction bool
	var columns []bynet.Column
	announce := func() (err error) {
		if columns != nil {
			err, columns = sink.Columns(columns), nil
		}
		return err
	}
	err = stream(ctx, s, bynet.Execute, bynet.Statement{Sequence: s.sequence, SQL: sql, InTransaction: s.inTransaction}, func(part bynet.ResultPart) (bool, error) {
		if part.Columns != nil {
			columns = part.Columns
			return false, nil
		}
		if part.Outcome == nil {
			return true, errors.Join(announce(), row.Each(new(row.Batch(part.Rows)), sink.Row))
		}
		if count = part.Outcome.Count; part.Outcome.Database != "" {
			s.logon.Database = part.Outcome.Database
		}
		s.Notify(part.Outcome.Notices...)
		inTransaction = part.Outcome.InTransaction
		return false, nil
	})
	if err != nil {
		// Any failure ends a transaction. Where the client gave up, hanging up is what ends it.
		if s.inTransaction {
			s.hangUp()
		}
		s.inTransaction = false
		return 0, err
	}
	s.inTransaction = inTransaction
	return count, announce()
}

// Rejects calls each for every record that the table's last job rejected, in input order.
func (s *Session) Rejects(ctx context.Context, table catalog.Name, each func(source string, r ledger.Reject) error) error {
	var sources []string
	return stream(ctx, s, bynet.Rejects, table, func(part bynet.RejectsPart) (bool, error) {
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
func stream[Q, P any](ctx context.Context, s *Session, method bynet.Stream[Q, P], request Q, take func(P) (shown bool, err error)) error {
	return s.persist(ctx, func() error {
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
