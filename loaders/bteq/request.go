package bteq

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/dustin/go-humanize/english"

	"ampsim/bynet"
	"ampsim/internal/dberr"
	"ampsim/internal/row"
	"ampsim/internal/spill"
	"ampsim/parsing-engine/scan"
	"ampsim/parsing-engine/syntax"
)

// repetition is what .REPEAT says of the next request. A count of 0 is not stated.
type repetition struct{ requests, records, pack int }

func (in *interpreter) parseRepeat(s *scan.Scanner) func() error {
	r := repetition{requests: math.MaxInt}
	if s.Accept("RECS") {
		r.records = s.ExpectInt("the number of records", 1, math.MaxInt)
	} else if !s.Accept("*") && !s.At(";") && !s.AtEOF() && !s.At("PACK") {
		r.requests = s.ExpectInt("the number of requests", 1, math.MaxInt)
	}
	if s.Accept("PACK") {
		r.pack = s.ExpectInt("the number of records", 0, math.MaxInt32)
	}
	return assign(&in.repeat, r)
}

// request sends one, as many times as .REPEAT has said.
func (in *interpreter) request(ctx context.Context, next item) error {
	repeat, began := in.repeat, time.Now()
	if in.repeat = (repetition{}); in.session == nil {
		in.alert("Warning: You must log on before sending SQL requests.")
		in.raise(notLoggedOn)
		return nil
	}
	parsed, err := syntax.ParseRequest(next.scanner())
	switch {
	case err != nil:
		// Any failure ends a transaction, even one that BTEQ finds itself.
		if in.session.InTransaction() {
			_, _ = in.session.Execute(ctx, "ROLLBACK", nil)
		}
		in.say("")
		in.failure(err)
		in.elapsed(began)
		return nil
	case parsed.Using == nil && repeat.requests == math.MaxInt:
		return misuse(".REPEAT * needs a request with USING, or it would never end.")
	case parsed.Using != nil && in.imports != nil:
		return in.requestWithData(ctx, next, parsed.Using, repeat)
	}
	for n := 0; n < max(1, repeat.requests) && in.returnCode == nil && ctx.Err() == nil; n++ {
		if ok, err := in.send(ctx, next, nil); err != nil || !ok && in.repeatStops {
			return err
		}
	}
	return nil
}

func (in *interpreter) requestWithData(ctx context.Context, next item, using []syntax.Parameter, repeat repetition) error {
	began, records := time.Now(), cmp.Or(repeat.records, math.MaxInt)
	fields, err := in.newFields(using)
	if err != nil {
		return err
	}
	var accepted, rejected int
	var lastFailure dberr.Code
	for n := 0; n < max(1, repeat.requests) && records > 0 && in.returnCode == nil && ctx.Err() == nil && (rejected == 0 || !in.repeatStops); n++ {
		data, count, bad, err := in.nextPack(ctx, fields, min(records, max(1, cmp.Or(repeat.pack, in.pack))))
		if records, rejected = records-count-bad, rejected+bad; bad > 0 {
			lastFailure = dberr.RecordLength
		}
		if count > 0 && in.returnCode == nil {
			switch ok, err := in.send(ctx, next, data); {
			case err != nil:
				return err
			case ok:
				accepted += count
			default:
				rejected, lastFailure = rejected+count, in.errorCode
			}
		}
		if errors.Is(err, io.EOF) {
			in.message("Warning: Out of data.")
			break
		} else if err != nil {
			in.errorCode = dberr.RecordLength
			return err
		}
	}
	// So that a test of ERRORCODE after a run of requests sees any that failed.
	if in.errorCode = lastFailure; repeat.requests > 1 {
		in.message("Finished at input row %d at %s", in.imports.read, time.Now().Format(time.ANSIC))
		in.message("Total number of statements: %d,  Accepted : %d,  Rejected : %d", accepted+rejected, accepted, rejected)
		in.elapsed(began)
		in.say("")
	}
	return nil
}

