package expr

import (
	"testing"

	"pgregory.net/rapid"

	"ampsim/internal/row"
	"ampsim/internal/types"
	"ampsim/parsing-engine/syntax"
)

func TestNarrowAgreesWithTheGeneralWay(t *testing.T) {
	exactTypes := rapid.SampledFrom([]types.Type{
		{Kind: types.ByteInt}, {Kind: types.Integer}, {Kind: types.BigInt}, {Kind: types.Decimal, Precision: 4, Scale: 2},
		{Kind: types.Decimal, Precision: 18, Scale: 1}, {Kind: types.Decimal, Precision: 38, Scale: 9},
	})
	rapid.Check(t, func(t *rapid.T) {
		var r row.Row
		var cells []*Expr
		for i := range 2 {
			of := exactTypes.Draw(t, "type")
			v := types.NewDecimal(types.Int128Of(rapid.Int64Range(-of.NarrowMost(), of.NarrowMost()).Draw(t, "value")), of.Scale)
			if rapid.IntRange(0, 9).Draw(t, "null") == 0 {
				v = types.Value{}
			}
			r, cells = types.Append(r, of, v), append(cells, Cell(i, of))
		}
		exprs := []*Expr{Node{Op: opExplicitCast, Type: exactTypes.Draw(t, "cast")}.With(cells[0])}
		for _, op := range []Op{Op(syntax.Add), Op(syntax.Subtract), Op(syntax.Multiply), Op(syntax.Modulo)} {
			result, err := types.ResultType(arithmeticOperators[op], cells[0].Type, cells[1].Type)
			if err != nil {
				t.Fatal(err)
			}
			exprs = append(exprs, Node{Op: op, Type: result}.With(cells...))
		}
		for _, e := range exprs {
			var results [2]string
			var errs [2]error
			for i, compile := range []func(*Program, *Expr) eval{(*Program).compile, (*Program).compileGeneral} {
				p := new(Program)
				evaluate := compile(p, e)
				p.Load(r)
				results[i], errs[i] = string(types.Append(nil, e.Type, evaluate())), p.Err()
			}
			if results[0] != results[1] || (errs[0] == nil) != (errs[1] == nil) {
				t.Fatalf("%s as %v: got %x, %v; want %x, %v", e.Op, e.Type, results[0], errs[0], results[1], errs[1])
			}
		}
	})
}
