package record

import "encoding/binary"

// chunkSize is the bytes that one word of marks covers.
const chunkSize = 64

// scanLine takes the first line of block as the record and returns its size with its line end.
// It marks where fields end: at each delimiter byte, and at the end of the line.
func (s *Splitter) scanLine(block []byte) (size int) {
	s.body, size = firstLine(block)
	marks, ascii := s.marks[:0], true
	for at := 0; at <= len(s.body); at += chunkSize {
		var chunk *[chunkSize]byte
		if len(block)-at >= chunkSize {
			chunk = (*[chunkSize]byte)(block[at:])
		} else {
			chunk = new([chunkSize]byte)
			copy(chunk[:], block[at:])
		}
		delimiters, high := match(chunk, s.delimiter[0])
		marks, ascii = append(marks, delimiters), ascii && !high
	}
	last, endMark := len(marks)-1, uint64(1)<<(uint(len(s.body))%chunkSize)
	marks[last] = marks[last]&(endMark-1) | endMark
	s.marks, s.ascii = marks, ascii
	return size
}

// match sets bit i of marks if chunk[i] is b, and tells whether any byte is not ASCII.
// It is written out word by word, so that the processor can work on all eight at once.
func match(chunk *[chunkSize]byte, b byte) (marks uint64, high bool) {
	const (
		ones   = 0x0101010101010101
		low    = 0x7f * ones
		gather = 0x0002040810204081 // moves the top bit of each byte into the top byte
	)
	var all uint64
	pattern := uint64(b) * ones
	find := func(i int) uint64 {
		word := binary.LittleEndian.Uint64(chunk[i:])
		all |= word
		word ^= pattern
		return ^((word&low + low) | word | low) * gather >> 56 << i
	}
	marks = find(0) | find(8) | find(16) | find(24) | find(32) | find(40) | find(48) | find(56)
	return marks, all&^low != 0
}
