// Package consensus keeps the coordinators' state in Raft, with its log and snapshots in Pebble.
package consensus

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/hashicorp/raft"
	"github.com/vmihailenco/msgpack/v5"

	"ampsim/bynet"
	"ampsim/coordinator/state"
	"ampsim/internal/dberr"
	"ampsim/internal/kv"
)

const (
	electionTimeout = 300 * time.Millisecond
	commitTimeout   = 10 * time.Second
	// A snapshot is small, so it is taken often: that keeps the log, and a restart, short.
	snapshotEvery = 256
)

// Config says where a replica lives. Raft knows nodes by name, so that addresses may change.
type Config struct {
	Name  string
	FS    vfs.FS
	Dir   string
	Inbox *bynet.Inbox
	Dial  func(ctx context.Context, name string) (net.Conn, error)
}

// Replica is one coordinator's copy of the state.
type Replica struct {
	raft    *raft.Raft
	db      *pebble.DB
	machine *machine
	leading chan bool
}

// Open opens a replica. An empty folder founds a Raft group of one.
func Open(c Config) (*Replica, error) {
	db, err := kv.Open(c.Dir, &pebble.Options{FS: c.FS, CacheSize: 1 << 20, MemTableSize: 1 << 20})
	if err != nil {
		return nil, err
	}
	r := &Replica{db: db, machine: newMachine(), leading: make(chan bool, 16)}
	if err := r.start(c); err != nil {
		return nil, errors.Join(fmt.Errorf("starting Raft in %s: %w", c.Dir, err), db.Close())
	}
	return r, nil
}

func (r *Replica) start(c Config) error {
	config := raft.DefaultConfig()
	config.LocalID = raft.ServerID(c.Name)
	config.ElectionTimeout, config.LeaderLeaseTimeout, config.HeartbeatTimeout = electionTimeout+1, electionTimeout, electionTimeout+1
	config.SnapshotThreshold, config.TrailingLogs, config.SnapshotInterval = snapshotEvery, snapshotEvery, time.Second
	config.NotifyCh = r.leading
	config.LogOutput, config.LogLevel = slog.NewLogLogger(slog.Default().Handler(), slog.LevelError).Writer(), "ERROR"
	transport := raft.NewNetworkTransport(streamLayer{c.Inbox, c}, 2, commitTimeout, config.LogOutput)
	logs, snapshots := logStore{r.db}, snapshotStore{r.db}
	// The first entry is written last, so a founding that a crash cut short is simply done again.
	last, err := logs.LastIndex()
	if err == nil && last == 0 {
		err = logs.found(raft.Server{ID: config.LocalID, Address: raft.ServerAddress(c.Name)})
	}
	if err != nil {
		return err
	}
	if r.raft, err = raft.NewRaft(config, r.machine, logs, logs, snapshots, transport); err != nil {
		return err
	}
	// Lowering the timeout makes a lone voter stand at once, and not after a pause.
	quicker := r.raft.ReloadableConfig()
	quicker.HeartbeatTimeout = electionTimeout
	return r.raft.ReloadConfig(quicker)
}

// Close stops the replica.
func (r *Replica) Close() error { return errors.Join(r.raft.Shutdown().Error(), r.db.Close()) }

// State returns the state as of the last entry applied.
func (r *Replica) State() *state.State { return r.machine.state.Load() }

// Lead runs lead for each term in which this replica is leader, one at a time, until ctx ends.
// By then the state holds every entry of earlier terms.
func (r *Replica) Lead(ctx context.Context, lead func(term context.Context)) {
	for leader := false; ctx.Err() == nil; {
		term, end := context.WithCancel(ctx)
		done := make(chan struct{})
		go func(leader bool) {
			defer close(done)
			if leader && r.raft.Barrier(0).Error() == nil {
				lead(term)
			}
		}(leader)
		select {
		case leader = <-r.leading:
		case <-ctx.Done():
		}
		end()
		<-done
	}
}

// Commit makes a change, unless the cluster has left the epoch. After an error the change may or may
// not have been made, and only a later epoch's state tells which.
func (r *Replica) Commit(epoch bynet.Epoch, change *state.State) error {
	command, err := msgpack.Marshal(entry{epoch, change})
	if err != nil {
		return err
	}
	future := r.raft.Apply(command, commitTimeout)
	done := make(chan error, 1)
	go func() {
		err := future.Error()
		if err == nil {
			err, _ = future.Response().(error)
		}
		done <- err
	}()
	select {
	case err = <-done:
	case <-time.After(commitTimeout):
		err = context.DeadlineExceeded
	}
	if err != nil {
		return dberr.New(dberr.Unavailable, "The coordinator could not commit: %v.", err)
	}
	return nil
}

// streamLayer gives Raft its channel of the node's port.
type streamLayer struct {
	*bynet.Inbox
	config Config
}

func (s streamLayer) Addr() net.Addr { return &net.UnixAddr{Net: "bynet", Name: s.config.Name} }

func (s streamLayer) Dial(name raft.ServerAddress, timeout time.Duration) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	return s.config.Dial(ctx, string(name))
}
