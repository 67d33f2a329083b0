package record

import "encoding/binary"

// match sets bit i of marks if chunk[i] is b, a word at a time. high tells if any byte is not ASCII.
func match(chunk *[scanSize]byte, b byte) (marks uint64, high bool) {
	const (
		ones   = 0x0101010101010101
		low    = 0x7f * ones
		gather = 0x0002040810204081 // moves the top bit of each byte into the top byte
	)
	pattern := uint64(b) * ones
	var all uint64
	for i := 0; i < scanSize; i += 8 {
		word := binary.LittleEndian.Uint64(chunk[i:])
		all |= word
		word ^= pattern
		equal := ^((word&low + low) | word | low)
		marks = marks>>8 | equal*gather&(0xff<<56)
	}
	return marks, all&^low != 0
}
