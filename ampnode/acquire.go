package ampnode

import (
	"context"
	"sync"
	"sync/atomic"

	"ampsim/ampnode/spool"
	"ampsim/bynet"
	"ampsim/internal/dberr"
	"ampsim/internal/ledger"
	"ampsim/parsing-engine/plan"
)

// attempt is one AMP's side of a load's acquisition.
type attempt struct {
	id    ledger.Attempt
	epoch bynet.Epoch
	plan  plan.Load
	spool *spool.Writer
	gauge *gauge
	quota bynet.Quota
	// room is what is left of the quota.
	room atomic.Int64

	mu   sync.Mutex
	idle []*dealer
}

func (n *node) openSpool(ctx context.Context, step bynet.SpoolStep) (none bynet.None, _ error) {
	t, err := n.enter(ctx, step.Epoch)
	if err != nil {
		return none, err
	}
	defer t.done()
	a := &attempt{id: step.Attempt, epoch: step.Epoch, gauge: newGauge(step.Segments), quota: step.Quota}
	if a.plan, err = bynet.Unpack[plan.Load](step.Plan); err != nil {
		return none, err
	}
	first, err := n.newDealer(a, t.epoch)
	if err != nil {
		return none, err
	}
	a.idle = append(a.idle, first)
	room, err := n.roomIn(step.Quota)
	if err != nil {
		return none, err
	}
	for _, segment := range step.Segments {
		room -= segment.RowBytes
	}
	a.room.Store(room)
	n.setJob(t.epoch, step.Job, nil, nil)
	if a.spool, err = spool.Create(n.disk, step.Job, step.Attempt, step.Segments); err != nil {
		return none, err
	}
	n.setJob(t.epoch, step.Job, a, a.gauge)
	return none, nil
}

// enterAttempt admits a request for an attempt that is open.
func (n *node) enterAttempt(ctx context.Context, id ledger.Attempt) (*task, *attempt, error) {
	var found *attempt
	n.mu.Lock()
	if n.epoch != nil {
		for _, a := range n.epoch.attempts {
			if a.id == id {
				found = a
			}
		}
	}
	n.mu.Unlock()
	if found == nil {
		return nil, nil, n.stale()
	}
	t, err := n.enter(ctx, found.epoch)
	return t, found, err
}

func (n *node) receiveBlocks(ctx context.Context, blocks bynet.Blocks) (bynet.Receipt, error) {
	t, a, err := n.enterAttempt(ctx, blocks.Attempt)
	if err != nil {
		return bynet.Receipt{}, err
	}
	defer t.done()
	d := a.takeDealer()
	if d == nil {
		if d, err = n.newDealer(a, t.epoch); err != nil {
			return bynet.Receipt{}, err
		}
	}
	receipt, err := d.deal(t, blocks)
	if err == nil {
		a.mu.Lock()
		a.idle = append(a.idle, d)
		a.mu.Unlock()
	}
	return receipt, err
}

func (a *attempt) takeDealer() (d *dealer) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if last := len(a.idle) - 1; last >= 0 {
		d, a.idle = a.idle[last], a.idle[:last]
	}
	return d
}

func (n *node) receiveRows(ctx context.Context, rows bynet.Forwarded) (none bynet.None, _ error) {
	t, a, err := n.enterAttempt(ctx, rows.Attempt)
	if err != nil {
		return none, err
	}
	defer t.done()
	return none, n.keep(t, a, rows.First, rows.Entries)
}

// keep spools entries that this AMP owns.
func (n *node) keep(ctx context.Context, a *attempt, first ledger.Position, entries []byte) error {
	added, err := a.spool.Add(first, entries)
	if err != nil {
		return err
	}
	if added.RowBytes > 0 && a.room.Add(-added.RowBytes) < 0 {
		return n.full(a.quota)
	}
	err = n.disk.Charge(ctx, added.RowBytes)
	a.gauge.spooled.Add(added.Tally.Rows)
	return err
}

func (n *node) sealSpool(ctx context.Context, step bynet.SealStep) (ledger.Segment, error) {
	t, a, err := n.enterAttempt(ctx, step.Attempt)
	if err != nil {
		return ledger.Segment{}, err
	}
	defer t.done()
	return a.spool.Seal(step.Through)
}

func (n *node) unreachable(amp int, err error) error {
	if !bynet.IsLinkError(err) {
		return err
	}
	return dberr.New(dberr.Unavailable, "%s cannot reach %s.", bynet.AMPName(n.number), bynet.AMPName(amp))
}
