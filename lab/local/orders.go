package local

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"syscall"
	"time"

	"ampsim/bynet"
	"ampsim/bynet/gossip"
)

const (
	// wipedMarker has the next run of a node empty its data, which the last run still had open.
	wipedMarker = "wiped"
	// replyGrace is how long a node waits for whoever gave an order to take the reply and hang up.
	replyGrace = time.Second
)

// obedient is a node that kills, starts and wipes itself, for a client that cannot reach its process.
type obedient struct {
	process
	// killed is whether this run began with the killed marker.
	killed bool
	// turn is held for good once the process is to be replaced, so that no later order is half done.
	turn sync.Mutex
}

// obey is gossip.Endpoint.Control.
func (o *obedient) obey(caller context.Context, action bynet.Action) error {
	o.turn.Lock()
	changed, err := o.note(action)
	if err != nil || !changed {
		o.turn.Unlock()
		return err
	}
	slog.Warn("obeying an order", "order", action)
	go func() {
		select {
		case <-caller.Done():
		case <-time.After(replyGrace):
		}
		replaceProcess()
	}()
	return nil
}

// note leaves an order in the folder, and reports whether it takes a new run to carry it out.
func (o *obedient) note(action bynet.Action) (changed bool, err error) {
	switch {
	case action == bynet.Start:
		return o.killed, o.unmark(killedMarker)
	case action == bynet.Kill:
		return !o.killed, o.mark(killedMarker)
	case action == bynet.Wipe && o.killed:
		return false, os.RemoveAll(o.path(dataFolder))
	case action == bynet.Wipe:
		return true, errors.Join(o.mark(killedMarker), o.mark(wipedMarker))
	}
	return false, fmt.Errorf("%s knows no order %q", o.name, action)
}

// finishWipe carries out a wipe that the last run was ordered to do.
func (p process) finishWipe() error {
	if !p.marked(wipedMarker) {
		return nil
	}
	if err := os.RemoveAll(p.path(dataFolder)); err != nil {
		return err
	}
	return p.unmark(wipedMarker)
}

// playDead only gossips, relays and answers probes, so that the order to start can reach it.
func (o *obedient) playDead(ctx context.Context, endpoint gossip.Endpoint) error {
	slog.Warn(fmt.Sprintf("killed, until `ampsim node start %s`", o.name))
	go func() {
		// The marker may also be taken off from outside, as `ampsim up` does.
		if poll(ctx, watchInterval, func() (bool, error) { return !o.marked(killedMarker), nil }) == nil && o.marked(lockFile) {
			o.turn.Lock()
			replaceProcess()
		}
	}()
	return gossip.New(endpoint, o.name).Serve(ctx, func() bynet.Identity { return bynet.Identity{} }, bynet.Channels{})
}

// replaceProcess starts this program afresh. As with SIGKILL, nothing is flushed or closed in order;
// unlike SIGKILL, it works in a container's first process, and the container lives on.
func replaceProcess() {
	binary, err := os.Executable()
	if err == nil {
		err = syscall.Exec(binary, os.Args, os.Environ())
	}
	slog.Error("cannot start afresh", "error", err)
	os.Exit(1)
}
