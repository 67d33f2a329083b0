package ampnode

import (
	"context"
	"math"
	"slices"

	"ampsim/ampnode/store"
	"ampsim/bynet"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
)

// roomIn returns what is left of this AMP's share of a database. Fallback copies count.
func (n *node) roomIn(e *epoch, quota bynet.Quota) (int64, error) {
	if quota.Bytes == catalog.Unlimited {
		return math.MaxInt64, nil
	}
	room := quota.Bytes
	for _, table := range quota.Tables {
		for _, slice := range e.hashMap.SlicesOn(n.number) {
			stats, err := n.store.Stats(store.Slice{Table: table, Primary: slice})
			if err != nil {
				return 0, err
			}
			room -= stats.Bytes
		}
	}
	return room, nil
}

// uncommitted returns the bytes that a transaction has added to the target's database on this AMP.
func (n *node) uncommitted(e *epoch, target bynet.Target) (bytes int64) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for slice, w := range e.workspaces[target.Txn] {
		if slices.Contains(target.Quota.Tables, slice.Table) {
			bytes += w.Growth()
		}
	}
	return bytes
}

func (n *node) checkRoom(e *epoch, quota bynet.Quota, bytes int64) error {
	room, err := n.roomIn(e, quota)
	if err == nil && bytes > max(room, 0) {
		return n.full(quota)
	}
	return err
}

func (n *node) full(quota bynet.Quota) error {
	return dberr.New(dberr.DatabaseFull, "No more room in database %s: %s has used its share of the PERM, %d bytes.", quota.Database, n.name, quota.Bytes).
		WithWayOut("Give it more with MODIFY DATABASE %s AS PERM = n; and run this again.", quota.Database)
}

func (n *node) measure(ctx context.Context, step bynet.MeasureStep) (sizes []bynet.Size, _ error) {
	t, err := n.enter(ctx, step.Epoch)
	if err != nil {
		return nil, err
	}
	defer t.done()
	for _, table := range step.Tables {
		for _, slice := range t.epoch.hashMap.SlicesOn(n.number) {
			stats, err := n.store.Stats(store.Slice{Table: table, Primary: slice})
			if err != nil {
				return nil, err
			}
			sizes = append(sizes, bynet.Size{Table: table, Copy: catalog.Copy{Slice: slice, AMP: n.number}, Rows: stats.Rows, Bytes: stats.Bytes})
		}
	}
	return sizes, nil
}
