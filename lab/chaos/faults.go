package chaos

import (
	"context"
	"slices"
	"syscall"
	"time"

	"ampsim/lab/chaos/rig"
)

// Fault is a kind of fault.
type Fault string

// The kinds of fault.
const (
	Kill           Fault = "kill"
	Freeze         Fault = "freeze"
	PowerLoss      Fault = "power-loss"
	Blackout       Fault = "blackout"
	Partition      Fault = "partition"
	OneWay         Fault = "one-way"
	SlowLinks      Fault = "slow-links"
	ResetLinks     Fault = "reset-links"
	FullDisk       Fault = "full-disk"
	Wipe           Fault = "wipe"
	KillClient     Fault = "kill-client"
	TwinClient     Fault = "twin-client"
	DuringRecovery Fault = "during-recovery"
	CrashPoint     Fault = "crash-point"
)

// Faults lists them all.
var Faults = []Fault{
	Kill, Freeze, PowerLoss, Blackout, Partition, OneWay, SlowLinks, ResetLinks, FullDisk, Wipe, KillClient, TwinClient, DuringRecovery, CrashPoint,
}

// upsetsPauses is true of the faults after which only a person can tell which files a paused load has.
func (f Fault) upsetsPauses() bool { return f == KillClient || f == TwinClient || f == Wipe }

// strike waits until a node is in the middle of something, and inflicts the fault then.
func (r *run) strike(ctx context.Context, fault Fault) (landed bool, _ error) {
	site := r.aim(fault)
	held, undo, err := r.hold(ctx, site)
	if err != nil {
		return false, err
	}
	victim := pick(r.random, held, held, pick(r.random, r.nodes...))
	switch fault {
	case CrashPoint:
		r.points, victim, fault = append(r.points, site.Point), held, pick(r.random, Kill, PowerLoss)
	case DuringRecovery:
		fault = pick(r.random, Kill, PowerLoss, Blackout, Freeze, Partition)
	}
	r.timeline.note("chaos", "%s, aimed at %s", fault, victim.Name)
	confirm := r.inflict(ctx, fault, victim)
	held.release()
	landed = confirm()
	// Half of the faults last long enough for the cluster to go on without the node.
	pause(ctx, pick(r.random, outage, time.Duration(r.random.Int64N(int64(silence/4)))))
	r.heal()
	return landed, undo()
}

// inflict starts a fault. Its result waits to see that the fault has had an effect.
func (r *run) inflict(ctx context.Context, fault Fault, victim *node) (confirm func() bool) {
	landed, feltBefore := true, r.felt.Load()
	felt := func() bool { return until(ctx, 2*outage, func() bool { return r.felt.Load() > feltBefore }) }
	switch fault {
	case Kill:
		for _, n := range []*node{victim, pick(r.random, victim, victim, pick(r.random, r.nodes...))} {
			n.kill("kill -9", nil)
		}
	case Freeze:
		victim.signal(syscall.SIGSTOP)
	case PowerLoss:
		r.cutPower(pick(r.random, nil, r.random), victim)
	case Blackout:
		r.cutPower(pick(r.random, nil, r.random), r.nodes...)
	case Wipe:
		if victim.Who != rig.AMP && len(r.coordinators) == 1 {
			victim = pick(r.random, r.amps...)
		}
		victim.wipe()
		victim.start()
	case KillClient:
		landed = r.workload.killClient()
	case TwinClient:
		return r.workload.(*loads).startTwin(ctx)
	case FullDisk:
		space := rig.Exhausted
		if victim.Who == rig.AMP {
			space = pick(r.random, rig.BelowReserve, rig.Exhausted)
		}
		victim.tell(func(o *rig.Order) { o.Space = space })
		return felt
	default:
		r.breakLinks(fault, victim)
		return felt
	}
	return func() bool { return landed }
}

func (r *run) breakLinks(fault Fault, victim *node) {
	// The victim loses all the others, or just one, who can still reach the rest.
	far := slices.DeleteFunc(slices.Clone(r.nodes), func(n *node) bool { return n == victim })
	far = pick(r.random, far, far, []*node{pick(r.random, far...)})
	var links rig.Links
	for _, n := range far {
		links.Cut = append(links.Cut, n.Name)
		if fault == Partition {
			n.tell(func(o *rig.Order) { o.Links.Cut = []string{victim.Name} })
		}
	}
	switch fault {
	case OneWay:
		links = pick(r.random, links, rig.Links{Mute: true}, rig.Links{Deaf: true})
	case SlowLinks:
		links = rig.Links{Delay: pick(r.random, silence/20, silence/4, 2*silence)}
	case ResetLinks:
		links = rig.Links{ResetOneIn: pick(r.random, 3, 20)}
	}
	r.timeline.note(victim.Name, "links: %+v", links)
	victim.tell(func(o *rig.Order) { o.Links = links })
}
