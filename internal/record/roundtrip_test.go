package record

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ampsim/internal/types"
)

// clientSizes is the table of fixed-size client types, written out apart from slotOf.
var clientSizes = []struct {
	t    types.Type
	size int
}{
	{char(7), 7},
	{types.Type{Kind: types.Time}, 8},
	{types.Type{Kind: types.Timestamp, Scale: 3, WithZone: true}, 29},
	{types.Type{Kind: types.Byte, Length: 3}, 3},
	{types.Type{Kind: types.ByteInt}, 1},
	{types.Type{Kind: types.SmallInt}, 2},
	{integer, 4},
	{types.Type{Kind: types.BigInt}, 8},
	{types.Type{Kind: types.Float}, 8},
	{types.Type{Kind: types.Decimal, Precision: 2}, 1},
	{types.Type{Kind: types.Decimal, Precision: 3}, 2},
	{types.Type{Kind: types.Decimal, Precision: 9}, 4},
	{types.Type{Kind: types.Decimal, Precision: 18}, 8},
	{types.Type{Kind: types.Decimal, Precision: 19}, 16},
	{varchar(300), 0},
}

func withCount(s string) string { return string([]byte{byte(len(s)), byte(len(s) >> 8)}) + s }

func drawBytes(t *rapid.T, alphabet string, least, most int) string {
	return string(rapid.SliceOfN(rapid.SampledFrom([]byte(alphabet)), least, most).Draw(t, "bytes"))
}

func drawVarText(t *rapid.T) (l Layout, file string, records [][]string) {
	l = Layout{
		Format:    VarText,
		Fields:    fields(slices.Repeat([]types.Type{varchar(150)}, rapid.IntRange(2, 12).Draw(t, "fields"))...),
		Delimiter: rapid.SampledFrom([]string{"|", "\t", "\x00", "|~"}).Draw(t, "delimiter"),
		Quoting:   rapid.SampledFrom([]Quoting{QuoteNo, QuoteOptional, QuoteYes}).Draw(t, "quoting"),
	}
	for range rapid.IntRange(1, 8).Draw(t, "records") {
		var values, written []string
		for range l.Fields {
			value := drawBytes(t, "ab }\x01\xfc", 0, 150)
			text := value
			if l.Quoting == QuoteYes || l.Quoting == QuoteOptional && rapid.Bool().Draw(t, "quote") {
				value = drawBytes(t, `a"`+l.Delimiter, 0, 20)
				text = `"` + strings.ReplaceAll(value, `"`, `""`) + `"`
			}
			if value == "" {
				value = nullText
			}
			values, written = append(values, value), append(written, text)
		}
		file += strings.Join(written, l.Delimiter) + rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end")
		records = append(records, values)
	}
	return l, strings.TrimRight(file, "\r\n") + rapid.SampledFrom([]string{"", "\n", "\r\n", "\n\n\r\n"}).Draw(t, "tail"), records
}

func drawSlots(t *rapid.T) (l Layout, file string, records [][]string) {
	l = Layout{Format: Format(rapid.IntRange(int(Formatted), int(Text)).Draw(t, "format")), Indicators: rapid.Bool().Draw(t, "indicators")}
	chosen := rapid.SliceOfN(rapid.SampledFrom(clientSizes), 1, 12).Draw(t, "types")
	alphabet := "a \x00\xff"
	for i, c := range chosen {
		l.Fields = append(l.Fields, Field{Name: strings.Repeat("f", i+1), Type: c.t})
		if c.t.Kind == types.Integer {
			alphabet += "\r\n"
		}
	}
	for range rapid.IntRange(0, 8).Draw(t, "records") {
		var values []string
		var body string
		var nulls uint16
		for i, c := range chosen {
			value := drawBytes(t, alphabet, c.size, c.size)
			if c.size == 0 {
				value = drawBytes(t, alphabet, 0, c.t.Length)
				body += withCount(value)
			} else {
				body += value
			}
			if l.Indicators && rapid.Bool().Draw(t, "null") {
				value, nulls = nullText, nulls|0x8000>>i
			}
			values = append(values, value)
		}
		if l.Indicators {
			body = string([]byte{byte(nulls >> 8), byte(nulls)}[:1+len(chosen)/9]) + body
		}
		file += map[Format]string{Formatted: withCount(body) + "\n", Binary: withCount(body), Text: body + "\r\n", Unformatted: body}[l.Format]
		records = append(records, values)
	}
	return l, file, records
}

type failer interface {
	Fatalf(format string, args ...any)
}

// readAll cuts a file that arrives step bytes at a time, and splits its blocks. A flawed record is nil.
func readAll(t failer, l Layout, file []byte, step, maxRecords int) (records [][]string, err error) {
	cutter := NewCutter(l)
	splitter, err := NewSplitter(l)
	if err != nil {
		t.Fatalf("%v", err)
	}
	for done, arrived := 0, 0; ; {
		size, count, err := cutter.Cut(file[done:arrived], maxRecords, arrived == len(file))
		if err != nil || size == 0 && arrived == len(file) {
			return records, err
		}
		if size == 0 {
			arrived = min(arrived+step, len(file))
		}
		before := len(records)
		for block := file[done : done+size]; len(block) > 0; {
			var flaw *Flaw
			var values []string
			if block, flaw = splitter.Split(block); flaw == nil {
				values = splitter.texts()
			}
			records = append(records, values)
		}
		if len(records)-before != count || count > maxRecords || size > BlockSize && count > 1 {
			t.Fatalf("a block of %d bytes and %d records splits into %d", size, count, len(records)-before)
		}
		done += size
	}
}

func TestRoundTripHoweverTheDataArrives(t *testing.T) {
	for name, draw := range map[string]func(*rapid.T) (Layout, string, [][]string){"delimited": drawVarText, "others": drawSlots} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			layout, file, want := draw(t)
			got, err := readAll(t, layout, []byte(file), rapid.IntRange(1, 2000).Draw(t, "step"), rapid.IntRange(1, 9).Draw(t, "most"))
			if err != nil || !slices.EqualFunc(got, want, slices.Equal) {
				t.Fatalf("%q: got %q, %v; want %q", file, got, err, want)
			}
		}))
	}
}

func FuzzArrivalChangesNothing(f *testing.F) {
	layouts := []Layout{
		delimited, formatted, counted, unformatted, fixedText, binaryText,
		twoFields(Layout{Quoting: QuoteOptional, Delimiter: "||", TrimTrailing: true}),
	}
	f.Add([]byte("a|b\r\n\n\"c\"||d\n\r\n"), uint8(0))
	f.Add([]byte("\x04\x00abcd\n\x04\x00ab"), uint8(2))
	f.Add(bytes.Repeat([]byte("abc|d\n"), 30), uint8(70))
	f.Fuzz(func(t *testing.T, file []byte, step uint8) {
		for _, layout := range layouts {
			want, wantErr := readAll(t, layout, file, len(file), BlockSize)
			got, err := readAll(t, layout, file, int(step)+1, 2)
			if (err == nil) != (wantErr == nil) || !slices.EqualFunc(got, want, slices.Equal) {
				t.Fatalf("%s: in pieces %q, %v; whole %q, %v", layout.Format, got, err, want, wantErr)
			}
		}
	})
}
