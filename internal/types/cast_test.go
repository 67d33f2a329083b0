package types

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"

	"ampsim/internal/dberr"
	"ampsim/internal/row"
)

func TestTextToType(t *testing.T) {
	latin := Type{Kind: VarChar, Length: 5, Latin: true}
	for to, cases := range map[Type]map[string]string{
		integer: {
			" 42 ": "42", "": "0 (blank read as zero)", "  ": "0 (blank read as zero)", "$1,234": "1234",
			"-$5": "-5", "$-5": "-5", "12-": "-12", "+7": "7", "1.5E2": "150", "-9.99": "-9 (fraction dropped)",
			"-2147483648": "-2147483648", "2147483648": "error 2616", "1E99999999999999999999": "error 2616",
			"1 2": "error 2620", "12a": "error 2620", "-1-": "error 2620", "-": "error 2620", ".": "error 2620",
			"1E": "error 2620", "1.2.3": "error 2620", "1\r": "error 2620", "1\xff": "error 6706",
		},
		byteInt: {"127": "127", "128": "error 2616", "-128": "-128", "-129": "error 2616"},
		bigInt:  {"-9223372036854775808": "-9223372036854775808", "9223372036854775808": "error 2616"},
		decimal(5, 2): {
			".015": "0.02 (fraction rounded)", ".025": "0.02 (fraction rounded)", "-.0251": "-0.03 (fraction rounded)",
			"1.500": "1.50", "7": "7.00", "999.99": "999.99", "999.995": "error 2616", "1000": "error 2616",
		},
		{Kind: Number, Precision: 5, Scale: 2}: {".025": "0.03 (fraction rounded)"},
		number: {
			"1.2500": "1.25", "12E3": "12000", "1E126": "error 2616", "1E-131": "0 (fraction rounded)",
			"0.999999999999999999999999999999999999999": "1 (fraction rounded)",
		},
		float:                      {"1.5": "1.5", "-0": "0", "1e300": "1E+300", "1e999": "error 2616", "NaN": "error 2620", "1.5E 002": "150"},
		decimal(5, 2).as("999V99"): {"12345": "123.45", "1.5": "1.50"},
		integer.as("9999S"):        {"109N": "-1095", "109{": "1090", "12": "12"},
		integer.as("999-9999"):     {"827-8777": "8278777"},
		char(3):                    {"ab": "ab", "abcd": "abc (string cut to fit)", "abc  ": "abc", "éèêë": "éèê (string cut to fit)"},
		varChar(3):                 {"a  ": "a  ", "": "", "a\xc3": "error 6706", "日本語": "日本語"},
		latin:                      {"é€": "é€", "日": "error 6706"},
		{Kind: VarChar, Length: 5, Uppercase: true}: {"aé": "AÉ"},
		date: {
			"2024-02-29": "2024-02-29", "24/03/01": "1924-03-01", "  2024.03.01  ": "2024-03-01", "2023-02-29": "error 2665",
			"2024-3-01": "error 2665", "": "error 2665", "0000-01-01": "error 2665", "2024-01-01x": "error 2665",
		},
		date.as("mm/dd/yyyy"):         {"12-31-1999": "1999-12-31", "12/31/99": "error 2665", "1999-12-31": "error 2665"},
		date.as("YYYYMMDD"):           {"20240131": "2024-01-31"},
		date.as("YYMMDD"):             {"240131": "1924-01-31"},
		date.as("DDBMMMBYY"):          {"05 APR 2001": "2001-04-05", "05 Abr 01": "error 2665"},
		date.as("YYYYDDD"):            {"2024366": "2024-12-31", "2023366": "error 2665", "2023000": "error 2665"},
		date.as("E4,BM4BDD,BY4"):      {"Thursday, September 12, 1985": "1985-09-12", "Friday, September 12, 1985": "error 2665"},
		clock(2):                      {"23:59:59.5": "23:59:59.50", "24:00:00": "error 6758", "01:02:03.456": "error 6758"},
		clock(0).as("HH:MIBT"):        {"12:30 am": "00:30:00", "01:30 PM": "13:30:00", "13:30 PM": "error 6758"},
		clock(0).zoned():              {"01:00:00+05:30": "01:00:00+05:30", "01:00:00": "01:00:00+00:00", "01:00:00+15:00": "error 6758"},
		timestamp(0):                  {"2024-01-01 00:30:00+01:00": "2023-12-31 23:30:00", "2024-01-01 00:00:00.1": "error 6760"},
		timestamp(6):                  {"1969-12-31 23:59:59.25": "1969-12-31 23:59:59.250000", "2024-01-01T00:00:00": "error 6760"},
		timestamp(3).zoned():          {"2024-01-01 00:30:00.123-08:00": "2024-01-01 00:30:00.123-08:00"},
		timestamp(0).as("DD/MM/YYYY"): {"02/01/2024": "2024-01-02 00:00:00"},
	} {
		cast := must(NewCast(anyText, to, Rules{}))
		for text, want := range cases {
			r, loss, err := cast.AppendText(nil, []byte(text))
			payload, _ := r.Cut()
			if got := outcome(to, Decode(to, payload), loss, err); got != want {
				t.Errorf("%q as %s %s = %q, want %q", text, to, to.Format, got, want)
			}
		}
	}
}

