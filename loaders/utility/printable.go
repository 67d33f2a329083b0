package utility

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

func movesCursor(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// Printable returns text with escapes in place of whatever could move a terminal's cursor or change its state.
func Printable(text string) string { return Escape(text, movesCursor) }

// PrintableLines is Printable, but keeps tabs and line ends.
func PrintableLines(text string) string {
	return Escape(text, func(r rune) bool { return r != '\n' && r != '\t' && movesCursor(r) })
}

// Escape spells invalid bytes, and the unwanted characters, as Go does.
func Escape(s string, unwanted func(rune) bool) string {
	var escaped strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if r == utf8.RuneError && size == 1 || (r < ' ' || r > '~') && unwanted(r) {
			escaped.WriteString(strings.Trim(strconv.QuoteToASCII(s[:size]), `"`))
		} else {
			escaped.WriteString(s[:size])
		}
		s = s[size:]
	}
	return escaped.String()
}
