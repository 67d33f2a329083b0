// Package exec runs a step on one slice. Each operator pushes rows to the next, as cells that stay valid
// only during the call.
package exec

import (
	"cmp"
	"context"

	"ampsim/internal/catalog"
	"ampsim/internal/row"
	"ampsim/internal/rowhash"
	"ampsim/internal/spill"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/step"
)

// Host is the AMP, as a transaction sees one slice of it.
type Host interface {
	// Open returns a cursor that sees no later write. The host closes it.
	Open(catalog.TableID) (Cursor, error)
	// Spool passes the rows that a spool has for the slice.
	Spool(number int, each func(row.Batch) error) error

	// Put, Clear and Empty are about the table that the step writes. An empty row deletes.
	Put(id catalog.RowID, oldSize int, r row.Row) error
	Clear() (rows int64, err error)
	Empty() (bool, error)
}

// Cursor reads stored rows in the order of their ids.
type Cursor interface {
	row.Reader
	Seek(catalog.Span)
	// ID is that of the last row read.
	ID() catalog.RowID
	// NewID returns an id above those of all the rows with the same partition and hash. A Seek must follow.
	NewID(catalog.RowID) (catalog.RowID, error)
}

// Site is where a step runs.
type Site struct {
	Host    Host
	Slice   int
	HashMap catalog.HashMap
	// Target is the table that it writes, if any.
	Target *catalog.Table
	Space  spill.Space
}

// Run is a step that has fixed which stored rows it reads.
type Run struct {
	Site
	ctx   context.Context
	step  *step.Step
	root  source
	err   error
	ticks int
	// cleared counts the rows that a Clear deleted.
	cleared int64
}

type (
	sink   func(row.Cells) error
	source func(out sink) error
)

// Open prepares a step, and opens its cursors.
func Open(ctx context.Context, s *step.Step, site Site) (*Run, error) {
	holders := 0
	s.Root.Each(site.Slice, func(n *step.Node) {
		if n.Join != nil || n.Sort != nil || n.Window != nil || n.Add != nil || n.Index != nil || n.Group != nil && n.Group.Partial {
			holders++
		}
	})
	site.Space = site.Space.Share(max(1, holders))
	x := &Run{Site: site, ctx: ctx, step: s}
	x.root = x.compile(s.Root)
	return x, x.err
}

func (x *Run) fail(err error) { x.err = cmp.Or(x.err, err) }

func (x *Run) program(exprs ...*expr.Expr) *expr.Program {
	p, err := expr.Compile(exprs...)
	x.fail(err)
	return p
}

// tick notices now and then that the work has been called off.
func (x *Run) tick() error {
	if x.ticks++; x.ticks&4095 != 0 {
		return nil
	}
	return x.ctx.Err()
}

func (x *Run) compile(n *step.Node) source {
	var in []source
	if n.Only == nil || *n.Only == x.Slice {
		for _, input := range n.Inputs {
			in = append(in, x.compile(input))
		}
	}
	switch {
	case n.Scan != nil:
		return x.scan(n, in)
	case n.Read != 0:
		return func(out sink) error { return x.Host.Spool(n.Read, x.batches(n.Width, out)) }
	case n.Values != nil:
		return func(out sink) error { return x.batches(n.Width, out)(*n.Values) }
	case n.Filter != nil:
		return x.filter(in[0], n.Filter)
	case n.Assert != nil:
		return x.assert(in[0], n.Assert)
	case n.Project != nil:
		return x.project(in[0], n.Project)
	case n.Join != nil:
		return x.join(n, in[0], in[1])
	case n.Group != nil && n.Group.Partial:
		return x.groupByHash(in[0], n.Group)
	case n.Group != nil:
		return x.groupInOrder(in[0], n.Group)
	case n.Window != nil:
		return x.window(in[0], n)
	case n.Sort != nil:
		return x.sort(in[0], n.Width, n.Sort.Top, sortKey(n.Sort.Keys))
	case n.Limit != nil:
		return limit(in[0], *n.Limit)
	case n.Add != nil:
		return x.add(in[0], n)
	case n.Replace != nil:
		return x.replace(in[0], n.Replace)
	case n.Index != nil:
		return x.index(in[0], n)
	case n.Clear:
		return func(sink) (err error) {
			x.cleared, err = x.Host.Clear()
			return err
		}
	}
	return concat(in)
}

// rows cuts rows into cells for out.
func (x *Run) rows(width int, out sink) func(row.Row) error {
	cells := make(row.Cells, width)
	return func(r row.Row) error {
		if err := x.tick(); err != nil {
			return err
		}
		cells.Fill(r)
		return out(cells)
	}
}

func (x *Run) batches(width int, out sink) func(row.Batch) error {
	cells := make(row.Cells, width)
	return func(batch row.Batch) error {
		for len(batch) > 0 {
			r, err := batch.Next()
			if err == nil {
				cells.Fill(r)
				err = out(cells)
			}
			if err != nil {
				return err
			}
		}
		return x.ctx.Err()
	}
}

// Count runs the step, and counts its rows.
func (x *Run) Count() (rows int64, err error) {
	err = x.root(func(row.Cells) error {
		rows++
		return nil
	})
	return rows + x.cleared, err
}

// Fill runs the step, and deals its rows into a spool.
func (x *Run) Fill(spool *spill.Buckets) error {
	hasher, bucket := rowhash.NewHasher(x.step.Keys), x.step.Bucket(x.Slice)
	err := x.root(func(cells row.Cells) error {
		switch x.step.Route {
		case step.ByHash:
			bucket = x.HashMap.Primary(hasher.Hash(cells).Bucket())
		case step.ByAddress:
			bucket = catalog.AddressIn(cells[x.step.Keys[0].Cell]).Slice
		}
		return spool.AddCells(bucket, cells)
	})
	return cmp.Or(err, spool.Seal())
}

// Send runs the step, and passes its rows in batches, each valid only during its call.
func (x *Run) Send(send func(row.Batch) error) error {
	var batch row.Batch
	err := x.root(func(cells row.Cells) (err error) {
		if batch = batch.AppendCells(cells); len(batch) >= row.BatchSize {
			err, batch = send(batch), batch[:0]
		}
		return err
	})
	if err != nil || len(batch) == 0 {
		return err
	}
	return send(batch)
}
