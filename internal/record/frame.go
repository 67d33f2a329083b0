package record

import (
	"bytes"
	"encoding/binary"

	"ampsim/internal/dberr"
)

// framer finds where a record ends. Cutting and splitting share it, so they count the same records.
type framer struct {
	layout Layout
	shape
	// lines is set when only a line end can end a record. A TEXT record with indicators or binary
	// fields may hold the same byte as data, so it is measured by its fields.
	lines bool
}

func newFramer(l Layout) framer {
	return framer{layout: l, shape: shapeOf(l), lines: l.Format != Unformatted && l.plainText()}
}

// frame returns the first record of data without its framing, and its size with it.
// The size is 0 if the record goes on past the data and more may follow.
func (f *framer) frame(data []byte, atEOF bool) (body []byte, size int, err *dberr.Error) {
	if f.lines {
		body, size = firstLine(data)
		return body, size, nil
	}
	start, end, err := f.measure(data)
	if err != nil {
		return nil, 0, err
	}
	size = end
	if end <= len(data) {
		size, err = f.passEnd(data, end, atEOF)
	}
	switch {
	case err != nil:
		return nil, 0, err
	case size <= len(data):
		return data[start:end], size, nil
	case atEOF:
		return nil, 0, malformed("The input ends in the middle of a %s record: it needs at least %d bytes, and %d are left.",
			f.layout.Format, size, len(data))
	}
	return nil, 0, nil
}

// measure returns where the first record's fields lie. If end is past the data, it is a lower bound.
func (f *framer) measure(data []byte) (start, end int, err *dberr.Error) {
	if f.layout.Format.counted() {
		start, end = slot{prefix: countSize}.span(data, 0)
		return start, end, nil
	}
	end = f.indicatorBytes
	for i, slot := range f.slots {
		if start, end = slot.span(data, end); end-start > slot.size {
			return 0, 0, f.tooLong(i, end-start)
		}
		if end > MaxSize-len("\r\n") {
			return 0, 0, errTooLarge()
		}
	}
	return 0, end, nil
}

// passEnd returns the position after the mark that closes a record whose fields stop at end.
func (f *framer) passEnd(data []byte, end int, atEOF bool) (int, *dberr.Error) {
	switch f.layout.Format {
	case Formatted:
		if end < len(data) && data[end] != '\n' && data[end] != '\r' {
			return 0, malformed("A FORMATTED record gives its length as %d, but those bytes are followed by 0x%02X, not by an end-of-record mark.",
				binary.LittleEndian.Uint16(data), data[end])
		}
		return end + 1, nil
	case Text:
		at := end
		if at < len(data) && data[at] == '\r' {
			at++
		}
		if at == len(data) && atEOF {
			return at, nil
		}
		if at < len(data) && data[at] != '\n' {
			return 0, malformed("The fields of a TEXT record take %d bytes, but no line end follows them.", end)
		}
		return at + 1, nil
	}
	return end, nil
}

// firstLine returns a line without its LF or CRLF, and its size with it. The last line needs neither.
func firstLine(data []byte) (line []byte, size int) {
	if end := bytes.IndexByte(data, '\n'); end >= 0 {
		return trimCR(data[:end]), end + 1
	}
	return trimCR(data), len(data)
}

func trimCR(line []byte) []byte {
	if n := len(line) - 1; n >= 0 && line[n] == '\r' {
		return line[:n]
	}
	return line
}

func (f *framer) tooLong(field, size int) *dberr.Error {
	return malformed("Field %s is %d bytes long, but is defined to hold %d.", f.layout.Fields[field].Name, size, f.slots[field].size)
}

func malformed(format string, args ...any) *dberr.Error {
	return dberr.New(dberr.MalformedRecord, format, args...)
}

func errTooLarge() *dberr.Error {
	return dberr.New(dberr.LimitExceeded, "A record is longer than the limit of %d bytes.", MaxSize).
		WithWayOut("Check the file's line ends and the record format.")
}
