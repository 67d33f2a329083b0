package types

import (
	"testing"
	"unicode/utf8"

	"ampsim/internal/dberr"
)

func TestFormatOutput(t *testing.T) {
	money := decimal(12, 3)
	for _, c := range []struct {
		t          Type
		text, want string
	}{
		{byteInt, "-128", "-128"},
		{smallInt, "0", "     0"},
		{decimal(5, 2), "-0.5", "   -.50"},
		{decimal(5, 0), "12", "    12."},
		{decimal(2, 2), "-0.25", "-.25"},
		{float, "-1500", "-1.50000000000000E 003"},
		{float, "0", " 0.00000000000000E 000"},
		{number, "-0.50", "-.5"},
		{number, "1e3", "1000"},
		{number, "1e-100", " 1.0000000000000000000000000000000000000E-100"},
		{money.as("$$9.99"), ".069", " $0.07"},
		{money.as("$$,$$9.99"), "995", "  $995.00"},
		{money.as("$$9.99"), "1095", "******"},
		{money.as("zz,zz9.99-"), "-1095", " 1,095.00-"},
		{money.as("+ZZ9"), "5", "+  5"},
		{money.as("ZZZ.ZZ"), "0", "      "},
		{money.as("ZZZ.ZZ"), ".07", "   .07"},
		{money.as("999V99"), "128.457", "12846"},
		{money.as("9.99E99"), "9996", "1.00E04"},
		{money.as("999-9999"), "8278777", "827-8777"},
		{money.as("9(5)S"), "-1095", "0109N"},
		{money.as("Z9.9%"), "7.25", " 7.2%"},
		{money.as("G-(8)9D9(2)"), "-1234567", " -1,234,567.00"},
		{date.as("E3,BM4BDD,BYYYY"), "1985-09-12", "Thu, September 12, 1985"},
		{date.as("yyddd"), "1985-09-12", "85255"},
		{date.as("9999-99-99"), "1985-09-12", "1985-09-12"},
		{clock(3).as("HH:MI:SSDS(2)BT"), "00:20:53.649", "12:20:53.64 AM"},
		{clock(0).as("HHhMImSSs"), "13:20:53", "13h20m53s"},
		{char(5).as("X(3)"), "héllo", "hél"},
		{varChar(5), "a", "a    "},
	} {
		if got := must(NewFormatter(c.t, Rules{})).Append(nil, read(c.t, c.text)); string(got) != c.want {
			t.Errorf("%s as %s %q = %q, want %q", c.text, c.t, c.t.Format, got, c.want)
		}
	}
}

func TestValidate(t *testing.T) {
	for want, all := range map[dberr.Code][]Type{
		0:                  {decimal(38, 38), number, {Kind: Number, Scale: 2}, varChar(32000), {Kind: Char, Length: 64000, Latin: true}},
		dberr.Syntax:       {decimal(39, 0), decimal(0, 0), decimal(5, 6), char(0), varChar(32001), timestamp(7)},
		dberr.NotSupported: {integer.as("L999")},
		dberr.BadFormat: {
			date.as("HH:MI"), clock(0).as("YYYY"), date.as("X(10)"), integer.as("YYYY"), integer.as("9(39)"), integer.as("9.9.9"),
			integer.as("-9-"), integer.as("9Z"), integer.as("9("), char(1).as("999"), char(1).as("X(99999999999)"),
		},
	} {
		for _, typ := range all {
			if err := typ.Validate(); dberr.CodeOf(err) != want {
				t.Errorf("%s %q: %v, want %d", typ, typ.Format, err, want)
			}
		}
	}
}

// FuzzFormat checks that no phrase or text panics, and that output keeps to its stated width.
func FuzzFormat(f *testing.F) {
	for _, phrase := range []string{"$$,$$9.99-", "G-(I)D9(F)", "9(5)V99S", "-9.9E+99", "E4BM3BDD,Y4", "HH:MI:SS.S(F)TZ", "X(3)"} {
		f.Add(phrase, "12:34:56")
	}
	samples := map[Type]string{
		decimal(9, 3): "-9999.995", integer: "0", float: "1e-300", date: "2024-09-25", char(4): "é",
		clock(6): "23:59:59.999999", timestamp(2).zoned(): "0001-01-01 12:00:00-08:00",
	}
	f.Fuzz(func(t *testing.T, phrase, text string) {
		for typ, sample := range samples {
			if typ = typ.as(phrase); typ.Validate() != nil {
				continue
			}
			format := must(NewFormatter(typ, Rules{}))
			shown := format.Append(nil, read(typ, sample))
			if utf8.RuneCount(shown) > format.Width() {
				t.Errorf("%s %q shows %q, wider than %d", typ, phrase, shown, format.Width())
			}
			if cast, err := NewCast(anyText, typ, Rules{}); err == nil {
				_, _, _ = cast.AppendText(nil, shown)
				_, _, _ = cast.AppendText(nil, []byte(text))
			}
		}
	})
}
