package types

import (
	"encoding/hex"
	"math"
	"strconv"
)

// AppendPlain appends v as other programs read it, whatever its FORMAT: ISO dates, decimals at
// their scale, bytes in hexadecimal, CHAR without its padding, and nothing for NULL.
func AppendPlain(dst []byte, t Type, v Value) []byte {
	switch v.family {
	case nullFamily:
		return dst
	case exactFamily:
		return v.exact().appendTo(dst)
	case floatFamily:
		f, style := v.Float(), byte('f')
		if size := math.Abs(f); size != 0 && (size < 1e-6 || size >= 1e21) {
			style = 'E'
		}
		return strconv.AppendFloat(dst, f, style, -1, 64)
	case textFamily:
		if t.Kind == Char {
			return append(dst, trimPadding(v.bytes, ' ')...)
		}
		return v.appendPadded(dst)
	case intervalFamily:
		return appendInterval(dst, t, v.Int())
	case bytesFamily:
		return appendHex(dst, v)
	}
	return isoPicture(t).append(dst, v)
}

func appendHex(dst []byte, v Value) []byte {
	start := len(dst)
	dst = hex.AppendEncode(dst, v.Bytes())
	return AppendUpper(dst[:start], dst[start:])
}
