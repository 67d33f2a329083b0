package convert

import (
	"slices"
	"strings"
	"testing"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/record"
	"ampsim/internal/row"
	"ampsim/internal/types"
)

var (
	integer   = types.Type{Kind: types.Integer}
	date      = types.Type{Kind: types.Date}
	number    = types.Type{Kind: types.Number, Floating: true}
	float     = types.Type{Kind: types.Float}
	timestamp = types.Type{Kind: types.Timestamp, Scale: 2}
	anyText   = varchar(100)
)

func varchar(n int) types.Type    { return types.Type{Kind: types.VarChar, Length: n} }
func char(n int) types.Type       { return types.Type{Kind: types.Char, Length: n} }
func decimal(p, s int) types.Type { return types.Type{Kind: types.Decimal, Precision: p, Scale: s} }

// job loads field fa into column a, fb into b, and so on.
type job struct {
	table   catalog.Table
	layout  record.Layout
	targets []record.Target
	rules   types.Rules
	check   func(row.Row) (string, error)
}

// newJob takes the type of each field, followed by that of its column.
func newJob(format record.Format, pairs ...types.Type) *job {
	j := &job{layout: record.Layout{Format: format}}
	for pair := range slices.Chunk(pairs, 2) {
		name := string(rune('a' + len(j.targets)))
		j.targets = append(j.targets, record.Target{Field: len(j.targets)})
		j.layout.Fields = append(j.layout.Fields, record.Field{Name: "f" + name, Type: pair[0]})
		j.table.Columns = append(j.table.Columns, catalog.Column{Name: name, Type: pair[1]})
	}
	return j
}

func delimited(columns ...types.Type) *job {
	var pairs []types.Type
	for _, t := range columns {
		pairs = append(pairs, anyText, t)
	}
	return newJob(record.VarText, pairs...)
}

func unformatted(field, column types.Type) *job { return newJob(record.Unformatted, field, column) }

func (j *job) with(change func(*job)) *job {
	change(j)
	return j
}

func (j *job) in(charset record.Charset) *job {
	j.layout.Charset = charset
	return j
}

func (j *job) to(target record.Target) *job {
	j.targets[0] = target
	return j
}

func ansiDate(j *job) { j.layout.ANSIDate, j.rules.ANSIDate = true, true }
func notNull(j *job)  { j.table.Columns[0].NotNull = true }

