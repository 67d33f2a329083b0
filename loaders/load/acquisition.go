package load

import (
	"context"
	"slices"

	"ampsim/bynet"
	"ampsim/internal/ledger"
	"ampsim/loaders/session"
)

// acquisition sends one input, through as many attempts as failures make necessary.
//
// It keeps each train until a checkpoint covers it, so it can resend without reading again: files
// and pipes recover alike.
type acquisition struct {
	job    *Job
	input  Input
	index  int
	start  ledger.Source
	wait   *session.Wait
	trains chan *train

	held      []*train
	heldBytes int
	// reported is the last record that Watch has heard of, so that a resend is not reported twice.
	reported      int64
	namedEncoding bool
}

func newAcquisition(job *Job, in Input, index int, start ledger.Source) *acquisition {
	return &acquisition{job: job, input: in, index: index, start: start, wait: job.session.NewWait(), trains: make(chan *train)}
}

func (a *acquisition) run(ctx context.Context, feed *feed) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	request := bynet.AcquireRequest{Job: a.job.ref, Insert: a.input.Insert, Layout: a.input.Layout, Source: a.index, Start: a.start}
	for fed := false; ; {
		route, err := session.Try(ctx, a.job.session, bynet.Acquire, request)
		if err == nil {
			a.durable(route.Progress)
			if !fed {
				fed = true
				go feed.run(ctx, a.trains)
			} else if a.input.Watch.Recovered != nil {
				a.input.Watch.Recovered(route.Progress.Sources[a.index].Next())
			}
			if err = newAttempt(a, route).run(ctx); err == nil {
				return nil
			}
		}
		if err := a.wait.Retry(ctx, err); err != nil {
			return err
		}
	}
}

// durable lets go of the trains that a checkpoint covers, and counts them.
func (a *acquisition) durable(progress ledger.Progress) (dropped int) {
	a.job.Progress = progress
	if a.index == len(progress.Sources) {
		return 0
	}
	records := progress.Sources[a.index].Records
	for _, t := range a.held {
		if len(t.blocks) == 0 || t.after.Records > records {
			break
		}
		t.slab.release()
		a.heldBytes -= t.size
		dropped++
	}
	a.held = slices.Delete(a.held, 0, dropped)
	if dropped > 0 && a.input.Watch.Durable != nil {
		a.input.Watch.Durable(records)
	}
	return dropped
}

// report tells Watch of a train's receipt.
func (a *acquisition) report(t *train, receipt *bynet.Receipt) {
	if t.after.Records <= a.reported {
		return
	}
	a.reported = t.after.Records
	watch := a.input.Watch
	if watch.Acknowledged != nil {
		watch.Acknowledged(t.after.Records, t.offset)
	}
	if watch.Skipped != nil && a.input.SkipMalformed {
		for _, reject := range receipt.Malformed {
			watch.Skipped(reject)
		}
	}
	if watch.Untranslatable != nil && receipt.Untranslatable != nil && !a.namedEncoding {
		a.namedEncoding = true
		watch.Untranslatable(*receipt.Untranslatable)
	}
}
