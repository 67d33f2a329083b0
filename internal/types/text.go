package types

import (
	"encoding/binary"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

const (
	everyByte = 0x0101010101010101
	highBits  = 0x80 * everyByte
)

func isASCII(s []byte) bool {
	var seen uint64
	if len(s) < 8 {
		for _, b := range s {
			seen |= uint64(b)
		}
		return seen&highBits == 0
	}
	seen = binary.LittleEndian.Uint64(s[len(s)-8:])
	for ; len(s) >= 8; s = s[8:] {
		seen |= binary.LittleEndian.Uint64(s)
	}
	return seen&highBits == 0
}

// UpperWord returns eight ASCII characters in upper case.
func UpperWord(word uint64) uint64 {
	lowercase := (word + (0x80-'a')*everyByte) &^ (word + (0x7F-'z')*everyByte) & highBits
	return word ^ lowercase>>2
}

// AppendUpper appends text in the upper case under which strings compare.
func AppendUpper(dst, text []byte) []byte {
	for len(text) >= 8 && isASCII(text[:8]) {
		dst, text = binary.LittleEndian.AppendUint64(dst, UpperWord(binary.LittleEndian.Uint64(text))), text[8:]
	}
	for len(text) > 0 {
		if text[0] < utf8.RuneSelf {
			dst, text = append(dst, byte(UpperWord(uint64(text[0])))), text[1:]
			continue
		}
		r, size := utf8.DecodeRune(text)
		dst, text = utf8.AppendRune(dst, upper(r)), text[size:]
	}
	return dst
}

func upper(r rune) rune {
	if r == 'µ' { // its capital is Greek, which LATIN lacks
		return r
	}
	return unicode.ToUpper(r)
}

// checkRepertoire refuses invalid UTF-8, and what LATIN lacks: it holds the letters of Windows-1252.
func checkRepertoire(text []byte, latin bool) error {
	if !utf8.Valid(text) {
		return errNotUTF8
	}
	for latin && len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		if r > unicode.MaxLatin1 {
			if _, ok := charmap.Windows1252.EncodeRune(r); !ok {
				return errNotLatin
			}
		}
		text = text[size:]
	}
	return nil
}

// charactersEnd returns how many bytes the first count characters take.
func charactersEnd(text []byte, count int) int {
	if len(text) <= count {
		return len(text)
	}
	end := 0
	for ; count > 0 && end < len(text); count-- {
		_, size := utf8.DecodeRune(text[end:])
		end += size
	}
	return end
}

// fitString makes a character or byte string a value of a type of its own family.
func fitString(v Value, to *Type) (Value, Loss, error) {
	end := min(len(v.bytes), to.Length)
	if to.IsText() {
		if err := checkRepertoire(v.bytes, to.Latin); err != nil {
			return Value{}, NoLoss, err
		}
		if to.Uppercase {
			v.bytes = AppendUpper(make([]byte, 0, len(v.bytes)), v.bytes)
		}
		end = charactersEnd(v.bytes, to.Length)
	}
	loss := NoLoss
	if len(trimPadding(v.bytes, v.pad())) > end {
		loss = StringCut
	}
	v.bytes, v.size = v.bytes[:end], min(v.size, int32(to.Length))
	if to.Kind == Char || to.Kind == Byte {
		v.size = int32(to.Length)
	}
	return v, loss, nil
}
