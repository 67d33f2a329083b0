package main

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ampsim/lab/chaos"
	"ampsim/lab/chaos/rig"
	"ampsim/lab/monitor"
)

func chaosCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "chaos", Short: "Break throwaway clusters while they work, and check that every guarantee holds", Args: cobra.NoArgs}
	o, f := chaos.Options{Progress: notify}, cmd.Flags()
	f.Var(parsed(&o.Seed, "1", between(0, math.MaxInt32)), "seed", "the first run's seed, a `number`; the others' follow it")
	f.Var(parsed(&o.Runs, "10", between(1, 1_000_000)), "runs", "the `number` of runs")
	f.Var(parsed(&o.Parallel, "2", between(1, 64)), "parallel", "the `number` of runs at a time")
	f.Var(parsed(&o.Workload, "", oneOf(chaos.Workloads)), "workload", "the `name` of the only workload to run: "+chaos.List(chaos.Workloads, ", "))
	f.Var(parsed(&o.Faults, "", someOf(chaos.Faults)), "faults", "a `list` of the only faults to draw from: "+chaos.List(chaos.Faults, ", "))
	f.Var(parsed(&o.Plant, "", oneOf(rig.Plants)), "plant", "a `bug` to put into the nodes, to see the harness find it: "+chaos.List(rig.Plants, ", "))
	asJSON := f.Bool("json", false, "print the summary as JSON")
	cmd.RunE = func(*cobra.Command, []string) (err error) {
		if o.Program, err = os.Executable(); err != nil {
			return err
		}
		summary, err := chaos.Sweep(untilSignalled(), o)
		switch {
		case summary == nil:
			return err
		case *asJSON:
			_ = json.NewEncoder(os.Stdout).Encode(summary)
		default:
			summary.Print(os.Stdout)
		}
		if err == nil && len(summary.Violations) > 0 {
			err = fmt.Errorf("%d of %d runs failed", len(summary.Violations), summary.Runs)
		}
		return err
	}
	return cmd
}

// oneOf also takes the empty text.
func oneOf[Name ~string](names []Name) func(string) (Name, error) {
	return func(text string) (Name, error) {
		name := Name(strings.ToLower(strings.TrimSpace(text)))
		if text != "" && !slices.Contains(names, name) {
			return "", fmt.Errorf("%q is not one of %s", text, chaos.List(names, ", "))
		}
		return name, nil
	}
}

func someOf[Name ~string](names []Name) func(string) ([]Name, error) {
	return func(text string) (some []Name, _ error) {
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ',' }) {
			name, err := oneOf(names)(word)
			if err != nil {
				return nil, err
			}
			if !slices.Contains(some, name) {
				some = append(some, name)
			}
		}
		return some, nil
	}
}

func (s *settings) riggedNodeCommand() *cobra.Command {
	return s.command(&cobra.Command{
		Use: chaos.RigCommand, Hidden: true, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			slog.SetDefault(monitor.NewLog(os.Stderr, "rigged", s.logJSON))
			return rig.Run(os.Stdin, os.Stdout, s.serve)
		},
	})
}
