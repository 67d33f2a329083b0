package types

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestStoredCells(t *testing.T) {
	for _, c := range []struct {
		t          Type
		text, want string
	}{
		{integer, "0", "0200"},
		{integer, "-128", "0280"},
		{integer, "128", "038000"},
		{decimal(5, 2), "2.56", "030001"},
		{decimal(38, 0), "9223372036854775808", "0a000000000000008000"},
		{number, "1200", "04feff0c"},
		{float, "1", "09000000000000f03f"},
		{char(4), "a ", "0261"},
		{varChar(4), "a ", "036120"},
		{date, "1969-12-31", "02ff"},
		{clock(6).zoned(), "01:00:00.000005+01:00", "043c0005"},
	} {
		cell := Append(nil, c.t, read(c.t, c.text))
		if fmt.Sprintf("%x", cell) != c.want || Compare(Decode(c.t, cell[1:]), read(c.t, c.text), true) != 0 {
			t.Errorf("%s %q is stored as %x, want %s", c.t, c.text, cell, c.want)
		}
	}
}

func TestStringsCompareAsPadded(t *testing.T) {
	texts := rapid.StringMatching(`[ \taAéÉ_]{0,4}`)
	rapid.Check(t, func(t *rapid.T) {
		a, b := texts.Draw(t, "a"), texts.Draw(t, "b")
		x, y := fmt.Sprintf("%-4s", a), fmt.Sprintf("%-4s", b)
		if Compare(NewString(a), NewString(b), true) != strings.Compare(x, y) ||
			Compare(NewString(a), NewString(b), false) != strings.Compare(strings.ToUpper(x), strings.ToUpper(y)) {
			t.Fatalf("%q against %q", a, b)
		}
	})
}

func TestSortKeysAndCanonicalCellsFollowCompare(t *testing.T) {
	for typ, pattern := range map[Type]string{
		varChar(4): `[ \t\x00aAé]{0,4}`, {Kind: VarChar, Length: 4, CaseSpecific: true}: `[ \taA]{0,4}`,
		bigInt: `-?[0-9]{1,18}`, decimal(38, 2): `-?[019]{1,36}\.[05]`,
		number: `-?[019]{1,3}E-?[019]{1,2}`, float: `-?[019]{1,3}E-?[019]{1,2}`,
		date: `19[67][09]-01-0[12]`, clock(0).zoned(): `0[0-2]:00:00[-+]0[0-2]:00`,
	} {
		texts := rapid.StringMatching(pattern)
		rapid.Check(t, func(t *rapid.T) {
			values := []Value{{}}
			for range 4 {
				values = append(values, read(typ, texts.Draw(t, "text")))
			}
			for _, a := range values {
				for _, b := range values {
					want := Compare(a, b, typ.CaseSpecific)
					x, y := AppendSortKey(nil, typ, a), AppendSortKey(nil, typ, b)
					sameCell := bytes.Equal(AppendCanonical(nil, a, typ.CaseSpecific), AppendCanonical(nil, b, typ.CaseSpecific))
					if bytes.Compare(x, y) != want || want != 0 && bytes.HasPrefix(x, y) || sameCell != (want == 0) {
						t.Fatalf("%s: keys %x and %x, order %d, same cell %v", typ, x, y, want, sameCell)
					}
				}
			}
		})
	}
}