// send sends a request once, and reports whether it succeeded.
func (in *interpreter) send(ctx context.Context, next item, data row.Batch) (ok bool, _ error) {
	began, answer := time.Now(), &response{dir: filepath.Join(os.TempDir(), "bteq-"+rand.Text())}
	defer answer.Rewind()
	_ = in.out.Flush()
	activities, err := in.session.Request(ctx, next.text, data, answer)
	if in.errorCode, in.activityCount = 0, 0; err != nil {
		in.say("")
		in.failure(err)
		if data != nil {
			in.alert(fmt.Sprintf("The request had the records up to number %d of %s.", in.imports.read, in.imports.name))
		}
		in.elapsed(began)
		return false, nil
	}
	results := answer.results
	for i, activity := range activities {
		if in.activityCount = activity.Count; !in.quiet {
			in.say("")
			in.message("%s", completion(activity))
			if i == 0 {
				in.elapsed(began)
			}
		}
		if activity.Columns > 0 {
			if err := in.show(results[0], activity.Kind, next.text); err != nil {
				return false, err
			}
			results = results[1:]
		}
	}
	if !in.quiet {
		in.say("")
	}
	return true, nil
}

// failure reports an error of the database's, which sets ERRORCODE.
func (in *interpreter) failure(err error) {
	refusal, ok := errors.AsType[*dberr.Error](err)
	if !ok {
		refusal = dberr.New(dberr.GaveUp, "%v", err)
	}
	in.errorCode, in.activityCount = refusal.Code, 0
	in.alert(fmt.Sprintf("Failure %d %s\n                Statement# 1, Info =0", refusal.Code, refusal.Text()))
	in.raise(in.severityOf(refusal.Code))
}

func (in *interpreter) elapsed(began time.Time) {
	if in.timed {
		in.message("Total elapsed time was %s.", english.Plural(max(1, int(time.Since(began).Round(time.Second).Seconds())), "second", ""))
	}
}

// counted spells 0 and 1 out, as wrappers expect.
func counted(n int64, noun string) string {
	switch n {
	case 0:
		return "No " + noun + "s"
	case 1:
		return "One " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

var (
	rowMessages = map[string]string{
		"INSERT": "Insert completed. %s added.", "UPDATE": "Update completed. %s changed.", "DELETE": "Delete completed. %s removed.",
		"MERGE": "Merge completed. %s affected.", "HELP": "Help information returned. %s.", "EXPLAIN": "Help information returned. %s.",
	}
	plainMessages = map[string]string{
		"BEGIN TRANSACTION": "Begin transaction accepted.", "END TRANSACTION": "End transaction accepted.", "DATABASE": "New default database accepted.",
		"SHOW": "Text of DDL statement returned.", "ALTER TABLE": "Table has been modified.", "GRANT": "Grant accepted.", "REVOKE": "Revoke accepted.",
		"COLLECT STATISTICS": "Update completed. One row changed.", "COMMENT": "Comment set.", "ABORT": "Rollback not needed.",
		"MODIFY DATABASE": "Database/User has been modified.", "MODIFY USER": "Database/User has been modified.", "DELETE DATABASE": "Database/User has been deleted.",
	}
	participles = map[string]string{"CREATE": "created", "DROP": "dropped", "REPLACE": "replaced", "RENAME": "renamed"}
)

func completion(a bynet.Activity) string {
	verb, object, _ := strings.Cut(a.Kind, " ")
	switch {
	case a.Kind == "SELECT" && a.Count == 0:
		return "Query completed. No rows found."
	case a.Kind == "SELECT":
		return fmt.Sprintf("Query completed. %s found. %s returned.", counted(a.Count, "row"), counted(int64(a.Columns), "column"))
	case rowMessages[a.Kind] != "":
		return fmt.Sprintf(rowMessages[a.Kind], counted(a.Count, "row"))
	case plainMessages[a.Kind] != "":
		return plainMessages[a.Kind]
	case participles[verb] != "":
		return fmt.Sprintf("%s%s has been %s.", object[:1], strings.ToLower(object[1:]), participles[verb])
	}
	return a.Kind[:1] + strings.ToLower(a.Kind[1:]) + " accepted."
}

// response holds a request's rows until it has ended, since each result's count is printed before it.
type response struct {
	results []result
	// dir is a private folder, which is made only if a result spills.
	dir string
}

type result struct {
	columns []bynet.Column
	rows    *spill.Buckets
}

// responseMemory is how much of a result is held in memory. The rest waits in a temporary file.
const responseMemory = 8 << 20

func (r *response) Columns(columns []bynet.Column) error {
	r.results = append(r.results, result{columns, spill.NewBuckets(spill.Space{FS: vfs.Default, Dir: r.dir, Budget: responseMemory}, nil, 1)})
	return nil
}

func (r *response) Row(next row.Row) error { return r.results[len(r.results)-1].rows.Add(0, next) }

// Rewind forgets the rows, so that the request can be sent again.
func (r *response) Rewind() {
	for _, old := range r.results {
		_ = old.rows.Close()
	}
	r.results, _ = nil, os.Remove(r.dir)
}
