package coordinator

import (
	"context"
	"slices"

	"ampsim/bynet"
	"ampsim/coordinator/state"
	"ampsim/internal/ledger"
)

// statusWithoutLeader asks each node now, since gossip takes seconds to notice a death.
func (n *node) statusWithoutLeader(ctx context.Context, _ bynet.None) (status bynet.ClusterStatus, _ error) {
	s, amps := n.replica.State(), n.config.AMPs
	if s.Cluster != nil {
		amps = s.Cluster.HashMap.AMPs
	}
	all := append(n.coordinators(), names(amps, bynet.AMPName)...)
	for i, id := range n.identify(ctx, all) {
		node := bynet.NodeStatus{Name: all[i], Role: bynet.RoleAMP, State: bynet.Recovering, PID: id.PID, Address: id.Address}
		if i < n.config.Coordinators {
			node.Role = bynet.RoleCoordinator
		}
		if id.Disk == "" {
			node.State = bynet.Down
		} else if id.Serving {
			node.State = bynet.Up
		}
		if obstacle := n.unfounded.Load(); node.Name == n.config.Name && obstacle != nil && obstacle.lasting && !id.Joined {
			node.Problem = obstacle.reason
		}
		status.Nodes = append(status.Nodes, node)
	}
	for _, job := range s.UnfinishedJobs() {
		shares := make([]bynet.JobShare, amps)
		for _, spool := range slices.Concat(job.Spools...) {
			shares[spool.Copy.AMP].Spooled += spool.Tally().Rows
		}
		status.Jobs = append(status.Jobs, bynet.JobStatus{
			Job: job.ID, Table: job.Target.Name.String(), Utility: "fastload", Phase: job.Phase, CheckpointRecords: job.Progress.Read(), AMPs: shares,
		})
	}
	for _, t := range s.Tables {
		if s.Damaged(t.Definition.ID) {
			status.Damaged = append(status.Damaged, t.Definition.Name.String())
		}
	}
	slices.Sort(status.Damaged)
	return status, nil
}

// status adds what only the leader knows.
func (l *leader) status(ctx context.Context, none bynet.None) (bynet.ClusterStatus, error) {
	status, err := l.statusWithoutLeader(ctx, none)
	e, s := l.epoch.Load(), l.replica.State()
	status.Quorum, status.IdleSeconds = l.replica.Confirm() == nil, l.sessions.idle().Seconds()
	for i := range status.Nodes {
		node := &status.Nodes[i]
		if node.Leader = node.Name == l.config.Name && status.Quorum; node.Role == bynet.RoleAMP {
			link := e.links[i-l.config.Coordinators]
			if node.Behind = s.Behind(link.amp); !e.describe(link, node) {
				continue
			}
			if node.Awaits = e.awaited(s, link.amp); len(status.Jobs) > 0 {
				addShares(ctx, link, status.Jobs)
			}
		}
	}
	for i, job := range status.Jobs {
		if !l.running(s.Jobs[job.Job]) {
			status.Jobs[i].Phase = ledger.Paused
		}
	}
	return status, err
}

// describe corrects an AMP's own view of its state, and reports whether it serves.
func (e *epoch) describe(k *link, node *bynet.NodeStatus) (serves bool) {
	serves = node.State == bynet.Up && k.up.Load() && e.ctx.Err() == nil
	if problem := k.problem.Load(); problem != nil && node.State != bynet.Down {
		node.Problem = *problem
	}
	switch {
	case k.offline:
		node.State = bynet.Offline
	case node.State == bynet.Up && (!serves || node.Behind > 0):
		node.State = bynet.Recovering
	}
	return serves
}

// awaited names the absent AMPs from which one has to catch up, once it has nothing else to catch up on.
func (e *epoch) awaited(s *state.State, amp int) (absent []string) {
	for id, p := range s.Placements {
		for _, stale := range p.Stale {
			if stale.AMP != amp || p.Lost {
				continue
			}
			for _, current := range s.Current(p.Stored(id), stale.Slice) {
				source := e.links[current.AMP]
				if !source.offline && !source.down.Load() {
					return nil
				}
				absent = append(absent, source.name)
			}
		}
	}
	slices.Sort(absent)
	return slices.Compact(absent)
}

func addShares(ctx context.Context, k *link, jobs []bynet.JobStatus) {
	ctx, cancel := context.WithTimeout(ctx, probeWait)
	defer cancel()
	shares, _ := bynet.Report.Call(ctx, k.peer, bynet.None{})
	for _, job := range jobs {
		if share, ok := shares[job.Job]; ok {
			job.AMPs[k.amp] = share
		}
	}
}

func (l *leader) phaseOf(job *state.Job) ledger.Phase {
	if !l.running(job) {
		return ledger.Paused
	}
	return job.Phase
}
