package bynet

import (
	"bytes"
	"math"
	"strings"
	"testing"

	"github.com/vmihailenco/msgpack/v5"
)

// FuzzShape holds the walk to the decoder's own idea of where a value ends.
func FuzzShape(f *testing.F) {
	for _, value := range []any{
		nil, true, -1, 200, math.MaxInt64, float32(1), 1.5, "", strings.Repeat("x", 300), make([]byte, 70_000),
		make([]int, 20), map[string][]string{"a": {"b"}}, Blocks{Blocks: []Bin{{1}, {2}}}, SettleRequest{Committed: []Txn{{1, 2}}},
	} {
		frame, err := msgpack.Marshal(value)
		if err != nil || checkShape(frame) != nil {
			f.Fatalf("%T is refused", value)
		}
		if checkShape(frame[:len(frame)-1]) == nil || checkShape(append(frame, 0)) == nil {
			f.Fatalf("%T is accepted with a byte less, or more", value)
		}
		f.Add(frame[:min(len(frame), 1000)])
	}
	f.Fuzz(func(t *testing.T, frame []byte) {
		if checkShape(frame) != nil {
			return
		}
		rest := bytes.NewReader(frame)
		if err := msgpack.NewDecoder(rest).Skip(); err != nil || rest.Len() > 0 {
			t.Fatalf("accepted, but the decoder leaves %d bytes: %v", rest.Len(), err)
		}
	})
}
