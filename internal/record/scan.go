package record

import (
	"encoding/binary"
	"math/bits"
)

// chunkSize is the bytes that one word of marks covers.
const chunkSize = 64

// scanLine takes the first line of block as the record and returns its size with its line end.
// In the same pass it marks where fields end: at each delimiter byte, and at the end of the line.
func (s *Splitter) scanLine(block []byte) (size int) {
	marks, delimiter := s.marks[:0], s.delimiter[0]
	ascii, end := true, 0
	for {
		var delimiters, newlines uint64
		var high bool
		if rest := block[end:]; len(rest) >= chunkSize {
			delimiters, newlines, high = match((*[chunkSize]byte)(rest), delimiter)
		} else {
			var padded [chunkSize]byte
			padded[copy(padded[:], rest)] = '\n'
			delimiters, newlines, high = match(&padded, delimiter)
		}
		marks, ascii = append(marks, delimiters), ascii && !high
		if end += bits.TrailingZeros64(newlines); newlines != 0 {
			break
		}
	}
	s.body, s.ascii = trimCR(block[:end]), ascii
	last, endMark := uint(len(s.body))/chunkSize, uint64(1)<<(uint(len(s.body))%chunkSize)
	marks[last] = marks[last]&(endMark-1) | endMark
	s.marks = marks[:last+1]
	return min(end+1, len(block))
}

// matchWords sets bit i of delimiters if chunk[i] is b, and of newlines if it is LF. high tells if any
// byte is not ASCII. It is what match does on processors for which there is no assembly.
func matchWords(chunk *[chunkSize]byte, b byte) (delimiters, newlines uint64, high bool) {
	const (
		ones   = 0x0101010101010101
		low    = 0x7f * ones
		gather = 0x0002040810204081 // moves the top bit of each byte into the top byte
	)
	zeroBytes := func(word uint64) uint64 { return ^((word&low + low) | word | low) * gather & (0xff << 56) }
	var all uint64
	for i := 0; i < chunkSize; i += 8 {
		word := binary.LittleEndian.Uint64(chunk[i:])
		all |= word
		delimiters = delimiters>>8 | zeroBytes(word^uint64(b)*ones)
		newlines = newlines>>8 | zeroBytes(word^'\n'*ones)
	}
	return delimiters, newlines, all&^low != 0
}
