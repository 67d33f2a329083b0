// Package bynet is the network that joins clients, coordinators and AMPs: authenticated TCP
// connections that carry length-prefixed msgpack frames, and the messages in those frames.
package bynet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"

	"github.com/vmihailenco/msgpack/v5"
)

// A frame is a big-endian uint32 size, a tag byte, then that many bytes of msgpack. A request's tag
// is its method's number; an answer's is one of these.
const (
	tagReply   = iota // the answer, or the end of a stream
	tagError          // a dberr.Error
	tagPart           // one part of a stream
	tagWorking        // a heartbeat, with no body
)

const headerSize = 5

// MaxFrame is the size of the largest frame.
const MaxFrame = 32 << 20

// Bin is bytes that are decoded in place. They are valid until the connection's next frame is read.
type Bin []byte

// DecodeMsgpack slices the frame instead of copying from it.
func (b *Bin) DecodeMsgpack(dec *msgpack.Decoder) error {
	size, err := dec.DecodeBytesLen()
	if err != nil {
		return err
	}
	*b = dec.Buffered().(*bytes.Buffer).Next(max(size, 0))
	return nil
}

// frameReader reads frames into one buffer that it reuses.
type frameReader struct {
	from    io.Reader
	body    []byte
	decoder *msgpack.Decoder
}

func (r *frameReader) next() (tag byte, err error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(r.from, header[:]); err != nil {
		return 0, err
	}
	size := binary.BigEndian.Uint32(header[:])
	if size > MaxFrame {
		return 0, fmt.Errorf("a frame of %d bytes is over the limit of %d", size, MaxFrame)
	}
	r.body = slices.Grow(r.body[:0], int(size))[:size]
	if _, err := io.ReadFull(r.from, r.body); err != nil {
		return 0, fmt.Errorf("truncated frame: %w", err)
	}
	return header[4], nil
}

func (r *frameReader) decode(message any) error {
	if err := checkShape(r.body); err != nil {
		return err
	}
	r.decoder.Reset(bytes.NewBuffer(r.body))
	return r.decoder.Decode(message)
}

// frameWriter builds a frame as a list of slices, so that blocks reach the socket uncopied.
type frameWriter struct {
	pieces  net.Buffers
	small   []byte
	size    int
	encoder *msgpack.Encoder
}

// borrowAbove is far larger than the encoder's own scratch space, which it reuses between writes.
const borrowAbove = 2048

func (w *frameWriter) Write(p []byte) (int, error) {
	w.size += len(p)
	if len(p) > borrowAbove {
		w.pieces = append(w.pieces, w.small, p)
		w.small = w.small[len(w.small):]
	} else {
		w.small = append(w.small, p...)
	}
	return len(p), nil
}

func (w *frameWriter) WriteByte(b byte) error {
	w.size++
	w.small = append(w.small, b)
	return nil
}

var errOversized = errors.New("the message is larger than a frame")

func (w *frameWriter) build(tag byte, message any) (net.Buffers, error) {
	w.pieces, w.small, w.size = w.pieces[:0], make([]byte, headerSize, 256), 0
	if message != nil {
		w.encoder.Reset(w)
		if err := w.encoder.Encode(message); err != nil {
			return nil, err
		}
	}
	if w.size > MaxFrame {
		return nil, errOversized
	}
	w.pieces = append(w.pieces, w.small)
	binary.BigEndian.PutUint32(w.pieces[0], uint32(w.size))
	w.pieces[0][4] = tag
	return w.pieces, nil
}
