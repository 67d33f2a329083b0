package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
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

// WipeNode is KillNode, after which the node's disk is empty.
func (c Cluster) WipeNode(ctx context.Context, name string) error {
	if err := c.KillNode(ctx, name); err != nil {
		return err
	}
	return os.RemoveAll(c.Folder.process(name).path(dataFolder))
}

// StartNode undoes KillNode, and returns as AwaitNode does.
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

// FreezeNode stops a node with SIGSTOP: its connections stay open, and it answers nothing.
func (c Cluster) FreezeNode(_ context.Context, name string) error {
	node, _, err := c.Folder.findNode(name)
	if err != nil {
		return err
	}
	pid, err := node.send(syscall.SIGSTOP)
	if pid == 0 || err != nil {
		return errors.Join(err, fmt.Errorf("%s is not running, so it cannot be frozen", name))
	}
	return os.WriteFile(node.path(frozenMarker), []byte(strconv.Itoa(pid)), 0o600)
}

// ThawNode undoes FreezeNode, and returns as AwaitNode does.
func (c Cluster) ThawNode(ctx context.Context, name string) error {
	node, m, err := c.Folder.findNode(name)
	if err != nil {
		return err
	}
	if node.pid() == 0 {
		return fmt.Errorf("%s is dead, not frozen; run `ampsim node start %[1]s`", name)
	}
	if err := node.revive(); err != nil {
		return err
	}
	return c.awaitUp(ctx, m, node)
}

// AwaitNode returns once a node is up, or can get no further until another is back.
func (c Cluster) AwaitNode(ctx context.Context, name string) error {
	node, m, err := c.Folder.findNode(name)
	if err != nil || c.Folder.isAway(name) {
		return err
	}
	return c.awaitUp(ctx, m, node)
}

// revive thaws a node, or lets the supervisor start it at once.
func (p process) revive() error {
	if err := p.create(); err != nil {
		return err
	}
	_, err := p.send(syscall.SIGCONT)
	return errors.Join(err, p.unmark(killedMarker, frozenMarker, failingMarker))
}

func (p process) frozen() bool {
	pid, _ := os.ReadFile(p.path(frozenMarker))
	return string(pid) == strconv.Itoa(p.pid())
}

// isAway reports whether a node will not come back by itself.
func (f Folder) isAway(name string) bool {
	return f.process(name).marked(killedMarker) || f.process(name).frozen()
}

func (f Folder) findNode(name string) (process, manifest, error) {
	m, err := f.manifest()
	if err == nil && m.AMPs == 0 {
		err = fmt.Errorf("there is no cluster in %s; `ampsim up` starts one", f)
	}
	if err == nil {
		_, err = Status{Nodes: f.roster(m)}.Node(name)
	}
	return f.process(name), m, err
}
