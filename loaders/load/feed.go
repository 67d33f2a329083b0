package load

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/zeebo/xxh3"

	"ampsim/bynet"
	"ampsim/internal/dberr"
	"ampsim/internal/ledger"
	"ampsim/internal/record"
)

// A train is the blocks that one call carries. Trains start at one block, so that a small file
// reaches every AMP, and grow to maxTrainBlocks, which spreads the cost of a call.
const (
	maxTrainBlocks = 48
	// maxTrainRecords keeps a receipt that lists every record within the size of a frame.
	maxTrainRecords = 40_000
)

type train struct {
	blocks []bynet.Bin
	size   int
	slab   *slab
	first  int64
	// after is the source once these records are read, and offset its bytes by then.
	after  ledger.Source
	offset int64
	// marked is set when the script asks for a checkpoint after this train.
	marked bool
	// err ends the input. A train that has it, or that completes the source, has no blocks.
	err error
}

// feed cuts an input into trains, and hashes it on the way.
type feed struct {
	input  Input
	cutter *record.Cutter
	buffer *buffer
	hash   *xxh3.Hasher
	source ledger.Source
	offset int64
	trains int
}

func newFeed(in Input) *feed {
	return &feed{
		input: in, cutter: record.NewCutter(in.Layout), hash: xxh3.New(), buffer: newBuffer(in.Reader),
		source: ledger.Source{Name: in.Name, First: in.First},
	}
}

// run sends trains until one ends the input.
func (f *feed) run(ctx context.Context, trains chan<- *train) {
	err := f.skipTo(min(f.source.First-1, f.input.Last))
	for last := false; !last; {
		t := &train{first: f.source.Records + 1}
		if err == nil {
			err = f.fill(t)
		}
		t.after, t.offset = f.source, f.offset
		if last = len(t.blocks) == 0; last {
			t.after.Complete, t.err = err == nil, err
		}
		select {
		case trains <- t:
		case <-ctx.Done():
			return
		}
	}
}

// fill waits for input only while the train is empty, so that a slow pipe's records do not linger.
func (f *feed) fill(t *train) error {
	mark := f.nextMark()
	want := min(1+f.trains/8, maxTrainBlocks)
	f.trains++
	for len(t.blocks) < want {
		block, err := f.cut(min(mark, f.input.Last, t.first+maxTrainRecords), len(t.blocks) == 0)
		if len(block) == 0 {
			return err
		}
		if t.slab == nil {
			t.slab = f.buffer.hold()
		}
		t.blocks = append(t.blocks, block)
		t.size += len(block)
		t.marked = f.source.Records == mark
	}
	return nil
}

// nextMark returns the record at which the script's next checkpoint falls. Checkpoints overlap the
// sending and share their syncs, so far into an input a tiny interval is widened to keep trains full.
func (f *feed) nextMark() int64 {
	every := f.input.Checkpoint
	if every == 0 {
		return math.MaxInt64
	}
	every *= max(1, min(f.source.Records/256, 4000)/every)
	return f.source.Records/every*every + every
}

func (f *feed) skipTo(record int64) error {
	for {
		if block, err := f.cut(record, true); len(block) == 0 {
			return err
		}
	}
}

func (f *feed) hasMore() bool {
	if f.skipTo(f.source.First-1) != nil {
		return true
	}
	block, err := f.cut(f.input.Last, true)
	return len(block) > 0 || err != nil
}

// cut returns the next block, which ends no later than the given record. It is empty when there is none.
func (f *feed) cut(through int64, mayRead bool) ([]byte, error) {
	if err := f.start(); err != nil {
		return nil, err
	}
	for f.source.Records < through {
		size, records, err := f.cutter.Cut(f.buffer.unread, int(min(through-f.source.Records, math.MaxInt32)), f.buffer.atEOF)
		switch {
		case err != nil:
			return nil, f.malformed(err)
		case records > 0:
			block := f.buffer.take(size)
			_, _ = f.hash.Write(block)
			f.source.Records += int64(records)
			f.source.Hash = f.hash.Sum64()
			f.offset += int64(size)
			return block, nil
		case f.buffer.atEOF || !mayRead:
			return nil, nil
		}
		if err := f.read(); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// start drops a byte-order mark, and refuses an input that is plainly in another encoding.
func (f *feed) start() error {
	if f.buffer.current != nil {
		return nil
	}
	for len(f.buffer.unread) < len("\xef\xbb\xbf") && !f.buffer.atEOF {
		if err := f.read(); err != nil {
			return err
		}
	}
	skip, err := f.cutter.Start(f.buffer.unread)
	if err != nil {
		return f.malformed(err)
	}
	f.buffer.take(skip)
	return nil
}

func (f *feed) read() error {
	if err := f.buffer.read(); err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("reading %s after record %d: %w", f.input.Name, f.source.Records, err)
	}
	return nil
}

func (f *feed) malformed(err error) error {
	reason := err.Error()
	if refusal, ok := errors.AsType[*dberr.Error](err); ok {
		reason = refusal.Text()
	}
	return &MalformedError{ledger.Reject{Position: ledger.At(0, f.source.Records+1), Code: dberr.MalformedRecord, Reason: reason}}
}
