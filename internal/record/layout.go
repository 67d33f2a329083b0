// Package record reads the five client record formats. A client only cuts its input into blocks of
// whole records; whoever receives a block splits it into fields.
package record

import "ampsim/internal/types"

// Format is how records are framed and their fields laid out.
type Format uint8

// The record formats.
const (
	Formatted Format = iota
	Unformatted
	Binary
	Text
	VarText
)

// Quoting says whether VARTEXT fields are quoted.
type Quoting uint8

// The values of QUOTE.
const (
	QuoteNo Quoting = iota
	QuoteOptional
	QuoteYes
)

// Layout describes a file of records.
type Layout struct {
	Format     Format  `msgpack:"format"`
	Fields     []Field `msgpack:"fields"`
	Indicators bool    `msgpack:"indicators,omitempty"`
	Charset    Charset `msgpack:"charset,omitempty"`
	// ANSIDate makes a DATE field ten characters instead of a four-byte integer.
	ANSIDate bool `msgpack:"ansi_date,omitempty"`

	// The rest apply to VARTEXT only.
	Delimiter    string  `msgpack:"delimiter,omitempty"`
	Quoting      Quoting `msgpack:"quoting,omitempty"`
	OpenQuote    string  `msgpack:"open_quote,omitempty"`
	CloseQuote   string  `msgpack:"close_quote,omitempty"`
	TrimLeading  bool    `msgpack:"trim_leading,omitempty"`
	TrimTrailing bool    `msgpack:"trim_trailing,omitempty"`
	TrimChar     string  `msgpack:"trim_char,omitempty"`
}

// Field is one field of a record. The length of its type is in bytes.
type Field struct {
	Name string     `msgpack:"name"`
	Type types.Type `msgpack:"type"`
	// NullIf is the value that stands for NULL, as the script spelled it, without quotes.
	NullIf *string `msgpack:"null_if,omitempty"`
}

// Target says where one column of a loaded row comes from.
type Target struct {
	// Field is a position in Layout.Fields, or NoField.
	Field int `msgpack:"field"`
	// Via is the type in `:field (DATE, FORMAT '…')`, which the value becomes before the column's.
	Via *types.Type `msgpack:"via,omitempty"`
	// Format is the phrase in `:field (FORMAT '…')`.
	Format string `msgpack:"format,omitempty"`
	// Constant is the encoded cell for a column that has no field: a literal, its default or NULL.
	Constant []byte `msgpack:"constant,omitempty"`
}

// NoField marks a Target that takes its Constant.
const NoField = -1
