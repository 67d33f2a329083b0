package load

import (
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"ampsim/internal/record"
)

const slabSize = maxTrainBlocks * record.BlockSize

// slab is memory that input is read into and sent from. It is reused once no train needs it.
type slab struct {
	bytes []byte
	users atomic.Int32
	pool  *sync.Pool
}

func (s *slab) release() {
	if s != nil && s.users.Add(-1) == 0 && len(s.bytes) == slabSize {
		s.pool.Put(s)
	}
}

// buffer reads an input into slabs.
type buffer struct {
	reader  io.Reader
	pool    sync.Pool
	current *slab
	// unread is the part of current that has been read and not taken. Its capacity runs to the slab's end.
	unread []byte
	atEOF  bool
}

func newBuffer(reader io.Reader) *buffer {
	widenPipe(reader)
	return &buffer{reader: reader}
}

// read adds what one Read gives.
func (b *buffer) read() error {
	if cap(b.unread)-len(b.unread) < record.BlockSize/4 {
		next := b.newSlab(2 * len(b.unread))
		b.unread = append(next.bytes[:0], b.unread...)
		b.current.release()
		b.current = next
	}
	n, err := b.reader.Read(b.unread[len(b.unread):cap(b.unread)])
	b.unread = b.unread[:len(b.unread)+n]
	b.atEOF = errors.Is(err, io.EOF)
	return err
}

func (b *buffer) newSlab(atLeast int) (s *slab) {
	if atLeast <= slabSize {
		s, _ = b.pool.Get().(*slab)
	}
	if s == nil {
		s = &slab{bytes: make([]byte, max(atLeast, slabSize)), pool: &b.pool}
	}
	s.users.Store(1)
	return s
}

// take returns the next bytes. They are valid until the next read, or while their slab is held.
func (b *buffer) take(size int) []byte {
	taken := b.unread[:size]
	b.unread = b.unread[size:]
	return taken
}

func (b *buffer) hold() *slab {
	b.current.users.Add(1)
	return b.current
}
