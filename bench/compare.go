package main

import (
	"ampsim/bench/randomsql"
	"ampsim/bench/tpch"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"regexp"
	"slices"
	"sync"
	"time"
)

// The comparisons of ampsim's answers with PostgreSQL's.
const (
	tpchName   = "tpch"
	randomName = "random-sql"

	tpchScale        = 0.1
	randomStatements = 10_000
)

func ampsimWith(name string, upFlags ...string) contender {
	return contender{name: name, open: func(b *bench, dir string) system { return &ampsim{binary: b.binary, dir: dir, upFlags: upFlags} }}
}

var (
	top = regexp.MustCompile(`(?s)\bSEL TOP (\d+)(.*)`)
	sel = regexp.MustCompile(`\bSEL\b`)
)

func (b *bench) compareTPCH(ctx context.Context, report *report) error {
	field := append(named(contenders, "postgresql"), ampsimWith("1 AMP", "--amps", "1"), ampsimWith("5 AMPs", "--amps", "5"))
	return b.withDatabases(ctx, field, func(all []database) (failures error) {
		if err := b.fillAll(ctx, all, tpchScale); err != nil {
			return err
		}
		// Without it, PostgreSQL scans lineitem once for each part in queries 17 and 20.
		if err := execute(ctx, all[0], "CREATE INDEX ON lineitem (l_partkey)"); err != nil {
			return err
		}
		for n, sql := range tpch.Queries() {
			began := time.Now()
			want, err := ask(ctx, all[0], sel.ReplaceAllString(top.ReplaceAllString(sql, "SEL$2 LIMIT $1"), "SELECT"))
			if err != nil || len(want) == 0 || want[0][0] == "" {
				return errors.Join(fmt.Errorf("PostgreSQL has no answer to query %d", n+1), err)
			}
			log.Printf("query %d, postgresql: %d rows in %s s", n+1, len(want), seconds(time.Since(began)))
			for i := 1; i < len(all); i++ {
				began := time.Now()
				got, err := ask(ctx, all[i], sql)
				if err = cmp.Or(err, got.differsFrom(want)); err != nil {
					failures = errors.Join(failures, fmt.Errorf("query %d on %s: %w", n+1, field[i].name, err))
				}
				log.Printf("query %d, %s: %s s", n+1, field[i].name, seconds(time.Since(began)))
			}
		}
		if failures == nil {
			report.agreement(fmt.Sprintf("%d TPC-H queries, on 1 and on 5 AMPs", len(tpch.Queries())))
		}
		return failures
	})
}

func (b *bench) compareRandom(ctx context.Context, report *report) error {
	return b.withDatabases(ctx, named(contenders, "ampsim", "postgresql"), func(all []database) error {
		ours, peer, g := all[0], all[1], randomsql.New(b.seed)
		if err := errors.Join(execute(ctx, ours, randomsql.Schema.Teradata()), execute(ctx, peer, randomsql.Schema.Postgres())); err != nil {
			return err
		}
		var changes, refused, empty int
		count := int(randomStatements * b.scale)
		for n := range count {
			statement, ordered := g.Query()
			table := -1
			if n%4 == 0 || n < 50 {
				statement, table = g.Change()
				ordered, changes = false, changes+1
			}
			rows, err := agree(ctx, ours, peer, statement, ordered)
			switch {
			case errors.Is(err, errBothRefused):
				refused++
			case err != nil:
				return fmt.Errorf("statement %d of seed %d: %s\n%w", n+1, b.seed, statement.Teradata(), err)
			case table >= 0:
				g.Rows[table] = rows
			case rows == 0:
				empty++
			}
		}
		report.agreement(fmt.Sprintf("%d random queries (%d empty) and %d changes (%d refused for a repeated key)", count-changes, empty, changes, refused))
		return run(ours.(*ampsim).command(ctx, "verify"))
	})
}

var (
	errBothRefused = errors.New("both refused a repeated key")
	repeatedKey    = regexp.MustCompile(`error 280[123] |duplicate key value`)
)

// agree runs a statement on both, and counts its rows.
func agree(ctx context.Context, ours, peer querier, statement randomsql.Statement, ordered bool) (rows int, _ error) {
	var want answer
	var peerErr error
	var asking sync.WaitGroup
	asking.Go(func() { want, peerErr = ask(ctx, peer, statement.Postgres()) })
	got, err := ask(ctx, ours, statement.Teradata())
	if asking.Wait(); repeatedKey.MatchString(fmt.Sprint(err)) && repeatedKey.MatchString(fmt.Sprint(peerErr)) {
		return 0, errBothRefused
	}
	if !ordered {
		slices.SortFunc(got, compareRows)
		slices.SortFunc(want, compareRows)
	}
	return len(got), cmp.Or(errors.Join(err, peerErr), got.differsFrom(want))
}
