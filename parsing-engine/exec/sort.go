package exec

import (
	"ampsim/internal/row"
	"ampsim/internal/spill"
	"ampsim/internal/types"
	"ampsim/parsing-engine/plan"
)

// keyer returns a function that gives a row's sort key, valid until its next call.
func keyer(order []plan.SortKey) func(row.Row) []byte {
	width := 0
	for _, k := range order {
		width = max(width, k.Cell+1)
	}
	cells := make([][]byte, width)
	var key []byte
	return func(r row.Row) []byte {
		for i := range cells {
			cells[i], r = r.Cut()
		}
		key = key[:0]
		for i := range order {
			k, start := &order[i], len(key)
			if k.NullsLast != k.Descending { // NULL is not the lowest value, as it is in a plain key
				var isNull byte
				if cells[k.Cell] == nil {
					isNull = 1
				}
				key = append(key, isNull)
			}
			key = types.AppendSortKey(key, k.Type, types.Decode(k.Type, cells[k.Cell]))
			for j := start; k.Descending && j < len(key); j++ {
				key[j] = ^key[j]
			}
		}
		return key
	}
}

// sort streams, in order, the rows that produce adds when the first of them is asked for.
func (rows *Rows) sort(s plan.Sort, produce func(add sink) error) stream {
	sorter, keyOf := spill.NewSorter(rows.space, s.Top), keyer(s.Keys)
	rows.sorters = append(rows.sorters, sorter)
	var sorted spill.Stream
	return func() (row.Row, error) {
		if sorted == nil {
			err := produce(func(r row.Row) error { return sorter.Add(spill.Record{Key: keyOf(r), Value: r}) })
			if err == nil {
				sorted, err = sorter.Sorted()
			}
			if err != nil {
				return nil, err
			}
		}
		record, err := sorted()
		return record.Value, err
	}
}

func merge(inputs []row.Reader, order []plan.SortKey) stream {
	streams := make([]spill.Stream, len(inputs))
	for i, input := range inputs {
		keyOf := keyer(order)
		streams[i] = func() (spill.Record, error) {
			r, err := input.Next()
			if err != nil {
				return spill.Record{}, err
			}
			return spill.Record{Key: keyOf(r), Value: r}, nil
		}
	}
	merged := spill.Merge(streams)
	return func() (row.Row, error) {
		record, err := merged()
		return record.Value, err
	}
}
