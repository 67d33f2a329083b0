package local

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"ampsim/bynet"
	"ampsim/internal/event"
	"ampsim/internal/ledger"
	"ampsim/loaders/session"
)

const (
	// leastPatience is given to a node that starts, however little patience work has.
	leastPatience = 30 * time.Second
	// electionWait is how long a majority has to elect a leader while another coordinator is away.
	// It cannot if one of them has been wiped.
	electionWait = 5 * time.Second
)

var errKeptOut = errors.New("is kept out of the cluster")

// arrival is a wait for nodes to get as far as they can.
type arrival struct {
	// isAway reports whether a node will not come back by itself.
	isAway     func(bynet.NodeStatus) bool
	leaderless time.Time
}

// reached reports whether a node is up, or is offline, or waits for a node that is away.
func (a *arrival) reached(status Status, node bynet.NodeStatus) (bool, error) {
	if node.Problem != "" {
		return false, fmt.Errorf("%s %w: %s", node.Name, errKeptOut, node.Problem)
	}
	answers := node.State == bynet.Up || node.Address != "" && node.State != bynet.Down
	if !status.Quorum {
		return answers && a.lacksQuorum(status), nil
	}
	a.leaderless = time.Time{}
	blocked := slices.ContainsFunc(status.Nodes, func(other bynet.NodeStatus) bool {
		return slices.Contains(node.Awaits, other.Name) && (other.State == bynet.Offline || a.isAway(other))
	})
	return answers && (node.State != bynet.Recovering || blocked), nil
}

// lacksQuorum tells a cluster that cannot elect a leader from one that is about to.
func (a *arrival) lacksQuorum(status Status) bool {
	if a.leaderless.IsZero() {
		a.leaderless = time.Now()
	}
	coordinators := status.WithRole(bynet.RoleCoordinator)
	all := len(coordinators)
	present := len(slices.DeleteFunc(coordinators, a.isAway))
	return present <= all/2 || present < all && time.Since(a.leaderless) > electionWait
}

// awaitUp returns once the given nodes have got as far as they can, or one of them never will.
func (c Cluster) awaitUp(ctx context.Context, m manifest, nodes ...process) error {
	ctx, cancel := context.WithTimeoutCause(ctx, max(c.Patience, leastPatience),
		fmt.Errorf("gave up waiting for the nodes to come up; see `ampsim status` and the logs in %s", c.Folder))
	defer cancel()
	a := arrival{isAway: func(node bynet.NodeStatus) bool { return c.Folder.isAway(node.Name) }}
	return poll(ctx, pollInterval, func() (bool, error) {
		status, err := c.observe(ctx, m)
		if err != nil {
			return false, err
		}
		done := true
		for _, node := range status.Nodes {
			p := c.Folder.process(node.Name)
			if !slices.Contains(nodes, p) {
				continue
			}
			switch reached, err := a.reached(Status{ClusterStatus: status}, node); {
			case reached:
			case p.marked(failingMarker):
				return false, p.cannotStart()
			case p.marked(killedMarker):
				return false, fmt.Errorf("%s was killed as it started", p.name)
			case err != nil:
				return false, err
			default:
				done = false
			}
		}
		return done, nil
	})
}

// Moments are the points of a job that AwaitMoment knows.
var Moments = []event.Kind{event.Acquisition, event.Checkpoint, event.Application}

// AwaitMoment returns when any job is in the phase, or takes its next checkpoint. It calls waiting
// if it has to wait, once no such moment can be missed.
func AwaitMoment(ctx context.Context, client session.Cluster, moment event.Kind, waiting func()) error {
	since := time.Now()
	status, _ := Remote{client}.Status(ctx) // Follow reports what waiting does not cure
	if status.Quorum && slices.ContainsFunc(status.Jobs, func(job bynet.JobStatus) bool { return job.Phase == ledger.Phase(moment) }) {
		return nil
	}
	waiting()
	errCame := errors.New("the moment has come")
	err := client.Follow(ctx, since, func(e event.Event) error {
		if e.Kind == moment {
			return errCame
		}
		return nil
	})
	if errors.Is(err, errCame) {
		return nil
	}
	return err
}
