package coordinator

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"ampsim/bynet"
	"ampsim/bynet/gossip"
	"ampsim/coordinator/state"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/ledger"
)

const (
	settleRetry = 100 * time.Millisecond
	// ampWait is how long a request waits for an AMP before its client is told, and asks again.
	ampWait = 250 * time.Millisecond
)

// epoch is a stretch of time in which no AMP has restarted and no step's outcome is in doubt.
//
// Recovery from every fault is the same: the epoch ends, Raft records a new one, so that nothing
// begun in the old one can commit, and each AMP settles what it had staged before it serves again.
type epoch struct {
	number bynet.Epoch
	links  []*link
	ctx    context.Context
	end    context.CancelFunc
	// replaced is closed once the next epoch has begun.
	replaced chan struct{}
}

// link is one AMP during one epoch.
type link struct {
	member  gossip.Member
	peer    *bynet.Peer
	settled chan struct{}
	// problem is why the AMP is kept out although it is running.
	problem atomic.Pointer[string]
}

// watchEpochs begins a new epoch whenever the current one ends or an AMP boots.
func (l *leader) watchEpochs(term context.Context) {
	for {
		e := l.epoch.Load()
		select {
		case <-e.ctx.Done():
			for _, link := range e.links {
				link.peer.Close()
			}
			if !l.beginEpoch(term) {
				return
			}
			close(e.replaced)
		case <-l.group.Changed:
			for amp, link := range e.links {
				if boot := l.group.Find(bynet.AMPName(amp)).Boot; boot != 0 && boot != link.member.Boot {
					e.end()
				}
			}
		}
	}
}

// beginEpoch returns false if the term ends first.
func (l *leader) beginEpoch(term context.Context) bool {
	for term.Err() == nil {
		e := &epoch{replaced: make(chan struct{})}
		draft, err := l.commit(func(d *state.Draft) error {
			e.links = l.raise(d)
			return nil
		})
		if err != nil {
			slog.Warn("cannot begin an epoch", "error", err)
			time.Sleep(settleRetry)
			continue
		}
		e.number = draft.Epoch()
		e.ctx, e.end = context.WithCancel(term)
		l.epoch.Store(e)
		for amp := range e.links {
			go e.settle(amp, l.replica.State)
		}
		return true
	}
	return false
}

// raise writes the next epoch, founding the cluster if need be, and notes where the AMPs are.
func (l *leader) raise(d *state.Draft) (links []*link) {
	if d.Cluster == nil {
		d.PutCluster(state.Cluster{ID: rand.Text(), HashMap: catalog.HashMap{AMPs: l.config.AMPs}, Disks: make([]string, l.config.AMPs)})
		foundDatabases(d)
	}
	cluster := *d.Cluster
	cluster.Epoch++
	cluster.Disks = slices.Clone(cluster.Disks)
	for amp := range cluster.Disks {
		member := l.group.Find(bynet.AMPName(amp))
		if last := l.epoch.Load(); member.Boot == 0 && last != nil {
			member = last.links[amp].member // gossip may give up on an AMP that is only slow
		}
		if cluster.Disks[amp] == "" {
			cluster.Disks[amp] = member.Disk
		}
		peer := &bynet.Peer{Network: l.config.Endpoint.Network, Address: member.Address}
		links = append(links, &link{member: member, peer: peer, settled: make(chan struct{})})
	}
	d.PutCluster(cluster)
	return links
}

// settle brings one AMP into the epoch, however long that takes.
func (e *epoch) settle(amp int, current func() *state.State) {
	link := e.links[amp]
	if link.member.Boot == 0 {
		return
	}
	if link.member.Disk != current().Cluster.Disks[amp] {
		link.problem.Store(new("Its folder is not the one that holds its rows. Put that folder back."))
		return
	}
	for e.ctx.Err() == nil {
		s := current()
		request := bynet.SettleRequest{
			Cluster: s.Cluster.ID, Epoch: e.number, Boot: link.member.Boot, AMPs: e.addresses(),
			Tables: s.StoredTables(), Jobs: slices.Collect(maps.Keys(s.Jobs)),
		}
		request.Jobs = slices.DeleteFunc(request.Jobs, func(id ledger.JobID) bool { return !s.Jobs[id].Unfinished() })
		for _, txn := range s.Verdicts {
			request.Committed = append(request.Committed, *txn)
		}
		_, err := bynet.Settle.Call(e.ctx, link.peer, request)
		if err == nil {
			link.problem.Store(nil)
			close(link.settled)
			return
		}
		if refusal, ok := errors.AsType[*dberr.Error](err); ok && !bynet.Transient(err) {
			link.problem.Store(new(refusal.Text()))
		}
		time.Sleep(settleRetry)
	}
}

func (e *epoch) amps() []int {
	amps := make([]int, len(e.links))
	for amp := range amps {
		amps[amp] = amp
	}
	return amps
}

func (e *epoch) addresses() (addresses []string) {
	for _, link := range e.links {
		addresses = append(addresses, link.member.Address)
	}
	return addresses
}

func (l *link) isSettled() bool {
	select {
	case <-l.settled:
		return true
	default:
		return false
	}
}

func (e *epoch) unsettled(amps []int) []int {
	return slices.DeleteFunc(slices.Clone(amps), func(amp int) bool { return e.links[amp].isSettled() })
}

// await returns the current epoch once the given AMPs have settled in it.
func (l *leader) await(ctx context.Context, amps []int) (*epoch, error) {
	ctx, cancel := context.WithTimeout(ctx, ampWait)
	defer cancel()
	for {
		e := l.epoch.Load()
		var settled chan struct{}
		missing := e.unsettled(amps)
		if len(missing) > 0 {
			settled = e.links[missing[0]].settled
		} else if e.ctx.Err() == nil {
			return e, nil
		}
		select {
		case <-settled:
		case <-e.replaced:
		case <-ctx.Done():
			return nil, e.absence(missing)
		}
	}
}

var errRecovering = dberr.New(dberr.Unavailable, "The cluster is recovering from a failure.")

func (e *epoch) absence(amps []int) error {
	if len(amps) == 0 {
		return errRecovering
	}
	var reasons []string
	for _, amp := range amps {
		reason := bynet.AMPName(amp) + " is down."
		if problem := e.links[amp].problem.Load(); problem != nil {
			reason = bynet.AMPName(amp) + " cannot serve. " + *problem
		}
		reasons = append(reasons, reason)
	}
	return dberr.New(dberr.Unavailable, "%s", strings.Join(reasons, " "))
}
