package ampnode

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"ampsim/ampnode/spool"
	"ampsim/bynet"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/ledger"
)

// epoch is all that an AMP holds in memory for its work. None of it survives into the next one.
type epoch struct {
	number  bynet.Epoch
	hashMap catalog.HashMap
	peers   []*bynet.Peer
	ctx     context.Context
	end     context.CancelFunc
	work    sync.WaitGroup

	// The node's mu guards these.
	attempts map[ledger.JobID]*attempt
	gauges   map[ledger.JobID]*gauge
}

// gauge is a job's progress on this AMP, for those who watch.
type gauge struct{ spooled, applied atomic.Int64 }

// task is a request that has been let into an epoch. Its context ends with the epoch.
type task struct {
	context.Context
	epoch *epoch
	// leave lets the next epoch begin. done does that too, and ends the context.
	leave, done func()
}

func (n *node) stale() error {
	return dberr.New(dberr.Unavailable, "%s is recovering from a failure.", bynet.AMPName(n.number))
}

// enter admits a request of the current epoch, and refuses any other.
func (n *node) enter(ctx context.Context, number bynet.Epoch) (*task, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	e := n.epoch
	if e == nil || e.number != number {
		return nil, n.stale()
	}
	e.work.Add(1)
	ctx, cancel := context.WithCancel(ctx)
	unwatch := context.AfterFunc(e.ctx, cancel)
	leave := sync.OnceFunc(e.work.Done)
	return &task{ctx, e, leave, func() {
		unwatch()
		cancel()
		leave()
	}}, nil
}

// endEpoch stops the current epoch's work, and waits for it.
func (n *node) endEpoch() {
	n.mu.Lock()
	e := n.epoch
	n.epoch = nil
	n.mu.Unlock()
	if e == nil {
		return
	}
	e.end()
	e.work.Wait()
	for _, attempt := range e.attempts {
		attempt.spool.Close()
	}
	for _, peer := range e.peers {
		peer.Close()
	}
}

func (n *node) settle(ctx context.Context, order bynet.SettleRequest) (none bynet.None, _ error) {
	n.settling.Lock()
	defer n.settling.Unlock()
	switch {
	case n.header.Cluster != "" && n.header.Cluster != order.Cluster:
		return none, dberr.New(dberr.Internal, "Its folder belongs to another cluster, and has been left as it is.").
			WithWayOut("Put back the coordinator's folder that goes with it.")
	case order.Boot != n.boot || uint64(order.Epoch) < n.header.Epoch:
		return none, n.stale()
	}
	if repeat, err := n.enter(ctx, order.Epoch); err == nil {
		repeat.done()
		return none, nil
	}
	n.endEpoch()
	n.header.Cluster, n.header.Epoch = order.Cluster, uint64(order.Epoch)
	if err := n.store.SetHeader(n.header); err != nil {
		return none, err
	}
	committed := make([]string, len(order.Committed))
	for i, txn := range order.Committed {
		committed[i] = txn.String()
	}
	if err := n.store.Settle(committed); err != nil {
		return none, err
	}
	if err := n.sweep(ctx, order); err != nil {
		return none, err
	}
	e := &epoch{
		number: order.Epoch, hashMap: catalog.HashMap{AMPs: len(order.AMPs)},
		attempts: map[ledger.JobID]*attempt{}, gauges: map[ledger.JobID]*gauge{},
	}
	e.ctx, e.end = context.WithCancel(context.Background())
	for _, address := range order.AMPs {
		e.peers = append(e.peers, &bynet.Peer{Network: n.network, Address: address})
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.epoch = e
	return none, nil
}

// sweep deletes what was dropped while the AMP was not listening.
func (n *node) sweep(ctx context.Context, order bynet.SettleRequest) error {
	copies, err := n.store.Copies()
	if err != nil {
		return err
	}
	slices.Sort(order.Tables)
	for _, c := range copies {
		if _, exists := slices.BinarySearch(order.Tables, c.Table); !exists {
			if err := n.store.Drop(ctx, c); err != nil {
				return err
			}
		}
	}
	return spool.Remove(n.disk, func(job ledger.JobID) bool { return !slices.Contains(order.Jobs, job) })
}

func (n *node) resolve(ctx context.Context, verdict bynet.Verdict) (none bynet.None, _ error) {
	t, err := n.enter(ctx, verdict.Txn.Epoch)
	if err != nil {
		return none, err
	}
	defer t.done()
	if verdict.Commit {
		return none, n.store.Publish(verdict.Txn.String())
	}
	return none, n.store.Discard(verdict.Txn.String())
}

func (n *node) release(ctx context.Context, step bynet.ReleaseStep) (none bynet.None, _ error) {
	t, err := n.enter(ctx, step.Epoch)
	if err != nil {
		return none, err
	}
	defer t.done()
	for _, table := range step.Tables {
		if err := n.store.Drop(t, n.own(table)); err != nil {
			return none, err
		}
	}
	for _, job := range step.Jobs {
		n.setJob(t.epoch, job, nil, nil)
	}
	return none, spool.Remove(n.disk, func(job ledger.JobID) bool { return slices.Contains(step.Jobs, job) })
}

// setJob replaces what the epoch holds for a job, and ends its earlier attempt.
func (n *node) setJob(e *epoch, job ledger.JobID, a *attempt, g *gauge) {
	n.mu.Lock()
	earlier := e.attempts[job]
	if e.attempts[job] = a; a == nil {
		delete(e.attempts, job)
	}
	if e.gauges[job] = g; g == nil {
		delete(e.gauges, job)
	}
	n.mu.Unlock()
	if earlier != nil {
		earlier.spool.Close()
	}
}

func newGauge(segments []ledger.Segment) *gauge {
	g := new(gauge)
	for _, segment := range segments {
		g.spooled.Add(segment.Tally.Rows)
	}
	return g
}

func (n *node) report(context.Context, bynet.None) (bynet.AMPReport, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	report := bynet.AMPReport{Boot: n.boot, Jobs: map[ledger.JobID]bynet.JobShare{}}
	if n.epoch != nil {
		for job, g := range n.epoch.gauges {
			report.Jobs[job] = bynet.JobShare{Spooled: g.spooled.Load(), Applied: g.applied.Load()}
		}
	}
	return report, nil
}
