package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"ampsim/bench/input"
)

const (
	recoveryName = "recovery"
	// downTime is how long a killed AMP stays dead.
	downTime = 500 * time.Millisecond
)

var errTooSmall = errors.New("the kill did not fall between two checkpoints; raise -scale")

// recovery measures what a node's death costs a load.
func (b *bench) recovery(ctx context.Context, report *report) error {
	in, err := b.open(ctx, input.Shapes[slices.IndexFunc(input.Shapes, func(s input.Shape) bool { return s.Name == "lineitem-shuffled" })])
	if err != nil {
		return err
	}
	random := rand.New(rand.NewPCG(uint64(b.seed), 0))
	var afterAMP, redone, afterLeader []sample
	for round := range b.runs {
		at := 0.5 + 0.2*random.Float64()
		var ampPause, ampRedone, leaderPause time.Duration
		err := b.onCluster(ctx, in, []string{"--http", loopback + ":0"}, func(ctx context.Context, a *ampsim) (err error) {
			ampPause, ampRedone, err = a.loseAMP(ctx, in, at)
			return err
		})
		if err != nil {
			return fmt.Errorf("killing an AMP: %w", err)
		}
		err = b.onCluster(ctx, in, []string{"--coordinators", "3"}, func(ctx context.Context, a *ampsim) (err error) {
			leaderPause, err = a.loseLeader(ctx, in, at)
			return err
		})
		if err != nil {
			return fmt.Errorf("killing the leader: %w", err)
		}
		log.Printf("%s, run %d: AMP %v, redone %v, leader %v", recoveryName, round+1, ampPause, ampRedone, leaderPause)
		afterAMP, redone = append(afterAMP, sample{wall: ampPause}), append(redone, sample{wall: ampRedone})
		afterLeader = append(afterLeader, sample{wall: leaderPause})
	}
	row := func(title string, samples []sample) {
		report.contest(title, []*result{{name: "ampsim", samples: samples}})
	}
	row("killed AMP returns → load moving again", afterAMP)
	row("work redone after an AMP is killed", redone)
	row("leader killed → load moving again", afterLeader)
	return nil
}

// onCluster has load fill the table of a new cluster, and checks the rows.
func (b *bench) onCluster(ctx context.Context, in *input.Input, flags []string, load func(context.Context, *ampsim) error) error {
	return b.inRun(ctx, func(ctx context.Context, dir string) error {
		a := &ampsim{binary: b.binary, dir: dir, upFlags: flags}
		w := workload{prepare: bulkLoad.prepare, check: verify, wallOnly: true}
		w.work = func(ctx context.Context, _ system, _ *input.Input) error { return load(ctx, a) }
		_, err := w.run(ctx, a, in)
		return err
	})
}

func (a *ampsim) loseAMP(ctx context.Context, in *input.Input, at float64) (pause, redone time.Duration, err error) {
	var returned time.Time
	events, err := a.loadThrough(ctx, in, at, func() error {
		if err := run(a.command(ctx, "node", "kill", "amp1")); err != nil {
			return err
		}
		time.Sleep(downTime)
		returned = time.Now()
		return run(a.command(ctx, "node", "start", "amp1"))
	})
	if err != nil {
		return 0, 0, err
	}
	if pause, err = events.pauseAfter(returned); err != nil {
		return 0, 0, err
	}
	perRecord, err := events.paceBefore(returned)
	if err != nil {
		return 0, 0, err
	}
	// An AMP that lived has counted its even share of every record sent, resent ones included.
	spooled, err := a.spooledBy(ctx, "amp0")
	resent := max(0, spooled*amps-float64(events[len(events)-1].Count))
	return pause, time.Duration(resent * perRecord), err
}

func (a *ampsim) loseLeader(ctx context.Context, in *input.Input, at float64) (time.Duration, error) {
	var killed time.Time
	events, err := a.loadThrough(ctx, in, at, func() error {
		killed = time.Now()
		return run(a.command(ctx, "node", "kill", a.leader))
	})
	if err != nil {
		return 0, err
	}
	return events.pauseAfter(killed)
}

