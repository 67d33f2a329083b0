package load

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"ampsim/bynet"
	"ampsim/internal/dberr"
	"ampsim/internal/ledger"
	"ampsim/loaders/session"
)

const (
	// A checkpoint is taken unasked once quietBytes have been acknowledged, or after quietInterval.
	// That bounds the memory held, and the work that a failure undoes.
	quietBytes    = 20 << 20
	quietInterval = 500 * time.Millisecond
	// maxHeldBytes is where reading waits for a checkpoint.
	maxHeldBytes = 64 << 20
)

// attempt sends trains until the input ends or something fails. One goroutine owns it.
//
// held[:acknowledged] are with their owners, and held[:sent] have been given to a session.
type attempt struct {
	*acquisition
	route bynet.Route

	sent, acknowledged int
	receipts           map[*train]*bynet.Receipt
	// latest is the progress at held[acknowledged-1], and uncovered the bytes up to there that no
	// checkpoint has been started for.
	latest    ledger.Progress
	uncovered int
	// marked is the latest point at which the script asked for a checkpoint that has not been started.
	marked *ledger.Progress
	// checkpointing is nil unless a checkpoint is under way.
	checkpointing chan checkpointResult
}

type delivery struct {
	train   *train
	receipt bynet.Receipt
	err     error
}

type checkpointResult struct {
	progress ledger.Progress
	err      error
}

// ending is why an attempt sends no more: err is nil at the end of the input.
type ending struct {
	err error
	// show is the last record whose error the user should be able to read.
	show ledger.Position
}

func newAttempt(a *acquisition, route bynet.Route) *attempt {
	return &attempt{acquisition: a, route: route, latest: route.Progress, receipts: map[*train]*bynet.Receipt{}}
}

func (a *attempt) run(ctx context.Context) error {
	end, err := a.send(ctx)
	if a.checkpointing != nil {
		if checkpointErr := a.checkpointed(<-a.checkpointing); err == nil {
			err = checkpointErr
		}
	}
	if err != nil {
		return err
	}
	if malformed, ok := errors.AsType[*MalformedError](end.err); ok && malformed.Position.Record() <= a.start.First {
		// Stopped at its very first record, such as a header, the input binds a rerun to nothing.
		a.latest.Sources, end.show = a.latest.Sources[:a.index], 0
	}
	a.checkpoint(ctx, a.latest, end.show)
	if err := a.checkpointed(<-a.checkpointing); err != nil {
		return err
	}
	return end.err
}

func (a *attempt) send(ctx context.Context) (*ending, error) {
	var sessions sync.WaitGroup
	defer sessions.Wait()
	sending, stop := context.WithCancel(ctx)
	defer stop()
	work, deliveries := make(chan *train), make(chan delivery, a.input.Sessions)
	for _, door := range a.route.AMPs[:min(a.input.Sessions, len(a.route.AMPs))] {
		peer := a.job.session.Reach(door)
		sessions.Go(func() { a.serveSession(sending, door.Name, peer, work, deliveries) })
	}
	quiet := time.NewTimer(quietInterval)
	defer quiet.Stop()
	for overdue := false; ; {
		if end := a.advance(); end != nil {
			return end, nil
		}
		if a.checkpointing == nil && (a.marked != nil || overdue || a.uncovered >= quietBytes) {
			progress := a.latest
			if a.marked != nil {
				progress = *a.marked
			}
			a.checkpoint(ctx, progress, 0)
			a.marked, a.uncovered, overdue = nil, 0, false
			quiet.Reset(quietInterval)
		}
		var offer chan<- *train
		var next *train
		var arrivals <-chan *train
		switch {
		case a.sent < len(a.held) && len(a.held[a.sent].blocks) > 0:
			offer, next = work, a.held[a.sent]
		case a.heldBytes < maxHeldBytes:
			arrivals = a.trains
		}
		select {
		case t := <-arrivals:
			a.held = append(a.held, t)
			a.heldBytes += t.size
		case offer <- next:
			a.sent++
		case d := <-deliveries:
			if d.err != nil {
				return nil, d.err
			}
			a.receipts[d.train] = &d.receipt
		case result := <-a.checkpointing:
			if err := a.checkpointed(result); err != nil {
				return nil, err
			}
		case <-quiet.C:
			// With nothing new to cover, a checkpoint still finds out whether the job is ours.
			overdue = true
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// serveSession is one session: it sends whichever train is next to its AMP.
func (a *attempt) serveSession(ctx context.Context, amp string, peer *bynet.Peer, work <-chan *train, deliveries chan<- delivery) {
	defer peer.Close()
	for {
		var d delivery
		select {
		case d.train = <-work:
		case <-ctx.Done():
			return
		}
		d.receipt, d.err = bynet.SendBlocks.Call(ctx, peer, bynet.Blocks{
			Attempt: a.route.Attempt, First: ledger.At(a.index, d.train.first), Blocks: d.train.blocks,
			SkipMalformed: a.input.SkipMalformed, ListMalformed: a.input.Watch.Skipped != nil,
		})
		if bynet.IsLinkError(d.err) {
			d.err = dberr.New(dberr.Unavailable, "%s does not answer.", amp)
		}
		select {
		case deliveries <- d:
		case <-ctx.Done():
			return
		}
	}
}

// advance takes the receipts in input order, so that what stops a job does not depend on timing.
func (a *attempt) advance() *ending {
	for ; a.acknowledged < len(a.held); a.acknowledged++ {
		t := a.held[a.acknowledged]
		if len(t.blocks) == 0 {
			if t.err == nil {
				a.latest = a.progressAfter(t, a.latest.Tally)
			}
			return &ending{err: t.err}
		}
		receipt := a.receipts[t]
		if receipt == nil {
			return nil
		}
		delete(a.receipts, t)
		a.report(t, receipt)
		tally := a.latest.Tally.Plus(receipt.Tally)
		if limit := a.input.ErrorLimit; limit > 0 && tally.Errors >= limit {
			return &ending{&LimitError{limit, tally.Errors}, ledger.At(a.index, t.after.Records)}
		}
		if len(receipt.Malformed) > 0 && !a.input.SkipMalformed {
			return &ending{&MalformedError{receipt.Malformed[0]}, receipt.Malformed[0].Position}
		}
		a.latest = a.progressAfter(t, tally)
		a.uncovered += t.size
		if t.marked {
			a.marked = new(a.latest)
		}
	}
	return nil
}

func (a *attempt) progressAfter(t *train, tally ledger.Tally) ledger.Progress {
	return ledger.Progress{Sources: append(slices.Clone(a.latest.Sources[:a.index]), t.after), Tally: tally}
}

// checkpoint starts one. Trains keep flowing meanwhile.
func (a *attempt) checkpoint(ctx context.Context, progress ledger.Progress, show ledger.Position) {
	done := make(chan checkpointResult, 1)
	a.checkpointing = done
	go func() {
		_, err := session.Try(ctx, a.job.session, bynet.Checkpoint, bynet.CheckpointRequest{
			Job: a.job.ref, Attempt: a.route.Attempt, Progress: progress, Show: show,
		})
		done <- checkpointResult{progress, err}
	}()
}

func (a *attempt) checkpointed(result checkpointResult) error {
	a.checkpointing = nil
	if result.err != nil {
		return result.err
	}
	dropped := a.durable(result.progress)
	a.sent -= dropped
	a.acknowledged -= dropped
	if dropped > 0 || len(a.held) == 0 {
		a.wait.Progressed()
	}
	return nil
}
