package ampnode

import (
	"context"
	"sync"
	"sync/atomic"

	"ampsim/ampnode/spool"
	"ampsim/bynet"
	"ampsim/internal/catalog"
	"ampsim/internal/event"
	"ampsim/internal/ledger"
	"ampsim/parsing-engine/plan"
)

// attempt is one AMP's side of a load's acquisition.
type attempt struct {
	id    ledger.Attempt
	epoch bynet.Epoch
	plan  plan.Load
	// keepers lists each slice's copies, and spools holds this AMP's by slice.
	keepers [][]catalog.Copy
	spools  map[int]*spool.Writer
	gauge   *gauge
	quota   bynet.Quota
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
	a := &attempt{id: step.Attempt, epoch: step.Epoch, keepers: step.Keepers, spools: map[int]*spool.Writer{}, gauge: newGauge(step.Spools), quota: step.Quota}
	if a.plan, err = bynet.Unpack[plan.Load](step.Plan); err != nil {
		return none, err
	}
	first, err := n.newDealer(a, t.epoch)
	if err != nil {
		return none, err
	}
	a.idle = append(a.idle, first)
	room, err := n.roomIn(t.epoch, step.Quota)
	if err != nil {
		return none, err
	}
	for _, spool := range step.Spools {
		for _, segment := range spool.Segments {
			room -= segment.RowBytes
		}
	}
	a.room.Store(room)
	for _, slice := range t.epoch.hashMap.SlicesOn(n.number) {
		a.spools[slice] = spool.NewWriter(n.disk, step.Job, step.Attempt, slice)
	}
	n.setJob(t.epoch, step.Job, a, a.gauge)
	return none, spool.Prune(n.disk, step.Job, step.Spools)
}

func (a *attempt) close() {
	for _, writer := range a.spools {
		writer.Close()
	}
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
	return none, n.keep(t, a, rows)
}

// keep spools entries of a slice that this AMP has a copy of.
func (n *node) keep(ctx context.Context, a *attempt, rows bynet.Forwarded) error {
	added, err := a.spools[rows.Slice].Add(rows.First, rows.Entries)
	if err != nil {
		return err
	}
	if added.RowBytes > 0 && a.room.Add(-added.RowBytes) < 0 {
		return n.full(a.quota)
	}
	err = n.disk.Charge(ctx, added.RowBytes)
	a.gauge.spooled.Add(added.Tally.Rows)
	n.emit(event.Spooled, added.Tally.Records())
	return err
}

func (n *node) sealSpool(ctx context.Context, step bynet.SealStep) (ledger.Segment, error) {
	t, a, err := n.enterAttempt(ctx, step.Attempt)
	if err != nil {
		return ledger.Segment{}, err
	}
	defer t.done()
	segment, err := a.spools[step.Slice].Seal(step.Through)
	if err == nil {
		n.emit(event.Sealed, 0)
	}
	return segment, err
}
