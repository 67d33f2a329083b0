package coordinator

import (
	"context"
	"crypto/rand"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"ampsim/bynet"
	"ampsim/coordinator/ddl"
	"ampsim/coordinator/state"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/event"
)

// epochWait is how long a request waits for an epoch before its client is told, and asks again.
const epochWait = 250 * time.Millisecond

// epoch is a stretch of time in which the same AMPs are up, and no step's outcome is in doubt.
//
// Recovery from every fault is the same: the epoch ends, Raft records a new one, so that nothing
// begun in the old one can commit, and each AMP settles what it had staged before it serves again.
// The old epoch's locks and transactions go with it.
type epoch struct {
	number bynet.Epoch
	links  []*link
	locks  locks
	ctx    context.Context
	end    context.CancelFunc
	// ready is closed once every AMP is either up or down, and replaced once the next epoch has begun.
	ready, replaced chan struct{}
}

// watchEpochs begins a new epoch whenever the current one ends or an AMP boots.
func (l *leader) watchEpochs() {
	for {
		e := l.epoch.Load()
		select {
		case <-e.ctx.Done():
			for _, link := range e.links {
				link.peer.Close()
			}
			if !l.beginEpoch() {
				return
			}
			close(e.replaced)
		case <-l.group.Changed:
			for _, link := range e.links {
				if l.group.Find(link.name).Boot != link.member.Boot {
					e.end()
				}
			}
		}
	}
}

// beginEpoch returns false if the term ends first.
func (l *leader) beginEpoch() bool {
	draft, err := l.commit(l.raise)
	for ; err != nil; draft, err = l.commit(l.raise) {
		if l.term.Err() != nil {
			return false
		}
		slog.Warn("cannot begin an epoch", "error", err)
		time.Sleep(epochWait)
	}
	e := &epoch{number: draft.Epoch(), ready: make(chan struct{}), replaced: make(chan struct{})}
	e.ctx, e.end = context.WithCancel(l.term)
	for amp, record := range draft.Cluster.AMPs {
		e.links = append(e.links, l.newLink(amp, record))
	}
	l.epoch.Store(e)
	go func() {
		var connecting sync.WaitGroup
		for _, link := range e.links {
			connecting.Go(func() { l.connect(e, link) })
		}
		connecting.Wait()
		close(e.ready)
		l.keepCatchingUp(e)
	}()
	return true
}

// raise writes the next epoch, and founds the cluster if need be.
func (l *leader) raise(d *state.Draft) error {
	if d.Cluster == nil {
		d.PutCluster(state.Cluster{ID: rand.Text(), HashMap: catalog.HashMap{AMPs: l.config.AMPs}, AMPs: make([]state.AMP, l.config.AMPs)})
		ddl.Found(d)
	}
	cluster := *d.Cluster
	cluster.Epoch++
	d.PutCluster(cluster)
	d.Announce(event.Event{Kind: event.EpochBegan, Count: int64(cluster.Epoch)})
	return nil
}

var errRecovering = dberr.New(dberr.Unavailable, "The cluster is recovering from a failure.")

// await returns the current epoch once it is ready.
func (l *leader) await(ctx context.Context) (*epoch, error) {
	for deadline := time.After(epochWait); ; {
		e := l.epoch.Load()
		ready := e.ready
		if e.ctx.Err() != nil {
			ready = nil
		}
		select {
		case <-ready:
			if e.ctx.Err() == nil {
				return e, nil
			}
		case <-e.replaced:
		case <-deadline:
			return nil, e.delay()
		case <-ctx.Done():
			return nil, errRecovering
		}
	}
}

// delay says what an epoch that is not ready waits for.
func (e *epoch) delay() error {
	for _, link := range e.links {
		if !link.up.Load() && !link.down.Load() && !link.offline && e.ctx.Err() == nil {
			return dberr.New(dberr.Unavailable, "%s", link.absence())
		}
	}
	return errRecovering
}

// fence refuses a change that was worked out in an epoch that has since been replaced.
func (e *epoch) fence(s *state.State) error {
	if s.Epoch() != e.number {
		return errRecovering
	}
	return nil
}

// everyAMP returns a place on each AMP that is up, for a step that is about no one slice.
func (e *epoch) everyAMP() (all []catalog.Copy) {
	for amp, link := range e.links {
		if link.up.Load() {
			all = append(all, catalog.Copy{Slice: amp, AMP: amp})
		}
	}
	return all
}

// serving returns the copies whose AMPs are up. If there is none, it says why.
func (e *epoch) serving(copies []catalog.Copy) ([]catalog.Copy, error) {
	up := slices.DeleteFunc(slices.Clone(copies), func(c catalog.Copy) bool { return !e.links[c.AMP].up.Load() })
	if len(up) > 0 {
		return up, nil
	}
	var reasons []string
	for _, c := range copies {
		if link := e.links[c.AMP]; !link.offline {
			reasons = append(reasons, link.absence())
		}
	}
	if len(copies) == 0 {
		return nil, errRecovering
	} else if reasons != nil {
		return nil, dberr.New(dberr.Unavailable, "%s", strings.Join(reasons, " "))
	}
	name := e.links[copies[0].AMP].name
	return nil, dberr.New(dberr.AMPOffline, "%s is offline, and no other AMP has a current copy of its rows.", name).
		WithWayOut("Bring it back with: ampsim node online %s", name)
}
