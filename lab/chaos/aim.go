package chaos

import (
	"context"
	"errors"
	"slices"

	"ampsim/bynet"
	"ampsim/internal/event"
	"ampsim/lab/chaos/rig"
	"ampsim/loaders/session"
)

// aim picks the point at which a fault strikes.
func (r *run) aim(fault Fault) rig.Site {
	causes := []rig.Cause{rig.AnyWork, rig.Transactions}
	if r.plan.workload == Load {
		causes[1] = rig.Load
	}
	switch {
	case fault == CrashPoint:
		return r.plan.site
	case fault == DuringRecovery:
		causes = []rig.Cause{rig.AMPRestart, rig.AMPAbsence, rig.LeaderRestart}
	case r.plan.workload == Load && fault == TwinClient:
		return rig.Site{Point: rig.At(rig.AMP, pick(r.random, event.Spooled, event.Sealed, event.Staged)), Often: 3}
	}
	return pick(r.random, slices.DeleteFunc(slices.Clone(rig.Sites), func(s rig.Site) bool { return !slices.Contains(causes, s.Cause) })...)
}

// hold returns a node that waits at the site. If it takes a fault to get there, undo waits for its end.
func (r *run) hold(ctx context.Context, site rig.Site) (held *node, undo func() error, err error) {
	amp, passes := pick(r.random, r.amps...), r.random.IntN(site.Often)
	if wipes(site.Cause) {
		// The AMP loses both a table and a spool.
		if err = r.progressed(ctx, 0); err == nil && r.plan.workload == Load {
			amp, err = r.catch(ctx, r.setTrap(rig.At(rig.AMP, event.Staged), 0))
		}
		if err != nil {
			return nil, nil, err
		}
		amp.wipe()
	}
	t := r.setTrap(site.Point, passes)
	provoked := make(chan error, 1)
	switch site.Cause {
	case rig.AMPRestart, rig.AMPAbsence:
		amp.kill("to have it recover", nil)
	case rig.LeaderRestart:
		leader := r.leader.Load()
		leader.kill("to have it recover", nil)
		leader.start()
	}
	if site.Cause != rig.AMPAbsence {
		amp.start()
	}
	if site.Cause == rig.AMPOutage {
		go func() { provoked <- r.takeOffline(ctx, amp) }()
	} else {
		provoked <- nil
	}
	held, err = r.catch(ctx, t)
	return held, func() error { return <-provoked }, err
}

// takeOffline has some work done without an AMP, and puts it back.
func (r *run) takeOffline(ctx context.Context, amp *node) error {
	return r.asOwner(ctx, func(owner *session.Session) error {
		set := func(offline bool) error {
			_, err := session.Call(ctx, owner, bynet.SetOffline, bynet.OfflineRequest{AMP: amp.Name, Offline: offline})
			return err
		}
		err := set(true)
		pause(ctx, silence/2)
		return errors.Join(err, set(false))
	})
}
