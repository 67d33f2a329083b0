// Command bench measures ampsim against ClickHouse, DuckDB and PostgreSQL, and prints Markdown tables.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"ampsim/bench/input"
)

const startupName = "startup"

var sqlParts = map[string]func(*bench, context.Context, *report) error{
	queriesName: (*bench).queries, spillName: (*bench).spill, tpchName: (*bench).compareTPCH, randomName: (*bench).compareRandom,
}

type bench struct {
	inputs     []string
	contenders []contender
	runs       int
	seed       int64
	scale      float64
	scratch    string
	binary     string
}

func main() {
	log.SetFlags(0)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	b, err := parseFlags()
	if err == nil {
		err = b.run(ctx)
	}
	stop()
	if err != nil {
		log.Fatal("bench: ", err)
	}
}

func parseFlags() (*bench, error) {
	allInputs := append(each(input.Shapes, func(s input.Shape) string { return s.Name }), startupName, recoveryName, queriesName, spillName, tpchName, randomName)
	allContenders := each(contenders, func(c contender) string { return c.name })
	b := new(bench)
	inputs := flag.String("inputs", strings.Join(allInputs, ","), "the inputs to load, and the other parts to run")
	names := flag.String("contenders", strings.Join(allContenders, ","), "the contenders to run")
	flag.IntVar(&b.runs, "runs", 5, "runs of each contender on each input")
	flag.Int64Var(&b.seed, "seed", 1, "seed of the generated inputs")
	flag.Float64Var(&b.scale, "scale", 1, "size of the inputs; 1 is 6,000,000 rows of lineitem")
	flag.StringVar(&b.scratch, "scratch", filepath.Join(os.TempDir(), "ampsim-bench"), "folder for inputs and databases")
	flag.StringVar(&b.binary, "binary", "", "the ampsim to measure (default: build ../cmd/ampsim)")
	flag.Parse()
	if flag.NArg() > 0 {
		return nil, fmt.Errorf("unexpected argument %q", flag.Arg(0))
	}
	if b.runs < 1 || !(b.scale > 0) {
		return nil, errors.New("-runs and -scale must be positive")
	}
	b.inputs = strings.Split(*inputs, ",")
	chosen := strings.Split(*names, ",")
	b.contenders = named(contenders, chosen...)
	var err error
	b.scratch, err = filepath.Abs(b.scratch)
	return b, errors.Join(err, allKnown("input", b.inputs, allInputs), allKnown("contender", chosen, allContenders))
}

func allKnown(what string, names, known []string) error {
	for _, name := range names {
		if !slices.Contains(known, name) {
			return fmt.Errorf("no %s is named %q: choose from %s", what, name, strings.Join(known, ", "))
		}
	}
	return nil
}

func (b *bench) run(ctx context.Context) error {
	if err := os.MkdirAll(b.scratch, 0o755); err != nil {
		return err
	}
	for _, c := range b.contenders {
		if err := c.install(ctx, b); err != nil {
			return fmt.Errorf("installing %s: %w", c.name, err)
		}
	}
	report := &report{out: os.Stdout}
	report.preamble(b)
	for _, shape := range input.Shapes {
		if !slices.Contains(b.inputs, shape.Name) {
			continue
		}
		in, err := b.open(ctx, shape)
		if err != nil {
			return err
		}
		report.contest(shape.Name, b.contest(ctx, bulkLoad, in, b.contenders))
	}
	if slices.Contains(b.inputs, startupName) {
		if err := b.startup(ctx, report); err != nil {
			return err
		}
	}
	if slices.Contains(b.inputs, recoveryName) && len(named(b.contenders, "ampsim")) > 0 {
		report.failures = errors.Join(report.failures, b.recovery(ctx, report))
	}
	for _, name := range b.inputs {
		if part := sqlParts[name]; part != nil {
			report.failures = errors.Join(report.failures, part(b, ctx, report))
		}
	}
	return errors.Join(ctx.Err(), report.failures)
}

func (b *bench) startup(ctx context.Context, report *report) error {
	in, err := b.open(ctx, input.Tiny)
	if err != nil {
		return err
	}
	field := named(b.contenders, "ampsim", "postgresql")
	report.contest("no cluster → tiny script done", b.contest(ctx, coldStart, in, field))
	report.contest("tiny script on a running cluster", b.contest(ctx, bulkLoad, in, field))
	if len(named(field, "ampsim")) == 0 {
		return nil
	}
	return b.inFolder(func(dir string) error {
		bytes, err := (&ampsim{binary: b.binary, dir: dir}).idleMemory(ctx)
		if err == nil {
			report.idleMemory(bytes)
		}
		return err
	})
}

// open also leaves a script beside the input, for loading it by hand.
func (b *bench) open(ctx context.Context, shape input.Shape) (*input.Input, error) {
	in, err := input.Open(ctx, b.scratch, shape, b.seed, b.scale)
	if err != nil {
		return nil, fmt.Errorf("generating %s: %w", shape.Name, err)
	}
	script := fastloadScript(in, in.Path, dropTables+teradataTable(in, false), 0)
	return in, os.WriteFile(strings.TrimSuffix(in.Path, ".txt")+".fastload", []byte(script), 0o644)
}

func each[T, U any](items []T, f func(T) U) []U {
	mapped := make([]U, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}
