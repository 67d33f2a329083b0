package main

import (
	"context"
	"fmt"
	"path/filepath"

	"ampsim/bench/input"
)

type duckdb struct {
	embedded
	binary, file string
}

func duckdbBinary(b *bench) string { return filepath.Join(b.scratch, "duckdb") }

func buildDuckDB(ctx context.Context, b *bench) error {
	return goBuild(ctx, ".", "./duckdb", duckdbBinary(b))
}

func openDuckDB(b *bench, dir string) system {
	return duckdb{binary: duckdbBinary(b), file: filepath.Join(dir, "bench.duckdb")}
}

func (d duckdb) query(ctx context.Context, sql string) (string, error) {
	return output(command(ctx, d.binary, d.file, sql))
}

func (d duckdb) createTable(ctx context.Context, in *input.Input) error {
	return execute(ctx, d, fmt.Sprintf("CREATE TABLE target (%s)", list(in.Columns, ", ", standardColumn)))
}

func (d duckdb) load(ctx context.Context, in *input.Input) error {
	types := list(in.Columns, ", ", func(c input.Column) string { return fmt.Sprintf("%s: '%s'", c.Name, standardType(c)) })
	rows := fmt.Sprintf("* FROM read_csv('%s', delim = '|', quote = '', header = false, auto_detect = false, ignore_errors = %t, columns = {%s})",
		in.Path, in.Dirty, types)
	if in.Dirty {
		rows = fmt.Sprintf("DISTINCT ON (%s) %s", keyList(in), rows)
	}
	return execute(ctx, d, fmt.Sprintf("SET preserve_insertion_order = false; INSERT INTO target SELECT %s; %s; CHECKPOINT", rows, addKey(in)))
}

func (d duckdb) verify(ctx context.Context, in *input.Input) error {
	return verifyTable(ctx, d, in, "target", standardDialect("%"))
}
