// Package row is the one encoding of rows, on disk and on the BYNET.
//
// A row is its cells, one after another. A cell is a header and a payload: header 0 is NULL,
// 1 to 254 is the payload's length plus one, and 255 is followed by a little-endian uint32 length.
// Rows can therefore be walked, cut and joined without their types. Package types gives payloads
// their meaning.
package row

import (
	"encoding/binary"
	"errors"
	"io"
)

// Row is an encoded row. Cells missing from its end are NULL.
type Row []byte

// MaxSize is the largest row that a table stores, and MaxLargeSize the largest with a CLOB or BLOB.
const (
	MaxSize      = 1 << 20
	MaxLargeSize = 8 << 20
)

// MaxShortCell is the largest payload whose header is one byte.
const MaxShortCell = longHeader - 2

const (
	nullHeader = 0
	longHeader = 255
)

// AppendNull appends a NULL cell.
func AppendNull(r Row) Row { return append(r, nullHeader) }

// AppendCell appends a cell that holds payload.
func AppendCell(r Row, payload []byte) Row {
	if len(payload) <= MaxShortCell {
		r = append(r, byte(len(payload)+1))
	} else {
		r = binary.LittleEndian.AppendUint32(append(r, longHeader), uint32(len(payload)))
	}
	return append(r, payload...)
}

// Cut returns the first cell's payload, which is nil only for NULL, and the cells after it.
func (r Row) Cut() (payload []byte, rest Row) {
	if len(r) == 0 {
		return nil, nil
	}
	switch header := int(r[0]); header {
	case nullHeader:
		return nil, r[1:]
	case longHeader:
		end := 5 + int(binary.LittleEndian.Uint32(r[1:]))
		return r[5:end], r[end:]
	default:
		return r[1:header], r[header:]
	}
}

// Reader is a stream of rows.
type Reader interface {
	// Next returns a row that is valid until the next call, or io.EOF after the last.
	Next() (Row, error)
}

// Batch is rows packed for one message or one write: each is its uvarint length, then its bytes.
type Batch []byte

// Append adds a row to the batch.
func (b Batch) Append(r Row) Batch {
	return append(binary.AppendUvarint(b, uint64(len(r))), r...)
}

// Next takes the first row off the batch.
func (b *Batch) Next() (Row, error) {
	if len(*b) == 0 {
		return nil, io.EOF
	}
	size, n := uint64((*b)[0]), 1
	if size >= 0x80 {
		size, n = binary.Uvarint(*b)
	}
	if n <= 0 || size > uint64(len(*b)-n) {
		return nil, io.ErrUnexpectedEOF
	}
	r := Row((*b)[n : n+int(size)])
	*b = (*b)[n+int(size):]
	return r, nil
}

// Count counts the batch's rows.
func (b Batch) Count() (n int64) {
	for _, err := b.Next(); err == nil; _, err = b.Next() {
		n++
	}
	return n
}

// Each passes every row of a stream.
func Each(rows Reader, each func(Row) error) error {
	for {
		r, err := rows.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = each(r)
		}
		if err != nil {
			return err
		}
	}
}

// BatchSize is where a batch is full.
const BatchSize = 64 << 10

// Batches passes a stream's rows in batches, each valid only during its call.
func Batches(rows Reader, each func(Batch) error) error {
	var batch Batch
	err := Each(rows, func(r Row) (err error) {
		if batch = batch.Append(r); len(batch) >= BatchSize {
			err, batch = each(batch), batch[:0]
		}
		return err
	})
	if err != nil || len(batch) == 0 {
		return err
	}
	return each(batch)
}

// FromBatches returns the rows of the batches that next gives, until it fails.
func FromBatches(next func() (Batch, error)) Reader { return &batched{next: next} }

type batched struct {
	next func() (Batch, error)
	rest Batch
}

func (b *batched) Next() (_ Row, err error) {
	for len(b.rest) == 0 {
		if b.rest, err = b.next(); err != nil {
			return nil, err
		}
	}
	return b.rest.Next()
}
