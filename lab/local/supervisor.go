package local

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

const (
	// A node that fails by itself within youngAge, youngDeaths times running, is started ever more slowly.
	youngAge     = 2 * time.Second
	youngDeaths  = 3
	firstBackOff = 200 * time.Millisecond
	lastBackOff  = 10 * time.Second
)

var errIdle = errors.New("the cluster is idle")

// supervisor keeps a cluster's nodes running.
type supervisor struct {
	Cluster
	// nodes holds the coordinators, then the AMPs.
	nodes []process
	// present reports whether the folder is still the one in which it began.
	present func() bool
}

// Supervise is the body of the detached supervisor that Start spawns.
func (c Cluster) Supervise(ctx context.Context) error {
	closeInherited()
	m, err := c.Folder.manifest()
	if err != nil {
		return err
	}
	s, err := c.claimSupervisor(m)
	if err != nil {
		return err
	}
	return s.run(ctx)
}

// closeInherited closes the descriptors that a shell gave to the client that spawned this process.
// Holding the end of a pipe would keep its reader waiting. Go's own are all close-on-exec.
func closeInherited() {
	entries, _ := os.ReadDir("/dev/fd")
	for _, entry := range entries {
		fd, _ := strconv.Atoi(entry.Name())
		if flags, err := unix.FcntlInt(uintptr(fd), unix.F_GETFD, 0); fd > 2 && err == nil && flags&unix.FD_CLOEXEC == 0 {
			_ = unix.Close(fd)
		}
	}
}

func (c Cluster) claimSupervisor(m manifest) (*supervisor, error) {
	present, err := c.Folder.supervisor().claim()
	c.Coordinators, c.AMPs = m.Coordinators, m.AMPs
	return &supervisor{Cluster: c, nodes: c.Folder.nodes(m), present: present}, err
}

// run returns once ctx has ended, or the cluster is no longer wanted, and every node has stopped.
func (s *supervisor) run(ctx context.Context) error {
	clients, err := openLock(s.Folder.supervisor().path(clientsLock))
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancelCause(ctx)
	var keepers sync.WaitGroup
	for _, node := range s.nodes {
		keepers.Go(func() { s.keep(ctx, node) })
	}
	go func() { stop(s.awaitIdle(ctx, clients)) }()
	stop(poll(ctx, watchInterval, func() (bool, error) {
		if !s.present() {
			return true, errFolderRemoved
		}
		return false, nil
	}))
	keepers.Wait()
	slog.Info("stopped", "reason", context.Cause(ctx))
	return nil
}

// awaitIdle returns errIdle once a temporary cluster has gone unused for long enough. From then on
// new clients wait for this process to end, and start another.
func (s *supervisor) awaitIdle(ctx context.Context, clients lock) error {
	self := s.Folder.supervisor()
	lastSeen := time.Now()
	return poll(ctx, min(max(s.IdleStop/10, watchInterval), 5*time.Second), func() (bool, error) {
		if !self.marked(temporaryMarker) {
			return false, nil
		}
		// A cluster with no leader has no sessions either.
		idle := time.Since(lastSeen)
		if status, err := s.askCoordinator(ctx); err == nil && status.Quorum {
			idle, lastSeen = time.Duration(status.IdleSeconds*float64(time.Second)), time.Now()
		}
		if idle >= s.IdleStop {
			if unused, _ := clients.try(exclusive); unused {
				return true, errIdle
			}
		}
		return false, nil
	})
}

// keep runs one node again and again until ctx ends.
func (s *supervisor) keep(ctx context.Context, node process) {
	for failures := 0; ctx.Err() == nil && s.present(); {
		if awaitUnmarked(ctx, node, killedMarker) != nil {
			return
		}
		began := time.Now()
		cmd, err := node.spawn(ctx, s.Settings, s.arguments(node)...)
		if err == nil {
			err = cmd.Wait()
		}
		if ctx.Err() != nil {
			return
		}
		slog.Warn("a node ended", "node", node.name, "how", err)
		if failures++; time.Since(began) > youngAge || cmd != nil && stoppedFromOutside(cmd.ProcessState) {
			failures = 0
		}
		if failures >= youngDeaths && s.present() {
			backOff(ctx, node, failures-youngDeaths)
		}
	}
}

func stoppedFromOutside(state *os.ProcessState) bool {
	if state == nil {
		return false
	}
	signal := state.Sys().(syscall.WaitStatus).Signal()
	return state.Success() || signal == syscall.SIGKILL || signal == syscall.SIGTERM
}

// backOff marks a node as failing, and pauses unless somebody takes the marker off to ask for another try.
func backOff(ctx context.Context, node process, round int) {
	ctx, cancel := context.WithTimeout(ctx, min(firstBackOff<<min(round, 16), lastBackOff))
	defer cancel()
	if node.mark(failingMarker) != nil {
		<-ctx.Done()
	}
	_ = awaitUnmarked(ctx, node, failingMarker)
}

func awaitUnmarked(ctx context.Context, node process, marker string) error {
	return poll(ctx, 5*pollInterval, func() (bool, error) { return !node.marked(marker), nil })
}

// arguments makes each coordinator and each other node join one another, so whichever listens last finds the other.
func (s *supervisor) arguments(node process) []string {
	i := slices.Index(s.nodes, node)
	args, peers := []string{"amp", "--name", node.name}, s.nodes[:s.Coordinators]
	if i < s.Coordinators {
		args, peers = []string{
			"coordinator", "--name", node.name, "--coordinators", strconv.Itoa(s.Coordinators), "--amps", strconv.Itoa(s.AMPs),
			"--listen", portAfter(fmt.Sprintf("127.0.0.1:%d", s.Port), i),
		}, s.nodes
	}
	if s.HTTP != "" {
		args = append(args, "--http", portAfter(s.HTTP, i))
	}
	for _, peer := range peers {
		if peer != node {
			args = append(args, "--join", relativeAddressFile(peer))
		}
	}
	return args
}

// portAfter returns the address so many ports on. Port 0, which takes a free one, stays.
func portAfter(address string, ports int) string {
	host, text, _ := net.SplitHostPort(address)
	if port, _ := strconv.Atoi(text); port != 0 {
		return net.JoinHostPort(host, strconv.Itoa(port+ports))
	}
	return address
}

// relativeAddressFile is the path from one node's folder to another's address.
func relativeAddressFile(node process) string { return "../" + node.name + "/" + addressFile }

// stopAll stops the supervisor, which stops its nodes, and then any node that has outlived one.
func (f Folder) stopAll(ctx context.Context, m manifest) error {
	if err := f.supervisor().stop(ctx, supervisorGrace); err != nil {
		return err
	}
	var stops errgroup.Group
	for _, node := range f.nodes(m) {
		stops.Go(func() error { return node.stop(ctx, stopGrace) })
	}
	return stops.Wait()
}
