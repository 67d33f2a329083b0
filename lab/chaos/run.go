package chaos

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"ampsim/bynet"
	"ampsim/lab/chaos/oracle"
	"ampsim/lab/chaos/rig"
	"ampsim/loaders/query"
	"ampsim/loaders/session"
)

const (
	// silence is the cluster's failure-timeout, and an outage outlasts it.
	silence = 500 * time.Millisecond
	outage  = 3 * silence
	// patience is how long anything may take that should happen by itself.
	patience = 30 * time.Second
	poll     = 10 * time.Millisecond
)

// workload is clients that keep a cluster busy, and remember what it told them.
type workload interface {
	// work returns at the first pause after more turns false.
	work(ctx context.Context, more func() bool) error
	// killClient reports whether there was one to kill.
	killClient() bool
	check(ctx context.Context, owner *session.Session) error
	// lastWord returns the moment that one more change is acknowledged, where one is cheap to make.
	lastWord(ctx context.Context, owner *session.Session) error
}

// run is one seed: faults, one after another, while a workload goes on.
type run struct {
	*cluster
	plan plan
	// random serves the faults. Each client has a source of its own.
	random   *rand.Rand
	seed     int
	bug      rig.Plant
	workload workload
	// finished counts the pieces of work that succeeded.
	finished atomic.Int64

	landed []Fault
	points []rig.Point
}

func newRun(o Options, seed int, dir string) *run {
	r := &run{cluster: &cluster{program: o.Program, dir: dir}, seed: seed, bug: o.Plant}
	r.random = r.newRandom(0)
	r.plan = newPlan(o, seed, r.random)
	return r
}

func (r *run) newRandom(stream int) *rand.Rand {
	return rand.New(rand.NewPCG(uint64(r.seed), uint64(stream)))
}

// perform returns the first thing that went wrong.
func (r *run) perform(ctx context.Context) error {
	ctx, r.fail = context.WithCancelCause(ctx)
	defer r.stop()
	r.timeline.note("chaos", "%s; %s %s", r.plan, List(r.plan.faults, ", "), r.plan.site.Point)
	err := r.found(r.plan.coordinators, r.plan.amps)
	for _, step := range []func(context.Context) error{r.recovered, r.prepare, r.breakWork, r.check, r.blackOut} {
		if err == nil {
			err = step(ctx)
		}
	}
	if err == nil && r.landed == nil {
		err = errors.New("no fault overlapped the work")
	}
	if err != nil {
		r.fail(err)
	}
	return context.Cause(ctx)
}

func (r *run) prepare(ctx context.Context) (err error) {
	if r.plan.workload == Load {
		r.workload, err = newLoads(r)
	} else {
		r.workload, err = newBank(ctx, r)
	}
	r.plant = r.bug
	r.heal()
	return err
}

func (r *run) breakWork(ctx context.Context) error {
	var enough atomic.Bool
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		if err := r.workload.work(ctx, func() bool { return !enough.Load() }); err != nil {
			r.fail(err)
		}
	}()
	if err := r.strikeAll(ctx); err != nil {
		r.fail(err)
	}
	enough.Store(true)
	defer time.AfterFunc(patience, func() { r.fail(fmt.Errorf("the work did not end within %v of the last fault", patience)) }).Stop()
	<-ended
	return context.Cause(ctx)
}

func (r *run) strikeAll(ctx context.Context) error {
	// A load is struck from its first moment, but transactions first need something to lose.
	if r.plan.workload != Load {
		if err := r.progressed(ctx, 2*tellers); err != nil {
			return err
		}
	}
	for _, fault := range r.plan.faults {
		landed, err := r.strike(ctx, fault)
		if landed {
			r.landed = append(r.landed, fault)
		}
		if r.heal(); err == nil {
			err = r.recovered(ctx)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", fault, err)
		}
	}
	// Refusing everything loses nothing, so some work must succeed after the last fault.
	return r.progressed(ctx, r.finished.Load())
}

func (r *run) progressed(ctx context.Context, beyond int64) error {
	if !until(ctx, patience, func() bool { return r.finished.Load() > beyond }) {
		return fmt.Errorf("no work succeeded in %v", patience)
	}
	return nil
}

// recovered waits for a quorum, and for every node to be up and to have caught up.
func (r *run) recovered(ctx context.Context) (err error) {
	var status bynet.ClusterStatus
	if !until(ctx, patience, func() bool {
		status, err = r.reach().Status(ctx)
		return status.Quorum && !slices.ContainsFunc(status.Nodes, func(n bynet.NodeStatus) bool { return n.State != bynet.Up })
	}) {
		return errors.Join(fmt.Errorf("the cluster was not whole %v after the faults stopped: %+v", patience, status.Nodes), err)
	}
	return nil
}

// blackOut ends every run, to show that what was acknowledged is durable.
func (r *run) blackOut(ctx context.Context) error {
	if err := r.asOwner(ctx, func(owner *session.Session) error {
		defer r.cutPower(nil, r.nodes...) // at once, before a late commit could catch up with its acknowledgement
		return r.workload.lastWord(ctx, owner)
	}); err != nil {
		return err
	}
	r.heal()
	if err := r.check(ctx); err != nil {
		return fmt.Errorf("after the last power loss: %w", err)
	}
	return nil
}

func (r *run) check(ctx context.Context) error {
	if err := r.recovered(ctx); err != nil {
		return err
	}
	return r.asOwner(ctx, func(owner *session.Session) error { return r.workload.check(ctx, owner) })
}

func (r *run) asOwner(ctx context.Context, work func(*session.Session) error) error {
	owner, err := session.Logon(ctx, r.reach(), session.Credentials{}, func(string) {})
	if err != nil {
		return err
	}
	defer owner.Logoff(ctx)
	return work(owner)
}

// sql runs statements, and returns the rows of the one query among them.
func sql(ctx context.Context, s *session.Session, statements string) (oracle.Rows, error) {
	var out bytes.Buffer
	err := query.Run(ctx, s, statements, query.CSV, &out)
	return csvRows(out.String()), err
}

func csvRows(csv string) oracle.Rows { return strings.Split(strings.TrimSuffix(csv, "\n"), "\n")[1:] }

// verify has the cluster compare a table's copies, since a query reads only one.
func verify(ctx context.Context, s *session.Session, table string) error {
	var out bytes.Buffer
	if err := query.Verify(ctx, s, table, &out); err != nil {
		return fmt.Errorf("%w: %s", err, &out)
	}
	return nil
}

// until reports whether the condition came true in time.
func until(ctx context.Context, limit time.Duration, condition func() bool) bool {
	for deadline := time.Now().Add(limit); !condition(); pause(ctx, poll) {
		if ctx.Err() != nil || time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
