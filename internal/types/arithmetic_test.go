package types

import (
	"fmt"
	"math"
	"testing"

	"github.com/cockroachdb/apd/v3"
	"pgregory.net/rapid"
)

func TestCalculate(t *testing.T) {
	for _, c := range []struct {
		a    string
		op   Operator
		b    string
		want string
	}{
		{"127", Add, "1", "INTEGER 128"},
		{"2147483647", Add, "1", "INTEGER error 2616"},
		{"2147483648", Add, "1", "DECIMAL(38,0) 2147483649"},
		{"-7", Divide, "2", "INTEGER -3"},
		{"-7", Modulo, "2", "INTEGER -1"},
		{"1", Divide, "0.0", "DECIMAL(38,1) error 2618"},
		{"1.5", Subtract, "10.25", "DECIMAL(5,2) -8.75"},
		{"1.5", Multiply, "10.25", "DECIMAL(6,3) 15.375"},
		{"2.00", Divide, "3", "DECIMAL(3,2) 0.67"},
		{"0.5", Divide, "2.0", "DECIMAL(38,1) 0.2"},
		{"1", Divide, "4E0", "FLOAT 0.25"},
		{"1E308", Multiply, "10", "FLOAT error 2616"},
	} {
		a, aType, _ := ParseNumber(c.a)
		b, bType, _ := ParseNumber(c.b)
		result := must(ResultType(c.op, aType, bType))
		v, err := Calculate(c.op, result, a, b)
		if got := fmt.Sprint(result, " ", outcome(result, v, NoLoss, err)); got != c.want {
			t.Errorf("%s op%d %s = %s, want %s", c.a, c.op, c.b, got, c.want)
		}
	}
	if _, err := Negate(byteInt, NewInt(-128)); err == nil {
		t.Error("128 is not a BYTEINT")
	}
}

func apdOf(text string) *apd.Decimal {
	d, _, err := apd.NewFromString(text)
	return must(d, err)
}

var exactly = apd.BaseContext.WithPrecision(400)

// checkAgainstAPD rounds the true result to a type, and expects that or an overflow.
func checkAgainstAPD(t *rapid.T, to Type, want *apd.Decimal, got Value, err error) {
	context := *exactly
	if to.Floating {
		context.Precision, context.Rounding = MaxPrecision, apd.RoundHalfUp
		must(context.Round(want, want))
	} else {
		context.Rounding = apd.RoundHalfEven
		must(context.Quantize(want, want, int32(-to.Scale)))
	}
	if overflows := int(want.NumDigits()) > to.Digits(); overflows != (err != nil) {
		t.Fatalf("want %s as %s, got error %v", want, to, err)
	}
	if err != nil {
		return
	}
	if text := AppendPlain(nil, to, Decode(to, Append(nil, to, got)[1:])); apdOf(string(text)).Cmp(want) != 0 {
		t.Fatalf("got %s, want %s as %s", text, want, to)
	}
}

func TestArithmeticAgreesWithAPD(t *testing.T) {
	for op, oracle := range map[Operator]func(d, x, y *apd.Decimal) (apd.Condition, error){
		Add: exactly.Add, Subtract: exactly.Sub, Multiply: exactly.Mul, Divide: exactly.Quo, Modulo: exactly.Rem,
	} {
		rapid.Check(t, func(t *rapid.T) {
			aType, bType := drawDecimalType(t), drawDecimalType(t)
			a, b := drawDecimalText(t, aType), drawDecimalText(t, bType)
			if got, want := Compare(read(aType, a), read(bType, b), false), apdOf(a).Cmp(apdOf(b)); got != want {
				t.Fatalf("%s against %s = %d", a, b, got)
			}
			if apdOf(b).IsZero() {
				return
			}
			for _, result := range []Type{drawDecimalType(t), decimal(38, max(aType.Scale, bType.Scale)), number} {
				var want apd.Decimal
				must(oracle(&want, apdOf(a), apdOf(b)))
				got, err := Calculate(op, result, read(aType, a), read(bType, b))
				checkAgainstAPD(t, result, &want, got, err)
			}
		})
	}
}

func TestParsingAgreesWithAPD(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := fmt.Sprint(drawDecimalText(t, decimal(90, rapid.IntRange(0, 50).Draw(t, "fraction"))), "E", rapid.IntRange(-50, 20).Draw(t, "exponent"))
		for _, to := range []Type{drawDecimalType(t), decimal(38, 19), number} {
			got, _, err := must(NewCast(anyText, to, Rules{})).Apply(NewString(text))
			checkAgainstAPD(t, to, apdOf(text), got, err)
		}
	})
}

func TestSumDoesNotDependOnOrder(t *testing.T) {
	result, running := SumType(bigInt)
	total := NewInt(0)
	for _, n := range []int64{math.MaxInt64, math.MaxInt64, -math.MaxInt64} {
		total = must(Calculate(Add, running, total, NewInt(n)))
	}
	if v, _, err := must(NewCast(running, result, Rules{})).Apply(total); err != nil || v.Int() != math.MaxInt64 {
		t.Errorf("the sum is %d, %v", v.Int(), err)
	}
}

func BenchmarkSum(b *testing.B) {
	_, running := SumType(decimal(15, 2))
	total, price := NewInt(0), read(running, "12345.67")
	for b.Loop() {
		total, _ = Calculate(Add, running, total, price)
	}
}
