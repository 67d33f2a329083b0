package exec

import (
	"cmp"
	"encoding/binary"
	"unsafe"

	"github.com/zeebo/xxh3"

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
func (x *Run) emitter(g *step.Group, a *aggregator, out sink) func(key row.Row, totals []total) error {
	each := x.rows(len(g.Keys)+len(g.Aggregates), out)
	var r row.Row
	return func(key row.Row, totals []total) (err error) {
		if r, err = a.appendTotals(append(r[:0], key...), totals); err != nil {
			return err
		}
		return each(r)
	}
}

// groupByHash groups by the bytes of the keys, which is quick, and leaves it to a later operator to
// unite spellings that compare equal. A table that outgrows its budget is given out and emptied.
func (x *Run) groupByHash(in source, g *step.Group) source {
	a, keys, width := x.newAggregator(g.Aggregates), keyCells(g.Keys), len(g.Aggregates)
	return func(out sink) error {
		var groups hashTable
		var totals []total
		var key row.Row
		emit := x.emitter(g, a, out)
		flush := func() error {
			rest := totals
			for e := range groups.all {
				key, _ := groups.record(e)
				if err := emit(key, rest[:width]); err != nil {
					return err
				}
				rest = rest[width:]
			}
			groups.reset()
			totals, a.textSize = totals[:0], 0
			return nil
		}
		groups.reset()
		if err := in(func(cells row.Cells) error {
			key = cells.Pick(key[:0], keys)
			hash := uint32(xxh3.Hash(key))
			if e := groups.find(hash, key, 0); e != 0 {
				_, first := groups.record(e)
				return a.accumulate(cells, totals[binary.LittleEndian.Uint32(first):])
			}
			// Slices grow by half, and what they outgrew lingers.
			if 2*(groups.size()+a.textSize+len(totals)*int(unsafe.Sizeof(total{}))) > min(x.Space.Budget, maxHashTable) {
				if err := flush(); err != nil {
					return err
				}
			}
			groups.add(hash, key, binary.LittleEndian.AppendUint32(make([]byte, 0, 4), uint32(len(totals))))
			totals = append(totals, make([]total, width)...)
			return a.accumulate(cells, totals[len(totals)-width:])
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
		emit, totals, groups := x.emitter(g, a, out), make([]total, len(g.Aggregates)), boundary{keyOf: sortKey(g.Keys)}
		var key row.Row
		err := in(func(cells row.Cells) (err error) {
			if open := groups.begun; groups.crossed(cells) {
				if open {
					err = emit(key, totals)
				}
				key = cells.Pick(key[:0], keys)
				clear(totals)
			}
			return cmp.Or(err, a.accumulate(cells, totals))
		})
		if err != nil || !groups.begun && len(keys) > 0 {
			return err
		}
		return emit(key, totals)
	}
}
