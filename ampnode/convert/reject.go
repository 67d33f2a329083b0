package convert

import (
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"ampsim/internal/dberr"
	"ampsim/internal/record"
	"ampsim/internal/row"
	"ampsim/internal/types"
)

// Reject is a record that did not become a row. It is valid until the next call of Next.
type Reject struct {
	// Code is dberr.MalformedRecord, which never reaches an error table, or the code for error table 1.
	Code dberr.Code
	// Field is the DEFINE name of the field at fault, if one is.
	Field string
	// Text is that field's value, or the record if it could not be split; at most record.BlockSize bytes.
	// It is not UTF-8 if the input was not.
	Text []byte
	// Reason gives the cause and, where there is one, the way out.
	Reason []byte
	// Parcel is the record as the real utilities send it. It is empty for a malformed record.
	Parcel []byte
}

var (
	errNull    = dberr.New(dberr.LoadNull, "The field is NULL, and its column is NOT NULL.")
	errCharset = dberr.New(dberr.Untranslatable, "The field has a byte that is invalid in the session's character set.")
	errRowSize = dberr.New(dberr.LimitExceeded, "The row is longer than the limit of %d bytes.", row.MaxSize)
)

// loadCode returns the number under which a load logs an error that SQL raises.
func loadCode(code dberr.Code) dberr.Code {
	switch code {
	case dberr.NumericOverflow:
		return dberr.LoadOverflow
	case dberr.BadCharacter:
		return dberr.LoadBadCharacter
	case dberr.InvalidDate:
		return dberr.InvalidDateColumn
	}
	return code
}

// newReject fills in all but the text, reusing the buffers of the last reject.
func (c *Converter) newReject(field string, err error) *Reject {
	e, ok := errors.AsType[*dberr.Error](err)
	if !ok {
		e = dberr.New(dberr.CheckViolation, "%v", err)
	}
	r := &c.reject
	r.Code, r.Field, r.Text, r.Parcel = loadCode(e.Code), field, r.Text[:0], r.Parcel[:0]
	r.Reason = append(r.Reason[:0], e.Message...)
	if e.WayOut != "" {
		r.Reason = append(append(r.Reason, ' '), e.WayOut...)
	}
	if r.Code != dberr.MalformedRecord {
		r.Parcel = c.splitter.AppendParcel(r.Parcel)
	}
	return r
}

func (c *Converter) rejectFlaw(flaw *record.Flaw) *Reject {
	r := c.newReject(flaw.Field, flaw.Err)
	r.Text = append(r.Text, clip(c.splitter.Record())...)
	return r
}

func (c *Converter) rejectColumn(col *column, err error) *Reject {
	r := c.newReject(col.fieldName, err)
	field, _ := c.splitter.Field(col.field)
	r.Text = c.appendShown(r.Text, col)
	if r.Code == dberr.Untranslatable {
		if _, bad := c.charset.Decode(field, &c.decoded); bad >= 0 {
			r.Reason = fmt.Appendf(r.Reason[:0], "Byte %d of the field, 0x%02X, is not valid in %s. Name the file's character set with the -c flag, as in -c %s.",
				bad+1, field[bad], c.charset, likelierCharset(c.charset))
			return r
		}
		if col.Type.Latin {
			r.Reason = append(r.Reason, " Declare the column CHARACTER SET UNICODE, or check the -c flag."...)
		}
	}
	r.Reason = append(r.Reason, col.about...)
	return r
}

func likelierCharset(failed record.Charset) record.Charset {
	if failed == record.UTF8 {
		return record.Latin1252
	}
	return record.UTF8
}

// rejectRow rejects a whole row, for a fault that may lie in the named column.
func (c *Converter) rejectRow(name string, err error) *Reject {
	r := c.newReject(name, err)
	for i := range c.columns {
		if col := &c.columns[i]; strings.EqualFold(col.Name, name) && col.field != record.NoField {
			r.Field, r.Text = col.fieldName, c.appendShown(r.Text, col)
			break
		}
	}
	return r
}

// appendShown appends a column's field for a person to read, in hexadecimal if it holds no value.
func (c *Converter) appendShown(dst []byte, col *column) []byte {
	field, ok := c.splitter.Field(col.field)
	if !ok {
		return dst
	}
	if col.isText {
		if decoded, bad := c.charset.Decode(field, &c.decoded); bad < 0 {
			field = decoded
		}
		return append(dst, clip(field)...)
	}
	if v, err := record.Value(&col.fieldType, field); err == nil {
		return clip(types.AppendPlain(dst, col.fieldType, v))
	}
	return hex.AppendEncode(dst, field)
}

func clip(text []byte) []byte { return text[:min(len(text), record.BlockSize)] }
