package ampnode

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"ampsim/ampnode/spool"
	"ampsim/ampnode/store"
	"ampsim/bynet"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/event"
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
	// workspaces holds the writes that transactions have yet to stage.
	workspaces map[bynet.Txn]map[store.Slice]*store.Workspace
	works      map[bynet.Work]*work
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
	return dberr.New(dberr.Unavailable, "%s is recovering from a failure.", n.name)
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
func (n *node) endEpoch() (err error) {
	n.mu.Lock()
	e := n.epoch
	n.epoch = nil
	n.mu.Unlock()
	if e == nil {
		return nil
	}
	e.end()
	e.work.Wait()
	for _, attempt := range e.attempts {
		attempt.close()
	}
	for _, peer := range e.peers {
		peer.Close()
	}
	for id := range e.works {
		err = errors.Join(err, n.free(e, id, 0))
	}
	for txn := range e.workspaces {
		err = errors.Join(err, n.closeWorkspaces(e, txn))
	}
	return err
}

func (n *node) settle(ctx context.Context, order bynet.SettleRequest) (none bynet.None, _ error) {
	n.settling.Lock()
	defer n.settling.Unlock()
	header := n.header
	switch {
	case header.Cluster != "" && header.Cluster != order.Cluster:
		return none, dberr.New(dberr.Internal, "Its folder belongs to another cluster, and has been left as it is.")
	case order.Boot != n.boot || uint64(order.Epoch) < header.Epoch:
		return none, n.stale()
	}
	if repeat, err := n.enter(ctx, order.Epoch); err == nil {
		repeat.done()
		return none, nil
	}
	header.Cluster, header.Epoch = order.Cluster, uint64(order.Epoch)
	if err := n.recover(header, order); err != nil {
		n.fail(fmt.Errorf("cannot settle: %w", err))
		return none, n.stale()
	}
	e := &epoch{
		number: order.Epoch, hashMap: catalog.HashMap{AMPs: len(order.AMPs)}, attempts: map[ledger.JobID]*attempt{},
		gauges: map[ledger.JobID]*gauge{}, workspaces: map[bynet.Txn]map[store.Slice]*store.Workspace{}, works: map[bynet.Work]*work{},
	}
	e.ctx, e.end = context.WithCancel(context.Background())
	for _, address := range order.AMPs {
		e.peers = append(e.peers, &bynet.Peer{Network: n.endpoint.Network, Place: bynet.Place{Address: address}})
	}
	n.emit(event.Settled, int64(order.Epoch))
	n.mu.Lock()
	defer n.mu.Unlock()
	n.header, n.epoch = header, e
	return none, nil
}

// recover leaves the disk holding just what Raft says that it should.
func (n *node) recover(header store.Header, order bynet.SettleRequest) error {
	if err := errors.Join(n.endEpoch(), n.store.SetHeader(header)); err != nil {
		return err
	}
	committed := make([]string, len(order.Committed))
	for i, txn := range order.Committed {
		committed[i] = txn.String()
	}
	if err := n.store.Settle(committed); err != nil {
		return err
	}
	return n.sweep(order)
}

// sweep deletes what was dropped while the AMP was not listening.
func (n *node) sweep(order bynet.SettleRequest) error {
	held, err := n.store.Slices()
	if err != nil {
		return err
	}
	slices.Sort(order.Tables)
	for _, c := range held {
		if _, exists := slices.BinarySearch(order.Tables, c.Table); !exists {
			if err := n.store.Drop(context.Background(), c); err != nil {
				return err
			}
		}
	}
	return spool.Remove(n.disk, func(job ledger.JobID) bool { return !slices.Contains(order.Jobs, job) })
}

func (n *node) release(ctx context.Context, step bynet.ReleaseStep) (none bynet.None, _ error) {
	t, err := n.enter(ctx, step.Epoch)
	if err != nil {
		return none, err
	}
	defer t.done()
	for _, table := range step.Tables {
		for _, slice := range t.epoch.hashMap.SlicesOn(n.number) {
			if err := n.store.Drop(context.Background(), store.Slice{Table: table, Primary: slice}); err != nil {
				return none, err
			}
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
		earlier.close()
	}
}

func newGauge(spools []ledger.Spool) *gauge {
	g := new(gauge)
	for _, spool := range spools {
		g.spooled.Add(spool.Tally().Rows)
	}
	return g
}

func (n *node) report(context.Context, bynet.None) (map[ledger.JobID]bynet.JobShare, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.epoch == nil {
		return nil, n.stale()
	}
	shares := map[ledger.JobID]bynet.JobShare{}
	for job, g := range n.epoch.gauges {
		shares[job] = bynet.JobShare{Spooled: g.spooled.Load(), Applied: g.applied.Load()}
	}
	return shares, nil
}

// unreachable words the failure of a call to another AMP.
func (n *node) unreachable(amp int, err error) error {
	if !bynet.IsLinkError(err) {
		return err
	}
	return dberr.New(dberr.Unavailable, "%s cannot reach %s.", n.name, bynet.AMPName(amp))
}
