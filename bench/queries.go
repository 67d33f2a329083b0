package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"
)

const queriesName = "queries"

const joinQuery = "SELECT o_orderpriority, COUNT(*), SUM(l_extendedprice) FROM %s JOIN orders ON l_orderkey = o_orderkey GROUP BY 1 ORDER BY 1"

// byOrder gives lineitem the primary index of orders, as a Teradata schema would. To a peer it is the same table.
func byOrder(d database) string {
	if _, ours := d.(*ampsim); ours {
		return "CREATE MULTISET TABLE by_order AS (SELECT * FROM lineitem) WITH DATA PRIMARY INDEX (l_orderkey)"
	}
	return "CREATE VIEW by_order AS SELECT * FROM lineitem"
}

var timedQueries = []struct{ title, sql string }{
	{"GROUP BY, 4 groups", "SELECT l_returnflag, l_linestatus, COUNT(*), SUM(l_quantity), SUM(l_extendedprice) FROM lineitem GROUP BY 1, 2 ORDER BY 1, 2"},
	{"GROUP BY, 10,000 groups", "SELECT l_suppkey, COUNT(*), SUM(l_extendedprice) FROM lineitem GROUP BY 1 ORDER BY 1"},
	{"join on the primary index", fmt.Sprintf(joinQuery, "by_order")},
	{"join that redistributes", fmt.Sprintf(joinQuery, "lineitem")},
}

// queries times each query on databases that stay up, and holds every answer to the last contender's.
func (b *bench) queries(ctx context.Context, report *report) error {
	field := named(b.contenders, "ampsim", "duckdb", "postgresql")
	return b.withDatabases(ctx, field, func(all []database) error {
		if err := b.fillAll(ctx, all, b.scale, "lineitem", "orders"); err != nil {
			return err
		}
		for _, d := range all {
			if err := execute(ctx, d, byOrder(d)); err != nil {
				return err
			}
		}
		syscall.Sync()
		for _, q := range timedQueries {
			want, err := ask(ctx, all[len(all)-1], q.sql)
			if err != nil {
				return err
			}
			results := each(field, func(c contender) *result {
				c.peer = c.name == "postgresql" // the row store
				return &result{contender: c}
			})
			for range b.runs {
				for i, r := range results {
					s, err := timeQuery(ctx, all[i], q.sql, want)
					r.samples, r.err = append(r.samples, s), cmp.Or(r.err, err)
				}
			}
			report.contest(q.title, results)
		}
		return nil
	})
}

func timeQuery(ctx context.Context, d database, sql string, want answer) (sample, error) {
	var detached cluster
	if a, ok := d.(*ampsim); ok {
		detached = a.cluster
	}
	var got answer
	s, err := measure(detached, func() (err error) {
		got, err = ask(ctx, d, sql)
		return err
	})
	s.memory, s.largestAMP = 0, 0 // the first counts idle rivals, and the second the load
	return s, cmp.Or(err, got.differsFrom(want))
}

const (
	spillName = "spill"
	// spillQuery needs the text of both sides.
	spillQuery = `SELECT COUNT(*), SUM(CHARACTER_LENGTH(a.l_comment || a.l_shipinstruct || a.l_shipmode || b.l_comment || b.l_shipinstruct || b.l_shipmode))
		FROM lineitem a JOIN lineitem b ON a.l_orderkey + 1 = b.l_orderkey AND a.l_linenumber = b.l_linenumber`
	spillBudget = 24_000_000
)

// spill checks an AMP's own memory during a join that brings it over ten times its budget.
func (b *bench) spill(ctx context.Context, report *report) error {
	field := append([]contender{ampsimWith("ampsim", "--amps", "2", "--query-memory", fmt.Sprint(spillBudget))}, named(contenders, "postgresql")...)
	return b.withDatabases(ctx, field, func(all []database) error {
		a := all[0].(*ampsim)
		// The restart gives back the memory that the load took.
		if err := cmp.Or(b.fillAll(ctx, all, b.scale, "lineitem"), a.stop(ctx), a.start(ctx)); err != nil {
			return err
		}
		want, err := ask(ctx, all[1], spillQuery)
		if err != nil {
			return err
		}
		// A scan fills the AMPs' caches, which belong to no statement.
		scan, _, err := a.peakDuring(ctx, "SELECT COUNT(*) FROM lineitem")
		began := time.Now()
		join, got, joinErr := a.peakDuring(ctx, spillQuery)
		fmt.Fprintf(report.out, "| a plain scan | ampsim | | | | | %s | |\n", megabytes(scan))
		fmt.Fprintf(report.out, "| a join under a budget of %s MB | ampsim | %s | | | | %s | |\n", megabytes(spillBudget), seconds(time.Since(began)), megabytes(join))
		if err = cmp.Or(err, joinErr, got.differsFrom(want)); err == nil && join-scan > spillBudget {
			err = errors.New("the join took more memory than its budget")
		}
		return err
	})
}

// peakDuring returns the most anonymous memory that an AMP had during a query.
func (a *ampsim) peakDuring(ctx context.Context, sql string) (peak int64, rows answer, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		rows, err = ask(ctx, a, sql)
	}()
	for {
		select {
		case <-time.After(sampleInterval):
			peak = max(peak, largest(a.cluster.amps, "RssAnon"))
		case <-done:
			return peak, rows, err
		}
	}
}
