package chaos

import (
	"context"
	crypto "crypto/rand"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"ampsim/bynet"
	"ampsim/lab/chaos/powercut"
	"ampsim/lab/chaos/rig"
	"ampsim/loaders/session"
)

// cluster is a run's nodes, each a process in a rig.
type cluster struct {
	program, dir string
	plant        rig.Plant
	secret       string
	settings     []string
	// nodes is the coordinators and then the AMPs.
	nodes, coordinators, amps []*node
	ports                     []rig.Port

	// fail ends the run with a violation.
	fail     context.CancelCauseFunc
	timeline timeline
	trap     atomic.Pointer[trap]
	leader   atomic.Pointer[node]
	// felt counts the times that a node has met a broken link or a full disk.
	felt    atomic.Int64
	running sync.WaitGroup
}

func (c *cluster) found(coordinators, amps int) error {
	c.secret = crypto.Text()
	c.settings = []string{
		fmt.Sprint("AMPSIM_COORDINATORS=", coordinators), fmt.Sprint("AMPSIM_AMPS=", amps), fmt.Sprint("AMPSIM_FAILURE_TIMEOUT=", silence),
	}
	names := map[string]string{}
	for i := range coordinators + amps {
		port, err := rig.Reserve()
		if err != nil {
			return err
		}
		setup := rig.Setup{Name: bynet.CoordinatorName(i), Who: rig.Coordinator, Secret: []byte(c.secret), Address: port.Address, Names: names}
		if i >= coordinators {
			setup.Name, setup.Who = bynet.AMPName(i-coordinators), rig.AMP
		}
		setup.Disk, names[port.Address] = powercut.Disk(filepath.Join(c.dir, setup.Name)), setup.Name
		c.ports, c.nodes = append(c.ports, port), append(c.nodes, &node{cluster: c, Setup: setup})
	}
	c.coordinators, c.amps = c.nodes[:coordinators], c.nodes[coordinators:]
	for _, n := range c.nodes {
		n.Seeds = c.addresses()
	}
	c.heal()
	return nil
}

func (c *cluster) addresses() (all []string) {
	for _, n := range c.coordinators {
		all = append(all, n.Address)
	}
	return all
}

func (c *cluster) reach() session.Cluster {
	return session.Cluster{Network: bynet.Network{Secret: []byte(c.secret), Silence: silence}, Addresses: c.addresses, Patience: patience}
}

// command returns a process that has the cluster's settings, and none of the user's.
func (c *cluster) command(args ...string) *exec.Cmd {
	cmd := exec.Command(c.program, args...)
	cmd.Dir, cmd.SysProcAttr = c.dir, &syscall.SysProcAttr{Setpgid: true}
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "AMPSIM_") }), c.settings...)
	return cmd
}

// heal ends every fault.
func (c *cluster) heal() {
	c.timeline.note("chaos", "heal")
	for _, n := range c.nodes {
		n.tell(func(o *rig.Order) { *o = rig.Order{Plant: c.plant} })
		n.signal(syscall.SIGCONT)
		n.start()
	}
}

// cutPower stops the nodes at one moment. With luck, some of what they had not synced survives.
func (c *cluster) cutPower(luck *rand.Rand, nodes ...*node) {
	for _, n := range nodes {
		n.signal(syscall.SIGSTOP)
	}
	for _, n := range nodes {
		n.kill("power loss", func() error { return n.Disk.Cut(luck) })
	}
}

func (c *cluster) stop() {
	for _, n := range c.nodes {
		n.kill("the end", nil)
	}
	c.running.Wait()
	for _, port := range c.ports {
		port.Release()
	}
}

// trap catches the first node to reach a point, once so many have been let past.
type trap struct {
	point  rig.Point
	passes atomic.Int64
	caught chan *node
}

func (c *cluster) setTrap(point rig.Point, passes int) *trap {
	t := &trap{point: point, caught: make(chan *node, 1)}
	t.passes.Store(int64(passes))
	c.trap.Store(t)
	c.arm(point)
	return t
}

func (c *cluster) arm(point rig.Point) {
	for _, n := range c.nodes {
		n.tell(func(o *rig.Order) { o.Armed = point })
	}
}

// catch returns a node that is held at the point, until it is released or killed.
func (c *cluster) catch(ctx context.Context, t *trap) (*node, error) {
	defer c.arm("")
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	select {
	case n := <-t.caught:
		c.timeline.note(n.Name, "held at %s", t.point)
		return n, nil
	case <-waiting.Done():
		return nil, fmt.Errorf("no node reached %s in %v", t.point, patience)
	}
}

// hear takes in a node's report.
func (c *cluster) hear(n *node, p *process, report rig.Report) {
	switch t := c.trap.Load(); {
	case report.Event != nil:
		c.leader.Store(n)
		c.timeline.note(n.Name, "%s %s %s %d", report.Event.Kind, report.Event.Node, report.Event.Table, report.Event.Count)
	case report.Felt != 0:
		c.felt.Add(1)
	case t.point == report.Hit && t.passes.Add(-1) == -1:
		p.held.Store(true)
		t.caught <- n
	default:
		p.send(rig.Order{Resume: true})
	}
}
