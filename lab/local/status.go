package local

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"ampsim/bynet"
	"ampsim/internal/dberr"
)

// statusTimeout is how long a coordinator has to answer before the locks alone are believed.
const statusTimeout = 3 * time.Second

// Status is a coordinator's view, corrected by what the locks show.
type Status struct {
	bynet.ClusterStatus
	// SupervisorPID is 0 when there is none.
	SupervisorPID int `json:"supervisor_pid"`
}

// WithRole returns the coordinators, or the AMPs, in order.
func (s Status) WithRole(role bynet.Role) []bynet.NodeStatus {
	return slices.DeleteFunc(slices.Clone(s.Nodes), func(n bynet.NodeStatus) bool { return n.Role != role })
}

// Node returns a node, or an error that says which there are.
func (s Status) Node(name string) (bynet.NodeStatus, error) {
	if i := slices.IndexFunc(s.Nodes, func(n bynet.NodeStatus) bool { return n.Name == name }); i >= 0 {
		return s.Nodes[i], nil
	}
	amps := s.WithRole(bynet.RoleAMP)
	if len(amps) == 0 {
		return bynet.NodeStatus{}, errors.New("there is no cluster yet; `ampsim up` starts one")
	}
	var names strings.Builder
	for _, coordinator := range s.WithRole(bynet.RoleCoordinator) {
		names.WriteString(coordinator.Name + ", ")
	}
	return bynet.NodeStatus{}, fmt.Errorf("the cluster has no node %q; it has %sand amp0 to %s", name, &names, amps[len(amps)-1].Name)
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

func (c Cluster) askCoordinator(ctx context.Context) (bynet.ClusterStatus, error) {
	client, err := c.clientOf(func(coordinator process) bool { return coordinator.pid() != 0 && !coordinator.frozen() })
	if err != nil {
		return bynet.ClusterStatus{}, err
	}
	status, err := Remote{client}.Status(ctx)
	return status.ClusterStatus, err
}

// roster names the nodes and their roles.
func (f Folder) roster(m manifest) (nodes []bynet.NodeStatus) {
	for i, p := range f.nodes(m) {
		nodes = append(nodes, bynet.NodeStatus{Name: p.name, Role: bynet.RoleAMP})
		if i < m.Coordinators {
			nodes[i].Role = bynet.RoleCoordinator
		}
	}
	return nodes
}

func (c Cluster) observe(ctx context.Context, m manifest) (bynet.ClusterStatus, error) {
	status, err := c.askCoordinator(ctx)
	if dberr.CodeOf(err) == dberr.BadLogon && c.Secret != nil {
		return status, err
	}
	reports := Status{ClusterStatus: status}
	status.Nodes = c.Folder.roster(m)
	for i := range status.Nodes {
		node := &status.Nodes[i]
		p := c.Folder.process(node.Name)
		reported, _ := reports.Node(node.Name)
		node.State, node.PID, node.Behind = bynet.Recovering, p.pid(), reported.Behind
		switch {
		case node.PID == 0:
			node.State = bynet.Down
		case p.frozen():
			node.State, node.Problem = bynet.Down, fmt.Sprintf("It is frozen until `ampsim node thaw %s`.", node.Name)
		case reported.PID == node.PID:
			*node = reported
		case reported.State == bynet.Down:
			node.State = bynet.Down // it is silent, or has yet to join
		case err != nil && node.Role == bynet.RoleAMP:
			node.State = bynet.Up
		}
		if reported.State == bynet.Offline {
			node.State = bynet.Offline
		}
	}
	return status, nil
}
