package demo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"ampsim/bynet"
	"ampsim/internal/ledger"
	"ampsim/loaders/fastload"
	"ampsim/loaders/session"
	"ampsim/loaders/utility"
)

const (
	logName = "fastload.log"
	// A load has about this many checkpoints, and the kill follows the one numbered fatalCheckpoint.
	checkpoints     = 10
	fatalCheckpoint = 4
	// downtime is how long the killed AMP stays dead, for the eye's sake.
	downtime       = 800 * time.Millisecond
	sampleInterval = 40 * time.Millisecond
)

func (d *demo) checkpointInterval() int64 { return max(1, d.Rows/checkpoints) }

// load runs FastLoad beside the feeder that disturbs it, and returns its log.
func (d *demo) load(ctx context.Context) ([]byte, error) {
	pipe := filepath.Join(string(d.Cluster.Folder), "orders.pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		return nil, err
	}
	defer os.Remove(pipe)
	d.say("Loading %s generated orders, a few bad, with this FastLoad script:\n", humanize.Comma(d.Rows))
	for line := range strings.Lines(fmt.Sprintf(script, d.checkpointInterval(), filepath.Base(pipe))) {
		fmt.Fprint(d.Stdout, "    ", line)
	}
	d.say("")

	d.view = d.newView()
	defer d.view.close()
	var log bytes.Buffer
	tasks, ctx := errgroup.WithContext(ctx)
	watching, stopWatching := context.WithCancel(ctx)
	defer stopWatching()
	ripe := make(chan struct{})
	tasks.Go(func() error {
		d.watch(watching, ripe)
		return nil
	})
	tasks.Go(func() error { return d.feed(ctx, pipe, ripe) })
	tasks.Go(func() error {
		defer stopWatching()
		code := fastload.Run(ctx, nil, utility.Env{
			Stdin:  strings.NewReader(fmt.Sprintf(script, d.checkpointInterval(), strings.ReplaceAll(pipe, "'", "''"))),
			Stdout: &log, Stderr: &bytes.Buffer{}, Version: d.Version,
			Cluster: func(context.Context) (session.Cluster, error) { return d.client, nil },
		})
		if code != 0 {
			return fmt.Errorf("FastLoad ended with exit code %d:\n%s", code, &log)
		}
		return nil
	})
	if err := tasks.Wait(); err != nil {
		return nil, err
	}
	d.view.finish()
	d.event(green, "loaded", "the rows are published")
	return log.Bytes(), os.WriteFile(filepath.Join(string(d.Cluster.Folder), logName), log.Bytes(), 0o600)
}

// feed writes the input. It holds the second half back until the AMP is dead, so the load cannot outrun the kill.
func (d *demo) feed(ctx context.Context, path string, ripe <-chan struct{}) error {
	pipe, err := openForWriting(ctx, path)
	if err != nil {
		return err
	}
	defer pipe.Close()
	half := d.Rows / 2
	if err := writeRecords(pipe, 1, half); err != nil {
		return ignoreHangUp(err)
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-ripe:
	}
	victim := bynet.AMPName(d.amps / 2)
	if err := d.kill(ctx, victim); err != nil {
		return err
	}
	revived := make(chan error, 1)
	go func() { revived <- d.revive(ctx, victim) }()
	err = ignoreHangUp(writeRecords(pipe, half+1, d.Rows))
	return errors.Join(err, <-revived)
}

// openForWriting waits for a FIFO's reader. If ctx ends first, it stands in for one to end the wait.
func openForWriting(ctx context.Context, path string) (*os.File, error) {
	opened := make(chan struct{})
	defer close(opened)
	defer context.AfterFunc(ctx, func() {
		if reader, err := os.OpenFile(path, os.O_RDWR, 0); err == nil {
			<-opened
			reader.Close()
		}
	})()
	return os.OpenFile(path, os.O_WRONLY, 0)
}

// ignoreHangUp leaves it to FastLoad to say why it stopped reading.
func ignoreHangUp(err error) error {
	if errors.Is(err, syscall.EPIPE) {
		return nil
	}
	return err
}

// kill fails unless it finds the AMP up, and leaves it dead with the job still in acquisition.
func (d *demo) kill(ctx context.Context, name string) error {
	before, err := d.Cluster.Status(ctx)
	if err != nil {
		return err
	}
	if err := d.Cluster.KillNode(ctx, name); err != nil {
		return err
	}
	after, err := d.Cluster.Status(ctx)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(before.Nodes, func(n bynet.NodeStatus) bool { return n.Name == name })
	if before.Nodes[i].PID == 0 || after.Nodes[i].PID != 0 || len(after.Jobs) != 1 || after.Jobs[0].Phase != ledger.Acquisition {
		return fmt.Errorf("the kill of %s did not land in the middle of the load", name)
	}
	d.event(red, "kill -9", "%s (pid %d) dies mid-load; the job waits for it", name, before.Nodes[i].PID)
	return nil
}

func (d *demo) revive(ctx context.Context, name string) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(downtime):
	}
	if err := d.Cluster.StartNode(ctx, name); err != nil {
		return err
	}
	d.event(yellow, "recovery", "%s is back; the job goes on from its last checkpoint", name)
	return nil
}

var phaseMeanings = map[ledger.Phase]string{
	ledger.Acquisition: "the AMPs convert records and share out the rows by hash",
	ledger.Application: "each AMP sorts its rows and writes its part of the table",
}

// watch shows the job until ctx ends. It closes ripe when the moment for the kill has come.
func (d *demo) watch(ctx context.Context, ripe chan<- struct{}) {
	var last bynet.JobStatus
	for samples := time.Tick(sampleInterval); ctx.Err() == nil; <-samples {
		status, _ := d.Cluster.Status(ctx) // a missed sample is made up for by the next
		for _, job := range status.Jobs {
			if job.CheckpointRecords/d.checkpointInterval() > last.CheckpointRecords/d.checkpointInterval() {
				d.view.checkpoint(job.CheckpointRecords)
			}
			if meaning := phaseMeanings[job.Phase]; job.Phase != last.Phase && meaning != "" {
				d.event(bold, string(job.Phase), "%s", meaning)
			}
			d.view.show(status.WithRole(bynet.RoleAMP), job)
			if last = job; ripe != nil && job.Phase == ledger.Acquisition && job.CheckpointRecords >= min(fatalCheckpoint*d.checkpointInterval(), d.Rows/2) {
				close(ripe)
				ripe = nil
			}
		}
	}
}
