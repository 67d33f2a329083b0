package coordinator

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"ampsim/bynet"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
)

// within returns a context that also ends with the epoch.
func (e *epoch) within(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancel(ctx)
	unwatch := context.AfterFunc(e.ctx, cancel)
	return ctx, func() {
		unwatch()
		cancel()
	}
}

// corruption is a refusal that came from one copy's disk.
type corruption struct {
	error
	catalog.Copy
}

func (c corruption) Unwrap() error { return c.error }

// check passes on an AMP's refusal. Any other failure ends the epoch, unless the caller caused it by leaving.
func (e *epoch) check(ctx context.Context, at catalog.Copy, err error) error {
	refusal, refused := errors.AsType[*dberr.Error](err)
	switch name := e.links[at.AMP].name; {
	case refused && refusal.Code == dberr.Corrupt:
		return corruption{dberr.New(dberr.Corrupt, "%s: %s", name, refusal.Message).
			WithWayOut("No other AMP has those rows. Drop the table, or empty it with DELETE, and load it again."), at}
	case !bynet.Transient(err):
		return err
	case ctx.Err() != nil:
		return errRecovering
	case !refused:
		err = dberr.New(dberr.Unavailable, "%s does not answer.", name)
	}
	e.end()
	return err
}

// ask runs a step on some copies at once, and returns their replies in the same order.
func ask[Q, R any](ctx context.Context, e *epoch, copies []catalog.Copy, method bynet.Method[Q, R], step func(catalog.Copy) Q) ([]R, error) {
	ctx, done := e.within(ctx)
	defer done()
	replies, errs := make([]R, len(copies)), make([]error, len(copies))
	var calls sync.WaitGroup
	for i, at := range copies {
		call := func() {
			reply, err := method.Call(ctx, e.links[at.AMP].peer, step(at))
			replies[i], errs[i] = reply, e.check(ctx, at, err)
		}
		if i < len(copies)-1 {
			calls.Go(call)
		} else {
			call()
		}
	}
	calls.Wait()
	if i := slices.IndexFunc(errs, bynet.Transient); i >= 0 {
		return nil, errs[i]
	}
	return replies, cmp.Or(errs...)
}

// toAll gives every copy the same step.
func toAll[Q any](step Q) func(catalog.Copy) Q { return func(catalog.Copy) Q { return step } }

// onePerAMP keeps the first copy on each AMP.
func onePerAMP(copies []catalog.Copy) (kept []catalog.Copy) {
	for _, c := range copies {
		if !slices.ContainsFunc(kept, func(k catalog.Copy) bool { return k.AMP == c.AMP }) {
			kept = append(kept, c)
		}
	}
	return kept
}

// release tells the AMPs that are up what to delete. The others learn it when they settle.
func (l *leader) release(freed bynet.ReleaseStep) {
	if len(freed.Tables)+len(freed.Jobs) == 0 {
		return
	}
	e := l.epoch.Load()
	freed.Epoch = e.number
	if _, err := ask(e.ctx, e, e.everyAMP(), bynet.Release, toAll(freed)); err != nil {
		e.end()
	}
}
