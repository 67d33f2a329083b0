package record

import (
	"slices"
	"strings"
	"testing"

	"ampsim/internal/dberr"
	"ampsim/internal/types"
)

const nullText = "<NULL>"

func (s *Splitter) texts() []string {
	all := make([]string, len(s.spans))
	for i := range all {
		all[i] = nullText
		if value, ok := s.Field(i); ok {
			all[i] = string(value)
		}
	}
	return all
}

func splitOne(t *testing.T, layout Layout, block string) (*Splitter, *Flaw) {
	t.Helper()
	s, err := NewSplitter(layout)
	if err != nil {
		t.Fatal(err)
	}
	rest, flaw := s.Split([]byte(block))
	if len(rest) > 0 {
		t.Errorf("%q: %q is left", block, rest)
	}
	return s, flaw
}

// twoFields is the delimited layout with options.
func twoFields(options Layout) Layout {
	options.Format, options.Fields = VarText, delimited.Fields
	return options
}

func withNullIf(format Format, t types.Type, value string) Layout {
	return Layout{Format: format, Fields: []Field{{Name: "f", Type: t, NullIf: &value}}}
}

func TestSplitL13(t *testing.T) {
	optional := twoFields(Layout{Quoting: QuoteOptional})
	money := types.Type{Kind: types.Decimal, Precision: 4, Scale: 2}
	for _, c := range []struct {
		layout Layout
		record string
		want   []string
	}{
		{delimited, "a|b\r\n", []string{"a", "b"}},
		{delimited, "|", []string{nullText, nullText}},
		{delimited, " |12345|an extra field|\n", []string{" ", "12345"}},
		{delimited, `"a|b"`, []string{`"a`, `b"`}},
		{twoFields(Layout{Delimiter: "~|"}), "a|~~|b", []string{"a|~", "b"}},
		{twoFields(Layout{Delimiter: "§", Charset: Latin1}), "a\xa7b", []string{"a", "b"}},
		{optional, `"a|""b"|c"d`, []string{`a|"b`, `c"d`}},
		{optional, `""|"12345"|"extra`, []string{nullText, "12345"}},
		{twoFields(Layout{Quoting: QuoteYes, OpenQuote: "<", CloseQuote: ">"}), "<<a>>>|", []string{"<a>", nullText}},
		{twoFields(Layout{TrimLeading: true, TrimTrailing: true}), "  a b   |  ", []string{"a b", nullText}},
		{twoFields(Layout{TrimLeading: true, TrimChar: "0"}), "0010|a", []string{"10", "a"}},
		{withNullIf(VarText, varchar(5), "NULL"), "NULL", []string{nullText}},
		{withNullIf(VarText, varchar(5), "NULL"), "NULLS", []string{"NULLS"}},
		{withNullIf(VarText, varchar(5), "x"), "\n", []string{nullText}},
		{withNullIf(Text, char(3), "?"), "?  \n", []string{nullText}},
		{withNullIf(Text, char(3), " "), "   \n", []string{nullText}},
		{withNullIf(Unformatted, integer, "-1"), "\xff\xff\xff\xff", []string{nullText}},
		{withNullIf(Unformatted, integer, "1.5"), "\x01\x00\x00\x00", []string{"\x01\x00\x00\x00"}},
		{withNullIf(Unformatted, money, "1.5"), "\x96\x00", []string{nullText}},
		{withNullIf(Unformatted, types.Type{Kind: types.Date}, "991231"), "\xff\x1f\x0f\x00", []string{nullText}},
		{withNullIf(Unformatted, types.Type{Kind: types.Date}, "1999-12-31"), "\xff\x1f\x0f\x00", []string{nullText}},
		{Layout{Format: Unformatted, Fields: fields(types.Type{Kind: types.Date})}, "\x00\x00\x00\x00", []string{nullText}},
		{Layout{Format: Binary, Indicators: true, Fields: fields(char(1), varchar(2))}, "\x04\x00\x80 \x00\x00", []string{nullText, ""}},
	} {
		s, flaw := splitOne(t, c.layout, c.record)
		if flaw != nil {
			t.Errorf("%q: %v", c.record, flaw.Err)
		} else if got := s.texts(); !slices.Equal(got, c.want) {
			t.Errorf("%q: got %q, want %q", c.record, got, c.want)
		}
	}
}

func TestFlaws(t *testing.T) {
	optional := twoFields(Layout{Quoting: QuoteOptional})
	for _, c := range []struct {
		layout        Layout
		record        string
		code          dberr.Code
		field, phrase string
	}{
		{delimited, "a\n", dberr.MalformedRecord, "f2", "1 of its 2 fields"},
		{delimited, "Smith,Jones\n", dberr.MalformedRecord, "f2", `VARTEXT ","`},
		{delimited, "a\tb\n", dberr.MalformedRecord, "f2", "tabs"},
		{delimited, "\r\n", dberr.MalformedRecord, "f1", "is blank"},
		{delimited, "a|ééé\n", dberr.MalformedRecord, "f2", "6 bytes long"},
		{delimited, strings.Repeat("|", MaxSize+1), dberr.MalformedRecord, "", "limit"},
		{optional, `a|"b`, dberr.MalformedRecord, "f2", "no closing quote"},
		{optional, `"a"b|c`, dberr.MalformedRecord, "f1", "after its closing quote"},
		{twoFields(Layout{Quoting: QuoteYes}), `"a"|b`, dberr.MalformedRecord, "f2", "QUOTE OPTIONAL"},
		{fixedText, "ab\n", dberr.RecordLength, "f2", "end before field f2"},
		{fixedText, "abcd\n", dberr.RecordLength, "f2", "its fields take 3"},
		{fixedText, "\n", dberr.RecordLength, "f1", "is blank"},
		{formatted, "\x03\x00abc\n", dberr.RecordLength, "f1", "3 bytes"},
		{formatted, "\x04\x00abcdXYZ", dberr.MalformedRecord, "", "end-of-record"},
		{Layout{Format: Binary, Fields: fields(varchar(1))}, "\x04\x00\x02\x00ab", dberr.MalformedRecord, "f1", "2 bytes long"},
	} {
		_, flaw := splitOne(t, c.layout, c.record)
		if flaw == nil || flaw.Field != c.field {
			t.Errorf("%.20q: got %v, want a flaw in %q", c.record, flaw, c.field)
			continue
		}
		wantError(t, flaw.Err, c.code, c.phrase)
	}
}

func TestParcel(t *testing.T) {
	for _, c := range []struct {
		layout       Layout
		record, want string
	}{
		{delimited, "ab||extra\n", "\x40\x02\x00ab\x00\x00"},
		{formatted, "\x04\x00abcd\n", "abcd"},
		{fixedText, strings.Repeat("x", BlockSize+9), strings.Repeat("x", BlockSize)},
	} {
		s, _ := splitOne(t, c.layout, c.record)
		if got := s.AppendParcel(nil); string(got) != c.want {
			t.Errorf("%.20q: got %.20q", c.record, got)
		}
	}
}
