package record

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/types"
)

var integer = types.Type{Kind: types.Integer}

func varchar(n int) types.Type { return types.Type{Kind: types.VarChar, Length: n} }
func char(n int) types.Type    { return types.Type{Kind: types.Char, Length: n} }

// fields names its fields f1, f2 and so on.
func fields(all ...types.Type) []Field {
	named := make([]Field, len(all))
	for i, t := range all {
		named[i] = Field{Name: fmt.Sprint("f", i+1), Type: t}
	}
	return named
}

// wantError checks an error's code and a phrase of its text. Code 0 wants no error.
func wantError(t *testing.T, err error, code dberr.Code, phrase string) {
	t.Helper()
	if err == nil && code == 0 {
		return
	}
	if e, ok := errors.AsType[*dberr.Error](err); !ok || e.Code != code || !strings.Contains(e.Error(), phrase) {
		t.Errorf("got %v, want %d with %q", err, code, phrase)
	}
}

func TestValidate(t *testing.T) {
	one := fields(varchar(5))
	for _, c := range []struct {
		layout Layout
		code   dberr.Code
		phrase string
	}{
		{Layout{Format: VarText, Fields: one}, 0, ""},
		{Layout{Format: Text, Fields: one, Indicators: true}, 0, ""},
		{Layout{}, dberr.Syntax, "no fields"},
		{Layout{Format: 9, Fields: one}, dberr.NotSupported, "format number 9"},
		{Layout{Charset: 9, Fields: one}, dberr.NotSupported, "set number 9"},
		{Layout{Fields: make([]Field, MaxFields+1)}, dberr.LimitExceeded, "2550"},
		{Layout{Fields: []Field{{Name: "a", Type: integer}, {Name: "A", Type: integer}}}, dberr.Syntax, "A is defined twice"},
		{Layout{Fields: fields(types.Type{})}, dberr.Syntax, "no data type"},
		{Layout{Fields: fields(char(0))}, dberr.Syntax, "f1: The length"},
		{Layout{Fields: fields(varchar(64001))}, dberr.Syntax, "64000"},
		{Layout{Fields: fields(types.Type{Kind: types.Decimal, Precision: 39})}, dberr.Syntax, "precision"},
		{Layout{Fields: fields(types.Type{Kind: types.Decimal, Precision: 3, Scale: 4})}, dberr.Syntax, "scale"},
		{Layout{Format: VarText, Fields: fields(varchar(5), integer)}, dberr.Syntax, "f2 is INTEGER"},
		{Layout{Format: VarText, Fields: one, Indicators: true}, dberr.Syntax, "INDICATORS"},
		{Layout{Format: VarText, Fields: one, Delimiter: "\n"}, dberr.Syntax, "line end"},
		{Layout{Format: VarText, Fields: one, Delimiter: "12345678901"}, dberr.LimitExceeded, "10 characters"},
		{Layout{Format: VarText, Fields: one, Delimiter: `"`, Quoting: QuoteYes}, dberr.Syntax, "cannot be told"},
		{Layout{Format: VarText, Fields: one, TrimChar: "ab"}, dberr.Syntax, "one character"},
		{Layout{Fields: []Field{{Name: "n", Type: integer, NullIf: new("none")}}}, dberr.Syntax, "NULLIF of field n"},
	} {
		wantError(t, c.layout.Validate(), c.code, c.phrase)
	}
}

func TestFieldsOfCountsBytes(t *testing.T) {
	table := &catalog.Table{Columns: []catalog.Column{{Name: "f1", Type: integer}, {Name: "f2", Type: char(4)}, {Name: "f3", Type: varchar(32000)}}}
	for charset, want := range map[Charset][]Field{
		UTF8:   fields(integer, char(12), varchar(64000)),
		Latin1: fields(integer, char(4), varchar(32000)),
	} {
		if got := FieldsOf(table, Layout{Charset: charset}); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", charset, got, want)
		}
	}
}

func TestCharsets(t *testing.T) {
	for _, c := range []struct {
		name, text, want string
		bad              int
	}{
		{"utf8", "é\ufffd", "é\ufffd", -1},
		{"UTF8", "é\xe9", "", 2},
		{"ascii", "abc", "abc", -1},
		{"ASCII", "aé", "", 1},
		{"latin1_0a", "\xe9\xa4", "é¤", -1},
		{"LATIN9_0A", "\xe9\xa4", "é€", -1},
		{"LATIN1252_0A", "\x80", "€", -1},
		{"LATIN1252_0A", "a\x81", "", 1},
	} {
		charset, err := ParseCharset(c.name)
		if err != nil || !strings.EqualFold(charset.String(), c.name) {
			t.Fatalf("%s: got %s, %v", c.name, charset, err)
		}
		if got, bad := charset.Decode([]byte(c.text), new([]byte)); string(got) != c.want || bad != c.bad {
			t.Errorf("%s %q: got %q, %d", c.name, c.text, got, bad)
		}
	}
	_, err := ParseCharset("KANJISJIS_0S")
	wantError(t, err, dberr.NotSupported, "KANJISJIS_0S")
}
