// These tests run SQL on clusters whose nodes are goroutines, with disks in memory and a clock that stands still.
package parsingengine_test

import (
	"crypto/rand"
	"log/slog"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"ampsim/ampnode"
	"ampsim/bynet"
	"ampsim/bynet/gossip"
	"ampsim/coordinator"
	"ampsim/internal/row"
	"ampsim/internal/types"
	"ampsim/loaders/session"
)

// shapes are the clusters that must all give one answer. The second spills at every turn.
var shapes = []struct{ amps, memory int }{{1, 64 << 20}, {3, 8 << 10}, {8, 64 << 20}}

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	m.Run()
}

// cluster is a running one, and a session on it as the user db.
type cluster struct {
	session.Cluster
	*session.Session
	t     *testing.T
	disks []vfs.FS
}

func start(t *testing.T, amps, memory int) *cluster {
	network := bynet.Network{Secret: []byte(rand.Text())}
	var seeds []string
	c := &cluster{t: t, Network: network, Addresses: func() []string { return seeds[:1] }, Patience: time.Minute}
	var endpoints []gossip.Endpoint
	for range amps + 1 {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		disk := vfs.NewMem()
		disk.TestingSetDiskUsage(vfs.DiskUsage{AvailBytes: 1 << 40})
		seeds, c.disks = append(seeds, listener.Addr().String()), append(c.disks, disk)
		endpoints = append(endpoints, gossip.Endpoint{Network: network, Listener: listener, Advertise: listener.Addr().String(), Seeds: c.Addresses})
	}
	var nodes sync.WaitGroup
	t.Cleanup(nodes.Wait)
	check := func(err error) {
		if t.Context().Err() == nil {
			t.Error("a node stopped:", err)
		}
	}
	nodes.Go(func() {
		check(coordinator.Run(t.Context(), coordinator.Config{
			Name: bynet.CoordinatorName(0), FS: c.disks[0], Dir: "data", Endpoint: endpoints[0], Coordinators: 1, AMPs: amps,
			Clock: func() time.Time { return time.Date(2024, 2, 29, 13, 14, 15, 123456789, time.UTC) },
		}))
	})
	for i := range amps {
		nodes.Go(func() {
			check(ampnode.Run(t.Context(), ampnode.Config{Number: i, FS: c.disks[i+1], Dir: "data", Endpoint: endpoints[i+1], Memory: memory}))
		})
	}
	c.logon("db")
	return c
}

// clusters returns one of each shape that has run setup.
func clusters(t *testing.T, setup ...string) (all []*cluster) {
	for _, shape := range shapes {
		c := start(t, shape.amps, shape.memory)
		for _, sql := range setup {
			if _, err := c.run(sql); err != nil {
				t.Fatal(sql, err)
			}
		}
		all = append(all, c)
	}
	return all
}

// logon ends the session, and opens one whose password is the user's name.
func (c *cluster) logon(user string) {
	if c.Session != nil {
		c.Logoff(c.t.Context())
	}
	var err error
	if c.Session, err = session.Logon(c.t.Context(), c.Cluster, session.Credentials{User: user, Password: user}, func(string) {}); err != nil {
		c.t.Fatal(err)
	}
}

// run returns a request's rows as "a,b; c,d", with ? for NULL.
func (c *cluster) run(sql string) (string, error) {
	var a answer
	_, err := c.Execute(c.t.Context(), sql, &a)
	return strings.Join(a.rows, "; "), err
}

type answer struct {
	columns []bynet.Column
	rows    []string
}

func (a *answer) Columns(columns []bynet.Column) error {
	a.columns = columns
	return nil
}

func (a *answer) Row(r row.Row) error {
	var cells []string
	for _, column := range a.columns {
		var payload []byte
		text := "?"
		if payload, r = r.Cut(); payload != nil {
			text = string(types.AppendPlain(nil, column.Type, types.Decode(column.Type, payload)))
		}
		cells = append(cells, text)
	}
	a.rows = append(a.rows, strings.Join(cells, ",")+string(r))
	return nil
}
