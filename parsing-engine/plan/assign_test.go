package plan

import (
	"bytes"
	"strings"
	"testing"

	"github.com/vmihailenco/msgpack/v5"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/row"
	"ampsim/internal/types"
	"ampsim/parsing-engine/expr"
)

// overTheWire returns the copy of a plan that an AMP would get.
func overTheWire[P any](t *testing.T, sent *P) (received P) {
	t.Helper()
	encoded, err := msgpack.Marshal(sent)
	if err == nil {
		err = msgpack.Unmarshal(encoded, &received)
	}
	if err != nil {
		t.Fatal(err)
	}
	return received
}

// checkLikeInsert requires that an assignment makes of input the row, or the error, of an INSERT.
func checkLikeInsert(t *testing.T, set Assignment, input row.Row, values string) {
	t.Helper()
	assign, err := set.Compile()
	if err != nil {
		t.Fatal(err)
	}
	got, err := assign(input)
	if want, refusal := bind("INS t " + values); refusal != nil {
		if err == nil || err.Error() != refusal.Error() {
			t.Errorf("%s: got %v, want %v", values, err, refusal)
		}
	} else if err != nil || !bytes.Equal(got, want.(*Insert).Row) {
		t.Errorf("%s: got %v, %v", values, got, err)
	}
}

func TestUpdateMakesTheRowOfAnInsert(t *testing.T) {
	old := mustBind[*Insert](t, "INS t (200, 'x', NULL, 3)").Row
	for set, values := range map[string]string{
		"a = n, n = a / 2":              "(3, 'x', NULL, 100)",
		"b = b || 'long', n = DEFAULT":  "(200, 'xlo', NULL, 7)",
		"d = '2024-02-29', b = DEFAULT": "(200, NULL, DATE '2024-02-29', 3)",
		"n = NULL":                      "(200, 'x', NULL, NULL)",
		"n = a":                         "(200, 'x', NULL, 200)",
		"n = n - 3":                     "(200, 'x', NULL, 0)",
		"a = d":                         "(NULL, 'x', NULL, 3)",
		"a = b":                         "('x', 'x', NULL, 3)",
	} {
		checkLikeInsert(t, overTheWire(t, mustBind[*Update](t, "UPD t SET "+set)).Set, old, values)
	}
}

func TestInsertSelectMakesTheRowOfAnInsert(t *testing.T) {
	result := row.AppendNull(row.AppendCell(nil, []byte("12")))
	for columns, values := range map[string]string{
		"(a, d)": "(12, NULL, NULL, 7)", "(a, n)": "(12, NULL, NULL, NULL)", "(b, a)": "(NULL, '12', NULL, 7)",
	} {
		checkLikeInsert(t, mustBind[*InsertSelect](t, "INS t "+columns+" SEL b, NULL FROM t").Set, result, values)
	}
}

func TestOnlyThePrimaryIndexMovesRows(t *testing.T) {
	if u := mustBind[*Update](t, "UPD t SET n = a"); u.Moved != nil || u.Hash != nil {
		t.Errorf("got %+v", u)
	}
	u := mustBind[*Update](t, "UPD t SET b = 'y' WHERE a = 1 AND b = 'x'")
	if u.Moved == nil || u.Hash == nil || *u.Moved.Hash != *u.Hash {
		t.Errorf("got %+v", u)
	}
}

func TestAssignmentLimitsTheRow(t *testing.T) {
	var set Assignment
	long := types.Type{Kind: types.VarChar, Length: types.MaxLength, Latin: true}
	for range row.MaxSize/types.MaxLength + 1 {
		set.Columns, set.Values = append(set.Columns, catalog.Column{Type: long}), append(set.Values, expr.Cell(0, long))
	}
	assign, _ := set.Compile()
	if _, err := assign(row.AppendCell(nil, []byte(strings.Repeat("x", types.MaxLength)))); dberr.CodeOf(err) != dberr.LimitExceeded {
		t.Errorf("got %v", err)
	}
}
