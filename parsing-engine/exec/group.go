package exec

import (
	"bytes"
	"errors"
	"io"
	"unsafe"

	"ampsim/internal/row"
	"ampsim/parsing-engine/plan"
)

// groupOverhead is about what a group costs in the hash table, besides its key and its totals.
const groupOverhead = 96

// groupByHash groups by the bytes of the keys, which is quick, and leaves it to the next step to
// unite spellings that compare equal. A table that outgrows its budget is emptied into the sorter.
func (rows *Rows) groupByHash(in stream, g *plan.Group) (stream, error) {
	a, err := newAggregator(g)
	if err != nil {
		return nil, err
	}
	return rows.sort(plan.Sort{Keys: g.Order()}, func(add sink) error {
		groups, size := map[string][]total{}, 0
		var key, out row.Row
		flush := func() (err error) {
			for key, totals := range groups {
				if out, err = a.appendTotals(append(out[:0], key...), totals); err != nil {
					return err
				}
				if err := add(out); err != nil {
					return err
				}
			}
			clear(groups)
			size, a.textSize = 0, 0
			return nil
		}
		err := drain(in, func(r row.Row) error {
			key = a.load(r, key[:0])
			totals, found := groups[string(key)]
			if !found {
				totals = make([]total, len(g.Aggregates))
				groups[string(key)] = totals
				size += groupOverhead + len(key) + len(totals)*int(unsafe.Sizeof(total{}))
			}
			if err := a.accumulate(totals); err != nil || size+a.textSize < rows.space.Budget {
				return err
			}
			return flush()
		})
		if err != nil {
			return err
		}
		return flush()
	}), nil
}

// groupInOrder groups adjacent rows. With no keys it gives one row even for an empty input.
func groupInOrder(in stream, g *plan.Group) (stream, error) {
	a, err := newAggregator(g)
	keyOf, totals := keyer(g.Order()), make([]total, len(g.Aggregates))
	var cells, out row.Row // the key cells of the row that a has loaded; the group's row
	var key, groupKey []byte
	started, ended := false, false
	advance := func() error {
		r, err := in()
		if ended = errors.Is(err, io.EOF); ended {
			return nil
		} else if err == nil {
			cells = a.load(r, cells[:0])
			key = keyOf(cells)
		}
		return err
	}
	return func() (_ row.Row, err error) {
		whole := !started && len(g.Keys) == 0
		if !started {
			started, err = true, advance()
		}
		if ended && !whole {
			return nil, io.EOF
		}
		clear(totals)
		out, groupKey = append(out[:0], cells...), append(groupKey[:0], key...)
		for err == nil && !ended && bytes.Equal(key, groupKey) {
			if err = a.accumulate(totals); err == nil {
				err = advance()
			}
		}
		if err == nil {
			out, err = a.appendTotals(out, totals)
		}
		return out, err
	}, err
}
