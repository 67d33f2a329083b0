// Package session is a client's conversation with the coordinator. It outlives broken connections
// and dead nodes by asking again, in a way that never does anything twice.
package session

import (
	"context"
	"errors"
	"time"

	"ampsim/bynet"
	"ampsim/internal/dberr"
	"ampsim/internal/event"
)

// Cluster says how to reach a cluster.
type Cluster struct {
	Network bynet.Network
	// Addresses returns the coordinators' addresses. It is asked at each dial, since they may move.
	Addresses func() []string
	// Patience is how long work waits for a node to come back.
	Patience time.Duration
}

// entry is a connection to a coordinator, or why there is none.
type entry struct {
	conn    *bynet.Conn
	address string
	err     error
}

// connect tries all the coordinators at once, and returns the first that leads to a leader. Failing
// that, it returns the most telling failure; with a connection, if some coordinator answered.
func (c Cluster) connect(ctx context.Context) entry {
	addresses := c.Addresses()
	entries := make(chan entry, len(addresses))
	for _, address := range addresses {
		go func() { entries <- c.enter(ctx, address) }()
	}
	best := entry{err: &bynet.LinkError{Address: "the coordinator", Err: errors.New("none is running")}}
	// Once one has answered, a frozen one is not waited for long.
	var enough <-chan time.Time
	pending := len(addresses)
	for ; pending > 0 && best.err != nil; pending-- {
		select {
		case next := <-entries:
			if next.err == nil || bynet.IsLinkError(best.err) {
				best, next = next, best
			}
			if next.close(); enough == nil && best.conn != nil {
				enough = time.After(laggardWait)
			}
			continue
		case <-enough:
		}
		break
	}
	go func() {
		for range pending {
			(<-entries).close()
		}
	}()
	return best
}

const laggardWait = 200 * time.Millisecond

func (e entry) close() {
	if e.conn != nil {
		e.conn.Close()
	}
}

func (c Cluster) enter(ctx context.Context, address string) entry {
	conn, err := c.Network.Connect(ctx, bynet.Place{Address: address}, bynet.Calls)
	if errors.Is(err, bynet.ErrStranger) {
		err = dberr.New(dberr.BadLogon, "The node at %s was not let in: %v.", address, bynet.ErrStranger).
			WithWayOut("Set AMPSIM_SECRET_FILE to the file named secret in the cluster's folder.")
	} else if err == nil {
		if _, err = bynet.Ready.Call(ctx, conn, bynet.None{}); bynet.IsLinkError(err) {
			conn = nil
		}
	}
	return entry{conn, address, err}
}

// Status asks once, without waiting for a coordinator to come back. Any of them can answer.
func (c Cluster) Status(ctx context.Context) (bynet.ClusterStatus, error) {
	e := c.connect(ctx)
	if e.conn == nil {
		return bynet.ClusterStatus{}, e.err
	}
	defer e.close()
	return bynet.Status.Call(ctx, e.conn, bynet.None{})
}

// Follow passes on the events after since, across changes of leader, until each fails or ctx ends.
func (c Cluster) Follow(ctx context.Context, since time.Time, each func(event.Event) error) error {
	for after := since.UnixMicro(); ; time.Sleep(retryPause) {
		e := c.connect(ctx)
		err := e.err
		if err == nil {
			var events bynet.Parts[event.Event]
			for events, err = bynet.Events.Open(ctx, e.conn, after); err == nil; {
				var next event.Event
				if next, err = events.Next(); err == nil {
					after, err = next.UnixMicro, each(next)
				}
			}
		}
		if e.close(); ctx.Err() != nil {
			return context.Cause(ctx)
		} else if !bynet.Transient(err) {
			return err
		}
	}
}

// Control gives an order to a node that has no supervisor, through any coordinator's port.
func (c Cluster) Control(ctx context.Context, node string, action bynet.Action) error {
	_, err := probe(ctx, c, node, bynet.Control, action)
	return err
}

// Identify asks a node who it is, through any coordinator's port.
func (c Cluster) Identify(ctx context.Context, node string) (bynet.Identity, error) {
	return probe(ctx, c, node, bynet.Identify, bynet.None{})
}

func probe[Q, R any](ctx context.Context, c Cluster, node string, method bynet.Method[Q, R], request Q) (reply R, err error) {
	err = &bynet.LinkError{Address: node, Err: errors.New("no coordinator is running")}
	for _, address := range c.Addresses() {
		if reply, err = method.CallOnce(ctx, c.Network, bynet.Place{Address: address, Relayed: node}, bynet.Probe, request); !bynet.IsLinkError(err) {
			break
		}
	}
	return reply, err
}
