package ampnode

import (
	"context"
	"errors"

	"ampsim/ampnode/store"
	"ampsim/bynet"
	"ampsim/internal/event"
)

// workspace returns a transaction's writes to a slice, which begin empty.
func (n *node) workspace(e *epoch, txn bynet.Txn, slice store.Slice) *store.Workspace {
	n.mu.Lock()
	defer n.mu.Unlock()
	if e.workspaces[txn] == nil {
		e.workspaces[txn] = map[store.Slice]*store.Workspace{}
	}
	if e.workspaces[txn][slice] == nil {
		e.workspaces[txn][slice] = n.store.NewWorkspace(slice)
	}
	return e.workspaces[txn][slice]
}

func (n *node) closeWorkspaces(e *epoch, txn bynet.Txn) (err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, w := range e.workspaces[txn] {
		err = errors.Join(err, w.Close())
	}
	delete(e.workspaces, txn)
	return err
}

// stage stages what write puts in a change, or on an error leaves nothing behind.
func (n *node) stage(ctx context.Context, txn bynet.Txn, write func(*task, *store.Change) error) error {
	t, err := n.enter(ctx, txn.Epoch)
	if err != nil {
		return err
	}
	defer t.done()
	change := n.store.Begin(t, txn.String())
	if err = write(t, change); err == nil {
		err = change.Stage()
	}
	if err != nil {
		return errors.Join(err, change.Abandon())
	}
	n.emit(event.Staged, 0)
	return nil
}

func (n *node) stageWrites(ctx context.Context, txn bynet.Txn) (bynet.None, error) {
	return bynet.None{}, n.stage(ctx, txn, func(t *task, change *store.Change) error {
		n.mu.Lock()
		workspaces := t.epoch.workspaces[txn]
		n.mu.Unlock()
		for _, w := range workspaces {
			if err := w.AddTo(change); err != nil {
				return err
			}
		}
		return nil
	})
}

func (n *node) resolve(ctx context.Context, verdict bynet.Verdict) (none bynet.None, _ error) {
	t, err := n.enter(ctx, verdict.Txn.Epoch)
	if err != nil {
		return none, err
	}
	defer t.done()
	if !verdict.Commit {
		err = n.store.Discard(verdict.Txn.String())
	} else if err = n.store.Publish(verdict.Txn.String()); err == nil {
		n.emit(event.Published, 0)
	}
	return none, errors.Join(err, n.closeWorkspaces(t.epoch, verdict.Txn))
}
