package local

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/sync/errgroup"

	"ampsim/bynet"
	"ampsim/loaders/session"
)

// Cluster is a folder, and how to run a cluster in it.
type Cluster struct {
	Folder Folder
	// Coordinators is 0 to take the cluster as it is, or found one with a single coordinator.
	Coordinators int
	// AMPs is 0 to take the cluster as it is, or found one of DefaultAMPs.
	AMPs int
	// Secret is nil to take the folder's, or found a cluster with a random one.
	Secret []byte
	// Port is pe0's, and the next coordinators take the next ones. 0 takes free ones.
	Port int
	// HTTP is where pe0 serves metrics and health, if anywhere. The next nodes take the next ports.
	HTTP string
	// FailureTimeout is how long a silent node is waited for.
	FailureTimeout time.Duration
	// IdleStop is how long a cluster that a client started outlives its last session.
	IdleStop time.Duration
	// Patience bounds each wait for a node.
	Patience time.Duration
	// Settings are the AMPSIM_* variables of the supervisor and the nodes.
	Settings []string
}

// Size is a number of AMPs, as a message gives it.
type Size int

func (n Size) String() string { return english.Plural(int(n), "AMP", "AMPs") }

// Ready is told once every node is up. A cluster that was already running has the settings that it had.
type Ready func(size Size, already bool)

// Start runs the cluster in the background until it is stopped.
func (c Cluster) Start(ctx context.Context, ready Ready) error {
	return c.up(ctx, ready, func(m manifest) error { return c.detach(ctx, m) })
}

// Run is Start with this process as the supervisor. It returns when the cluster has stopped, unless
// it was already running.
func (c Cluster) Run(ctx context.Context, ready Ready) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var supervising errgroup.Group
	err := c.up(ctx, ready, func(m manifest) error {
		s, err := c.claimSupervisor(m)
		if err != nil {
			return err
		}
		supervising.Go(func() error {
			defer stop()
			return s.run(ctx)
		})
		return c.awaitUp(ctx, m, s.nodes...)
	})
	switch {
	case ctx.Err() != nil:
		err = nil // it was stopped as it started
	case err != nil:
		stop()
	}
	return errors.Join(err, supervising.Wait())
}

// up brings every node up, through launch if there is no supervisor.
func (c Cluster) up(ctx context.Context, ready Ready, launch func(manifest) error) error {
	return c.control(ctx, func(m manifest) error {
		already := c.Folder.supervisor().pid() != 0
		err := c.prepare(ctx, m, already)
		switch {
		case err != nil:
		case already:
			err = c.awaitUp(ctx, m, c.Folder.nodes(m)...)
		default:
			err = launch(m)
		}
		if err == nil {
			ready(Size(m.AMPs), already)
		}
		return err
	})
}

// Attach returns a client's way to the cluster. If none is running it starts one, which stops when
// idle, and tells notify.
func (c Cluster) Attach(ctx context.Context, notify func(string)) (session.Cluster, error) {
	err := c.control(ctx, func(m manifest) error {
		supervisor := c.Folder.supervisor()
		if _, err := awaitLock(ctx, supervisor.path(clientsLock), shared); err != nil {
			return err
		}
		dead := func(node process) bool { return node.pid() == 0 }
		if supervisor.pid() != 0 || !slices.ContainsFunc(c.Folder.nodes(m), dead) {
			return nil
		}
		if err := errors.Join(c.prepare(ctx, m, false), supervisor.mark(temporaryMarker)); err != nil {
			return err
		}
		// Work that needs a node which is kept out will say so itself.
		if err := c.detach(ctx, m); err != nil && !errors.Is(err, errKeptOut) {
			return err
		}
		notify(fmt.Sprintf("Started a cluster of %s in %s; it stops after %v idle, or with `ampsim down`.", Size(m.AMPs), c.Folder, c.IdleStop))
		return nil
	})
	if err != nil {
		return session.Cluster{}, err
	}
	return c.Client()
}

// Client returns the way to the cluster, whether or not it is running.
func (c Cluster) Client() (session.Cluster, error) {
	return c.clientOf(func(coordinator process) bool { return coordinator.pid() != 0 })
}

