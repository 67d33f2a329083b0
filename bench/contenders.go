package main

import (
	"context"
	"slices"

	"ampsim/bench/input"
)

// A system is one contender's database, in a folder of its own, for the length of one run.
type system interface {
	start(ctx context.Context) error
	// stop returns once no process is left. It follows a failed start too.
	stop(ctx context.Context) error
	createTable(ctx context.Context, in *input.Input) error
	// load returns once the rows are keyed, durable and visible.
	load(ctx context.Context, in *input.Input) error
	verify(ctx context.Context, in *input.Input) error
}

type contender struct {
	name string
	// peer says whether the contender can be the one that ratios are taken against.
	peer    bool
	install func(context.Context, *bench) error
	open    func(b *bench, dir string) system
}

var contenders = []contender{
	ampsimContender("ampsim", fastloadOptions{}),
	ampsimContender("ampsim-checkpoint", fastloadOptions{checkpoint: 100_000}),
	ampsimContender("ampsim-pipe", fastloadOptions{pipe: true}),
	ampsimContender("ampsim-fallback", fastloadOptions{fallback: true}),
	{name: "clickhouse", peer: true, install: installClickHouse, open: openClickHouse},
	{name: "duckdb", peer: true, install: buildDuckDB, open: openDuckDB},
	{name: "postgresql", peer: true, install: installPostgres, open: openPostgres},
	{name: "copy", install: func(context.Context, *bench) error { return nil }, open: openCopy},
}

func named(field []contender, names ...string) []contender {
	return slices.DeleteFunc(slices.Clone(field), func(c contender) bool { return !slices.Contains(names, c.name) })
}
