package types

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestExpressAgreesWithTheGeneralWay(t *testing.T) {
	columnTypes := rapid.SampledFrom([]Type{
		{Kind: ByteInt}, {Kind: Integer}, {Kind: Decimal, Precision: 4, Scale: 2}, {Kind: Decimal, Precision: 15, Scale: 1},
		{Kind: Decimal, Precision: 38, Scale: 7}, {Kind: Date}, {Kind: Char, Length: 3}, {Kind: VarChar, Length: 300},
	})
	texts := rapid.OneOf(
		rapid.StringMatching(`[0-9]{0,9}`), rapid.StringMatching(`[0-9]{0,6}\.[0-9]{1,2}`), rapid.StringMatching(`\.[0-9]{7}`),
		rapid.StringMatching(`[0-9./: -]{1,9}`), rapid.StringMatching(`[12][09][0-9]{2}-[01][0-9]-[0-3][0-9]`),
		rapid.StringMatching(`[a ]{1,4}`), rapid.StringMatching(`x{250,257}`),
	)
	converted := 0
	rapid.Check(t, func(t *rapid.T) {
		record := []byte("9")
		var fields []Span
		for range 8 {
			text := texts.Draw(t, "text")
			fields = append(fields, Span{int32(len(record)), int32(len(record) + len(text))})
			record = append(append(record, text...), '7')
		}
		record = append(record, make([]byte, overrun)...)[:len(record)]
		for field, at := range fields {
			to := columnTypes.Draw(t, "type")
			cast, err := NewCast(Type{Kind: VarChar, Length: 300}, to, Rules{})
			if err != nil {
				t.Fatal(err)
			}
			// One field may feed several columns.
			got, next := Express{}.Add(cast, field, true).Add(cast, field, true).Append([]byte{0}, record, fields, true, 0)
			cell, loss, err := cast.appendGeneral(nil, record[at.Start:at.End])
			if converted += next; next > 0 && (err != nil || loss != NoLoss) || !bytes.Equal(got[1:], bytes.Repeat(cell, next)) {
				t.Fatalf("%q as %v: got %x, want %x, %v, %v", record[at.Start:at.End], to, got, cell, loss, err)
			}
		}
	})
	if converted == 0 {
		t.Fatal("the express converted nothing")
	}
}

func TestExpressKnowsEveryDay(t *testing.T) {
	cast, err := NewCast(Type{Kind: VarChar, Length: 10}, Type{Kind: Date}, Rules{ANSIDate: true})
	if err != nil {
		t.Fatal(err)
	}
	express := Express{}.Add(cast, 0, true)
	for i := range 202 * 14 * 33 {
		year := 1899 + i/(14*33)
		text := fmt.Appendf(make([]byte, 0, 32), "%d-%02d-%02d", year, i/33%14, i%33)
		var want []byte
		if day, err := time.Parse(time.DateOnly, string(text)); err == nil && year >= 1900 && year <= 2099 {
			want = appendIntCell(nil, day.Unix()/(24*60*60))
		}
		if got, _ := express.Append(nil, text, []Span{{0, 10}}, true, 0); !bytes.Equal(got, want) {
			t.Fatalf("%s: got %x, want %x", text, got, want)
		}
	}
}
