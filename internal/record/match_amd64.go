package record

// match is matchWords in SSE2, which every amd64 processor has.
//
//go:noescape
func match(chunk *[chunkSize]byte, b byte) (delimiters, newlines uint64, high bool)
