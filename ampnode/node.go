// Package ampnode is one AMP. It converts and redistributes the blocks of a load, and runs the
// coordinator's steps on the rows that it owns.
package ampnode

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"os"
	"sync"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"ampsim/ampnode/disk"
	"ampsim/ampnode/spool"
	"ampsim/ampnode/store"
	"ampsim/bynet"
	"ampsim/bynet/gossip"
	"ampsim/internal/catalog"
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
}

const spillDir = "spill"

type node struct {
	number  int
	boot    int64
	network bynet.Network
	disk    *disk.Disk
	store   *store.Store
	spill   spill.Space

	// settling is held while the epoch changes, and guards header.
	settling sync.Mutex
	header   store.Header

	mu sync.Mutex
	// epoch is nil until the AMP has settled, and while it settles again.
	epoch *epoch
}

// Run runs an AMP until ctx ends.
func Run(ctx context.Context, config Config) error {
	n, err := open(config)
	if err != nil {
		return err
	}
	self := gossip.Member{Name: bynet.AMPName(n.number), PID: os.Getpid(), Boot: n.boot, Disk: n.header.Disk}
	handlers := n.handlers()
	// Each connection holds the lock shared, so that the store closes only after the last.
	var serving sync.RWMutex
	ctx, stop := context.WithCancel(ctx)
	err = gossip.New(config.Endpoint, self).Serve(ctx, bynet.Channels{bynet.Calls: func(conn net.Conn) {
		serving.RLock()
		defer serving.RUnlock()
		handlers.Answer(ctx, conn)
	}})
	stop()
	serving.Lock()
	n.endEpoch()
	return errors.Join(err, n.store.Close())
}

func open(config Config) (n *node, err error) {
	d := &disk.Disk{FS: config.FS, Dir: config.Dir, Speed: config.Speed, Reserve: config.Reserve}
	n = &node{
		number: config.Number, boot: time.Now().UnixNano(), network: config.Endpoint.Network, disk: d,
		spill: spill.Space{FS: d.FS, Dir: d.Path(spillDir)},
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
		err = fmt.Errorf("%s is the folder of %s, not of %s", d.Dir, bynet.AMPName(n.header.AMP), bynet.AMPName(n.number))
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
	bynet.StageInsert.Handle(h, n.insert)
	bynet.StageDelete.Handle(h, n.delete)
	bynet.StageLoad.Handle(h, n.apply)
	bynet.Resolve.Handle(h, n.resolve)
	bynet.Release.Handle(h, n.release)
	bynet.Scan.Handle(h, n.scan)
	bynet.CheckTable.Handle(h, n.checkTable)
	bynet.CountRows.Handle(h, n.countRows)
	bynet.OpenSpool.Handle(h, n.openSpool)
	bynet.SendBlocks.Handle(h, n.receiveBlocks)
	bynet.ForwardRows.Handle(h, n.receiveRows)
	bynet.SealSpool.Handle(h, n.sealSpool)
	return h
}

// own returns this AMP's part of a table.
func (n *node) own(table catalog.TableID) store.Copy {
	return store.Copy{Table: table, Primary: n.number}
}
