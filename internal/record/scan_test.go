package record

import (
	"testing"

	"pgregory.net/rapid"
)

func TestMatchAgreesWithAByteLoop(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b := rapid.Byte().Draw(t, "delimiter")
		chunk := [chunkSize]byte([]byte(drawBytes(t, string([]byte{b, b ^ 1, '\n', '\v', rapid.Byte().Draw(t, "other")}), chunkSize, chunkSize)))
		var delimiters, newlines uint64
		var high bool
		for i, c := range chunk {
			if c == b {
				delimiters |= 1 << i
			}
			if c == '\n' {
				newlines |= 1 << i
			}
			high = high || c >= 0x80
		}
		for _, f := range []func(*[chunkSize]byte, byte) (uint64, uint64, bool){match, matchWords} {
			if d, n, h := f(&chunk, b); d != delimiters || n != newlines || h != high {
				t.Fatalf("got %x, %x, %t; want %x, %x, %t", d, n, h, delimiters, newlines, high)
			}
		}
	})
}
