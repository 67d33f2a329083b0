package record

import (
	"bytes"
	"math"
	"strings"
	"testing"

	"ampsim/internal/dberr"
)

var (
	delimited   = Layout{Format: VarText, Fields: fields(varchar(5), varchar(5))}
	formatted   = Layout{Format: Formatted, Fields: fields(integer)}
	counted     = Layout{Format: Binary, Fields: fields(integer)}
	unformatted = Layout{Format: Unformatted, Fields: fields(integer, varchar(5))}
	fixedText   = Layout{Format: Text, Fields: fields(char(2), char(1))}
	binaryText  = Layout{Format: Text, Fields: fields(integer)}
)

func TestStart(t *testing.T) {
	for _, c := range []struct {
		layout Layout
		head   string
		skip   int
		code   dberr.Code
		phrase string
	}{
		{delimited, "", 0, 0, ""},
		{delimited, "a|b\r", 0, 0, ""},
		{delimited, "a\r|b\r\n", 0, 0, ""},
		{delimited, "\xef\xbb\xbfa|b\n", 3, 0, ""},
		{fixedText, "\xef\xbb\xbfabc\n", 3, 0, ""},
		{unformatted, "\xef\xbb\xbf\x00", 0, 0, ""},
		{unformatted, "\x1f\x8b\x08\x00", 0, 0, ""},
		{delimited, "\xff\xfea\x00", 0, dberr.NotSupported, "UTF-16"},
		{delimited, "\x00a\x00|\x00b\x00\n", 0, dberr.NotSupported, "UTF-16"},
		{delimited, "\x1f\x8b\x08\x00", 0, dberr.MalformedRecord, "gzip"},
		{formatted, "\x1f\x8b\x08\x00", 0, dberr.MalformedRecord, "gzip"},
		{delimited, "a|b\rc|d\r", 0, dberr.MalformedRecord, "bare CR"},
		{formatted, "1,Ann\n", 0, dberr.MalformedRecord, "SET RECORD VARTEXT"},
		{counted, "1,Ann\n", 0, dberr.MalformedRecord, "SET RECORD VARTEXT"},
	} {
		skip, err := NewCutter(c.layout).Start([]byte(c.head))
		wantError(t, err, c.code, c.phrase)
		if skip != c.skip {
			t.Errorf("%q: skips %d, want %d", c.head, skip, c.skip)
		}
	}
}

func TestCut(t *testing.T) {
	const more, eof = false, true
	long := strings.Repeat("x", BlockSize)
	for _, c := range []struct {
		name          string
		layout        Layout
		data          string
		atEOF         bool
		size, records int
	}{
		{"nothing", delimited, "", eof, 0, 0},
		{"part of a line", delimited, "a|b", more, 0, 0},
		{"no last line end", delimited, "a|b\nc|d", eof, 7, 2},
		{"blank lines are held back", delimited, "a|b\r\n\r\n\n", more, 5, 1},
		{"blank lines at the end", delimited, "\r\n\n", eof, 0, 0},
		{"a blank line in the middle", delimited, "a|b\n\nc", more, 5, 2},
		{"a full block", delimited, "a\n" + long[3:] + "\nb\n", more, BlockSize, 2},
		{"a byte too many", delimited, "a\n" + long[2:] + "\n", more, 2, 1},
		{"a large record goes alone", delimited, long + "\nb\n", more, BlockSize + 1, 1},
		{"a large last record", delimited, long + "x", eof, BlockSize + 1, 1},
		{"either end mark", formatted, "\x01\x00a\n\x01\x00b\r\x01", more, 8, 2},
		{"good records before a bad one", formatted, "\x01\x00a\n\x01\x00bc", eof, 4, 1},
		{"line ends as data", binaryText, "\n\n\n\n\n\n\r\n\n\r\n", eof, 11, 2},
		{"blank line after binary fields", binaryText, "abcd\n\r\n", eof, 5, 1},
	} {
		size, records, err := NewCutter(c.layout).Cut([]byte(c.data), math.MaxInt, c.atEOF)
		if size != c.size || records != c.records || err != nil {
			t.Errorf("%s: got %d, %d, %v; want %d, %d", c.name, size, records, err, c.size, c.records)
		}
	}
}

func TestCutRefuses(t *testing.T) {
	for _, c := range []struct {
		layout Layout
		data   string
		code   dberr.Code
		phrase string
	}{
		{formatted, "\x04\x00ab", dberr.MalformedRecord, "middle of a FORMATTED record"},
		{formatted, "\x04\x00abcdX", dberr.MalformedRecord, "followed by 0x58"},
		{counted, "\x04", dberr.MalformedRecord, "middle of a BINARY record"},
		{unformatted, "1,Ann,Lee\n", dberr.MalformedRecord, "SET RECORD VARTEXT"},
		{unformatted, "\x01\x00\x00\x00\x06\x00abcdef", dberr.MalformedRecord, "f2 is 6 bytes"},
		{binaryText, "abcde\n", dberr.MalformedRecord, "no line end"},
		{delimited, strings.Repeat("x", MaxSize+1), dberr.LimitExceeded, "1048576"},
		{delimited, strings.Repeat("\n", MaxSize+1), dberr.LimitExceeded, "blank lines"},
	} {
		_, _, err := NewCutter(c.layout).Cut([]byte(c.data), 1, true)
		wantError(t, err, c.code, c.phrase)
	}
}

func BenchmarkCut(b *testing.B) {
	data := bytes.Repeat([]byte(strings.Repeat("field|", 20)+"last\n"), 8000)
	cutter := NewCutter(delimited)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		for rest := data; len(rest) > 0; {
			size, _, _ := cutter.Cut(rest, math.MaxInt, true)
			rest = rest[size:]
		}
	}
}