func TestRulesChangeDates(t *testing.T) {
	for _, c := range []struct {
		rules      Rules
		text, want string
	}{
		{Rules{CenturyBreak: 30}, "29/01/02", "2029-01-02"},
		{Rules{CenturyBreak: 30}, "30/01/02", "1930-01-02"},
		{Rules{ANSIDate: true}, "29/01/02", "error 2665"},
	} {
		v, loss, err := must(NewCast(anyText, date, c.rules)).Apply(NewString(c.text))
		if got := outcome(date, v, loss, err); got != c.want {
			t.Errorf("%q under %+v = %q, want %q", c.text, c.rules, got, c.want)
		}
	}
}

func TestTypeToType(t *testing.T) {
	for _, c := range []struct {
		from, to   Type
		text, want string
	}{
		{integer, anyText, "-42", "        -42"},
		{integer, char(3), "42", " (string cut to fit)"},
		{integer, anyText.as("999"), "42", "042"},
		{integer.as("999"), anyText.as("X(9)"), "42", "042"},
		{integer, smallInt, "32768", "error 2616"},
		{integer, date, "1240229", "2024-02-29"},
		{integer, date, "-8769", "1899-12-31"},
		{bigInt, date, "9223372036854775807", "error 2665"},
		{date, integer, "1999-12-31", "991231"},
		{date, smallInt, "1999-12-31", "error 2616"},
		{date, anyText, "1999-12-31", "99/12/31"},
		{date, timestamp(0), "1999-12-31", "1999-12-31 00:00:00"},
		{anyText.as("DD-MM-YYYY"), date, "02-01-2024", "2024-01-02"},
		{timestamp(0), date, "1969-12-31 23:00:00", "1969-12-31"},
		{timestamp(0), clock(1), "1969-12-31 23:00:00", "23:00:00.0"},
		{float, integer, "2.9", "2 (fraction dropped)"},
		{float, decimal(3, 1), "0.25", "0.2 (fraction rounded)"},
		{float, decimal(38, 0), "1e300", "error 2616"},
		{decimal(3, 1), float, "0.1", "0.1"},
		{char(4), varChar(3), "a", "a  "},
	} {
		v, loss, err := must(NewCast(c.from, c.to, Rules{})).Apply(read(c.from, c.text))
		if got := outcome(c.to, v, loss, err); got != c.want {
			t.Errorf("%s %q as %s = %q, want %q", c.from, c.text, c.to, got, c.want)
		}
	}
	if v, _, _ := must(NewExplicitCast(integer, char(4), Rules{})).Apply(NewInt(-42)); string(v.Bytes()) != "-42 " {
		t.Errorf("CAST(-42 AS CHAR(4)) = %q", v.Bytes())
	}
}

func TestBytesAreCutAndPadded(t *testing.T) {
	to := Type{Kind: Byte, Length: 2}
	cast := must(NewCast(Type{Kind: VarByte, Length: 9}, to, Rules{}))
	for text, want := range map[string]string{"\xab": "AB00", "\xff\x02\x00": "FF02", "\x01\x02\x03": "0102 (string cut to fit)"} {
		r, loss, err := cast.AppendText(nil, []byte(text))
		if got := outcome(to, Decode(to, r[1:]), loss, err); got != want {
			t.Errorf("%q = %q, want %q", text, got, want)
		}
	}
}

func TestRefusedCasts(t *testing.T) {
	for pair, want := range map[[2]Type]dberr.Code{
		{anyText, {Kind: Byte, Length: 1}}: dberr.ByteConversion,
		{date, clock(0)}:                   dberr.InvalidOperation,
		{timestamp(0), integer}:            dberr.InvalidOperation,
		{timestamp(6), timestamp(0)}:       dberr.DateTimeOverflow,
		{clock(0), timestamp(0)}:           dberr.NotSupported,
		{anyText, date.as("MMDD")}:         dberr.NotSupported,
		{anyText, date.as("QQ")}:           dberr.BadFormat,
	} {
		if _, err := NewCast(pair[0], pair[1], Rules{}); dberr.CodeOf(err) != want {
			t.Errorf("%s to %s: %v, want %d", pair[0], pair[1], err, want)
		}
	}
}

