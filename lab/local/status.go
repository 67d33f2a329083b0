package local

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"ampsim/bynet"
	"ampsim/internal/dberr"
	"ampsim/loaders/session"
)

// statusTimeout is how long a coordinator has to answer before the locks alone are believed.
const statusTimeout = 3 * time.Second

var errKeptOut = errors.New("is kept out of the cluster")

// Status is the coordinator's view, corrected by what the locks show.
type Status struct {
	bynet.ClusterStatus
	// SupervisorPID is 0 when there is none.
	SupervisorPID int `json:"supervisor_pid"`
}

// Status starts nothing, and needs no node to be running.
func (c Cluster) Status(ctx context.Context) (Status, error) {
	m, err := c.Folder.manifest()
	if err != nil {
		return Status{}, err
	}
	status, err := c.observe(ctx, m)
	return Status{status, c.Folder.supervisor().pid()}, err
}

// StatusOf returns the view of a cluster's coordinator alone.
func StatusOf(ctx context.Context, client session.Cluster) (Status, error) {
	ctx, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	status, err := client.Status(ctx)
	return Status{ClusterStatus: status}, err
}

func (c Cluster) askCoordinator(ctx context.Context) (bynet.ClusterStatus, error) {
	client, err := c.Client()
	if err != nil {
		return bynet.ClusterStatus{}, err
	}
	status, err := StatusOf(ctx, client)
	return status.ClusterStatus, err
}

func (c Cluster) observe(ctx context.Context, m manifest) (bynet.ClusterStatus, error) {
	status, err := c.askCoordinator(ctx)
	if dberr.CodeOf(err) == dberr.BadLogon && c.Secret != nil {
		return status, err
	}
	reported := status.Nodes
	status.Nodes = nil
	for _, p := range c.Folder.nodes(m) {
		node := bynet.NodeStatus{Name: p.name, Role: bynet.RoleAMP, State: bynet.Recovering, PID: p.pid()}
		if p.name == Coordinator {
			node.Role = bynet.RoleCoordinator
		}
		known := slices.IndexFunc(reported, func(n bynet.NodeStatus) bool { return n.Name == node.Name })
		switch {
		case node.PID == 0:
			node.State = bynet.Down
		case known >= 0 && reported[known].PID == node.PID:
			node = reported[known]
		case known >= 0 && reported[known].State == bynet.Down:
			node.State = bynet.Down // it is frozen, or has yet to join
		case err != nil && node.Role == bynet.RoleAMP:
			node.State = bynet.Up
		}
		status.Nodes = append(status.Nodes, node)
	}
	return status, nil
}

// awaitUp returns once the given nodes are up, or one of them never will be.
func (c Cluster) awaitUp(ctx context.Context, m manifest, nodes ...process) error {
	ctx, cancel := context.WithTimeoutCause(ctx, max(c.Patience, 30*time.Second),
		fmt.Errorf("gave up waiting for the nodes to come up; see `ampsim status` and the logs in %s", c.Folder))
	defer cancel()
	return poll(ctx, pollInterval, func() (bool, error) {
		status, err := c.observe(ctx, m)
		if err != nil {
			return false, err
		}
		// Until a coordinator that is on its way answers, nothing is known of the AMPs.
		done := status.Nodes[0].State == bynet.Up || c.Folder.process(Coordinator).marked(killedMarker)
		for _, node := range status.Nodes {
			switch p := c.Folder.process(node.Name); {
			case node.State == bynet.Up || !slices.Contains(nodes, p):
			case p.marked(failingMarker):
				return false, p.cannotStart()
			case p.marked(killedMarker):
				return false, fmt.Errorf("%s was killed as it started", p.name)
			case node.Problem != "":
				return false, fmt.Errorf("%s %w: %s", p.name, errKeptOut, node.Problem)
			default:
				done = false
			}
		}
		return done, nil
	})
}
