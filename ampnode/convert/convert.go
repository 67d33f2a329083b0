// Package convert turns the records of a block into rows of a table, or into rejects.
package convert

import (
	"bytes"
	"cmp"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/record"
	"ampsim/internal/row"
	"ampsim/internal/types"
)

// Converter converts the records of one session. It is not safe for concurrent use.
type Converter struct {
	splitter *record.Splitter
	charset  record.Charset
	columns  []column
	express  types.Express
	check    func(row.Row) (column string, err error)

	// pending is the losses of the record in hand, which count only if it is accepted.
	pending []record.LossCount
	decoded []byte // scratch for text that is not UTF-8
	reject  Reject
}

// New compiles the conversion of records to rows, with one target for each column of the table.
// check, unless nil, tests a row's CHECK constraints; it names the column at fault if it knows one.
func New(table *catalog.Table, layout record.Layout, targets []record.Target, rules types.Rules,
	check func(row.Row) (column string, err error),
) (*Converter, error) {
	splitter, err := record.NewSplitter(layout)
	if err != nil {
		return nil, err
	}
	if len(targets) != len(table.Columns) {
		return nil, dberr.New(dberr.Internal, "The load has %d targets for the %d columns of %s.", len(targets), len(table.Columns), table.Name)
	}
	c := &Converter{splitter: splitter, charset: layout.Charset, columns: make([]column, len(targets)), check: check}
	for i, target := range targets {
		if c.columns[i], err = compile(table.Columns[i], target, layout, rules); err != nil {
			return nil, err
		}
		c.express = c.express.Add(c.columns[i].direct, target.Field, !table.Columns[i].NotNull)
	}
	return c, nil
}

// Next converts the first record of block, appends its row to dst and returns the records after it.
// If it rejects the record, out is dst. rest is shorter than a block that is not empty, however corrupt.
func (c *Converter) Next(dst row.Row, block []byte) (out row.Row, rest []byte, rej *Reject) {
	rest, flaw := c.splitter.Split(block)
	if flaw != nil {
		return dst, rest, c.rejectFlaw(flaw)
	}
	if out, rej = c.appendCells(dst); rej == nil {
		rej = c.checkRow(out[len(dst):])
	}
	if rej != nil {
		return dst, rest, rej
	}
	for _, p := range c.pending {
		c.columns[p.Column].losses[p.Loss]++
	}
	return out, rest, nil
}

// appendCells takes the general way only for the fields that the express leaves.
func (c *Converter) appendCells(out row.Row) (row.Row, *Reject) {
	c.pending = c.pending[:0]
	data, spans := c.splitter.Fields()
	for i := 0; ; i++ {
		if out, i = c.express.Append(out, data, spans, c.splitter.ASCII(), i); i == len(c.columns) {
			return out, nil
		}
		var loss types.Loss
		var err error
		if out, loss, err = c.appendField(out, &c.columns[i]); err != nil {
			return nil, c.rejectColumn(&c.columns[i], err)
		}
		if loss != types.NoLoss {
			c.pending = append(c.pending, record.LossCount{Column: i, Loss: loss})
		}
	}
}

// appendField is the general way from a field to a cell.
func (c *Converter) appendField(out row.Row, col *column) (row.Row, types.Loss, error) {
	if col.field == record.NoField {
		return append(out, col.constant...), types.NoLoss, nil
	}
	field, ok := c.splitter.Field(col.field)
	switch {
	case !ok && col.NotNull:
		return out, types.NoLoss, errNull
	case !ok:
		return row.AppendNull(out), types.NoLoss, nil
	case !col.isText:
		v, err := record.Value(&col.fieldType, field)
		if err != nil {
			return out, types.NoLoss, err
		}
		return col.appendValue(out, v)
	}
	if col.fieldType.Kind == types.Char {
		field = bytes.TrimRight(field, " ")
	}
	if c.charset != record.UTF8 && !c.splitter.ASCII() { // casts check UTF-8 themselves
		var bad int
		if field, bad = c.charset.Decode(field, &c.decoded); bad >= 0 {
			return out, types.NoLoss, errCharset
		}
	}
	if len(col.casts) == 1 {
		return col.casts[0].AppendText(out, field)
	}
	return col.appendValue(out, types.NewText(field))
}

// appendValue takes a value through every cast, and reports the first loss on the way.
func (col *column) appendValue(out row.Row, v types.Value) (row.Row, types.Loss, error) {
	var first types.Loss
	for _, cast := range col.casts {
		next, loss, err := cast.Apply(v)
		if err != nil {
			return out, types.NoLoss, err
		}
		v, first = next, cmp.Or(first, loss)
	}
	return types.Append(out, col.Type, v), first, nil
}

// SetConstant changes the value of a column that has no field.
func (c *Converter) SetConstant(column int, v types.Value) {
	col := &c.columns[column]
	col.constant = types.Append(col.constant[:0], col.Type, v)
}

// Refuse rejects the record that Next has just converted, for a reason of the caller's.
func (c *Converter) Refuse(why error) *Reject {
	for _, p := range c.pending {
		c.columns[p.Column].losses[p.Loss]--
	}
	return c.rejectRow("", why)
}

func (c *Converter) checkRow(r row.Row) *Reject {
	if len(r) > row.MaxSize {
		return c.rejectRow("", errRowSize)
	}
	if c.check != nil {
		if name, err := c.check(r); err != nil {
			return c.rejectRow(name, err)
		}
	}
	return nil
}

// TakeLosses returns the silent losses in the rows accepted since its last call, in column order.
func (c *Converter) TakeLosses() []record.LossCount {
	var counts []record.LossCount
	for i := range c.columns {
		losses := &c.columns[i].losses
		for loss, n := range losses {
			if n > 0 {
				counts = append(counts, record.LossCount{Column: i, Loss: types.Loss(loss), Count: n})
			}
		}
		clear(losses[:])
	}
	return counts
}
