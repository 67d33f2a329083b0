package chaos

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"ampsim/internal/dberr"
	"ampsim/lab/chaos/oracle"
	"ampsim/lab/chaos/rig"
	"ampsim/loaders/query"
	"ampsim/loaders/session"
)

// loads runs FastLoad jobs one after another, each into a table of its own.
type loads struct {
	run    *run
	random *rand.Rand
	index  oracle.Index
	// inputs take turns. The first is published as a batch, and the second as sstables.
	inputs [2]input
	jobs   int

	mu sync.Mutex
	// clients are those of the script that is running.
	clients []*client
	started int
}

// input is a file, and the same again in two halves.
type input struct {
	whole, head, tail string
	expected          oracle.Load
}

func newLoads(r *run) (*loads, error) {
	l := &loads{run: r, random: r.newRandom(1)}
	if l.index = pick(l.random, oracle.UPI, oracle.NUPI, oracle.NoPI); r.plan.site.Cause == rig.KeyedLoad {
		l.index = oracle.UPI
	}
	for i, records := range []int{200 + l.random.IntN(400), r.plan.amps * (1700 + l.random.IntN(400))} {
		text := oracle.Input(l.random, records)
		middle := strings.LastIndex(text[:len(text)/2], "\n") + 1
		in := input{fmt.Sprint(i, ".txt"), fmt.Sprint(i, "a.txt"), fmt.Sprint(i, "b.txt"), oracle.Expect(text, l.index)}
		for name, content := range map[string]string{in.whole: text, in.head: text[:middle], in.tail: text[middle:]} {
			if err := os.WriteFile(filepath.Join(r.dir, name), []byte(content), 0o600); err != nil {
				return nil, err
			}
		}
		l.inputs[i] = in
	}
	return l, nil
}

func (l *loads) job(number int) (table string, in input) {
	return fmt.Sprint("chaos.t", number), l.inputs[(number+l.run.seed)%2]
}

func (l *loads) work(ctx context.Context, more func() bool) error {
	return l.run.asOwner(ctx, func(owner *session.Session) error {
		for ; more(); pause(ctx, silence/4) {
			table, in := l.job(l.jobs)
			if err := l.load(ctx, owner, table, in); err != nil {
				return fmt.Errorf("loading %s: %w", table, err)
			}
			l.jobs++
			l.run.finished.Add(1)
		}
		return nil
	})
}

func (l *loads) load(ctx context.Context, owner *session.Session, table string, in input) error {
	_, err := sql(ctx, owner, fmt.Sprintf("CREATE MULTISET TABLE %s, %s (%s) %s", table, l.run.plan.protection(), oracle.Columns, l.index))
	file := in.whole
	if err == nil && l.run.plan.pauses {
		if _, err = l.runScript(ctx, script(table, in.head)); err == nil && l.random.IntN(2) == 0 {
			err = query.Abort(ctx, owner, table, io.Discard)
		} else {
			file = in.tail
		}
	}
	if err != nil {
		return err
	}
	logs, err := l.runScript(ctx, script(table, file)+"END LOADING;\n")
	for _, log := range logs {
		err = errors.Join(err, in.expected.CheckLog(log))
	}
	return err
}

func script(table, file string) string {
	return fmt.Sprintf(`LOGON prod/chaos,secret;
SET RECORD VARTEXT "|" NOSTOP;
DEFINE in_id (VARCHAR(12)), in_qty (VARCHAR(8)), in_placed (VARCHAR(10)), in_note (VARCHAR(250)) FILE = %s;
BEGIN LOADING %s ERRORFILES %[2]s_e1, %[2]s_e2 CHECKPOINT 1000;
INSERT INTO %[2]s VALUES (:in_id, :in_qty, :in_placed (DATE, FORMAT 'YYYY-MM-DD'), :in_note);
`, file, table)
}

// runScript returns the logs of the clients that got to the script's end. It reruns the script only
// where a user would have to: after the client's death, or a full disk.
func (l *loads) runScript(ctx context.Context, script string) (logs []string, _ error) {
	for reported := false; logs == nil && ctx.Err() == nil; {
		l.mu.Lock()
		l.clients = []*client{l.startClient(ctx, script)}
		l.mu.Unlock()
		var failure error
		rerun := false
		for c := l.nextToEnd(); c != nil; c = l.nextToEnd() {
			log := c.log()
			switch reported = reported || oracle.Reported(log); {
			case c.succeeded():
				logs = append(logs, log)
			case c.killed.Load(), c.metError(dberr.DatabaseFull):
				rerun = true
			default:
				failure = fmt.Errorf("the client failed with %w; see %s", c.err, c.name)
			}
		}
		switch {
		case logs != nil, rerun:
		case reported:
			return nil, nil // a client that was killed after its totals had closed the job
		default:
			return nil, failure
		}
		if rerun {
			pause(ctx, 50*time.Millisecond)
		}
	}
	return logs, context.Cause(ctx)
}

// nextToEnd waits for the oldest client, and returns nil if there is none.
func (l *loads) nextToEnd() *client {
	c := l.oldest()
	if c != nil {
		<-c.gone
		l.mu.Lock()
		defer l.mu.Unlock()
		l.clients = l.clients[1:]
	}
	return c
}

func (l *loads) oldest() *client {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.clients) == 0 {
		return nil
	}
	return l.clients[0]
}

func (l *loads) killClient() bool {
	c := l.oldest()
	return c != nil && c.kill()
}

// startTwin runs the script again while its first client is still at work.
func (l *loads) startTwin(ctx context.Context) (confirm func() bool) {
	l.mu.Lock()
	if len(l.clients) == 0 {
		l.mu.Unlock()
		return func() bool { return false }
	}
	twin := l.startClient(ctx, l.clients[0].script)
	l.clients = append(l.clients, twin)
	l.mu.Unlock()
	tookOver := until(ctx, outage, func() bool { return strings.Contains(twin.log(), "FastLoad RESTARTED") })
	return func() bool { return tookOver }
}

func (l *loads) check(ctx context.Context, owner *session.Session) error {
	for number := range l.jobs {
		table, in := l.job(number)
		for _, want := range []struct {
			table, columns string
			rows           oracle.Rows
		}{
			{table, "*", in.expected.Table}, {table + "_e1", "ErrorFieldName, DataParcel", in.expected.Errors}, {table + "_e2", "*", in.expected.Violations},
		} {
			got, err := sql(ctx, owner, fmt.Sprintf("SELECT %s FROM %s", want.columns, want.table))
			switch code := dberr.CodeOf(err); {
			case code == dberr.NoSuchObject && want.rows == nil, code == dberr.Damaged && l.run.plan.mayLoseRows():
			case err != nil:
				return err
			default:
				if err := errors.Join(oracle.Compare(want.table, got, want.rows), verify(ctx, owner, want.table)); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (*loads) lastWord(context.Context, *session.Session) error { return nil }
