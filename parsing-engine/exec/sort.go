package exec

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"math"

	"ampsim/internal/row"
	"ampsim/internal/spill"
	"ampsim/internal/types"
	"ampsim/parsing-engine/step"
)

// keyer appends the bytes by which a row sorts.
type keyer func(key []byte, cells row.Cells) []byte

func sortKey(order []step.SortKey) keyer {
	return func(key []byte, cells row.Cells) []byte {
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

// sortRecords reads all its input before it passes the first row.
func (x *Run) sortRecords(in source, top int, keyOf keyer, each func(spill.Record) error) (err error) {
	sorter := spill.NewSorter(x.Space, top)
	defer func() { err = cmp.Or(err, sorter.Close()) }()
	var record spill.Record
	if err := in(func(cells row.Cells) error {
		record.Key, record.Value = keyOf(record.Key[:0], cells), cells.AppendTo(record.Value[:0])
		return sorter.Add(record)
	}); err != nil {
		return err
	}
	return sorter.Each(each)
}

func (x *Run) sort(in source, width, top int, keyOf keyer) source {
	return func(out sink) error {
		each := x.rows(width, out)
		return x.sortRecords(in, top, keyOf, func(record spill.Record) error { return each(record.Value) })
	}
}

// boundary tells where the key of sorted rows changes.
type boundary struct {
	keyOf     keyer
	key, last []byte
	begun     bool
}

// crossed is true of the first row too.
func (b *boundary) crossed(cells row.Cells) bool {
	begun := b.begun
	b.key, b.last, b.begun = b.keyOf(b.last[:0], cells), b.key, true
	return !begun || !bytes.Equal(b.key, b.last)
}

type readerFunc func() (row.Row, error)

func (f readerFunc) Next() (row.Row, error) { return f() }

// Gather joins the rows that the AMPs return for a step.
func Gather(s *step.Step, inputs []row.Reader) row.Reader {
	next, left := inTurn(inputs), math.MaxInt
	if len(s.Gather.Order) > 0 && len(inputs) > 1 {
		next = merge(inputs, s.Gather.Order, s.Root.Width)
	}
	if s.Gather.Limit != nil {
		left = *s.Gather.Limit
	}
	return readerFunc(func() (row.Row, error) {
		if left--; left < 0 {
			return nil, io.EOF
		}
		r, err := next()
		if s.Gather.Width < s.Root.Width {
			r = r.First(s.Gather.Width)
		}
		return r, err
	})
}

func inTurn(inputs []row.Reader) readerFunc {
	return func() (row.Row, error) {
		for ; len(inputs) > 0; inputs = inputs[1:] {
			if r, err := inputs[0].Next(); err == nil || !errors.Is(err, io.EOF) {
				return r, err
			}
		}
		return nil, io.EOF
	}
}

func merge(inputs []row.Reader, order []step.SortKey, width int) readerFunc {
	streams, keyOf, cells := make([]spill.Stream, len(inputs)), sortKey(order), make(row.Cells, width)
	for i, input := range inputs {
		var key []byte
		streams[i] = func() (spill.Record, error) {
			r, err := input.Next()
			cells.Fill(r)
			key = keyOf(key[:0], cells)
			return spill.Record{Key: key, Value: r}, err
		}
	}
	merged := spill.Merge(streams)
	return func() (row.Row, error) {
		record, err := merged()
		return record.Value, err
	}
}
