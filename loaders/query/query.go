// Package query runs SQL text and the other one-shot requests of the command line, and prints what they return.
package query

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize/english"

	"ampsim/bynet"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/ledger"
	"ampsim/internal/row"
	"ampsim/internal/types"
	"ampsim/loaders/session"
	"ampsim/loaders/utility"
	"ampsim/parsing-engine/scan"
	"ampsim/parsing-engine/syntax"
)

// ReadText reads SQL text, but no more than it takes for Run to refuse it as too long.
func ReadText(r io.Reader) (string, error) {
	text, err := io.ReadAll(io.LimitReader(r, scan.MaxSize+1))
	return string(text), err
}

// Run runs the statements in text one at a time until one fails, and prints the rows of each query.
// It leaves no transaction open.
func Run(ctx context.Context, s *session.Session, text string, format Format, out io.Writer) error {
	for scanner := scan.New(text); ; {
		inTransaction := s.InTransaction()
		source, err := syntax.Next(scanner)
		if err == nil {
			err = execute(ctx, s, source, newPrinter(format, out))
		}
		switch {
		case err == nil:
		case inTransaction:
			return rollBack(ctx, s, source.Statement, err)
		case errors.Is(err, io.EOF):
			return nil
		default:
			return err
		}
	}
}

func execute(ctx context.Context, s *session.Session, source syntax.Source, result *printer) error {
	_, err := s.Execute(ctx, source.Text, result)
	if rollback, ok := source.Statement.(*syntax.Rollback); ok && rollback.Where == nil && dberr.CodeOf(err) == dberr.UserAbort {
		return nil // it did what was asked, though Teradata calls that a failure
	}
	if refusal, ok := errors.AsType[*dberr.Error](err); ok {
		located := *refusal
		located.Message = fmt.Sprintf("%s (in the statement at %s).", strings.TrimSuffix(refusal.Message, "."), source.Pos)
		err = &located
	}
	return result.finish(err)
}

// rollBack ends a transaction that cause cut short at stmt, and returns the error that says so.
func rollBack(ctx context.Context, s *session.Session, stmt syntax.Statement, cause error) error {
	if s.InTransaction() {
		_, _ = s.Execute(ctx, "ROLLBACK", nil) // a failure ends it too
	}
	if errors.Is(cause, io.EOF) {
		return errors.New("the input ends with a BT that has no ET, so the transaction was rolled back")
	}
	_, mayHaveCommitted := stmt.(*syntax.End)
	refusal, ok := errors.AsType[*dberr.Error](cause)
	if !ok || mayHaveCommitted || refusal.Code == dberr.RolledBack {
		return cause
	}
	told := *refusal
	told.Message += " The transaction was rolled back."
	return &told
}

var (
	textType   = types.Type{Kind: types.VarChar, Length: types.MaxUnicodeLength}
	numberType = types.Type{Kind: types.BigInt}

	rejectColumns = []bynet.Column{
		{Name: "file", Type: textType}, {Name: "record", Type: numberType}, {Name: "code", Type: numberType},
		{Name: "field", Type: textType}, {Name: "text", Type: textType}, {Name: "reason", Type: textType},
	}
)

// Rejects prints the records that a table's last job rejected.
func Rejects(ctx context.Context, s *session.Session, table string, format Format, out io.Writer) error {
	name, err := parseName(s, table)
	if err != nil {
		return err
	}
	result := newPrinter(format, out)
	if err := result.Columns(rejectColumns); err != nil {
		return err
	}
	var r row.Row
	return result.finish(s.Rejects(ctx, name, func(source string, reject ledger.Reject) error {
		r = appendText(r[:0], source)
		r = types.Append(r, numberType, types.NewInt(reject.Position.Record()))
		r = types.Append(r, numberType, types.NewInt(int64(reject.Code)))
		return result.Row(appendText(appendText(appendText(r, reject.Field), string(reject.Text)), reject.Reason))
	}))
}

// appendText appends a cell of valid text, which a rejected field may not have been.
func appendText(r row.Row, text string) row.Row {
	return types.Append(r, textType, types.NewString(utility.Escape(text, func(rune) bool { return false })))
}

// Abort abandons the unfinished job that holds a table.
func Abort(ctx context.Context, s *session.Session, table string, out io.Writer) error {
	name, err := parseName(s, table)
	if err != nil {
		return err
	}
	if _, err := session.Call(ctx, s, bynet.Abort, name); err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "The job on %s is abandoned.\n", utility.Printable(name.String()))
	return err
}

// Verify checks one table, or all when table is empty, and fails if it finds any problem.
func Verify(ctx context.Context, s *session.Session, table string, out io.Writer) (err error) {
	var name catalog.Name
	if table != "" {
		if name, err = parseName(s, table); err != nil {
			return err
		}
	}
	checks, err := session.Call(ctx, s, bynet.Verify, name)
	if err != nil {
		return err
	}
	damaged := 0
	for _, check := range checks {
		verdict := "ok"
		if len(check.Problems) > 0 {
			verdict = "DAMAGED"
			damaged++
		}
		fmt.Fprintf(out, "%s: %s, %d %s\n", utility.Printable(check.Table.String()), verdict, check.Rows, english.PluralWord(int(check.Rows), "row", ""))
		for _, line := range append(check.Problems, check.Notes...) {
			fmt.Fprintf(out, "  %s\n", utility.Printable(line))
		}
	}
	if damaged > 0 {
		return fmt.Errorf("%d of %d tables failed the check", damaged, len(checks))
	}
	return nil
}

func parseName(s *session.Session, text string) (catalog.Name, error) {
	scanner := scan.New(text)
	name, _ := syntax.ParseName(scanner)
	if !scanner.AtEOF() {
		scanner.Expected("the end of the table's name")
	}
	return name.In(s.Database()), scanner.Err()
}
