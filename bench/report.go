package main

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"time"
)

// A report prints each contest's rows as soon as it ends, and collects the failures.
type report struct {
	out      io.Writer
	failures error
}

func (r *report) preamble(b *bench) {
	fmt.Fprintf(r.out, "Scale %g, seed %d, median of %d, %d cores. Speed is the fastest peer's time over the row's.\n\n",
		b.scale, b.seed, b.runs, runtime.NumCPU())
	fmt.Fprintln(r.out, "| work | contender | wall s | min–max | CPU s | peak MB | largest AMP MB | speed |")
	fmt.Fprintln(r.out, "| --- | --- | ---: | ---: | ---: | ---: | ---: | ---: |")
}

func (r *report) contest(title string, results []*result) {
	wall := func(s sample) time.Duration { return s.wall }
	var peers []time.Duration
	for _, result := range results {
		if result.peer && result.err == nil {
			peers = append(peers, median(result.samples, wall))
		}
	}
	for _, result := range results {
		if result.err != nil {
			r.failures = errors.Join(r.failures, fmt.Errorf("%s, %s: %w", title, result.name, result.err))
			fmt.Fprintf(r.out, "| %s | %s | failed | | | | | |\n", title, result.name)
			continue
		}
		walls, typical := each(result.samples, wall), median(result.samples, wall)
		speed := ""
		if len(peers) > 0 {
			speed = fmt.Sprintf("%.2fx", float64(slices.Min(peers))/float64(typical))
		}
		fmt.Fprintf(r.out, "| %s | %s | %s | %s–%s | %s | %s | %s | %s |\n",
			title, result.name, seconds(typical), seconds(slices.Min(walls)), seconds(slices.Max(walls)),
			seconds(median(result.samples, func(s sample) time.Duration { return s.cpu })),
			megabytes(median(result.samples, func(s sample) int64 { return s.memory })),
			megabytes(median(result.samples, func(s sample) int64 { return s.largestAMP })),
			speed)
	}
}

func (r *report) idleMemory(bytes int64) {
	fmt.Fprintf(r.out, "| an idle AMP's own memory | ampsim | | | | | %s | |\n", megabytes(bytes))
}

func (r *report) agreement(what string) {
	fmt.Fprintf(r.out, "| %s | agree with postgresql | | | | | | |\n", what)
}

func median[T ~int64](samples []sample, of func(sample) T) T {
	values := each(samples, of)
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func seconds(d time.Duration) string {
	switch {
	case d == 0:
		return ""
	case d < time.Second:
		return fmt.Sprintf("%.3f", d.Seconds())
	default:
		return fmt.Sprintf("%.2f", d.Seconds())
	}
}

func megabytes(bytes int64) string {
	if bytes == 0 {
		return ""
	}
	return fmt.Sprintf("%.0f", float64(bytes)/1e6)
}
