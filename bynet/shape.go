package bynet

import (
	"errors"

	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// Limits on the shape of a message. Plans travel as Packed bytes, so messages themselves are shallow.
const (
	maxDepth  = 32
	maxValues = 1 << 20
)

var errShape = errors.New("the frame is not one well-formed msgpack value within the limits")

// checkShape walks a frame before it is decoded, because the decoder allocates whatever length a
// value claims and recurses as deep as it nests.
func checkShape(frame []byte) error {
	var open [maxDepth]int // values still to come, at each depth
	open[0] = 1
	for depth, values := 0, 1; depth >= 0; {
		if open[depth] == 0 {
			depth--
			continue
		}
		open[depth]--
		size, children, ok := measure(frame)
		if values += children; !ok || size+children > len(frame) || values > maxValues {
			return errShape
		}
		frame = frame[size:]
		if children > 0 {
			if depth++; depth == maxDepth {
				return errShape
			}
			open[depth] = children
		}
	}
	if len(frame) > 0 {
		return errShape
	}
	return nil
}

// measure returns the bytes that the first value takes itself, and how many values it contains.
func measure(b []byte) (size, children int, ok bool) {
	if len(b) == 0 {
		return 0, 0, false
	}
	length := func(width int) (n int) {
		for _, digit := range b[1:min(1+width, len(b))] {
			n = n<<8 | int(digit)
		}
		return n
	}
	switch c := b[0]; {
	case msgpcode.IsFixedNum(c), c == msgpcode.Nil, c == msgpcode.False, c == msgpcode.True:
		return 1, 0, true
	case msgpcode.IsFixedMap(c):
		return 1, 2 * int(c&msgpcode.FixedMapMask), true
	case msgpcode.IsFixedArray(c):
		return 1, int(c & msgpcode.FixedArrayMask), true
	case msgpcode.IsFixedString(c):
		return 1 + int(c&msgpcode.FixedStrMask), 0, true
	case msgpcode.IsBin(c):
		width := 1 << (c - msgpcode.Bin8)
		return 1 + width + length(width), 0, true
	case msgpcode.IsString(c):
		width := 1 << (c - msgpcode.Str8)
		return 1 + width + length(width), 0, true
	case c == msgpcode.Float, c == msgpcode.Double:
		return 1 + 4<<(c-msgpcode.Float), 0, true
	case c >= msgpcode.Uint8 && c <= msgpcode.Int64:
		return 1 + 1<<((c-msgpcode.Uint8)%4), 0, true
	case c == msgpcode.Array16, c == msgpcode.Array32:
		width := 2 << (c - msgpcode.Array16)
		return 1 + width, length(width), true
	case c == msgpcode.Map16, c == msgpcode.Map32:
		width := 2 << (c - msgpcode.Map16)
		return 1 + width, 2 * length(width), true
	default: // no message uses extension types
		return 0, 0, false
	}
}
