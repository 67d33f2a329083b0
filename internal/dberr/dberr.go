// Package dberr holds the numbered errors that scripts branch on.
package dberr

import (
	"errors"
	"fmt"
	"strings"
)

// Error is a refusal: the request had no effect. It crosses the BYNET intact.
type Error struct {
	Code    Code   `msgpack:"code"`
	Message string `msgpack:"message"`
	// WayOut is the command or statement that gets the user past the error.
	WayOut string `msgpack:"way_out,omitempty"`
}

// New returns an error with a formatted message.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Unsupported refuses something that the real system accepts.
func Unsupported(format string, args ...any) *Error {
	return New(NotSupported, "%s is not supported by ampsim.", fmt.Sprintf(format, args...))
}

// WithWayOut sets what the user can do about the error.
func (e *Error) WithWayOut(format string, args ...any) *Error {
	e.WayOut = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string { return fmt.Sprintf("%d %s", e.Code, e.Text()) }

// Text returns the message and the way out, without the number.
func (e *Error) Text() string { return strings.TrimSpace(e.Message + " " + e.WayOut) }

// CodeOf returns the number of the Error in err's chain, or 0.
func CodeOf(err error) Code {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return 0
}

// InColumn returns err with the name of the column that it is about, if both are there.
func InColumn(column string, err error) error {
	e, ok := errors.AsType[*Error](err)
	if !ok || column == "" {
		return err
	}
	named := *e
	named.Message = fmt.Sprintf("%s (column %s).", strings.TrimSuffix(e.Message, "."), column)
	return &named
}
