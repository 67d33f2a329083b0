// Package chaos checks ampsim's guarantees: it breaks throwaway clusters of real processes while they
// work, and has an independent oracle judge what they hold afterwards. docs/failures.md is its manual.
package chaos

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"ampsim/lab/chaos/rig"
)

// Options describes a sweep: Runs runs, whose seeds count up from Seed.
type Options struct {
	Seed, Runs, Parallel int
	// With no Workload, each seed picks one; and with no Faults, it picks among all.
	Workload Workload
	Faults   []Fault
	Plant    rig.Plant
	// Program is the ampsim binary.
	Program string
	// Progress hears of each run as it ends.
	Progress func(line string)
}

// Sweep runs each seed. Its error is the harness's own; what the cluster got wrong is in the Summary.
func Sweep(ctx context.Context, o Options) (*Summary, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	summary := newSummary()
	var mu sync.Mutex
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(o.Parallel)
	for seed := o.Seed; seed < o.Seed+o.Runs && ctx.Err() == nil; seed++ {
		group.Go(func() error {
			result, err := o.try(ctx, seed)
			if err == nil {
				mu.Lock()
				defer mu.Unlock()
				summary.add(result)
				o.Progress(result.String())
			}
			return err
		})
	}
	return summary, group.Wait()
}

// try runs one seed, and keeps its folder only if it fails.
func (o Options) try(ctx context.Context, seed int) (result, error) {
	dir, err := os.MkdirTemp("", fmt.Sprintf("ampsim-chaos-%d-", seed))
	if err != nil {
		return result{}, err
	}
	r := newRun(o, seed, dir)
	began := time.Now()
	problem := r.perform(ctx)
	outcome := result{seed: seed, plan: r.plan, landed: r.landed, points: r.points, took: time.Since(began)}
	if problem == nil || ctx.Err() != nil {
		_ = os.RemoveAll(dir)
		return outcome, context.Cause(ctx)
	}
	outcome.violation = &Violation{Seed: seed, Problem: problem.Error(), Folder: dir, Repeat: o.command(seed)}
	return outcome, r.timeline.save(dir)
}

func (o Options) command(seed int) string {
	words := []string{fmt.Sprintf("ampsim chaos --seed %d --runs 1", seed)}
	if o.Workload != "" {
		words = append(words, "--workload", string(o.Workload))
	}
	if o.Faults != nil {
		words = append(words, "--faults", List(o.Faults, ","))
	}
	if o.Plant != "" {
		words = append(words, "--plant", string(o.Plant))
	}
	return strings.Join(words, " ")
}

// List joins names.
func List[Name ~string](names []Name, separator string) string {
	words := make([]string, len(names))
	for i, name := range names {
		words[i] = string(name)
	}
	return strings.Join(words, separator)
}