// clientOf leads to the coordinators that are running at each dial. A dead one's port may be another program's.
func (c Cluster) clientOf(running func(process) bool) (session.Cluster, error) {
	m, err := c.Folder.manifest()
	if err == nil && c.Secret == nil {
		c.Secret, err = c.Folder.Secret()
	}
	addresses := func() (all []string) {
		for _, coordinator := range c.Folder.nodes(m)[:m.Coordinators] {
			if running(coordinator) {
				all = append(all, resolve(coordinator.path(addressFile))...)
			}
		}
		return all
	}
	return session.Cluster{Network: bynet.Network{Secret: c.Secret, Silence: c.FailureTimeout}, Addresses: addresses, Patience: c.Patience}, err
}

// Stop ends every process of the cluster, and reports whether there was any.
func (f Folder) Stop(ctx context.Context) (wasRunning bool, err error) {
	m, err := f.manifest()
	if err != nil || m.AMPs == 0 {
		return false, err
	}
	if err := f.supervisor().create(); err != nil {
		return false, err
	}
	wasRunning = slices.ContainsFunc(append(f.nodes(m), f.supervisor()), func(p process) bool { return p.pid() != 0 })
	// Whoever is starting the cluster holds the control lock until its nodes are up, or its supervisor dead.
	if err := f.supervisor().stop(ctx, supervisorGrace); err != nil {
		return wasRunning, err
	}
	control, err := awaitLock(ctx, f.supervisor().path(controlLock), exclusive)
	if err != nil {
		return wasRunning, err
	}
	defer control.close()
	return wasRunning, f.stopAll(ctx, m)
}

// control opens or founds the cluster, and runs act while nobody else starts or stops it.
func (c Cluster) control(ctx context.Context, act func(manifest) error) error {
	if _, err := c.Folder.manifest(); err != nil {
		return err // before anything is written
	}
	if err := c.Folder.create(); err != nil {
		return err
	}
	control, err := awaitLock(ctx, c.Folder.supervisor().path(controlLock), exclusive)
	if err != nil {
		return err
	}
	defer control.close()
	m, err := c.Folder.manifest()
	if err == nil && m.AMPs == 0 {
		m, err = c.Folder.found(c.Coordinators, c.AMPs, c.Secret)
	}
	if err != nil {
		return err
	}
	const fixed = "the cluster in %s has %s, not %d, and cannot be resized; leave the %s setting out, use another --dir, or run `ampsim down` and remove the folder"
	if c.AMPs != 0 && c.AMPs != m.AMPs {
		return fmt.Errorf(fixed, c.Folder, Size(m.AMPs), c.AMPs, "amps")
	}
	if c.Coordinators != 0 && c.Coordinators != m.Coordinators {
		return fmt.Errorf(fixed, c.Folder, english.Plural(m.Coordinators, "coordinator", ""), c.Coordinators, "coordinators")
	}
	return act(m)
}

// prepare makes way for a supervisor, unless one is running, and lets it start every node and keep them.
func (c Cluster) prepare(ctx context.Context, m manifest, supervised bool) error {
	secret, err := c.Folder.Secret()
	if err != nil {
		return err
	}
	if c.Secret != nil && !bytes.Equal(c.Secret, secret) {
		return fmt.Errorf("the cluster in %s has another secret; unset AMPSIM_SECRET and AMPSIM_SECRET_FILE", c.Folder)
	}
	if !supervised {
		if err := c.Folder.stopAll(ctx, m); err != nil {
			return err
		}
	}
	for _, node := range c.Folder.nodes(m) {
		if err := node.revive(); err != nil {
			return err
		}
	}
	return c.Folder.supervisor().unmark(temporaryMarker)
}

// detach spawns a supervisor and waits for its nodes. If one cannot start, nothing is left running.
func (c Cluster) detach(ctx context.Context, m manifest) error {
	supervisor := c.Folder.supervisor()
	cmd, err := supervisor.spawn(context.WithoutCancel(ctx), c.Settings, "supervise")
	if err != nil {
		return err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		fail(supervisor.cannotStart())
		close(ended)
	}()
	if err = c.awaitUp(ctx, m, c.Folder.nodes(m)...); err != nil && !errors.Is(err, errKeptOut) {
		_ = cmd.Cancel()
		<-ended
	}
	return err
}
