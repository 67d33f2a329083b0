package rowhash

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"
	"pgregory.net/rapid"

	"ampsim/internal/catalog"
	"ampsim/internal/row"
	"ampsim/internal/types"
)

var (
	integer = types.Type{Kind: types.Integer}
	money   = types.Type{Kind: types.Decimal, Precision: 15, Scale: 2}
	date    = types.Type{Kind: types.Date}
	char    = types.Type{Kind: types.Char, Length: 25}
	text    = types.Type{Kind: types.VarChar, Length: 300}
)

func tableOf(columns []types.Type, unique bool, index ...int) *catalog.Table {
	table := &catalog.Table{PrimaryIndex: index, Unique: unique}
	for _, t := range columns {
		table.Columns = append(table.Columns, catalog.Column{Type: t})
	}
	return table
}

// encode reads a question mark as NULL.
func encode(columns []types.Type, fields []string) (r row.Row, values []types.Value) {
	for i, field := range fields {
		var v types.Value
		cast, err := types.NewCast(text, columns[i], types.Rules{})
		if err == nil && field != "?" {
			v, _, err = cast.Apply(types.NewString(field))
		}
		if err != nil {
			panic(err)
		}
		r, values = types.Append(r, columns[i], v), append(values, v)
	}
	return r, values
}

func hashOf(values ...types.Value) catalog.RowHash { return Of(values) }

func TestHashesArePinned(t *testing.T) {
	// The words are spelled out from the package comment, and xxh3 is pinned by its specification.
	long := binary.LittleEndian.AppendUint64(nil, xxh3.HashString("\x09TERADATA"))
	for words, got := range map[string]catalog.RowHash{
		"\x00\x00\x00\x00\x00\x00\x00\x00":                                 hashOf(types.Value{}),
		"\x02\x01\x00\x00\x00\x00\x00\x00\x03\x00\x01\x00\x00\x00\x00\x00": hashOf(types.NewInt(1), types.NewInt(256)),
		"\x04\x01\x00\x0f\x00\x00\x00\x00":                                 hashOf(types.NewFloat(1.5)),
		string(long):                                                       hashOf(types.NewString("Teradata ")),
	} {
		if want := catalog.RowHash(xxh3.HashString(words) >> 32); got != want {
			t.Errorf("%q hashes to %08X, want %08X", words, got, want)
		}
	}
	columns := []types.Type{integer, text, date}
	r, _ := encode(columns, []string{"1", "ab", "?"})
	want := uint64(hashOf(types.NewInt(1)))<<32 | xxh3.HashString("\x02\x01\x03AB")>>32
	if got := NewKeyer(tableOf(columns, false, 0)).Key(r); got != want {
		t.Errorf("the key is %016X, want %016X", got, want)
	}
}

func TestEqualValuesHashEqual(t *testing.T) {
	for _, values := range [][]types.Value{
		{types.NewInt(1), types.NewDecimal(types.Int128Of(100), 2), types.NewFloat(1)},
		{types.NewInt(-5000), types.NewDecimal(types.Int128Of(-5), -3), types.NewFloat(-5e3)},
		{types.NewDecimal(types.Int128Of(100), 3), types.NewFloat(0.1)},
		{types.NewString("aé"), types.NewString("AÉ  ")},
		{types.NewBytes([]byte{1}), types.NewBytes([]byte{1, 0})},
	} {
		for _, v := range values {
			if types.Compare(v, values[0], false) != 0 || hashOf(v) != hashOf(values[0]) {
				t.Errorf("%v differs from %v", v, values[0])
			}
		}
	}
}

func TestKeyerFollowsCompare(t *testing.T) {
	long := strings.Repeat("x", 260)
	words := []string{"?", "", " ", "a", "A ", "i", "ı", "é", "É", "{`@[", "[@`{", "az-quick-AZ", "AZ-QUICK-az ", long, strings.ToUpper(long) + " "}
	specific := text
	specific.CaseSpecific = true
	samples := map[types.Type][]string{
		integer: {"?", "0", "65", "97"}, money: {"?", "1", "1.5"}, date: {"?", "2024-01-01"},
		{Kind: types.BigInt}: {"1", "-9223372036854775808"}, {Kind: types.Float}: {"0", "-0", "0.1"},
		{Kind: types.Time, WithZone: true}: {"01:00:00+01:00", "00:00:00", "01:00:00"},
		char:                               words, text: words, specific: words,
	}
	kinds := []types.Type{text, char, specific, integer, money, date, {Kind: types.BigInt}, {Kind: types.Float}, {Kind: types.Time, WithZone: true}}
	rapid.Check(t, func(t *rapid.T) {
		columns := rapid.SliceOfN(rapid.SampledFrom(kinds), 1, 5).Draw(t, "columns")
		index := rapid.SliceOfNDistinct(rapid.IntRange(0, len(columns)-1), 1, -1, rapid.ID).Draw(t, "index")
		unique := rapid.Bool().Draw(t, "unique")
		keyer := NewKeyer(tableOf(columns, unique, index...))
		fields := make([]string, len(columns))
		for i, column := range columns {
			fields[i] = rapid.SampledFrom(samples[column]).Draw(t, "field")
		}
		a, aValues := encode(columns, fields)
		if fields[len(fields)-1] == "?" {
			a = a[:len(a)-1]
		}
		var indexValues []types.Value
		for _, column := range index {
			indexValues = append(indexValues, aValues[column])
		}
		if got := catalog.RowHash(keyer.Key(a) >> 32); got != hashOf(indexValues...) {
			t.Fatalf("the key starts with %08X, not the row hash", got)
		}
		changed := rapid.IntRange(0, len(columns)-1).Draw(t, "changed")
		for _, fields[changed] = range samples[columns[changed]] {
			b, bValues := encode(columns, fields)
			sameRow := types.Compare(aValues[changed], bValues[changed], columns[changed].CaseSpecific) == 0
			sameKey := sameRow || !slices.Contains(index, changed)
			if keyer.SameRow(a, b) != sameRow || keyer.SameKey(a, b) != sameKey {
				t.Fatalf("%q: want same row %v, same key %v", fields, sameRow, sameKey)
			}
			if together := keyer.Key(a) == keyer.Key(b); unique && sameKey && !together || !unique && together != sameRow {
				t.Fatalf("%q: equal keys %v, same row %v", fields, together, sameRow)
			}
		}
	})
}

func lineitem() ([]types.Type, row.Row) {
	columns := []types.Type{integer, integer, integer, integer, money, money, money, money, char, char, date, date, date, char, char, text}
	r, _ := encode(columns, strings.Split("5999971|155190|7706|1|17|21168.23|0.04|0.02|N|O|1996-03-13|1996-02-12|1996-03-22|DELIVER IN PERSON|TRUCK|carefully final deposits above the", "|"))
	return columns, r
}

func TestKeyDoesNotAllocate(t *testing.T) {
	columns, r := lineitem()
	keyer := NewKeyer(tableOf(columns, false, 0, 5, 15))
	if n := testing.AllocsPerRun(10, func() { keyer.Key(r) }); n != 0 {
		t.Errorf("Key allocates %v times", n)
	}
}

func BenchmarkKey(b *testing.B) {
	columns, r := lineitem()
	for name, table := range map[string]*catalog.Table{
		"two integers": tableOf(columns, true, 0, 3), "text": tableOf(columns, true, 13), "whole row": tableOf(columns, false, 0),
	} {
		b.Run(name, func(b *testing.B) {
			keyer := NewKeyer(table)
			for b.Loop() {
				keyer.Key(r)
			}
		})
	}
}
