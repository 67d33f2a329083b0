package chaos

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"ampsim/lab/chaos/rig"
)

// RigCommand is the hidden command of ampsim that calls rig.Run.
const RigCommand = "rigged-node"

// node is one name and folder, through all its processes.
type node struct {
	rig.Setup
	cluster *cluster

	mu    sync.Mutex
	order rig.Order
	// process is nil while the node is kept dead.
	process *process
}

type process struct {
	cmd *exec.Cmd
	// held is set while it waits at a point. One that has been starved of disk space may stop.
	held, killed, starved atomic.Bool
	gone                  chan struct{}

	sending sync.Mutex
	orders  *json.Encoder
}

func (p *process) send(order rig.Order) {
	if order.Space == rig.Exhausted {
		p.starved.Store(true)
	}
	p.sending.Lock()
	defer p.sending.Unlock()
	_ = p.orders.Encode(order) // its death is noticed where it is waited for
}

// start does nothing to a node that is running.
func (n *node) start() {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.process == nil {
		n.spawn()
	}
}

func (n *node) spawn() {
	c := n.cluster
	cmd := c.command(RigCommand)
	log, err := os.OpenFile(filepath.Join(c.dir, n.Name+".log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	defer log.Close() //nolint:staticcheck // a nil file can be closed
	cmd.Stderr = log
	orders, ordersErr := cmd.StdinPipe()
	reports, reportsErr := cmd.StdoutPipe()
	if err = errors.Join(err, ordersErr, reportsErr); err == nil {
		err = cmd.Start()
	}
	if n.process = nil; err != nil {
		c.fail(err)
		return
	}
	c.timeline.note(n.Name, "started")
	p := &process{cmd: cmd, gone: make(chan struct{}), orders: json.NewEncoder(orders)}
	n.process = p
	_ = p.orders.Encode(n.Setup)
	p.send(n.order)
	c.running.Go(func() { n.watch(p, json.NewDecoder(reports)) })
}

func (n *node) watch(p *process, reports *json.Decoder) {
	for report := (rig.Report{}); reports.Decode(&report) == nil; report = (rig.Report{}) {
		n.cluster.hear(n, p, report)
	}
	err := p.cmd.Wait()
	if close(p.gone); p.killed.Load() {
		return
	}
	if !p.starved.Load() {
		n.cluster.fail(fmt.Errorf("%s stopped by itself (%w); see %[1]s.log", n.Name, err))
		return
	}
	n.cluster.timeline.note(n.Name, "stopped on a full disk")
	time.Sleep(silence / 2) // as a supervisor backs off
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.process == p {
		n.spawn()
	}
}

// kill keeps the node dead until start. harm, unless nil, then does something to its disk.
func (n *node) kill(why string, harm func() error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.cluster.timeline.note(n.Name, "killed: %s", why)
	if p := n.process; p != nil {
		p.killed.Store(true)
		_ = p.cmd.Process.Kill()
		<-p.gone
	}
	if n.process = nil; harm != nil {
		if err := harm(); err != nil {
			n.cluster.fail(fmt.Errorf("%s of %s: %w", why, n.Name, err))
		}
	}
}

func (n *node) wipe() { n.kill("wipe", func() error { return os.RemoveAll(string(n.Disk)) }) }

func (n *node) signal(signal syscall.Signal) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.process != nil {
		_ = n.process.cmd.Process.Signal(signal)
	}
}

// tell changes what is wrong with the node, in this process and the next.
func (n *node) tell(edit func(*rig.Order)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if edit(&n.order); n.process != nil {
		n.process.send(n.order)
	}
}

// release lets the node go on from the point at which it is held.
func (n *node) release() {
	n.mu.Lock()
	defer n.mu.Unlock()
	if p := n.process; p != nil && p.held.Swap(false) {
		p.send(rig.Order{Resume: true})
	}
}
