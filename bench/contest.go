package main

import (
	"context"
	"errors"
	"log"
	"os"
	"time"

	"ampsim/bench/input"
)

// runLimit ends a run that hangs. It grows with the scale.
const runLimit = 15 * time.Minute

type step func(context.Context, system, *input.Input) error

// A workload is what happens in one run. Only work is timed.
type workload struct {
	prepare []step
	work    step
	check   step
	// wallOnly is set where the processes to watch are not known beforehand.
	wallOnly bool
}

var (
	bulkLoad  = workload{prepare: []step{start, createTable}, work: load, check: verify}
	coldStart = workload{work: startAndLoad, check: verify, wallOnly: true}
)

func start(ctx context.Context, s system, _ *input.Input) error        { return s.start(ctx) }
func createTable(ctx context.Context, s system, in *input.Input) error { return s.createTable(ctx, in) }
func load(ctx context.Context, s system, in *input.Input) error        { return s.load(ctx, in) }
func verify(ctx context.Context, s system, in *input.Input) error      { return s.verify(ctx, in) }

func startAndLoad(ctx context.Context, s system, in *input.Input) error {
	if a, ok := s.(*ampsim); ok {
		return a.fastload(ctx, in, in.Path, teradataTable(in, a.fallback)) // the client starts its own cluster
	}
	return inOrder(ctx, s, in, start, createTable, load)
}

func inOrder(ctx context.Context, s system, in *input.Input, steps ...step) error {
	for _, step := range steps {
		if err := step(ctx, s, in); err != nil {
			return err
		}
	}
	return nil
}

// A result is one contender's runs of one workload on one input.
type result struct {
	contender
	samples []sample
	err     error
}

// contest runs the contenders in turn, round after round. One that fails sits out the rest.
func (b *bench) contest(ctx context.Context, w workload, in *input.Input, field []contender) []*result {
	results := each(field, func(c contender) *result { return &result{contender: c} })
	for round := range b.runs {
		for _, r := range results {
			if r.err != nil {
				continue
			}
			r.err = b.inRun(ctx, func(ctx context.Context, dir string) error {
				s, err := w.run(ctx, r.open(b, dir), in)
				if err != nil {
					log.Printf("%s, %s: failed", in.Name, r.name)
					return err
				}
				log.Printf("%s, run %d, %s: %.3f s", in.Name, round+1, r.name, s.wall.Seconds())
				r.samples = append(r.samples, s)
				return nil
			})
			if ctx.Err() != nil {
				return nil
			}
		}
	}
	return results
}

// inRun gives one run its folder and its time limit.
func (b *bench) inRun(ctx context.Context, run func(ctx context.Context, dir string) error) error {
	ctx, cancel := context.WithTimeout(ctx, runLimit*time.Duration(max(1, b.scale)))
	defer cancel()
	return b.inFolder(func(dir string) error { return run(ctx, dir) })
}

// inFolder gives use an empty folder and then deletes it, unwritten pages and all.
func (b *bench) inFolder(use func(dir string) error) error {
	dir, err := os.MkdirTemp(b.scratch, "run-")
	if err != nil {
		return err
	}
	return errors.Join(use(dir), os.RemoveAll(dir), syncPath(b.scratch))
}

// run starts from nothing and leaves nothing running, so no background work reaches the next run.
func (w workload) run(ctx context.Context, s system, in *input.Input) (measured sample, err error) {
	defer func() { err = errors.Join(err, stop(ctx, s)) }()
	if err := in.Warm(); err != nil {
		return sample{}, err
	}
	if err := inOrder(ctx, s, in, w.prepare...); err != nil {
		return sample{}, err
	}
	work := func() error { return w.work(ctx, s, in) }
	if w.wallOnly {
		measured.wall, err = timed(work)
	} else {
		var detached cluster
		if a, ok := s.(*ampsim); ok {
			detached = a.cluster
		}
		measured, err = measure(detached, work)
	}
	if err != nil {
		return sample{}, err
	}
	return measured, w.check(ctx, s, in)
}

// stop works after an interrupt too.
func stop(ctx context.Context, s system) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
	defer cancel()
	return s.stop(ctx)
}

func syncPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
