// Package rig runs a node with its file system, dialer, listener and observer wrapped, so that a
// harness can hold it at a named point, and break its links or its disk.
package rig

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/vfs"

	"ampsim/bynet"
	"ampsim/bynet/gossip"
	"ampsim/internal/event"
)

// Serve runs the named node, as it runs anywhere else.
type Serve func(ctx context.Context, name string, fs vfs.FS, dir string, endpoint gossip.Endpoint) error

type node struct {
	Setup
	order atomic.Pointer[standing]
	// holding lets one goroutine at a time wait for resume.
	holding sync.Mutex
	resume  chan struct{}
	// elected is whether the node has led, and decisions counts its verdicts.
	elected   atomic.Bool
	decisions atomic.Int64

	reporting sync.Mutex
	reports   *json.Encoder
}

// standing is the order in force.
type standing struct {
	Order
	replaced chan struct{}
	felt     [Senses]atomic.Bool
}

// Run reads a Setup and then Orders, and writes Reports. It returns when the node fails or the orders end.
func Run(orders io.Reader, reports io.Writer, serve Serve) error {
	n := &node{resume: make(chan struct{}, 1), reports: json.NewEncoder(reports)}
	in := json.NewDecoder(orders)
	if err := errors.Join(in.Decode(&n.Setup), n.obey(in)); err != nil {
		return err
	}
	fs, err := n.Disk.Mount()
	if err != nil {
		return err
	}
	listener, err := listen(n.Address)
	if err != nil {
		return err
	}
	ended := make(chan error, 2)
	go func() {
		ended <- serve(context.Background(), n.Name, disk{fs, n}, fs.PathJoin(n.Disk.Root(), "data"), gossip.Endpoint{
			Network:  bynet.Network{Secret: n.Secret, Dialer: n.dial},
			Listener: tappedListener{listener, n}, Advertise: n.Address, Seeds: func() []string { return n.Seeds }, Observe: n.observe,
		})
	}()
	go func() {
		for n.obey(in) == nil {
			continue
		}
		ended <- nil
	}()
	return <-ended
}

func (n *node) obey(in *json.Decoder) error {
	next := &standing{replaced: make(chan struct{})}
	if err := in.Decode(&next.Order); err != nil {
		return err
	}
	if next.Resume {
		n.resume <- struct{}{}
	} else if last := n.order.Swap(next); last != nil {
		close(last.replaced)
	}
	return nil
}

func (n *node) report(r Report) {
	n.reporting.Lock()
	defer n.reporting.Unlock()
	_ = n.reports.Encode(r) // if the harness has gone, so have its orders
}

func (n *node) feel(order *standing, sense Sense) {
	if !order.felt[sense].Swap(true) {
		n.report(Report{Felt: sense})
	}
}

// reach holds the caller if the point is armed.
func (n *node) reach(point Point) {
	if point == "" || n.order.Load().Armed != point {
		return
	}
	n.holding.Lock()
	defer n.holding.Unlock()
	if n.order.Load().Armed == point {
		n.report(Report{Hit: point})
		<-n.resume
	}
}

func (n *node) observe(e event.Event) {
	switch e.Kind {
	case event.Elected:
		n.elected.Store(true)
	case event.Decided:
		n.decisions.Add(1)
	}
	if !e.Kind.Step() {
		n.report(Report{Event: &e})
	}
	if n.Who == AMP {
		n.reach(At(AMP, e.Kind))
	} else {
		n.reach(At(Leader, e.Kind))
	}
}
