package plan

import (
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/record"
	"ampsim/internal/row"
	"ampsim/internal/types"
	"ampsim/parsing-engine/syntax"
	"reflect"
	"testing"

	"github.com/vmihailenco/msgpack/v5"
)

func bindLoad(sql string) (*Load, error) {
	var layout record.Layout
	for _, name := range []string{"f", "g", "h", "i"} {
		layout.Fields = append(layout.Fields, record.Field{Name: name, Type: types.Type{Kind: types.VarChar, Length: 20}})
	}
	stmt, err := syntax.Parse(sql)
	if err != nil {
		return nil, err
	}
	found, _ := oneTable{}.Find(catalog.Name{Table: "t"}, "db")
	return BindLoad(stmt.(*syntax.Insert), found.Table, layout, session)
}

func TestLoadTargets(t *testing.T) {
	null := record.Target{Field: record.NoField, Constant: row.AppendNull(nil)}
	seven := record.Target{Field: record.NoField, Constant: row.AppendCell(nil, []byte{7})}
	x := record.Target{Field: record.NoField, Constant: row.AppendCell(nil, []byte("x"))}
	for sql, want := range map[string][]record.Target{
		"INS t.*": {{Field: 0}, {Field: 1}, {Field: 2}, {Field: 3}},
		"INS t (d, a) VALUES (:F (FORMAT 'YYYYMMDD'), :i)":    {{Field: 3}, null, {Format: "YYYYMMDD"}, seven},
		"INS t (:g (DATE, FORMAT 'YYYYMMDD'), 'x', NULL, :h)": {{Field: 1, Via: &types.Type{Kind: types.Date, Format: "YYYYMMDD"}}, x, null, {Field: 2}},
	} {
		if load, err := bindLoad(sql); err != nil || !reflect.DeepEqual(load.Targets, want) {
			t.Errorf("%s: got %+v, %v", sql, load, err)
		}
	}
	for sql, want := range map[string]dberr.Code{
		"INS t (a = :z)": dberr.NoSuchColumn, "INS t (a = :f + 1)": dberr.Syntax, "INS t (a = TRIM(:f))": dberr.Syntax,
		"INS t (b = :f)": dberr.MissingValue, "INS t (:f)": dberr.TooFewValues, "INS t (a = :f, d = :g (FORMAT 'QQ'))": dberr.BadFormat,
	} {
		if _, err := bindLoad(sql); dberr.CodeOf(err) != want {
			t.Errorf("%s: got %v, want %d", sql, err, want)
		}
	}
}

func TestLoadChecksSurviveTheWire(t *testing.T) {
	sent, _ := bindLoad("INS t.*")
	encoded, _ := msgpack.Marshal(sent)
	var load Load
	if err := msgpack.Unmarshal(encoded, &load); err != nil || !reflect.DeepEqual(&load, sent) {
		t.Fatalf("got %+v, %v", load, err)
	}
	passes, _ := load.Checks.Compile()
	for want, r := range map[string]row.Row{"": {0, 0, 0, 0}, "b": {0, 3, 'n', 'o'}, "n": {0, 0, 0, 2, 0}} {
		if column, err := passes(r); column != want || (err == nil) != (want == "") {
			t.Errorf("%v: got %q, %v", r, column, err)
		}
	}
}
