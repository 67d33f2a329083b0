// Package ampnode is one AMP. It converts and redistributes the blocks of a load, and runs the
// coordinator's steps on the rows that it keeps.
package ampnode

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"

	"github.com/cockroachdb/pebble/v2/vfs"

	"ampsim/ampnode/disk"
	"ampsim/ampnode/spool"
	"ampsim/ampnode/store"
	"ampsim/bynet"
	"ampsim/bynet/gossip"
	"ampsim/internal/dberr"
	"ampsim/internal/event"
	"ampsim/internal/spill"
)

// Config is an AMP's settings and its place in the world.
type Config struct {
	Number   int
	FS       vfs.FS
	Dir      string
	Endpoint gossip.Endpoint
	// Speed is that of a simulated disk, in bytes a second, or 0.
	Speed int64
	// Reserve is the free disk space, in bytes, below which the AMP takes no more rows.
	Reserve int64
	// Memory is what one statement may hold before it spills, in bytes.
	Memory int
}

const spillDir = "spill"

// memoryShares splits a statement's memory into one share for its spools and one for its operators. Garbage takes
// as much again, and the rest is for buffers and the allocator.
const memoryShares = 6

type node struct {
	number   int
	name     string
	boot     int64
	endpoint gossip.Endpoint
	disk     *disk.Disk
	store    *store.Store
	spill    spill.Space
	// fail stops the node.
	fail context.CancelCauseFunc

	// settling is held while the epoch changes.
	settling sync.Mutex

	mu     sync.Mutex
	header store.Header
	// epoch is nil until the AMP has settled, and while it settles again.
	epoch *epoch
}

// Run runs an AMP until ctx ends, or its disk fails.
func Run(ctx context.Context, config Config) error {
	err := run(ctx, config)
	if store.IsCorruption(err) {
		slog.Error("cannot read the folder", "error", err)
		return dberr.New(dberr.Corrupt, "The records that %s keeps of its tables fail their checksum.", bynet.AMPName(config.Number)).
			WithWayOut("Empty its disk with `ampsim node wipe %s`, and start it: FALLBACK tables are then rebuilt.", bynet.AMPName(config.Number))
	}
	return err
}

func run(parent context.Context, config Config) error {
	n, err := open(config)
	if err != nil {
		return err
	}
	ctx, fail := context.WithCancelCause(parent)
	group, handlers := gossip.New(config.Endpoint, n.name), n.handlers()
	n.boot, n.fail = group.Self.Boot, fail
	// Each connection holds the lock shared, so that the store closes only after the last.
	var serving sync.RWMutex
	fail(group.Serve(ctx, n.describe, bynet.Channels{bynet.Calls: func(conn net.Conn) {
		serving.RLock()
		defer serving.RUnlock()
		handlers.Answer(ctx, conn)
	}}))
	if parent.Err() == nil {
		return context.Cause(ctx)
	}
	serving.Lock()
	return errors.Join(n.endEpoch(), n.store.Close())
}

func open(config Config) (n *node, err error) {
	d := &disk.Disk{FS: config.FS, Dir: config.Dir, Speed: config.Speed, Reserve: config.Reserve}
	n = &node{
		number: config.Number, name: bynet.AMPName(config.Number), endpoint: config.Endpoint, disk: d,
		spill: spill.Space{FS: d.FS, Dir: d.Path(spillDir), Budget: config.Memory / memoryShares},
	}
	if n.store, err = store.Open(d); err != nil {
		return nil, err
	}
	switch n.header, err = n.store.Header(); {
	case err != nil:
	case n.header.Disk == "":
		n.header = store.Header{Disk: rand.Text(), AMP: n.number}
		err = n.store.SetHeader(n.header)
	case n.header.AMP != n.number:
		err = fmt.Errorf("%s is the folder of %s, not of %s", d.Dir, bynet.AMPName(n.header.AMP), n.name)
	}
	if err == nil {
		err = errors.Join(d.MakeDir(spool.Dir), d.FS.RemoveAll(n.spill.Dir))
	}
	if err != nil {
		return nil, errors.Join(err, n.store.Close())
	}
	return n, nil
}

func (n *node) handlers() bynet.Handlers {
	h := bynet.Handlers{}
	bynet.Settle.Handle(h, n.settle)
	bynet.Report.Handle(h, n.report)
	bynet.RunStep.Handle(h, n.runStep)
	bynet.ReturnRows.Handle(h, n.returnRows)
	bynet.ReadBucket.Handle(h, n.readBucket)
	bynet.FreeSpools.Handle(h, n.freeSpools)
	bynet.MirrorWrites.Handle(h, n.mirror)
	bynet.Stage.Handle(h, n.stageWrites)
	bynet.Resolve.Handle(h, n.resolve)
	bynet.Release.Handle(h, n.release)
	bynet.CheckCopy.Handle(h, n.checkCopy)
	bynet.Measure.Handle(h, n.measure)
	bynet.StageCopy.Handle(h, n.stageCopy)
	bynet.ReadCopy.Handle(h, n.readCopy)
	bynet.OpenSpool.Handle(h, n.openSpool)
	bynet.SendBlocks.Handle(h, n.receiveBlocks)
	bynet.ForwardRows.Handle(h, n.receiveRows)
	bynet.SealSpool.Handle(h, n.sealSpool)
	bynet.StageLoad.Handle(h, n.apply)
	return h
}

func (n *node) describe() bynet.Identity {
	n.mu.Lock()
	defer n.mu.Unlock()
	return bynet.Identity{Disk: n.header.Disk, Joined: n.header.Cluster != "", Serving: n.epoch != nil}
}

func (n *node) emit(kind event.Kind, count int64) {
	n.endpoint.Observe.Emit(event.Event{Kind: kind, Node: n.name, Count: count})
}