func TestShortcutsEqualTheGeneralPath(t *testing.T) {
	numbers := rapid.StringMatching(`-?[0-9]{0,7}(\.[0-9]{2})?|-?[0-9]{0,20}(\.[0-9]{0,8})?`)
	moments := rapid.StringMatching(`[0-9]{4}-(0[0-9]|1[0-3])-[0-3][0-9]( [0-2][0-9]:[0-6][0-9]:[0-6][0-9](\.[0-9]{0,7})?)?`)
	strs := rapid.StringMatching(`[a é]{0,20}`)
	for to, texts := range map[Type]*rapid.Generator[string]{
		byteInt: numbers, integer: numbers, bigInt: numbers, float: numbers, integer.as("99-99S"): numbers,
		decimal(6, 2): numbers, decimal(7, 7): numbers, decimal(38, 2): numbers, decimal(38, 30): numbers,
		date: moments, date.as("YYYY.MM.DD"): moments, date.as("YYYY-DD-MM"): moments,
		timestamp(0): moments, timestamp(6): moments, timestamp(3).as("YYYY-MM-DDBHH:MI:SS"): moments,
		date.as("DD/MM/YYYY"): rapid.StringMatching(`[0-3][0-9]/0[0-9]/[0-9]{4,5}`),
		{Kind: Char, Length: 10, Uppercase: true, Latin: true}: strs, char(10): strs, varChar(10): strs,
	} {
		cast := must(NewCast(anyText, to, Rules{}))
		rapid.Check(t, func(t *rapid.T) {
			text := []byte(texts.Draw(t, "text"))
			agree := func() {
				got, gotLoss, gotErr := cast.AppendText(row.Row{0}, text)
				want, wantLoss, wantErr := cast.appendGeneral(row.Row{0}, text)
				if !bytes.Equal(got, want) || gotLoss != wantLoss || dberr.CodeOf(gotErr) != dberr.CodeOf(wantErr) {
					t.Fatalf("%q as %s: %x %v %v, want %x %v %v", text, to, got, gotLoss, gotErr, want, wantLoss, wantErr)
				}
			}
			agree()
			for i, own := range text {
				for _, text[i] = range []byte(" -./:0\x00\xb0\xff") {
					agree()
				}
				text[i] = own
			}
		})
	}
}

func TestCalendarAgreesWithTime(t *testing.T) {
	for year := 1; year <= 9999; year++ {
		for _, d := range [][2]int{{1, 1}, {2, 28}, {2, 29}, {3, 1}, {year%12 + 1, 31}, {12, 31}} {
			want := time.Date(year, time.Month(d[0]), d[1], 0, 0, 0, 0, time.UTC)
			v, err := NewDate(year, d[0], d[1])
			if exists := want.Day() == d[1]; exists != (err == nil) ||
				exists && (!v.Time().Equal(want) || must(DateFromInteger(v.IntegerDate())).Days() != v.Days()) {
				t.Fatalf("%d %v = %v, %v", year, d, v.Time(), err)
			}
		}
	}
	if _, err := AddDays(read(date, "9999-12-31"), 1); dberr.CodeOf(err) != dberr.InvalidDate {
		t.Errorf("the day after the last: %v", err)
	}
}

func TestTimestampsAgreeWithTime(t *testing.T) {
	to := timestamp(6).zoned()
	rapid.Check(t, func(t *rapid.T) {
		micros := rapid.Int64Range((firstDay+1)*microsPerDay, lastDay*microsPerDay).Draw(t, "micros")
		moment := time.UnixMicro(micros).In(time.FixedZone("", 60*rapid.IntRange(westmostZone, eastmostZone).Draw(t, "zone")))
		text := moment.Format("2006-01-02 15:04:05.000000-07:00")
		cell := Append(nil, to, read(to, text))
		if got := AppendPlain(nil, to, Decode(to, cell[1:])); string(got) != text || !bytes.Equal(cell, Append(nil, to, NewTimestamp(moment))) {
			t.Fatalf("%s came back as %s", text, got)
		}
	})
}

var loadSamples = []struct {
	to   Type
	text string
}{
	{integer, "7"}, {integer, "1234567"}, {bigInt, "-123456789012"}, {decimal(15, 2), "12345.67"}, {float, "12345.67"},
	{date, "1996-03-13"}, {timestamp(6), "1996-03-13 10:11:12.123456"}, {char(1), "N"}, {varChar(44), "carefully final deposits"},
	{varChar(44), "déjà vu"}, {Type{Kind: VarChar, Length: 44, Uppercase: true}, "upper"},
	{date.as("MM/DD/YYYY"), "03/13/1996"}, {integer, "12x"}, {date, "1996-02-30"},
}

func TestAppendTextDoesNotAllocate(t *testing.T) {
	for _, s := range loadSamples {
		cast, r, text := must(NewCast(anyText, s.to, Rules{})), make(row.Row, 0, 64), []byte(s.text)
		if n := testing.AllocsPerRun(10, func() { _, _, _ = cast.AppendText(r, text) }); n != 0 {
			t.Errorf("%q as %s allocates %v times", text, s.to, n)
		}
	}
}

func BenchmarkAppendText(b *testing.B) {
	for _, s := range loadSamples {
		b.Run(fmt.Sprint(s.to.Kind, " ", s.text), func(b *testing.B) {
			cast, r, text := must(NewCast(anyText, s.to, Rules{})), make(row.Row, 0, 64), []byte(s.text)
			for range b.N {
				r, _, _ = cast.AppendText(r[:0], text)
			}
		})
	}
}
