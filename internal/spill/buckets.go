package spill

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/zeebo/xxh3"

	"ampsim/internal/dberr"
	"ampsim/internal/row"
)

// Allowance is bytes of memory that several Buckets share.
type Allowance struct{ used atomic.Int64 }

// Buckets holds lists of rows, in memory while its Space has room and then in a file. Add every row,
// call Seal, read any number of times and from any goroutine, and Close.
type Buckets struct {
	space     Space
	allowance *Allowance
	chunkSize int
	buckets   []bucket

	held    int64
	path    string
	file    vfs.File
	written int64
	// closing keeps the file open during a read.
	closing sync.RWMutex
}

type bucket struct {
	chunks []chunk
	open   row.Batch
	rows   int64
}

// chunk is some rows, or their place in the file.
type chunk struct {
	rows   row.Batch
	offset int64
	size   int
	sum    uint64
	// end counts the bucket's rows up to the chunk's last.
	end int64
}

const minChunk, maxChunk = 256, 128 << 10

// NewBuckets returns so many empty lists. With a nil allowance they have the space's budget to themselves.
func NewBuckets(space Space, allowance *Allowance, count int) *Buckets {
	space = space.Share(1)
	return &Buckets{
		space: space, allowance: cmp.Or(allowance, new(Allowance)), buckets: make([]bucket, count),
		chunkSize: min(max(space.Budget/count/4, minChunk), maxChunk),
	}
}

// NewFileBuckets returns lists that are sure not to fit. All their memory serves to write large chunks.
func NewFileBuckets(space Space, count int) *Buckets {
	b := NewBuckets(space, nil, count)
	b.chunkSize, b.space.Budget = min(2*b.chunkSize, maxChunk), 0
	return b
}

// Add copies a row to the end of a list.
func (b *Buckets) Add(to int, r row.Row) error {
	k := &b.buckets[to]
	k.open = k.open.Append(r)
	return b.added(k)
}

// AddCells is Add for a row that has been cut.
func (b *Buckets) AddCells(to int, cells row.Cells) error {
	k := &b.buckets[to]
	before := len(k.open)
	if k.open = k.open.AppendCells(cells); len(k.open)-before > maxRow {
		return dberr.New(dberr.LimitExceeded, "A row of a spool is longer than the limit of %d bytes.", maxRow)
	}
	return b.added(k)
}

// maxRow leaves room in a frame for an old and a new row of the largest size.
const maxRow = 3 * row.MaxLargeSize

func (b *Buckets) added(k *bucket) error {
	if k.rows++; len(k.open) < b.chunkSize {
		return nil
	}
	return b.endChunk(k)
}

func (b *Buckets) endChunk(k *bucket) error {
	c := chunk{size: len(k.open), end: k.rows}
	defer func() { k.chunks, k.open = append(k.chunks, c), k.open[:0] }()
	if b.allowance.used.Add(int64(c.size)) <= int64(b.space.Budget) {
		b.held, c.rows = b.held+int64(c.size), slices.Clone(k.open)
		return nil
	}
	b.allowance.used.Add(-int64(c.size))
	if b.file == nil {
		var err error
		if b.path, b.file, err = b.space.create(); err != nil {
			return err
		}
	}
	c.offset, c.sum = b.written, xxh3.Hash(k.open)
	b.written += int64(c.size)
	_, err := b.file.Write(k.open)
	return explain(err)
}

// Seal ends the adding.
func (b *Buckets) Seal() (err error) {
	for i := range b.buckets {
		if k := &b.buckets[i]; len(k.open) > 0 {
			err = cmp.Or(err, b.endChunk(k))
		}
		if b.file != nil {
			b.buckets[i].open = nil
		}
	}
	return err
}

// Rows counts a list's rows.
func (b *Buckets) Rows(of int) int64 { return b.buckets[of].rows }

func (b *Buckets) load(c *chunk, buffer *row.Batch) (row.Batch, error) {
	if c.rows != nil {
		return c.rows, nil
	}
	*buffer = slices.Grow((*buffer)[:0], c.size)[:c.size]
	b.closing.RLock()
	defer b.closing.RUnlock()
	if b.file == nil {
		return nil, fs.ErrClosed
	}
	if _, err := b.file.ReadAt(*buffer, c.offset); err != nil || xxh3.Hash(*buffer) != c.sum {
		return nil, dberr.New(dberr.Internal, "%s cannot be read back as it was written.", b.path).WithWayOut("Check the disk, and run this again.")
	}
	return *buffer, nil
}

// Batches passes a list's rows in batches, each valid only during its call.
func (b *Buckets) Batches(of int, each func(row.Batch) error) error {
	var buffer row.Batch
	for i := range b.buckets[of].chunks {
		batch, err := b.load(&b.buckets[of].chunks[i], &buffer)
		if err == nil {
			err = each(batch)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Each passes a list's rows.
func (b *Buckets) Each(of int, each func(row.Row) error) error {
	return b.Batches(of, func(batch row.Batch) error { return row.Each(&batch, each) })
}

// Finger reads the first list's rows by number, and is quick where they lie close together.
type Finger struct {
	buffer row.Batch
	rows   []row.Row
	first  int64
}

// At returns a row that is valid until the finger's next use. The zero Finger is ready, and one that
// has read other buckets must be Reset.
func (f *Finger) At(b *Buckets, number int64) (row.Row, error) {
	if number < f.first || number >= f.first+int64(len(f.rows)) {
		chunks := b.buckets[0].chunks
		c := &chunks[sort.Search(len(chunks), func(i int) bool { return chunks[i].end > number })]
		batch, err := b.load(c, &f.buffer)
		if f.Reset(); err != nil {
			return nil, err
		}
		for r, end := batch.Next(); end == nil; r, end = batch.Next() {
			f.rows = append(f.rows, r)
		}
		f.first = c.end - int64(len(f.rows))
	}
	return f.rows[number-f.first], nil
}

// Reset forgets what the finger has read.
func (f *Finger) Reset() { f.rows = f.rows[:0] }

// Close frees the memory and the file. A reader that is still at work gets an error or the right rows.
func (b *Buckets) Close() error {
	b.closing.Lock()
	defer b.closing.Unlock()
	b.allowance.used.Add(-b.held)
	file := b.file
	if b.held, b.file = 0, nil; file == nil {
		return nil
	}
	return errors.Join(file.Close(), b.space.FS.Remove(b.path))
}

// Empty makes the buckets as new. It takes the place of Close, and nobody may be reading.
func (b *Buckets) Empty() error {
	err := b.Close()
	for i, k := range b.buckets {
		b.buckets[i] = bucket{chunks: k.chunks[:0], open: k.open[:0]}
	}
	b.written = 0
	return err
}
