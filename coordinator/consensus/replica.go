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
	Name string
	FS   vfs.FS
	Dir  string
	Dial func(ctx context.Context, name string) (net.Conn, error)
	// Silence is how long another replica may take to answer.
	Silence time.Duration
}

// Replica is one coordinator's copy of the state.
type Replica struct {
	Self Member

	raft    *raft.Raft
	db      *pebble.DB
	machine *machine
	streams *streamLayer
	leading chan bool
}

// Open opens a replica. One with an empty folder waits to Found a group, or to be added to one.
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
	logs := logStore{r.db}
	disk, err := logs.prepare()
	if err != nil {
		return err
	}
	r.Self = Member{c.Name, disk}
	r.streams = newStreamLayer(r.Self, c.Dial)
	config := raft.DefaultConfig()
	config.LocalID = r.Self.server().ID
	config.ElectionTimeout, config.LeaderLeaseTimeout, config.HeartbeatTimeout = electionTimeout+1, electionTimeout, electionTimeout+1
	config.SnapshotThreshold, config.TrailingLogs, config.SnapshotInterval = snapshotEvery, snapshotEvery, time.Second
	config.NotifyCh = r.leading
	config.LogOutput, config.LogLevel = slog.NewLogLogger(slog.Default().Handler(), slog.LevelDebug).Writer(), "WARN"
	transport := raft.NewNetworkTransport(r.streams, 2, c.Silence, config.LogOutput)
	if r.raft, err = raft.NewRaft(config, r.machine, logs, logs, snapshotStore{r.db}, transport); err != nil || !r.Joined() {
		return err
	}
	return r.stand()
}

// stand lowers the heartbeat timeout, which makes a follower with no leader stand at once.
func (r *Replica) stand() error {
	quicker := r.raft.ReloadableConfig()
	quicker.HeartbeatTimeout = electionTimeout
	return r.raft.ReloadConfig(quicker)
}

// Take serves a connection from another replica.
func (r *Replica) Take(conn net.Conn) { r.streams.take(conn) }

// Close stops the replica.
func (r *Replica) Close() error {
	return errors.Join(r.streams.Close(), r.raft.Shutdown().Error(), kv.Close(r.db))
}

// Leader returns the name of the leader, if this replica knows of one.
func (r *Replica) Leader() string {
	_, id := r.raft.LeaderWithID()
	return memberOf(string(id)).Name
}

// Confirm fails unless this replica still leads, so that what it goes on to read is not out of date.
func (r *Replica) Confirm() error { return await(r.raft.VerifyLeader().Error) }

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
	return await(func() error {
		err := future.Error()
		if err == nil {
			err, _ = future.Response().(error)
		}
		return err
	})
}

// await puts a deadline on one of Raft's futures, which have none.
func await(result func() error) (err error) {
	done := make(chan error, 1)
	go func() { done <- result() }()
	select {
	case err = <-done:
	case <-time.After(commitTimeout):
		err = context.DeadlineExceeded
	}
	if err != nil {
		return dberr.New(dberr.Unavailable, "The coordinators could not agree: %v.", err)
	}
	return nil
}
