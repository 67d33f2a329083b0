package local

import (
	"context"
	"fmt"
	"time"

	"ampsim/bynet"
	"ampsim/internal/dberr"
	"ampsim/loaders/session"
)

// remotePollInterval paces the waits in which each look is a call.
const remotePollInterval = 25 * time.Millisecond

// Operator watches a cluster and does faults to its nodes. Cluster and Remote are the two.
type Operator interface {
	Client() (session.Cluster, error)
	Status(ctx context.Context) (Status, error)
	KillNode(ctx context.Context, name string) error
	WipeNode(ctx context.Context, name string) error
	StartNode(ctx context.Context, name string) error
	FreezeNode(ctx context.Context, name string) error
	ThawNode(ctx context.Context, name string) error
	AwaitNode(ctx context.Context, name string) error
}

// Remote is a cluster that is known only by its coordinators' addresses. Its nodes do faults to themselves.
type Remote struct{ Cluster session.Cluster }

// Client returns the way to the cluster.
func (r Remote) Client() (session.Cluster, error) { return r.Cluster, nil }

// Status returns a coordinator's view, and fails if none answers.
func (r Remote) Status(ctx context.Context) (Status, error) {
	ctx, cancel := context.WithTimeout(ctx, statusTimeout)
	defer cancel()
	status, err := r.Cluster.Status(ctx)
	return Status{ClusterStatus: status}, err
}

// KillNode returns once the node is dead. It stays so until StartNode.
func (r Remote) KillNode(ctx context.Context, name string) error {
	return r.order(ctx, name, bynet.Kill)
}

// WipeNode is KillNode, after which the node's disk is empty.
func (r Remote) WipeNode(ctx context.Context, name string) error {
	return r.order(ctx, name, bynet.Wipe)
}

// StartNode undoes KillNode, and returns as AwaitNode does.
func (r Remote) StartNode(ctx context.Context, name string) error {
	if err := r.order(ctx, name, bynet.Start); err != nil {
		return err
	}
	return r.AwaitNode(ctx, name)
}

// FreezeNode is refused: a frozen node could not take the order to thaw.
func (r Remote) FreezeNode(_ context.Context, name string) error {
	return needsSignal("freeze", "docker pause", "STOP", name)
}

// ThawNode is refused, as FreezeNode is.
func (r Remote) ThawNode(_ context.Context, name string) error {
	return needsSignal("thaw", "docker unpause", "CONT", name)
}

func needsSignal(fault, docker, signal, name string) error {
	return dberr.Unsupported("node %s on a cluster that addr names", fault).
		WithWayOut("Use `%s` on %s's container, or `kill -%s` on its process.", docker, name, signal)
}

// AwaitNode returns once a node is up, or can get no further until another is back.
func (r Remote) AwaitNode(ctx context.Context, name string) error {
	if id, err := r.Cluster.Identify(ctx, name); err == nil && id.Disk == "" {
		return nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, max(r.Cluster.Patience, leastPatience),
		fmt.Errorf("gave up waiting for %s to come up; see `ampsim status` and its log", name))
	defer cancel()
	a := arrival{isAway: func(node bynet.NodeStatus) bool { return node.State == bynet.Down }}
	return poll(ctx, remotePollInterval, func() (bool, error) {
		status, err := r.Status(ctx)
		if err != nil {
			return true, nil //nolint:nilerr // no coordinator serves, so the node can get no further
		}
		node, err := status.Node(name)
		if err != nil {
			return false, err
		}
		return a.reached(status, node)
	})
}

// order returns once the node says that it is alive after Start, or dead after any other action.
func (r Remote) order(ctx context.Context, name string, action bynet.Action) error {
	if _, err := r.Cluster.Identify(ctx, name); err != nil {
		return r.explainSilence(ctx, name, err)
	}
	ctx, cancel := context.WithTimeoutCause(ctx, leastPatience, fmt.Errorf("%s has not carried out the order to %s; see its log", name, action))
	defer cancel()
	// The node may die before it answers, and an order can be repeated.
	if err := poll(ctx, remotePollInterval, func() (bool, error) {
		if err := r.Cluster.Control(ctx, name, action); !bynet.IsLinkError(err) {
			return true, err
		}
		return false, nil
	}); err != nil {
		return err
	}
	return poll(ctx, remotePollInterval, func() (bool, error) {
		id, err := r.Cluster.Identify(ctx, name)
		return err == nil && (id.Disk != "") == (action == bynet.Start), nil
	})
}

func (r Remote) explainSilence(ctx context.Context, name string, silence error) error {
	status, err := r.Status(ctx)
	if err == nil {
		_, err = status.Node(name)
	}
	if err != nil {
		return err
	}
	return fmt.Errorf("%s does not answer, so it takes no orders; start its container or process (%w)", name, silence)
}
