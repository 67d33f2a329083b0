package session

import (
	"context"
	"errors"
	"time"

	"ampsim/bynet"
	"ampsim/internal/dberr"
)

const (
	retryPause = 20 * time.Millisecond
	// quietWait is how long a wait lasts before the user is told of it.
	quietWait = 500 * time.Millisecond
)

// Wait paces the retries of one piece of work, and ends them when the cluster's Patience runs out.
type Wait struct {
	session *Session
	since   time.Time
	told    string
}

// NewWait starts the clock.
func (s *Session) NewWait() *Wait { return &Wait{session: s} }

// Progressed restarts the clock.
func (w *Wait) Progressed() { w.since, w.told = time.Time{}, "" }

// Retry returns nil when work that failed with err should be tried again.
func (w *Wait) Retry(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if !bynet.Transient(err) {
		return err
	}
	if w.since.IsZero() {
		w.since = time.Now()
	}
	reason := "No coordinator answers."
	if refusal, ok := errors.AsType[*dberr.Error](err); ok {
		reason = refusal.Message
	}
	waited, patience := time.Since(w.since), w.session.cluster.Patience
	if waited > patience {
		if bynet.IsLinkError(err) {
			reason = "No coordinator answers (" + err.Error() + ")."
		}
		return dberr.New(dberr.GaveUp, "Gave up after waiting %v. %s", patience, reason).
			WithWayOut("See `ampsim status`, bring the node back with `ampsim node start NAME`, and run this again.")
	}
	if waited > quietWait && reason != w.told {
		w.told = reason
		w.session.notify("Waiting: " + reason)
	}
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(retryPause):
		return nil
	}
}
