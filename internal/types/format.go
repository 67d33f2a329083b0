package types

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"ampsim/internal/dberr"
)

// MaxFormatLength is the most characters in a FORMAT phrase.
const MaxFormatLength = 30

// Formatter shows values as the FORMAT phrase of their type says, or else its default.
type Formatter struct {
	moment   momentPicture
	number   *numberPicture
	interval *Type
	// characters is the n of X(n).
	characters int
}

// NewFormatter compiles the format of t.
func NewFormatter(t Type, rules Rules) (*Formatter, error) {
	if len(t.Format) > MaxFormatLength {
		return nil, dberr.New(dberr.BadFormat, "A FORMAT phrase has at most %d characters.", MaxFormatLength)
	}
	f := &Formatter{characters: min(t.Length, MaxLength)}
	ok := true
	switch {
	case t.IsDateTime():
		f.moment, ok = compileMomentPicture(t, rules)
	case t.Kind == Interval:
		f.interval, f.characters, ok = &t, t.intervalWidth(), t.Format == ""
	case t.IsNumeric():
		var err error
		f.number, err = compileNumberPicture(t)
		return f, err
	case t.Format != "" && t.Kind != Null:
		f.characters, ok = stringPictureWidth(t.Format)
	case t.IsBytes():
		f.characters *= 2
	}
	if !ok {
		return nil, badFormat(t)
	}
	return f, nil
}

// Phrase returns the type's FORMAT phrase, or else its default. An interval has none.
func (t Type) Phrase() string {
	clock := "HH:MI:SS"
	if t.Scale > 0 {
		clock += fmt.Sprintf(".S(%d)", t.Scale)
	}
	if t.WithZone {
		clock += "Z"
	}
	switch {
	case t.Format != "" || t.Kind == Interval:
		return t.Format
	case t.IsNumeric():
		return defaultNumberFormat(t)
	case t.IsDateTime():
		return []string{"YY/MM/DD", clock, "YYYY-MM-DDB" + clock}[t.Kind-Date]
	case t.IsBytes():
		t.Length *= 2
	}
	return fmt.Sprintf("X(%d)", min(t.Length, MaxLength))
}

func badFormat(t Type) error {
	return dberr.New(dberr.BadFormat, "Invalid FORMAT string '%s' for %s.", t.Format, t.Kind)
}

// Append appends the text of v, or nothing for NULL.
func (f *Formatter) Append(dst []byte, v Value) []byte {
	start := len(dst)
	switch {
	case v.IsNull():
		return dst
	case f.number != nil:
		return f.number.append(dst, v.exact())
	case f.moment != nil:
		return f.moment.append(dst, v)
	case f.interval != nil:
		text := appendInterval(nil, *f.interval, v.Int())
		return append(appendRepeated(dst, ' ', f.characters-len(text)), text...)
	case v.family == bytesFamily:
		dst = appendHex(dst, v)
	default:
		dst = append(dst, v.bytes...)
	}
	dst = dst[:start+charactersEnd(dst[start:], f.characters)]
	return appendRepeated(dst, ' ', f.characters-utf8.RuneCount(dst[start:]))
}

// Width returns the most characters that a value takes.
func (f *Formatter) Width() int {
	switch {
	case f.number != nil:
		return f.number.width()
	case f.moment != nil:
		return f.moment.width()
	}
	return f.characters
}

// stringPictureWidth reads a phrase such as X(10) or XXX.
func stringPictureWidth(phrase string) (width int, ok bool) {
	symbols, ok := expandRepeats(strings.ToUpper(phrase))
	return len(symbols), ok && strings.Trim(symbols, "X") == ""
}

// expandRepeats turns 9(3) into 999.
func expandRepeats(phrase string) (symbols string, ok bool) {
	for {
		before, after, repeats := strings.Cut(phrase, "(")
		if !repeats {
			return symbols + phrase, true
		}
		digits, rest, closed := strings.Cut(after, ")")
		count, err := strconv.ParseUint(digits, 10, 16)
		last := len(before) - 1
		if !closed || err != nil || last < 0 || len(symbols)+int(count) > MaxLength {
			return "", false
		}
		symbols, phrase = symbols+before[:last]+strings.Repeat(before[last:], int(count)), rest
	}
}
