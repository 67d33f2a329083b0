package record

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/types"
)

// The limits on records and layouts.
const (
	// BlockSize is the most bytes in a block, unless it holds a single record.
	BlockSize = 64000
	// MaxSize is the most bytes in a record, with its framing.
	MaxSize = 1 << 20
	// MaxFields is the most fields in a layout.
	MaxFields = 2550
	// MaxDelimiter is the most characters in a delimiter or a quote.
	MaxDelimiter = 10
)

var formatNames = []string{Formatted: "FORMATTED", Unformatted: "UNFORMATTED", Binary: "BINARY", Text: "TEXT", VarText: "VARTEXT"}

func (f Format) String() string { return nameOf(formatNames, f) }

func nameOf[T ~uint8](names []string, n T) string {
	if int(n) < len(names) {
		return names[n]
	}
	return fmt.Sprint("number ", uint8(n))
}

// Validate refuses a layout that no record could be read by.
func (l Layout) Validate() error {
	_, err := NewSplitter(l)
	return err
}

func (l Layout) validateShape() error {
	switch {
	case l.Format > VarText:
		return dberr.Unsupported("Record format %s", l.Format)
	case l.Charset > Latin1252:
		return dberr.Unsupported("Character set %s", l.Charset)
	case len(l.Fields) == 0:
		return dberr.New(dberr.Syntax, "The record has no fields.").WithWayOut("Name them with DEFINE.")
	case len(l.Fields) > MaxFields:
		return dberr.New(dberr.LimitExceeded, "The record has %d fields; the limit is %d.", len(l.Fields), MaxFields)
	}
	seen := make(map[string]bool, len(l.Fields))
	for _, f := range l.Fields {
		name := catalog.Fold(f.Name)
		if seen[name] {
			return dberr.New(dberr.Syntax, "Field %s is defined twice.", f.Name).WithWayOut("Rename one of them.")
		}
		seen[name] = true
		if err := f.validate(l.Format); err != nil {
			return err
		}
	}
	if l.Format == VarText {
		return l.withDefaults().validateVarText()
	}
	return nil
}

func (f Field) validate(format Format) error {
	t := f.Type
	switch {
	case t.Kind == types.Null:
		return dberr.New(dberr.Syntax, "Field %s has no data type.", f.Name)
	case t.Large:
		return dberr.New(dberr.MisplacedLOB, "Field %s is a CLOB or BLOB, which a record cannot hold.", f.Name)
	case t.Kind == types.Interval:
		return dberr.Unsupported("The INTERVAL field %s", f.Name).WithWayOut("Define it as CHAR or VARCHAR; the text is converted.")
	case format == VarText && t.Kind != types.VarChar && t.Kind != types.VarByte:
		return dberr.New(dberr.Syntax, "Field %s is %s, but every VARTEXT field must be VARCHAR or VARBYTE.", f.Name, t).
			WithWayOut("DEFINE it as VARCHAR(n) and name it in the INSERT; the text is converted to the column's type.")
	}
	t.Latin = true // its length counts bytes
	if err, ok := errors.AsType[*dberr.Error](t.Validate()); ok {
		return dberr.New(err.Code, "Field %s: %s", f.Name, err.Message)
	}
	return nil
}

// withDefaults fills in the VARTEXT options that a script left out.
func (l Layout) withDefaults() Layout {
	l.Delimiter = cmp.Or(l.Delimiter, "|")
	l.OpenQuote = cmp.Or(l.OpenQuote, `"`)
	l.CloseQuote = cmp.Or(l.CloseQuote, l.OpenQuote)
	l.TrimChar = cmp.Or(l.TrimChar, " ")
	return l
}

func (l Layout) validateVarText() error {
	switch {
	case l.Indicators:
		return dberr.New(dberr.Syntax, "INDICATORS cannot be used with VARTEXT.").WithWayOut("Leave it out: an empty field is NULL.")
	case utf8.RuneCountInString(l.TrimChar) != 1:
		return dberr.New(dberr.Syntax, "TRIM takes one character, not %q.", l.TrimChar)
	}
	for _, mark := range []string{l.Delimiter, l.OpenQuote, l.CloseQuote} {
		if utf8.RuneCountInString(mark) > MaxDelimiter {
			return dberr.New(dberr.LimitExceeded, "A delimiter or quote has at most %d characters; %.40q has more.", MaxDelimiter, mark)
		}
		if strings.ContainsAny(mark, "\r\n") {
			return dberr.New(dberr.Syntax, "A delimiter or quote cannot hold a line end, as %q does.", mark)
		}
	}
	for _, quote := range []string{l.OpenQuote, l.CloseQuote} {
		if l.Quoting != QuoteNo && (strings.Contains(quote, l.Delimiter) || strings.Contains(l.Delimiter, quote)) {
			return dberr.New(dberr.Syntax, "The quote %q cannot be told from the delimiter %q.", quote, l.Delimiter)
		}
	}
	return nil
}

// UTF8Width is the bytes that a UTF8 layout declares for each character.
const UTF8Width = 3

// FieldsOf returns the fields that `INSERT t.*` defines: one for each column, with its name and type.
// With VARTEXT, Validate accepts them only if every column is VARCHAR or VARBYTE.
func FieldsOf(table *catalog.Table, layout Layout) []Field {
	fields := make([]Field, len(table.Columns))
	for i, column := range table.Columns {
		t := column.Type
		t.Latin, t.Uppercase, t.CaseSpecific = false, false, false
		if layout.Charset == UTF8 && t.IsText() {
			t.Length = min(t.Length*UTF8Width, types.MaxLength)
		}
		fields[i] = Field{Name: column.Name, Type: t}
	}
	return fields
}
