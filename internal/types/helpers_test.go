package types

import (
	"fmt"
	"strings"

	"pgregory.net/rapid"

	"ampsim/internal/dberr"
)

var (
	byteInt  = Type{Kind: ByteInt}
	smallInt = Type{Kind: SmallInt}
	integer  = Type{Kind: Integer}
	bigInt   = Type{Kind: BigInt}
	float    = Type{Kind: Float}
	number   = Type{Kind: Number, Floating: true}
	date     = Type{Kind: Date}
	anyText  = varChar(400)
)

func decimal(precision, scale int) Type {
	return Type{Kind: Decimal, Precision: precision, Scale: scale}
}
func char(n int) Type          { return Type{Kind: Char, Length: n} }
func varChar(n int) Type       { return Type{Kind: VarChar, Length: n} }
func clock(scale int) Type     { return Type{Kind: Time, Scale: scale} }
func timestamp(scale int) Type { return Type{Kind: Timestamp, Scale: scale} }

func (t Type) as(format string) Type { t.Format = format; return t }
func (t Type) zoned() Type           { t.WithZone = true; return t }

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// read converts text to a value of t, whatever its FORMAT.
func read(t Type, text string) Value {
	v, _, err := must(NewCast(anyText, t.as(""), Rules{})).Apply(NewString(text))
	return must(v, err)
}

// outcome spells a conversion's result for tables: the value and any loss, or the error number.
func outcome(t Type, v Value, loss Loss, err error) string {
	switch {
	case err != nil:
		return fmt.Sprint("error ", dberr.CodeOf(err))
	case loss != NoLoss:
		return fmt.Sprintf("%s (%s)", AppendPlain(nil, t, v), loss)
	}
	return string(AppendPlain(nil, t, v))
}

// digitsOf favours the digits that make carries and halves.
func digitsOf(t *rapid.T, count int) string {
	return rapid.StringOfN(rapid.RuneFrom([]rune("0959012345678")), count, count, -1).Draw(t, "digits")
}

func drawDecimalType(t *rapid.T) Type {
	precision := rapid.IntRange(1, MaxPrecision).Draw(t, "precision")
	return decimal(precision, rapid.IntRange(0, precision).Draw(t, "scale"))
}

func drawDecimalText(t *rapid.T, of Type) string {
	whole := digitsOf(t, rapid.IntRange(0, of.Precision-of.Scale).Draw(t, "whole"))
	sign := rapid.SampledFrom([]string{"", "-"}).Draw(t, "sign")
	return strings.TrimSuffix(sign+"0"+whole+"."+digitsOf(t, of.Scale), ".")
}
