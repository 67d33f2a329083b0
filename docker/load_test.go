package docker

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	// The input is fed in parts, one after each fault.
	parts       = 5
	partRecords = 20_000
)

// outcome is all that a load leaves. Each list is sorted.
type outcome struct {
	totals, table, violations, rejects []string
	// errors is error table 1, of which the rules give only what rejects shows.
	errors []string
}

// orders returns records with some bad dates, repeats and clashing keys, and what the rules make of them.
func orders() (records []string, want outcome) {
	var bad, repeats int
	for n := 1; n <= parts*partRecords; n++ {
		// Repeats and clashes reach back half the input, so across a fault.
		earlier := max(1, n/200*100+1)
		record := fmt.Sprintf("%d,customer %d,2026-03-%02d", n, n, 1+n%28)
		switch n % 100 {
		case 20:
			record, bad = fmt.Sprintf("%d,nobody,2026-02-30", n), bad+1
			want.rejects = append(want.rejects, fmt.Sprint(n))
		case 50:
			record, repeats = records[earlier-1], repeats+1
		case 80:
			record = fmt.Sprintf("%d,latecomer %d,2026-04-01", earlier, n)
			want.violations, want.rejects = append(want.violations, record), append(want.rejects, fmt.Sprint(n))
		default:
			want.table = append(want.table, record)
		}
		records = append(records, record)
	}
	want.totals = []string{
		fmt.Sprint("Records Read ", len(records)), fmt.Sprint("Error Table 1 ", bad), fmt.Sprint("Error Table 2 ", len(want.violations)),
		fmt.Sprint("Inserts Applied ", len(want.table)), fmt.Sprint("Duplicate Rows ", repeats),
	}
	for _, list := range [][]string{want.totals, want.table, want.violations, want.rejects} {
		slices.Sort(list)
	}
	return records, want
}

const script = `LOGON tdprod/etl,secret;
ERRLIMIT 1000000;
CREATE TABLE %[1]s, %[2]s (id INTEGER NOT NULL, customer VARCHAR(20), placed DATE FORMAT 'YYYY-MM-DD') UNIQUE PRIMARY INDEX (id);
SET RECORD VARTEXT ",";
DEFINE id (VARCHAR(10)), customer (VARCHAR(20)), placed (VARCHAR(10)) FILE = %[3]s;
BEGIN LOADING %[1]s ERRORFILES %[1]s_e1, %[1]s_e2;
INSERT INTO %[1]s VALUES (:id, :customer, :placed);
END LOADING;
LOGOFF;
`

// load is a FastLoad on the host that reads a FIFO, so it cannot end before the test lets it.
type load struct {
	*host
	table string
	cmd   *exec.Cmd
	log   strings.Builder
	parts chan []string
}

func (h *host) startLoad(table, protection string) *load {
	path := filepath.Join(h.dir, table)
	h.check(syscall.Mkfifo(path, 0o600))
	l := &load{host: h, table: table, cmd: h.command(h.Context(), "exec ampsim fastload"), parts: make(chan []string, parts)}
	l.cmd.Stdin, l.cmd.Stdout, l.cmd.Stderr = strings.NewReader(fmt.Sprintf(script, table, protection, path)), &l.log, &l.log
	h.check(l.cmd.Start())
	h.Cleanup(func() {
		if _ = l.cmd.Wait(); h.Failed() {
			h.Log(l.log.String())
		}
	})
	go func() {
		fifo, _ := os.OpenFile(path, os.O_WRONLY, 0) // a failure here shows in the totals
		defer fifo.Close()
		for part := range l.parts {
			_, _ = fmt.Fprintln(fifo, strings.Join(part, "\n"))
		}
	}()
	return l
}

var total = regexp.MustCompile(`Total ((?:Records|Error|Inserts|Duplicate) .*?) += +(\d+)`)

// finish ends the input, and waits for the load to succeed.
func (l *load) finish() (got outcome) {
	close(l.parts)
	defer time.AfterFunc(2*waitLimit, func() { _ = l.cmd.Process.Kill() }).Stop()
	l.check(l.cmd.Wait())
	for _, match := range total.FindAllStringSubmatch(l.log.String(), -1) {
		got.totals = append(got.totals, match[1]+" "+match[2])
	}
	slices.Sort(got.totals)
	rows := func(command string) []string {
		return slices.Sorted(slices.Values(strings.Split(l.sh(fmt.Sprintf(command, l.table)), "\n")[1:]))
	}
	got.table = rows("ampsim sql --format csv 'SELECT * FROM %s'")
	got.errors = rows("ampsim sql --format csv 'SELECT * FROM %s_e1'")
	got.violations = rows("ampsim sql --format csv 'SELECT * FROM %s_e2'")
	got.rejects = rows("ampsim rejects --format csv %s | cut -d, -f2")
	return got
}

func (l *load) compare(got, want outcome) {
	same := func(what string, got, want []string) {
		at := 0
		for at < min(len(got), len(want)) && got[at] == want[at] {
			at++
		}
		if !slices.Equal(got, want) {
			l.Errorf("%s, %s: %d lines, want %d; line %d is %q, want %q",
				l.table, what, len(got), len(want), at, got[at:min(at+1, len(got))], want[at:min(at+1, len(want))])
		}
	}
	same("totals", got.totals, want.totals)
	same("rows", got.table, want.table)
	same("error table 1", got.errors, want.errors)
	same("error table 2", got.violations, want.violations)
	same("rejects", got.rejects, want.rejects)
}
