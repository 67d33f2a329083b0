package record

// scanSize is the bytes that one scan covers.
const scanSize = 64

// scan marks the ends of fields in the first scanSize bytes of text: bit i is set if text[i] is the
// delimiter, or if i is len(text). high is true if any of those bytes is not ASCII, and may be true for
// a byte that follows them within the slice's capacity.
func scan(text []byte, delimiter byte) (marks uint64, high bool) {
	if cap(text) >= scanSize {
		marks, high = match((*[scanSize]byte)(text[:scanSize]), delimiter)
	} else {
		var padded [scanSize]byte
		copy(padded[:], text)
		marks, high = match(&padded, delimiter)
	}
	end := uint64(1) << len(text)
	return marks&(end-1) | end, high
}
