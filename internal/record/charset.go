package record

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"ampsim/internal/dberr"
)

// Charset is the session character set: how the text in records is encoded.
type Charset uint8

// The character sets. UTF8 is the default. All of them agree with ASCII below 0x80.
const (
	UTF8 Charset = iota
	ASCII
	Latin1
	Latin9
	Latin1252
)

var (
	charsetNames = []string{UTF8: "UTF8", ASCII: "ASCII", Latin1: "LATIN1_0A", Latin9: "LATIN9_0A", Latin1252: "LATIN1252_0A"}
	charmaps     = [...]*charmap.Charmap{Latin1: charmap.ISO8859_1, Latin9: charmap.ISO8859_15, Latin1252: charmap.Windows1252}
)

// ParseCharset finds a character set by its name, in any case.
func ParseCharset(name string) (Charset, error) {
	i := slices.Index(charsetNames, strings.ToUpper(name))
	if i < 0 {
		return 0, dberr.Unsupported("The character set %s", name).WithWayOut("Use one of %s.", strings.Join(charsetNames, ", "))
	}
	return Charset(i), nil
}

func (c Charset) String() string { return nameOf(charsetNames, c) }

// Decode returns text as UTF-8: text itself where it already is, or else a copy built in *scratch.
// bad is the position of the first byte that is invalid in the set, or -1.
func (c Charset) Decode(text []byte, scratch *[]byte) (decoded []byte, bad int) {
	if c == UTF8 && utf8.Valid(text) {
		return text, -1
	}
	decoded = (*scratch)[:0]
	for i := 0; i < len(text); {
		r, size := c.decodeRune(text[i:])
		if r == utf8.RuneError && size == 1 {
			return nil, i
		}
		decoded = utf8.AppendRune(decoded, r)
		i += size
	}
	*scratch = decoded
	return decoded, -1
}

func (c Charset) decodeRune(text []byte) (r rune, size int) {
	switch {
	case c == UTF8 || text[0] < utf8.RuneSelf:
		return utf8.DecodeRune(text)
	case c == ASCII:
		return utf8.RuneError, 1
	}
	return charmaps[c].DecodeByte(text[0]), 1
}

// encode returns the bytes that stand in a record for a string from a script. A string that the set
// cannot hold, or that is not UTF-8 to begin with, stands for itself.
func (c Charset) encode(s string) []byte {
	if encoded, err := c.Encode([]byte(s)); err == nil {
		return encoded
	}
	return []byte(s)
}

// Encode converts UTF-8 text to the set, and fails on a character that the set lacks.
func (c Charset) Encode(text []byte) (encoded []byte, err error) {
	if c == UTF8 || !slices.ContainsFunc(text, func(b byte) bool { return b >= utf8.RuneSelf }) {
		return text, nil
	} else if table := charmaps[c]; table != nil {
		if encoded, err = table.NewEncoder().Bytes(text); err == nil {
			return encoded, nil
		}
	}
	return nil, dberr.New(dberr.Untranslatable, "The string contains an untranslatable character: %s lacks it.", c).WithWayOut("Use the character set UTF8.")
}
