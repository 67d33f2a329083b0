package record

import (
	"testing"

	"pgregory.net/rapid"
)

func TestMatchAgreesWithAByteLoop(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b := rapid.Byte().Draw(t, "delimiter")
		chunk := [chunkSize]byte([]byte(drawBytes(t, string([]byte{b, b ^ 1, '\n', '\v', rapid.Byte().Draw(t, "other")}), chunkSize, chunkSize)))
		var delimiters uint64
		var high bool
		for i, c := range chunk {
			if c == b {
				delimiters |= 1 << i
			}
			high = high || c >= 0x80
		}
		if d, h := match(&chunk, b); d != delimiters || h != high {
			t.Fatalf("got %x, %t; want %x, %t", d, h, delimiters, high)
		}
	})
}