// loadThrough loads from a pipe, and starts fault once a share of the input has gone in. The rest
// follows without a pause, but the pipe stays open until the fault is over.
func (a *ampsim) loadThrough(ctx context.Context, in *input.Input, share float64, fault func() error) (timeline, error) {
	file, err := os.Open(in.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	path := filepath.Join(a.dir, "pipe")
	if err := errors.Join(err, syscall.Mkfifo(path, 0o600)); err != nil {
		return nil, err
	}
	pipe, err := os.OpenFile(path, os.O_RDWR, 0) // which does not wait for a reader that may never come
	if err != nil {
		return nil, err
	}
	group, loading := errgroup.WithContext(ctx)
	context.AfterFunc(loading, func() { pipe.Close() })
	group.Go(func() error { return a.fastload(loading, in, path, "") })
	group.Go(func() error {
		defer pipe.Close()
		if _, err := io.CopyN(pipe, file, int64(share*float64(info.Size()))); err != nil {
			return err
		}
		var rest errgroup.Group
		rest.Go(fault)
		_, err := io.Copy(pipe, file)
		return errors.Join(err, rest.Wait())
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return a.timeline(ctx)
}

// A timeline is the leader's events, up to the end of the load.
type timeline []event

type event struct {
	Time  time.Time
	Kind  string
	Count int64
}

func (a *ampsim) timeline(ctx context.Context) (events timeline, err error) {
	cmd := a.command(ctx, "events", "--json")
	lines, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }() // it would follow for ever
	for decoder, e := json.NewDecoder(lines), (event{}); e.Kind != "loaded"; events = append(events, e) {
		e = event{}
		if err := decoder.Decode(&e); err != nil {
			return nil, fmt.Errorf("ampsim events: %w", err)
		}
	}
	return events, nil
}

// pauseAfter is the time until the load, having begun a new attempt, has made new records durable.
func (t timeline) pauseAfter(since time.Time) (time.Duration, error) {
	if at := slices.IndexFunc(t, func(e event) bool { return e.Kind == "acquisition" && e.Time.After(since) }); at >= 0 {
		for _, e := range t[at:] {
			if e.Kind == "checkpoint" && e.Count > t[at].Count {
				return e.Time.Sub(since), nil
			}
		}
	}
	return 0, errTooSmall
}

// paceBefore is the nanoseconds that a record took, up to the last checkpoint before a moment.
func (t timeline) paceBefore(until time.Time) (float64, error) {
	began := slices.IndexFunc(t, func(e event) bool { return e.Kind == "acquisition" })
	for _, e := range slices.Backward(t) {
		if began >= 0 && e.Kind == "checkpoint" && e.Count > 0 && e.Time.Before(until) {
			return float64(e.Time.Sub(t[began].Time)) / float64(e.Count), nil
		}
	}
	return 0, errTooSmall
}

var (
	metricsAddress = regexp.MustCompile(` http=(\S+)`)
	spooledMetric  = regexp.MustCompile(`(?m)^ampsim_spooled_records_total\S* (\S+)$`)
)

func (a *ampsim) spooledBy(ctx context.Context, amp string) (float64, error) {
	logged, err := os.ReadFile(filepath.Join(a.dir, "cluster", amp, "log"))
	address := metricsAddress.FindSubmatch(logged)
	if address == nil {
		return 0, errors.Join(err, fmt.Errorf("%s has not logged where it serves metrics", amp))
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+string(address[1])+"/metrics", nil)
	if err != nil {
		return 0, err
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer reply.Body.Close()
	metrics, err := io.ReadAll(reply.Body)
	value := spooledMetric.FindSubmatch(metrics)
	if value == nil {
		return 0, errors.Join(err, fmt.Errorf("%s has no count of spooled records", amp))
	}
	return strconv.ParseFloat(string(value[1]), 64)
}
