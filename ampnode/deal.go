package ampnode

import (
	"cmp"
	"context"
	"slices"

	"ampsim/ampnode/convert"
	"ampsim/ampnode/spool"
	"ampsim/bynet"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/ledger"
	"ampsim/internal/row"
	"ampsim/internal/rowhash"
)

// maxUndelivered bounds a dealer's memory when small records make large rows.
const maxUndelivered = 2 << 20

// dealer converts a session's records to rows, and deals them to the AMPs that own them.
type dealer struct {
	node      *node
	attempt   *attempt
	epoch     *epoch
	converter *convert.Converter
	// keyer is nil for a NoPI table, whose rows stay here.
	keyer *rowhash.Keyer

	row row.Row
	// hands holds each AMP's spool entries, and undelivered counts their rows' bytes.
	hands       [][]byte
	undelivered int
}

func (n *node) newDealer(a *attempt, e *epoch) (*dealer, error) {
	load := &a.plan
	var check func(row.Row) (string, error)
	if len(load.Checks) > 0 {
		holds, err := load.Checks.Compile()
		if err != nil {
			return nil, err
		}
		failed := dberr.New(dberr.CheckViolation, "The row fails a CHECK constraint.")
		check = func(r row.Row) (string, error) {
			if column, ok := holds(r); !ok {
				return column, failed
			}
			return "", nil
		}
	}
	converter, err := convert.New(load.Table, load.Layout, load.Targets, load.Rules, check)
	d := &dealer{node: n, attempt: a, epoch: e, converter: converter, hands: make([][]byte, e.hashMap.AMPs)}
	if !load.Table.NoPI() {
		d.keyer = rowhash.NewKeyer(load.Table)
	}
	return d, err
}

// deal returns once every row is in its owner's spool.
func (d *dealer) deal(ctx context.Context, train bynet.Blocks) (receipt bynet.Receipt, err error) {
	position := train.First
blocks:
	for _, block := range train.Blocks {
		for ; len(block) > 0; position++ {
			var reject *convert.Reject
			if d.row, block, reject = d.converter.Next(d.row[:0], block); reject == nil {
				receipt.Tally.Rows++
				d.add(spool.TableRow, position)
			} else if d.reject(reject, position, &train, &receipt); receipt.Tally.Malformed > 0 && !train.SkipMalformed {
				break blocks
			}
			if d.undelivered > maxUndelivered {
				if err := d.deliver(ctx, train.First); err != nil {
					return receipt, err
				}
			}
		}
	}
	receipt.Tally.Losses = d.converter.TakeLosses()
	return receipt, d.deliver(ctx, train.First)
}

// add puts the dealer's row in its owner's hand.
func (d *dealer) add(kind spool.Kind, position ledger.Position) {
	entry, owner := spool.Entry{Kind: kind, Position: position, Row: d.row}, d.node.number
	if kind == spool.TableRow && d.keyer != nil {
		entry.Key = d.keyer.Key(d.row)
		owner = d.epoch.hashMap.Primary(hashOf(entry.Key).Bucket())
	}
	d.hands[owner] = spool.Append(d.hands[owner], entry)
	d.undelivered += len(d.row)
}

func hashOf(key uint64) catalog.RowHash { return catalog.RowHash(key >> 32) }

func (d *dealer) reject(why *convert.Reject, position ledger.Position, train *bynet.Blocks, receipt *bynet.Receipt) {
	reject := ledger.Reject{Position: position, Code: why.Code, Field: why.Field, Text: why.Text, Reason: string(why.Reason)}
	kept := func() ledger.Reject {
		reject.Text = slices.Clone(reject.Text)
		return reject
	}
	d.row = reject.AppendRow(d.row[:0])
	if why.Code == dberr.MalformedRecord {
		d.add(spool.MalformedReject, position)
		if receipt.Tally.Malformed++; train.ListMalformed || !train.SkipMalformed {
			receipt.Malformed = append(receipt.Malformed, kept())
		}
		return
	}
	d.add(spool.Reject, position)
	d.row = ledger.AppendErrorRow(d.row[:0], why.Code, why.Field, why.Parcel)
	d.add(spool.ErrorRow, position)
	if receipt.Tally.Errors++; why.Code == dberr.Untranslatable && receipt.Untranslatable == nil {
		receipt.Untranslatable = new(kept())
	}
}

// deliver sends every other AMP its hand, and spools its own while they do the same.
func (d *dealer) deliver(ctx context.Context, first ledger.Position) (err error) {
	self := d.node.number
	replies := make([]func() (bynet.None, error), len(d.hands))
	for amp, hand := range d.hands {
		if amp != self && len(hand) > 0 {
			replies[amp] = bynet.ForwardRows.Start(ctx, d.epoch.peers[amp], bynet.Forwarded{Attempt: d.attempt.id, First: first, Entries: hand})
		}
	}
	if len(d.hands[self]) > 0 {
		err = d.node.keep(ctx, d.attempt, first, d.hands[self])
	}
	for amp, reply := range replies {
		if d.hands[amp] = d.hands[amp][:0]; reply != nil {
			_, failure := reply()
			err = cmp.Or(err, d.node.unreachable(amp, failure))
		}
	}
	d.undelivered = 0
	return err
}
