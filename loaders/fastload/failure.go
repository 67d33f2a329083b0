package fastload

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"ampsim/internal/dberr"
	"ampsim/internal/ledger"
	"ampsim/internal/record"
	"ampsim/loaders/load"
)

// scriptError is a fault in a script's text. Its message has the line and column.
type scriptError struct {
	// file is empty for standard input.
	file  string
	cause *dberr.Error
}

func (e *scriptError) Error() string {
	return fmt.Sprintf("Error %d%s: %s", e.cause.Code, strings.TrimSuffix(" in "+e.file, " in "), e.cause.Message)
}

// misuse is a command that parses, and is wrong where it stands. It becomes a scriptError.
type misuse struct{ cause *dberr.Error }

func (m misuse) Error() string { return m.cause.Error() }

func misused(message, wayOut string) error {
	return misuse{&dberr.Error{Code: dberr.Syntax, Message: message, WayOut: wayOut}}
}

// refusal returns the numbered error in err's chain, or else err under a number.
func refusal(err error) *dberr.Error {
	if numbered, ok := errors.AsType[*dberr.Error](err); ok {
		return numbered
	}
	return dberr.New(dberr.Internal, "%s.", strings.TrimSuffix(err.Error(), "."))
}

// headline keeps the words "RDBMS error", which wrappers search for, to the real system's numbers.
func headline(err *dberr.Error) string {
	if err.Code < dberr.NotSupported {
		return fmt.Sprintf("RDBMS error %d: %s", err.Code, err.Message)
	}
	return fmt.Sprintf("Error %d: %s", err.Code, err.Message)
}

// explainStop puts the failure of an INSERT in the script's terms.
func (in *interpreter) explainStop(err error, path string) error {
	if dberr.CodeOf(err) == dberr.Syntax {
		return misuse{refusal(err)}
	}
	if limit, ok := errors.AsType[*load.LimitError](err); ok {
		in.noteRejections(ledger.Totals{Errors: limit.Errors})
		return dberr.New(dberr.LimitExceeded, "The error limit has been reached: ERRLIMIT is %d, and error table 1 has %s.", limit.Limit, records(limit.Errors)).
			WithWayOut("Correct the records, or raise ERRLIMIT.")
	}
	malformed, ok := errors.AsType[*load.MalformedError](err)
	if !ok {
		return err
	}
	if in.recordFormat().displayErrors && malformed.Text != nil {
		in.displayMalformed(malformed.Reject)
	}
	number := malformed.Position.Record()
	stop := dberr.New(dberr.MalformedRecord, "Error at record number %d of %s: %s", number, path, malformed.Reason)
	if number == 1 && malformed.Text != nil && in.layout().Format == record.VarText {
		return stop.WithWayOut("If that line is a header, RECORD 2; skips it.")
	}
	return stop
}

// wayOuts serve the errors that bring none of their own, or none in a script's terms.
var wayOuts = map[dberr.Code]string{
	dberr.TableExists:  "Put DROP TABLE before it. To resume a paused load instead, take the CREATE TABLE out.",
	dberr.NoSuchObject: "Create the table first, or correct its name; DATABASE name; sets the default database.",
	dberr.TooManyLoads: "To wait for a slot, put TENACITY 4; before LOGON, or use -t 4.",
	dberr.BadLogon:     "Correct the user and password in LOGON.",
}

// fail reports what stopped the script, and the way out.
func (in *interpreter) fail(err error) {
	cause, code := refusal(err), exitFatal
	lines := []string{headline(cause)}
	if script, ok := errors.AsType[*scriptError](err); ok {
		cause, code, lines = script.cause, exitUserError, []string{script.Error()}
	}
	in.exitCode = max(in.exitCode, code)
	if wayOut := cmp.Or(cause.WayOut, wayOuts[cause.Code]); wayOut != "" {
		lines = append(lines, wayOut)
	} else if in.job == nil && code == exitUserError {
		lines = append(lines, "Correct the script and run it again.")
	} else if in.job == nil {
		lines = append(lines, "Put that right and run the script again; `ampsim status` shows the nodes and jobs.")
	}
	if in.job != nil {
		lines = append(lines,
			fmt.Sprintf("The job on %s is paused. To resume it, run the script again without any DROP, CREATE or DELETE.", in.job.Table.Name),
			fmt.Sprintf("To abandon it: ampsim abort %s", in.job.Table.Name))
		if tally := in.job.Progress.Tally; in.rejections == "" {
			in.noteRejections(ledger.Totals{Errors: tally.Errors, Malformed: tally.Malformed})
		}
	}
	in.log.warn("%s", strings.Join(lines, "\n"))
}
