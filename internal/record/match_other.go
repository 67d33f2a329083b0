//go:build !amd64

package record

func match(chunk *[chunkSize]byte, b byte) (delimiters, newlines uint64, high bool) {
	return matchWords(chunk, b)
}
