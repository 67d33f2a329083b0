package coordinator

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"ampsim/bynet"
	"ampsim/bynet/gossip"
	"ampsim/coordinator/state"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/event"
)

const (
	// downAfter is how long an epoch waits for an AMP before it goes on without. A supervisor restarts
	// one in less, which spares it the catching up.
	downAfter  = time.Second
	probeEvery = 50 * time.Millisecond
)

// link is one AMP during one epoch.
type link struct {
	amp     int
	name    string
	member  gossip.Member
	peer    *bynet.Peer
	offline bool

	// up is set once the AMP has settled. down is set once the epoch has given up on it, and until it answers.
	up, down atomic.Bool
	// wasUp is whether the last that was announced is that it is up.
	wasUp atomic.Bool
	// problem is why the AMP is kept out although it is running.
	problem atomic.Pointer[string]
}

func (l *leader) newLink(amp int, record state.AMP) *link {
	k := &link{amp: amp, name: bynet.AMPName(amp), offline: record.Offline}
	k.member = l.group.Find(k.name)
	k.peer = &bynet.Peer{Network: l.config.Endpoint.Network, Place: bynet.Place{Address: k.member.Address}}
	if last := l.epoch.Load(); last != nil && last.links[amp].member == k.member {
		k.down.Store(last.links[amp].down.Load())
		k.problem.Store(last.links[amp].problem.Load())
		k.wasUp.Store(last.links[amp].wasUp.Load())
	}
	return k
}

func (k *link) absence() string {
	if problem := k.problem.Load(); problem != nil {
		return k.name + " cannot serve. " + *problem
	}
	return k.name + " is down."
}

// connect returns once the AMP is up or down for the rest of the epoch.
func (l *leader) connect(e *epoch, k *link) {
	if k.offline {
		return
	}
	patient, cancel := context.WithTimeout(e.ctx, min(downAfter, l.config.Endpoint.Network.MaxSilence()))
	defer cancel()
	for !k.down.Load() && patient.Err() == nil && k.problem.Load() == nil {
		if id, ok := l.group.Identify(patient, k.name); ok && l.settle(e, k, id) == nil {
			if k.up.Store(true); !k.wasUp.Swap(true) {
				l.announce(event.Event{Kind: event.AMPUp, Node: k.name})
			}
			return
		}
		select {
		case <-patient.Done():
		case <-time.After(probeEvery):
		}
	}
	if e.ctx.Err() != nil {
		return
	}
	if k.wasUp.Store(false); !k.down.Swap(true) {
		l.announce(event.Event{Kind: event.AMPDown, Node: k.name})
	}
	go l.awaitReturn(e, k)
}

// awaitReturn ends the epoch when an AMP that is down answers again.
func (l *leader) awaitReturn(e *epoch, k *link) {
	for ; e.ctx.Err() == nil; time.Sleep(probeEvery) {
		if id := l.identify(e.ctx, []string{k.name})[0]; id.Disk != "" && (k.problem.Load() == nil || id.Boot != k.member.Boot) {
			k.down.Store(false)
			k.problem.Store(nil)
			e.end()
		}
	}
}

// settle brings an AMP into the epoch. Nothing else runs in the epoch yet.
func (l *leader) settle(e *epoch, k *link, id bynet.Identity) error {
	if id.Disk != l.replica.State().Cluster.AMPs[k.amp].Disk {
		if id.Joined {
			k.problem.Store(new("Its folder is another cluster's, or an old one, and has been left as it is. Put the right one back, or empty it."))
			return errRecovering
		}
		if _, err := l.commit(func(d *state.Draft) error {
			adoptDisk(d, k, id.Disk)
			return e.fence(d.State)
		}); err != nil {
			return err
		}
	}
	s := l.replica.State()
	request := bynet.SettleRequest{Cluster: s.Cluster.ID, Epoch: e.number, Boot: id.Boot, Tables: slices.Collect(maps.Keys(s.Placements))}
	for _, link := range e.links {
		request.AMPs = append(request.AMPs, link.member.Address)
	}
	for _, job := range s.UnfinishedJobs() {
		request.Jobs = append(request.Jobs, job.ID)
	}
	for _, txn := range s.Verdicts {
		request.Committed = append(request.Committed, *txn)
	}
	_, err := bynet.Settle.Call(e.ctx, k.peer, request)
	if refusal, ok := errors.AsType[*dberr.Error](err); ok && !bynet.Transient(err) {
		k.problem.Store(new(refusal.Text()))
	}
	return err
}

// adoptDisk takes an AMP's empty folder in place of the one that it had, and writes off what was there.
func adoptDisk(d *state.Draft, k *link, disk string) {
	first := d.Cluster.AMPs[k.amp].Disk == ""
	if d.EditAMP(k.amp, func(a *state.AMP) { a.Disk = disk }); first {
		return
	}
	d.Announce(event.Event{Kind: event.DiskReplaced, Node: k.name})
	for id, p := range d.Placements {
		for _, slice := range d.Cluster.HashMap.SlicesOn(k.amp) {
			if !p.Empty && d.LoseCopy(p.Stored(id), catalog.Copy{Slice: slice, AMP: k.amp}) {
				d.Announce(event.Event{Kind: event.Damaged, Node: k.name, Table: p.Name.String()})
			}
		}
	}
	for _, job := range d.UnfinishedJobs() {
		loseSpools(d, job, k.name, func(c catalog.Copy) bool { return c.AMP == k.amp })
	}
}

func loseSpools(d *state.Draft, job *state.Job, amp string, lost func(catalog.Copy) bool) {
	if d.LoseSpools(*job, lost) {
		d.Announce(event.Event{Kind: event.SpoolLost, Node: amp, Table: job.Target.Name.String()})
	}
}

func (l *leader) setOffline(_ context.Context, request bynet.OfflineRequest) (bynet.None, error) {
	e := l.epoch.Load()
	amp := slices.IndexFunc(e.links, func(k *link) bool { return k.name == request.AMP })
	if amp < 0 {
		return bynet.None{}, dberr.New(dberr.NoSuchObject, "The cluster has no AMP named %s; it has amp0 to %s.", request.AMP, e.links[len(e.links)-1].name)
	}
	err := l.update(func(d *state.Draft) error {
		if d.Cluster.AMPs[amp].Offline != request.Offline {
			d.EditAMP(amp, func(a *state.AMP) { a.Offline = request.Offline })
			d.Announce(event.Event{Kind: map[bool]event.Kind{true: event.AMPOffline, false: event.AMPOnline}[request.Offline], Node: request.AMP})
		}
		return nil
	})
	// The answer comes once an epoch has taken the change in.
	if e := l.epoch.Load(); err == nil && e.links[amp].offline != request.Offline {
		e.end()
		err = errRecovering
	}
	return bynet.None{}, err
}
