// Package types defines the SQL data types, their values and every conversion between them.
package types

// Kind is a data type without its parameters. The numbers are stored on disk.
type Kind uint8

// The data types.
const (
	Null Kind = iota // the type of a bare NULL
	ByteInt
	SmallInt
	Integer
	BigInt
	Decimal
	Number
	Float
	Char
	VarChar
	Byte
	VarByte
	Date
	Time
	Timestamp
	Interval
)

// Type is a data type with the attributes that travel with its values.
type Type struct {
	Kind Kind `msgpack:"kind"`
	// Length is the size of a string type: characters in a column, bytes in a record layout.
	Length int `msgpack:"length,omitempty"`
	// Precision is the total digits of DECIMAL and NUMBER, and those of an INTERVAL's first field.
	Precision int `msgpack:"precision,omitempty"`
	// Scale is the fraction digits of DECIMAL, NUMBER, TIME, TIMESTAMP and INTERVAL.
	Scale int `msgpack:"scale,omitempty"`
	// Floating marks NUMBER and NUMBER(*), whose point is not fixed.
	Floating     bool `msgpack:"floating,omitempty"`
	WithZone     bool `msgpack:"with_zone,omitempty"`
	Latin        bool `msgpack:"latin,omitempty"`
	CaseSpecific bool `msgpack:"case_specific,omitempty"`
	Uppercase    bool `msgpack:"uppercase,omitempty"`
	// Large makes a VARCHAR a CLOB, and a VARBYTE a BLOB.
	Large bool `msgpack:"large,omitempty"`
	// From and To are an INTERVAL's first and last fields.
	From Unit `msgpack:"from,omitempty"`
	To   Unit `msgpack:"to,omitempty"`
	// Format is the FORMAT phrase, or empty for the type's default.
	Format string `msgpack:"format,omitempty"`
}

// Rules are the site and session settings that change how text and dates convert.
type Rules struct {
	// CenturyBreak puts two-digit years below it in 20yy, and the rest in 19yy.
	CenturyBreak int `msgpack:"century_break,omitempty"`
	// ANSIDate is DATEFORM ANSIDATE.
	ANSIDate bool `msgpack:"ansi_date,omitempty"`
}