func (j *job) compile(t testing.TB) *Converter {
	t.Helper()
	c, err := New(&j.table, j.layout, j.targets, j.rules, j.check)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// show joins a row's values with commas, and writes NULL as a question mark.
func (j *job) show(r row.Row) string {
	var cells []string
	for _, column := range j.table.Columns {
		var payload []byte
		if payload, r = r.Cut(); payload == nil {
			cells = append(cells, "?")
		} else {
			cells = append(cells, string(types.AppendPlain(nil, column.Type, types.Decode(column.Type, payload))))
		}
	}
	return strings.Join(cells, ",") + string(r)
}

func TestRows(t *testing.T) {
	dayFirst := types.Type{Kind: types.Date, Format: "DD/MM/YYYY"}
	for _, c := range []struct {
		job          *job
		record, want string
	}{
		{delimited(integer, decimal(5, 2), date, varchar(3)), " 12 |.025|2024-02-29|abcd\r\n", "12,0.02,2024-02-29,abc"},
		{delimited(integer, integer), "| ", "?,0"},
		{delimited(varchar(2)).in(record.Latin9), "\xa4\xe9", "€é"},
		{delimited(varchar(2)).in(record.ASCII), "ab", "ab"},
		{delimited(dayFirst), "01/02/2024", "2024-02-01"},
		{delimited(dayFirst).with(ansiDate), "2024-01-02", "2024-01-02"},
		{delimited(dayFirst).to(record.Target{Format: "MM/DD/YYYY"}), "01/02/2024", "2024-01-02"},
		{delimited(date).to(record.Target{Via: &dayFirst}), "01/02/2024", "2024-02-01"},
		{delimited(integer).to(record.Target{Via: &date, Format: "YYYYMMDD"}), "20240201", "1240201"},
		{delimited(decimal(5, 2)).to(record.Target{Via: &integer}), "1.75", "1.00"},
		{delimited(anyText, anyText).to(record.Target{Field: record.NoField, Constant: row.AppendCell(nil, []byte("k"))}), "a|b", "k,b"},
		{delimited(anyText, anyText).to(record.Target{Field: record.NoField}), "\xff|b", "?,b"},
		{delimited(anyText, integer).to(record.Target{Field: 1}), "a|07", "07,7"},
		{newJob(record.Text, char(5), anyText, char(3), integer), " ab   42\n", " ab,42"},
		{unformatted(types.Type{Kind: types.ByteInt}, integer), "\xfe", "-2"},
		{unformatted(types.Type{Kind: types.BigInt}, number), "\x00\x00\x00\x00\x01\x00\x00\x00", "4294967296"},
		{unformatted(decimal(4, 2), decimal(9, 3)), "\x6a\xff", "-1.500"},
		{unformatted(decimal(38, 0), number), "\x00\x00\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00", "18446744073709551616"},
		{unformatted(float, decimal(3, 1)), "\x00\x00\x00\x00\x00\x00\xf8\x3f", "1.5"},
		{unformatted(number, number), "\x00", "0"},
		{unformatted(number, number), "\x03\x01\x00\xf1", "-1.5"},
		{unformatted(date, date), "\xff\x1f\x0f\x00", "1999-12-31"},
		{unformatted(date, date), "\x00\x00\x00\x00", "?"},
		{unformatted(date, dayFirst).with(ansiDate), "2024-01-02", "2024-01-02"},
		{unformatted(timestamp, timestamp), "2024-01-02 03:04:05.06", "2024-01-02 03:04:05.06"},
		{unformatted(timestamp, date), "2024-01-02 03:04:05.06", "2024-01-02"},
		{unformatted(types.Type{Kind: types.Byte, Length: 2}, types.Type{Kind: types.VarByte, Length: 4}).in(record.ASCII), "\x99\x00", "9900"},
	} {
		out, rest, rej := c.job.compile(t).Next(row.Row("kept"), []byte(c.record))
		if rej != nil {
			t.Errorf("%q: rejected: %s", c.record, rej.Reason)
		} else if got := c.job.show(out[4:]); got != c.want || len(rest) > 0 || string(out[:4]) != "kept" {
			t.Errorf("%q: got %q and %q left, want %q", c.record, got, rest, c.want)
		}
	}
}

func failCheck(column string) func(*job) {
	return func(j *job) {
		j.check = func(r row.Row) (string, error) {
			return column, dberr.New(dberr.CheckViolation, "Check failed on %s.", j.show(r))
		}
	}
}

func TestRejects(t *testing.T) {
	latin := types.Type{Kind: types.VarChar, Length: 5, Latin: true}
	for _, c := range []struct {
		job                 *job
		record              string
		code                dberr.Code
		field, text, phrase string
	}{
		{delimited(integer, integer), "1|x", 2679, "fb", "x", "Column b is INTEGER"},
		{delimited(integer), "2147483648", 2683, "fa", "2147483648", "overflow"},
		{delimited(date).to(record.Target{Format: "YYYYMMDD"}), "20230229", 2666, "fa", "20230229", "FORMAT 'YYYYMMDD'"},
		{delimited(timestamp), "noon", 6760, "fa", "noon", "timestamp"},
		{delimited(integer, integer).with(notNull), "|1", 2689, "fa", "", "NOT NULL"},
		{delimited(anyText), "caf\xe9", 6706, "fa", "caf\xe9", "0xE9, is not valid in UTF8. Name the file's character set with the -c flag"},
		{delimited(varchar(1)), "a\xff", 6706, "fa", "a\xff", "-c flag"},
		{delimited(integer), "1\xa0", 6706, "fa", "1\xa0", "-c flag"},
		{delimited(anyText).in(record.ASCII), "é", 6706, "fa", "é", "-c UTF8"},
		{delimited(latin), "日本", 6706, "fa", "日本", "UNICODE"},
		{delimited(integer, integer).with(failCheck("B")), "1|02", 5317, "fb", "02", "on 1,2."},
		{delimited(integer).with(failCheck("")), "1", 5317, "", "", "on 1."},
		{delimited(integer, integer), "x\n", dberr.MalformedRecord, "fb", "x", "fb is missing"},
		{newJob(record.Binary, integer, integer), "\x03\x00abc", 2673, "fa", "abc", "3 bytes"},
		{newJob(record.Binary, integer, integer), "\x09\x00abc", dberr.MalformedRecord, "", "\x09\x00abc", "middle"},
		{unformatted(integer, decimal(2, 0)), "\x64\x00\x00\x00", 2683, "fa", "100", "DECIMAL(2,0)"},
		{unformatted(date, date), "\x01\x00\x00\x00", 2666, "fa", "01000000", "date"},
		{unformatted(float, float), "\x00\x00\x00\x00\x00\x00\xf0\x7f", 2683, "fa", "000000000000f07f", "finite"},
		{unformatted(number, number), "\x03\xff\x7f\x01", 2683, "fa", "ff7f01", "NUMBER"},
	} {
		out, rest, rej := c.job.compile(t).Next(row.Row("kept"), []byte(c.record))
		if rej == nil || string(out) != "kept" || len(rest) > 0 {
			t.Errorf("%q: got row %q and %q left", c.record, out, rest)
			continue
		}
		if rej.Code != c.code || rej.Field != c.field || string(rej.Text) != c.text || !strings.Contains(string(rej.Reason), c.phrase) {
			t.Errorf("%q: got %d, %q, %q, %s", c.record, rej.Code, rej.Field, rej.Text, rej.Reason)
		}
		if (len(rej.Parcel) == 0) != (c.code == dberr.MalformedRecord) {
			t.Errorf("%q: the parcel is %q", c.record, rej.Parcel)
		}
	}
}

func TestNewRefuses(t *testing.T) {
	for want, jobs := range map[dberr.Code][]*job{
		dberr.Syntax:         {newJob(record.VarText, integer, integer)},
		dberr.BadFormat:      {delimited(date).to(record.Target{Format: "QQ"})},
		dberr.ByteConversion: {delimited(types.Type{Kind: types.Byte, Length: 1})},
		dberr.MissingValue:   {delimited(integer).with(notNull).to(record.Target{Field: record.NoField})},
		dberr.Internal: {
			delimited(integer).to(record.Target{Field: 1}),
			delimited(integer).to(record.Target{Field: record.NoField, Constant: []byte{9, 1}}),
			delimited(integer).with(func(j *job) { j.targets = nil }),
		},
	} {
		for _, j := range jobs {
			if _, err := New(&j.table, j.layout, j.targets, j.rules, nil); dberr.CodeOf(err) != want {
				t.Errorf("got %v, want %d", err, want)
			}
		}
	}
}

func TestLossesCountAcceptedRowsE2(t *testing.T) {
	c := delimited(varchar(2), integer).compile(t)
	for block := []byte("abc|1\nabc|x\nab | \nabcd|1.5\n"); len(block) > 0; {
		_, block, _ = c.Next(nil, block)
	}
	want := []record.LossCount{
		{Column: 0, Loss: types.StringCut, Count: 2},
		{Column: 1, Loss: types.BlankAsZero, Count: 1},
		{Column: 1, Loss: types.FractionDropped, Count: 1},
	}
	if got := c.TakeLosses(); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if again := c.TakeLosses(); again != nil {
		t.Errorf("got %v a second time", again)
	}
}

func FuzzCorruptBlocks(f *testing.F) {
	jobs := []*job{
		delimited(integer, date, char(3)),
		delimited(anyText, number).in(record.Latin1252).with(func(j *job) { j.layout.Quoting = record.QuoteOptional }),
		newJob(record.Formatted, anyText, float, date, anyText).with(func(j *job) { j.layout.Indicators = true }),
		newJob(record.Binary, number, anyText, float, integer),
		newJob(record.Text, char(2), integer, timestamp, date),
		newJob(record.Text, varchar(4), integer),
		unformatted(number, number),
		unformatted(number, float),
		unformatted(decimal(38, 5), anyText),
	}
	f.Add([]byte("1|2024-01-02|abc\n\"a\"|2\n\n"))
	f.Add([]byte("\x08\x00\x00\x01\x001\xff\x1f\x0f\x00\n\x01"))
	f.Add([]byte("\x12\x00\x00" + strings.Repeat("\x00", 15) + "\x80"))
	f.Fuzz(func(t *testing.T, block []byte) {
		for _, j := range jobs {
			c := j.compile(t)
			for block := block; len(block) > 0; {
				out, rest, rej := c.Next(nil, block)
				if len(rest) >= len(block) || (rej == nil) == (len(out) == 0) {
					t.Fatalf("%s %q: got %q, %v and %q left", j.layout.Format, block, out, rej, rest)
				}
				j.show(out)
				block = rest
			}
		}
	})
}
