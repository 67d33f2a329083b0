package exec

import (
	"cmp"

	"ampsim/internal/row"
	"ampsim/parsing-engine/step"
)

func keyCells(keys []step.SortKey) []int {
	cells := make([]int, len(keys))
	for i, key := range keys {
		cells[i] = key.Cell
	}
	return cells
}

// emitter returns the function that gives out a group's row.
func (x *Run) emitter(g *step.Group, a *aggregator, out sink) func(key row.Row, group totals) error {
	each := x.rows(len(g.Keys)+len(g.Aggregates), out)
	var r row.Row
	return func(key row.Row, group totals) (err error) {
		if r, err = a.appendTotals(append(r[:0], key...), group); err != nil {
			return err
		}
		return each(r)
	}
}

// groupByHash groups by the bytes of the keys, which is quick, and leaves it to a later operator to
// unite spellings that compare equal. A table that outgrows its budget is given out and emptied.
func (x *Run) groupByHash(in source, g *step.Group) source {
	a, keys := x.newAggregator(g.Aggregates), keyCells(g.Keys)
	return func(out sink) error {
		var groups hashTable
		emit, key := x.emitter(g, a, out), make(row.Cells, len(keys))
		fresh := row.Cells{a.restart(nil)}
		flush := func() error {
			for _, cells := range groups.all {
				key := cells.First(len(keys))
				group, _ := cells[len(key):].Cut()
				if err := emit(key, group); err != nil {
					return err
				}
			}
			groups.reset()
			a.restart(nil)
			return nil
		}
		groups.reset()
		if err := in(func(cells row.Cells) error {
			for i, from := range keys {
				key[i] = cells[from]
			}
			hash := uint32(key.Hash())
			for e := groups.first(hash); e != 0; {
				var stored row.Row
				stored, e = groups.record(e)
				if value, found := key.CutFrom(stored); found {
					return a.accumulate(cells, totals(value[len(value)-len(a.blank):]))
				}
			}
			// Slices grow by half, and what they outgrew lingers.
			if 2*(groups.size()+a.restSize) > min(x.Space.Budget, maxHashTable) {
				if err := flush(); err != nil {
					return err
				}
			}
			copy(fresh[0], a.blank)
			err := a.accumulate(cells, fresh[0])
			groups.add(hash, key, fresh)
			return err
		}); err != nil {
			return err
		}
		return flush()
	}
}

// groupInOrder groups adjacent rows. With no keys it gives one row even for an empty input.
func (x *Run) groupInOrder(in source, g *step.Group) source {
	a, keys := x.newAggregator(g.Aggregates), keyCells(g.Keys)
	return func(out sink) error {
		emit, group, groups := x.emitter(g, a, out), a.restart(nil), boundary{keyOf: sortKey(g.Keys)}
		var key row.Row
		err := in(func(cells row.Cells) (err error) {
			if open := groups.begun; groups.crossed(cells) {
				if open {
					err = emit(key, group)
				}
				key, group = cells.Pick(key[:0], keys), a.restart(group)
			}
			return cmp.Or(err, a.accumulate(cells, group))
		})
		if err != nil || !groups.begun && len(keys) > 0 {
			return err
		}
		return emit(key, group)
	}
}
