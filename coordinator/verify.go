package coordinator

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"ampsim/bynet"
	"ampsim/coordinator/state"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/parsing-engine/plan"
)

func (c *client) verify(ctx context.Context, name catalog.Name) (checks []bynet.TableCheck, _ error) {
	s := c.replica.State()
	var tables []*catalog.Table
	for _, key := range slices.Sorted(maps.Keys(s.Tables)) {
		if t := s.Tables[key].Definition; t.Name.Session == "" {
			tables = append(tables, t)
		}
	}
	if name != (catalog.Name{}) {
		table, err := c.stored(name)
		if err != nil {
			return nil, err
		}
		tables = []*catalog.Table{table}
	}
	for _, table := range tables {
		check := bynet.TableCheck{Table: table.Name}
		err := c.transact(ctx, func(t *transaction) error { return t.verify(ctx, table, &check) })
		if refusal, ok := errors.AsType[*dberr.Error](err); ok && (refusal.Code == dberr.Damaged || refusal.Code == dberr.AMPOffline) {
			check.Problems = append(check.Problems, refusal.Text())
		} else if err != nil {
			return nil, err
		}
		checks = append(checks, check)
	}
	return checks, nil
}

var errCorrupt = dberr.New(dberr.Corrupt, "Stored rows fail their checksum.")

// verify has every current copy that is up check its rows, and compares the two of each slice.
func (t *transaction) verify(ctx context.Context, table *catalog.Table, check *bynet.TableCheck) error {
	if err := t.lock(ctx, readLock, table, nil); err != nil {
		return err
	}
	s := t.leader.replica.State()
	if s.Find(state.RefTo(table)) == nil {
		return errChanged
	}
	table = s.Table(table.Name).Definition // as it is now that it is locked
	places, err := t.place(table, t.slices())
	if err != nil {
		return err
	}
	found, err := t.checkCopies(ctx, table, slices.Concat(places...))
	if err != nil {
		return err
	}
	for i, c := range slices.Concat(places...) {
		if found[i].Corrupt && bynet.Transient(t.heal(table, corruption{errCorrupt, c})) {
			check.Notes = append(check.Notes, "the corrupt copy on "+bynet.AMPName(c.AMP)+" is given up, and will be rebuilt from the other")
			break
		}
	}
	indexes := map[int]uint64{}
	for slice, copies := range places {
		first, last := found[0], found[len(copies)-1]
		for number, sum := range first.Indexes {
			indexes[number] += sum
		}
		check.Rows += first.Rows
		if check.Problems = append(check.Problems, first.Problems...); len(copies) > 1 {
			check.Problems = append(check.Problems, last.Problems...)
		}
		if found = found[len(copies):]; first.Rows != last.Rows || first.Sum != last.Sum {
			check.Problems = append(check.Problems, fmt.Sprintf("%s has %d rows, and its fallback copy on %s has %d that are not the same",
				bynet.AMPName(slice), first.Rows, bynet.AMPName(copies[1].AMP), last.Rows))
		}
		for _, c := range s.Cluster.HashMap.Copies(slice, table.Fallback) {
			if note := bynet.AMPName(c.AMP) + " is away or catching up, so its copies were not compared"; !slices.Contains(copies, c) && !slices.Contains(check.Notes, note) {
				check.Notes = append(check.Notes, note)
			}
		}
	}
	for _, number := range slices.Sorted(maps.Keys(indexes)) {
		what := "an index that has been dropped"
		if i := slices.IndexFunc(table.Indexes, func(x catalog.Index) bool { return x.Number == number }); i >= 0 {
			what = "the index on (" + strings.Join(table.Names(table.Indexes[i].Columns), ", ") + ")"
		}
		if indexes[number] != 0 {
			check.Problems = append(check.Problems, "the entries of "+what+" do not match the rows")
		}
	}
	return nil
}

func (t *transaction) checkCopies(ctx context.Context, table *catalog.Table, copies []catalog.Copy) ([]bynet.CopyCheck, error) {
	partition, err := partitionOf(table)
	if err != nil {
		return nil, err
	}
	return ask(ctx, t.epoch, copies, bynet.CheckCopy, func(c catalog.Copy) bynet.CopyStep {
		return bynet.CopyStep{Epoch: t.Epoch, Table: table, Slice: c.Slice, Partition: partition}
	})
}

func partitionOf(table *catalog.Table) (bynet.Packed, error) {
	number, err := plan.PartitionOf(table)
	if err != nil {
		return nil, err
	}
	return bynet.Pack(number)
}
