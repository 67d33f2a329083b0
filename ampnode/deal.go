package ampnode

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"ampsim/ampnode/convert"
	"ampsim/ampnode/spool"
	"ampsim/bynet"
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/ledger"
	"ampsim/internal/row"
	"ampsim/internal/rowhash"
	"ampsim/internal/types"
	"ampsim/parsing-engine/expr"
)

// maxUndelivered bounds a dealer's memory when small records make large rows.
const maxUndelivered = 4 << 20

// dealer converts a session's records to rows, and deals them to the AMPs that own them.
type dealer struct {
	node      *node
	attempt   *attempt
	epoch     *epoch
	converter *convert.Converter
	// keyer is nil for a NoPI table, whose rows stay here.
	keyer    *rowhash.Keyer
	identity int

	row row.Row
	// hands holds each slice's spool entries, and undelivered counts their rows' bytes.
	hands       [][]byte
	undelivered int
}

func (n *node) newDealer(a *attempt, e *epoch) (*dealer, error) {
	load := &a.plan
	var check func(row.Row) (string, error)
	if len(load.Checks) > 0 {
		var err error
		if check, err = load.Checks.Compile(); err != nil {
			return nil, err
		}
	}
	converter, err := convert.New(load.Table, load.Layout, load.Targets, load.Rules, check)
	d := &dealer{node: n, attempt: a, epoch: e, converter: converter, identity: load.Table.IdentityColumn(), hands: make([][]byte, e.hashMap.AMPs)}
	if !load.Table.NoPI() {
		d.keyer = rowhash.NewKeyer(load.Table)
	}
	return d, err
}

// deal returns once every row is in its owner's spool.
func (d *dealer) deal(ctx context.Context, train bynet.Blocks) (receipt bynet.Receipt, err error) {
	// This thread was listening to the network. Yielding has another take that over, so that the rows
	// of other AMPs do not wait for the whole train.
	runtime.Gosched()
	position := train.First
blocks:
	for _, block := range train.Blocks {
		for ; len(block) > 0; position++ {
			if err := d.number(position); err != nil {
				return receipt, err
			}
			var reject *convert.Reject
			if d.row, block, reject = d.converter.Next(d.row[:0], block); reject == nil {
				reject = d.place(position)
			}
			if reject == nil {
				receipt.Tally.Rows++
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

// number gives an identity column the value for a record, which depends only on the record's place in the input.
func (d *dealer) number(position ledger.Position) error {
	load := &d.attempt.plan
	if load.Numbered == nil {
		return nil
	}
	n, ok := load.Table.Columns[d.identity].Identity.Value(*load.Numbered + position.Record() - 1)
	if d.converter.SetConstant(d.identity, types.NewInt(n)); !ok {
		return expr.ErrNumbersUsedUp
	}
	return nil
}

// place puts the dealer's row in its slice's hand, unless no AMP can keep it.
func (d *dealer) place(position ledger.Position) *convert.Reject {
	entry, slice := spool.Entry{Position: position, Row: d.row}, d.node.number
	if d.keyer != nil {
		entry.Key = d.keyer.Key(d.row)
		slice = d.epoch.hashMap.Primary(hashOf(entry.Key).Bucket())
	}
	if len(d.attempt.keepers[slice]) == 0 {
		return d.converter.Refuse(dberr.New(dberr.AMPOffline, "The row belongs on %s, which is offline.", bynet.AMPName(slice)))
	}
	d.hands[slice] = spool.Append(d.hands[slice], entry)
	d.undelivered += len(d.row)
	return nil
}

// add puts the dealer's row, which is about an error, in this AMP's own slice.
//
// Such rows and a NoPI table's are never sorted. Their copies agree on the order all the same, since
// only this AMP's one session feeds them.
func (d *dealer) add(kind spool.Kind, position ledger.Position) {
	own := &d.hands[d.node.number]
	*own = spool.Append(*own, spool.Entry{Kind: kind, Position: position, Row: d.row})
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

// deliver sends each hand to the other AMPs that keep its slice, and spools here while they do.
func (d *dealer) deliver(ctx context.Context, first ledger.Position) (err error) {
	type delivery struct {
		amp   int
		reply func() (bynet.None, error)
	}
	var sent []delivery
	var own []bynet.Forwarded
	for slice, hand := range d.hands {
		rows := bynet.Forwarded{Attempt: d.attempt.id, Slice: slice, First: first, Entries: hand}
		for _, keeper := range d.attempt.keepers[slice] {
			switch {
			case len(hand) == 0:
			case keeper.AMP == d.node.number:
				own = append(own, rows)
			default:
				sent = append(sent, delivery{keeper.AMP, bynet.ForwardRows.Start(ctx, d.epoch.peers[keeper.AMP], rows)})
			}
		}
		d.hands[slice] = hand[:0]
	}
	for _, rows := range own {
		err = cmp.Or(err, d.node.keep(ctx, d.attempt, rows))
	}
	for _, delivery := range sent {
		_, failure := delivery.reply()
		err = cmp.Or(err, d.node.unreachable(delivery.amp, failure))
	}
	d.undelivered = 0
	return err
}
