package main

import (
	"ampsim/bench/tpch"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
)

// A database is a system that can hold the tables of TPC-H, and answer queries on them.
type database interface {
	system
	querier
	// fill makes a table, loads its file and leaves it ready to be queried at its best.
	fill(ctx context.Context, t *tpch.Table) error
}

// withDatabases starts one of each contender, and stops them after use.
func (b *bench) withDatabases(ctx context.Context, field []contender, use func([]database) error) error {
	if len(field) == 0 {
		return use(nil)
	}
	return b.inFolder(func(dir string) (err error) {
		d := field[0].open(b, dir).(database)
		defer func() { err = errors.Join(err, stop(ctx, d)) }()
		if err := d.start(ctx); err != nil {
			return err
		}
		return b.withDatabases(ctx, field[1:], func(others []database) error { return use(append([]database{d}, others...)) })
	})
}

// fillAll generates the tables, and loads those that are named, or else all.
func (b *bench) fillAll(ctx context.Context, all []database, scale float64, names ...string) error {
	return b.inFolder(func(dir string) error {
		log.Printf("loading TPC-H at scale %g", scale)
		tables, err := tpch.Generate(dir, scale, b.seed)
		err = errors.Join(err, os.Chmod(dir, 0o755)) // for PostgreSQL's own user
		for _, t := range tables {
			for _, d := range all {
				if err == nil && (names == nil || slices.Contains(names, t.Name)) {
					err = d.fill(ctx, t)
				}
			}
		}
		return err
	})
}

func createStatement(t *tpch.Table) string {
	return fmt.Sprintf("CREATE TABLE %s (%s NOT NULL)", t.Name, strings.Join(t.Columns, " NOT NULL, "))
}

func (a *ampsim) fill(ctx context.Context, t *tpch.Table) error {
	names := each(t.Columns, func(column string) string { return strings.Fields(column)[0] })
	cmd := a.command(ctx, "fastload")
	cmd.Stdin = strings.NewReader(fmt.Sprintf(`DATEFORM ANSIDATE; LOGON localhost/dbc,dbc; %s UNIQUE PRIMARY INDEX (%s);
		SET RECORD VARTEXT "|"; DEFINE %s (VARCHAR(60)) FILE=%s;
		BEGIN LOADING %s ERRORFILES e1, e2; INSERT INTO %[5]s VALUES (:%s); END LOADING;`,
		createStatement(t), t.Key, strings.Join(names, " (VARCHAR(60)), "), t.Path, t.Name, strings.Join(names, ", :")))
	return run(cmd)
}

func (p *postgres) fill(ctx context.Context, t *tpch.Table) error {
	return execute(ctx, p, fmt.Sprintf("%s; COPY %s FROM '%s' (DELIMITER '|', FREEZE); ALTER TABLE %[2]s ADD PRIMARY KEY (%[4]s); ANALYZE %[2]s",
		createStatement(t), t.Name, t.Path, t.Key))
}

func (d duckdb) fill(ctx context.Context, t *tpch.Table) error {
	return execute(ctx, d, fmt.Sprintf("%s; COPY %s FROM '%s' (DELIMITER '|', HEADER false); CHECKPOINT", createStatement(t), t.Name, t.Path))
}

// An answer is rows of values, none of which holds a comma or a line end.
type answer [][]string

func ask(ctx context.Context, q querier, sql string) (rows answer, _ error) {
	text, err := q.query(ctx, sql)
	for line := range strings.Lines(text) {
		rows = append(rows, each(strings.Split(line, ","), func(value string) string { return strings.Trim(value, "\" \n") }))
	}
	return rows[min(1, len(rows)):], err
}

// compareValues takes numbers as equal to twelve digits, since an average is a FLOAT to Teradata.
func compareValues(a, b string) int {
	x, errA := strconv.ParseFloat(a, 64)
	y, errB := strconv.ParseFloat(b, 64)
	switch {
	case errA != nil || errB != nil:
		return strings.Compare(a, b)
	case math.Abs(x-y) <= 1e-12*math.Abs(x):
		return 0
	}
	return cmp.Compare(x, y)
}

func compareRows(a, b []string) int { return slices.CompareFunc(a, b, compareValues) }

// differsFrom names the first row that does.
func (got answer) differsFrom(want answer) error {
	for i := range min(len(got), len(want)) {
		if compareRows(got[i], want[i]) != 0 {
			return fmt.Errorf("row %d is %q, and should be %q", i+1, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		return fmt.Errorf("%d rows, and should be %d", len(got), len(want))
	}
	return nil
}
