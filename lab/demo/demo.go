// Package demo loads generated orders into a throwaway cluster with FastLoad, kills an AMP on the way,
// and checks that nothing was lost or repeated.
package demo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"ampsim/bynet"
	"ampsim/lab/local"
	"ampsim/loaders/session"
)

const (
	// DefaultRows take about six seconds on four AMPs of DefaultSpeed.
	DefaultRows = 1_000_000
	// DefaultSpeed is the simulated disk of each AMP. Without one the load is over before it can be watched.
	DefaultSpeed = "2MB"
	// MaxRows keeps the keys within an INTEGER.
	MaxRows = 2_000_000_000
)

// Options describe one run.
type Options struct {
	// Cluster needs no Folder.
	Cluster local.Cluster
	Rows    int64
	// Speed is the Cluster's simulated disk in bytes a second, or 0.
	Speed int64
	// Keep leaves the cluster running.
	Keep    bool
	Version string
	Stdout  io.Writer
	// Terminal is where to draw the live view, or nil for plain lines.
	Terminal io.Writer
	Colour   bool
}

type demo struct {
	Options
	client session.Cluster
	amps   int
	began  time.Time
	view   view
}

// Run returns nil only if the kill landed in the middle of the load and every check holds.
func Run(ctx context.Context, options Options) (err error) {
	dir, err := os.MkdirTemp("", "ampsim-demo-")
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return err
	}
	d := &demo{Options: options, began: time.Now()}
	d.Cluster.Folder = local.Folder(dir)
	defer func() {
		if ctx.Err() != nil {
			err = errors.New("the demo was interrupted")
		}
		if d.Keep && d.amps > 0 && ctx.Err() == nil {
			d.invite()
			return
		}
		_, stopErr := d.Cluster.Folder.Stop(context.WithoutCancel(ctx))
		err = errors.Join(err, stopErr, os.RemoveAll(dir))
	}()
	if err := d.start(ctx); err != nil {
		return err
	}
	log, err := d.load(ctx)
	if err != nil {
		return err
	}
	return d.check(ctx, log)
}

func (d *demo) start(ctx context.Context) (err error) {
	// A client's cluster stops by itself, even if the demo is killed.
	if d.client, err = d.Cluster.Attach(ctx, func(string) {}); err != nil {
		return err
	}
	if d.Keep {
		if err := d.Cluster.Start(ctx, func(local.Size, bool) {}); err != nil {
			return err
		}
	}
	status, err := d.Cluster.Status(ctx)
	if err != nil {
		return err
	}
	d.amps = len(status.WithRole(bynet.RoleAMP))
	d.say("Started a throwaway cluster: %s and %s, each its own process.",
		english.Plural(len(status.Nodes)-d.amps, "coordinator", ""), local.Size(d.amps))
	if d.Speed > 0 {
		d.say("Each AMP has a simulated %s/s disk, so that you can watch (--amp-speed).", humanize.Bytes(uint64(d.Speed)))
	}
	return nil
}

func (d *demo) say(format string, args ...any) { fmt.Fprintf(d.Stdout, format+"\n", args...) }

func (d *demo) check(ctx context.Context, log []byte) error {
	d.say("\nFastLoad's log ends:\n")
	for line := range bytes.Lines(log) {
		if strings.HasPrefix(strings.TrimSpace(string(line)), "Total ") {
			d.say("%s", bytes.TrimRight(line, "\n"))
		}
	}
	owner, err := session.Logon(ctx, d.client, session.Credentials{}, func(string) {})
	if err != nil {
		return err
	}
	defer owner.Logoff(ctx)
	want := takeCensus(d.Rows)
	if err := errors.Join(checkLog(log, d.Rows, want), checkTables(ctx, owner, d.Rows, want)); err != nil {
		return fmt.Errorf("the check FAILED:\n%w", err)
	}
	d.say("\nRead back and compared with the generator, field by field:\n")
	d.say("%12s rows in demo.orders", humanize.Comma(want[loaded]))
	d.say("%12s bad dates in demo.orders_et", humanize.Comma(want[badDate]))
	d.say("%12s key clashes in demo.orders_uv", humanize.Comma(want[keyClash]))
	d.say("%12s exact duplicates, counted and dropped", humanize.Comma(want[duplicate]))
	d.say("\n%s: every record is in its place, despite the kill (%.1f s).",
		d.paint(green, "PASSED"), time.Since(d.began).Seconds())
	return nil
}

func (d *demo) invite() {
	d.say(`
The cluster is still up. To explore it:

  export AMPSIM_DIR=%s
  ampsim status
  ampsim sql "SELECT customer, COUNT(*), SUM(amount) FROM demo.orders GROUP BY 1 ORDER BY 1"
  ampsim rejects demo.orders
  cat $AMPSIM_DIR/%s
  ampsim down && rm -r $AMPSIM_DIR`, d.Cluster.Folder, logName)
}
