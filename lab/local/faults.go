package local

import (
	"context"
	"fmt"
	"slices"
	"syscall"
)

// KillNode kills a node with SIGKILL and returns once it is dead. It stays so until StartNode or Start.
func (c Cluster) KillNode(ctx context.Context, name string) error {
	node, _, err := c.Folder.findNode(name)
	if err != nil {
		return err
	}
	if node.pid() == 0 && c.Folder.supervisor().pid() == 0 {
		return fmt.Errorf("%s is not running; `ampsim up` starts the cluster", name)
	}
	if err := node.mark(killedMarker); err != nil {
		return err
	}
	return node.signal(ctx, syscall.SIGKILL)
}

// StartNode undoes KillNode, and returns once the node is up.
func (c Cluster) StartNode(ctx context.Context, name string) error {
	node, m, err := c.Folder.findNode(name)
	if err != nil {
		return err
	}
	if c.Folder.supervisor().pid() == 0 {
		return fmt.Errorf("the cluster in %s has no supervisor to start %s; run `ampsim up`", c.Folder, name)
	}
	if err := node.revive(); err != nil {
		return err
	}
	return c.awaitUp(ctx, m, node)
}

// revive lets the supervisor start a node at once.
func (p process) revive() error {
	if err := p.create(); err != nil {
		return err
	}
	return p.unmark(killedMarker, failingMarker)
}

func (f Folder) findNode(name string) (process, manifest, error) {
	m, err := f.manifest()
	node, nodes := f.process(name), f.nodes(m)
	switch {
	case err != nil:
	case nodes == nil:
		err = fmt.Errorf("there is no cluster in %s; `ampsim up` starts one", f)
	case !slices.Contains(nodes, node):
		err = fmt.Errorf("the cluster has no node %q; it has %s, and amp0 to %s", name, Coordinator, nodes[m.AMPs].name)
	}
	return node, m, err
}
