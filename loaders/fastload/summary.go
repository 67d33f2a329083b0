package fastload

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"syscall"
	"time"

	"ampsim/internal/dberr"
	"ampsim/internal/ledger"
)

// logoffPatience bounds the goodbye to a coordinator that may be what failed.
const logoffPatience = 2 * time.Second

// Log parsers take the second word of the first line that says "utility" as the tool's name.
func (in *interpreter) printBanner() {
	in.log.box("FASTLOAD UTILITY     VERSION ampsim "+in.env.Version, "PLATFORM "+strings.ToUpper(runtime.GOOS))
	in.log.message("Processing starting at: %s", in.started.Format(time.ANSIC))
}

func (in *interpreter) total(label string, n int64, note string) {
	in.log.detail("%-32s=  %d%s", label, n, note)
}

func (in *interpreter) printRead() {
	progress := in.job.Progress
	in.log.print("\n")
	in.total("Total Records Read", progress.Read(), "")
	if in.records != (pickRecords{}) || progress.Read() > progress.Sent() {
		in.total(" - skipped by RECORD command", progress.Read()-progress.Sent(), "")
		in.total(" - sent to the RDBMS", progress.Sent()-progress.Tally.Malformed, "")
	}
}

func (in *interpreter) printTotals(totals ledger.Totals) {
	errorTable := func(label string, rows int64) {
		if rows == 0 && !in.begun.noDrop {
			in.total(label, rows, "  ---- Table has been dropped")
		} else {
			in.total(label, rows, "")
		}
	}
	in.printRead()
	errorTable("Total Error Table 1", totals.Errors)
	errorTable("Total Error Table 2", totals.Violations)
	in.total("Total Inserts Applied", totals.Applied, "")
	in.total("Total Duplicate Rows", totals.Duplicates, "")
	in.printLost(totals)
}

// printAcquired is the summary of a job that is paused on purpose.
func (in *interpreter) printAcquired() {
	tally := in.job.Progress.Tally
	in.printRead()
	in.total("Total Error Table 1", tally.Errors, "")
	in.printLost(ledger.Totals{Errors: tally.Errors, Malformed: tally.Malformed})
}

// printLost adds what the real tool keeps quiet about.
func (in *interpreter) printLost(totals ledger.Totals) {
	if totals.Malformed > 0 {
		in.total("Total Malformed Records Skipped", totals.Malformed, "")
	}
	in.log.print("\n")
	for _, loss := range in.job.Progress.Tally.Losses {
		in.log.message("Column %s: %s in %s", in.job.Table.Columns[loss.Column].Name, loss.Loss, records(loss.Count))
	}
	in.noteRejections(totals)
}

func (in *interpreter) noteRejections(totals ledger.Totals) {
	if n := totals.Errors + totals.Violations + totals.Malformed; n > 0 {
		in.rejections = fmt.Sprintf("%s rejected. See which and why with: ampsim rejects %s", records(n), in.job.Table.Name)
	}
}

func records(n int64) string {
	if n == 1 {
		return "1 record"
	}
	return fmt.Sprintf("%d records", n)
}

// finish reports the failure, if there is one, logs off and ends the log.
func (in *interpreter) finish(ctx context.Context, failure error) {
	if dberr.CodeOf(failure) == dberr.Fenced {
		in.job = nil
	}
	if failure != nil {
		in.fail(failure)
	}
	in.log.box("Logoff/Disconnect")
	if in.session != nil {
		in.log.message("Logging off all sessions")
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), logoffPatience)
		defer cancel()
		in.session.Logoff(ctx)
	}
	const stamp = "Mon Jan 02 15:04:05 2006"
	in.log.message("Total processor time used = '%.6g Seconds'", processorTime().Seconds())
	in.log.detail(".        Start : %s", in.started.Format(stamp))
	in.log.detail(".        End   : %s", time.Now().Format(stamp))
	in.log.detail(".        Highest return code encountered = '%d'.", in.exitCode)
	if in.job != nil {
		in.log.message("FDL4818 FastLoad Paused")
	} else {
		in.log.message("FDL4818 FastLoad Terminated")
	}
	in.event(notifyLow, fmt.Sprintf("exit code %d", in.exitCode))
	if in.rejections != "" {
		in.log.alert("%s", in.rejections)
	}
}

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
