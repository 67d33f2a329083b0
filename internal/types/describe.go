package types

import (
	"fmt"

	"ampsim/internal/dberr"
)

// The limits of type parameters.
const (
	MaxPrecision     = 38
	MaxSecondScale   = 6
	MaxLength        = 64000
	MaxUnicodeLength = MaxLength / 2
	// MaxLargeLength is what a CLOB or BLOB may declare. A row holds less: see row.MaxLargeSize.
	MaxLargeLength = 2_097_088_000
)

var kindNames = [...]string{
	Null: "NULL", ByteInt: "BYTEINT", SmallInt: "SMALLINT", Integer: "INTEGER", BigInt: "BIGINT",
	Decimal: "DECIMAL", Number: "NUMBER", Float: "FLOAT", Char: "CHAR", VarChar: "VARCHAR",
	Byte: "BYTE", VarByte: "VARBYTE", Date: "DATE", Time: "TIME", Timestamp: "TIMESTAMP", Interval: "INTERVAL",
}

func (k Kind) String() string {
	if int(k) < len(kindNames) {
		return kindNames[k]
	}
	return fmt.Sprintf("type %d", uint8(k))
}

// IsInteger reports whether t is BYTEINT, SMALLINT, INTEGER or BIGINT.
func (t Type) IsInteger() bool { return ByteInt <= t.Kind && t.Kind <= BigInt }

// IsExact reports whether t is an integer type, DECIMAL or NUMBER.
func (t Type) IsExact() bool { return ByteInt <= t.Kind && t.Kind <= Number }

// IsNumeric reports whether t is exact or FLOAT.
func (t Type) IsNumeric() bool { return ByteInt <= t.Kind && t.Kind <= Float }

// IsText reports whether t is CHAR or VARCHAR.
func (t Type) IsText() bool { return t.Kind == Char || t.Kind == VarChar }

// IsBytes reports whether t is BYTE or VARBYTE.
func (t Type) IsBytes() bool { return t.Kind == Byte || t.Kind == VarByte }

// IsDateTime reports whether t is DATE, TIME or TIMESTAMP.
func (t Type) IsDateTime() bool { return Date <= t.Kind && t.Kind <= Timestamp }

var integerDigits = [...]int{ByteInt: 3, SmallInt: 5, Integer: 10, BigInt: 19}

// Digits returns the most decimal digits that a value of an exact type has.
func (t Type) Digits() int {
	switch {
	case t.IsInteger():
		return integerDigits[t.Kind]
	case t.Precision == 0:
		return MaxPrecision
	}
	return t.Precision
}

// MaxLength returns the most that a string type may declare.
func (t Type) MaxLength() int {
	if t.Large {
		return MaxLargeLength
	} else if t.IsText() && !t.Latin {
		return MaxUnicodeLength
	}
	return MaxLength
}

// String spells the type as DDL does, without its attributes.
func (t Type) String() string {
	switch {
	case t.Kind == Decimal, t.Kind == Number && !t.Floating:
		return fmt.Sprintf("%s(%d,%d)", t.Kind, t.Digits(), t.Scale)
	case t.Kind == Interval:
		return t.intervalName()
	case t.Large && t.IsText():
		return fmt.Sprintf("CLOB(%d)", t.Length)
	case t.Large:
		return fmt.Sprintf("BLOB(%d)", t.Length)
	case t.IsText(), t.IsBytes():
		return fmt.Sprintf("%s(%d)", t.Kind, t.Length)
	case t.WithZone:
		return fmt.Sprintf("%s(%d) WITH TIME ZONE", t.Kind, t.Scale)
	case t.Kind == Time, t.Kind == Timestamp:
		return fmt.Sprintf("%s(%d)", t.Kind, t.Scale)
	}
	return t.Kind.String()
}

// Validate checks the parameters and the FORMAT phrase of a declared type. A length in a record
// layout counts bytes, so validate such a type with Latin set.
func (t Type) Validate() error {
	var err error
	switch {
	case t.Kind > Interval:
		return dberr.Unsupported("Data %s", t.Kind)
	case t.Kind == Decimal && t.Precision == 0, t.IsExact() && (t.Precision < 0 || t.Precision > MaxPrecision):
		err = t.outOfRange("precision", t.Precision, 1, MaxPrecision)
	case t.IsExact():
		err = t.outOfRange("scale", t.Scale, 0, t.Digits())
	case t.IsText(), t.IsBytes():
		err = t.outOfRange("length", t.Length, 1, t.MaxLength())
	case t.IsDateTime():
		err = t.outOfRange("precision", t.Scale, 0, MaxSecondScale)
	}
	if err == nil && t.Format != "" {
		_, err = NewFormatter(t, Rules{})
	}
	return err
}

func (t Type) outOfRange(parameter string, n, least, most int) error {
	if least <= n && n <= most {
		return nil
	}
	return dberr.New(dberr.Syntax, "The %s of %s must be from %d to %d, not %d.", parameter, t.Kind, least, most, n)
}
