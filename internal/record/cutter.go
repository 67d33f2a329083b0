package record

import (
	"bytes"
	"encoding/binary"

	"ampsim/internal/dberr"
)

// Cutter cuts an input into blocks of whole records. It keeps no state between calls.
type Cutter struct{ framer }

// NewCutter returns a cutter for a layout that has passed Validate.
func NewCutter(layout Layout) *Cutter { return &Cutter{newFramer(layout)} }

// Start examines the head of an input: its first BlockSize bytes, or as many as have come. It returns
// how many bytes to skip, or an error if the input is plainly not in the layout's format.
func (c *Cutter) Start(head []byte) (skip int, err error) {
	text := c.layout.plainText()
	// A binary record may begin with any bytes, so only a count that cannot be right casts doubt on it.
	badCount := c.layout.Format.counted() && len(head) >= countSize && int(binary.LittleEndian.Uint16(head)) > c.largest()
	switch {
	case !text && !badCount:
		return 0, nil
	case bytes.HasPrefix(head, []byte("\x1f\x8b\x08")):
		return 0, malformed("The input is compressed with gzip.").WithWayOut("Unpack it first, with gunzip.")
	case hasUTF16Mark(head) || text && looksLikeUTF16(head):
		return 0, dberr.Unsupported("Input in UTF-16").WithWayOut("Convert it first: iconv -f UTF-16 -t UTF-8.")
	case badCount && looksLikeText(head):
		return 0, malformed("The input is text, but the record format is %s, which is binary.", c.layout.Format).WithWayOut(useVarText)
	case c.lines && !bytes.Contains(head, newline) && bytes.Contains(trimLineEnds(head), []byte("\r")):
		return 0, malformed("The input's lines end in a bare CR, not in LF or CRLF.").WithWayOut(`Convert it first: tr '\r' '\n'.`)
	case text && bytes.HasPrefix(head, byteOrderMark):
		return len(byteOrderMark), nil
	}
	return 0, nil
}

// Cut measures the next block: the longest prefix of data that is at most maxRecords whole records in
// at most BlockSize bytes, or else one larger record. It returns no records when it needs more data,
// which is never once it has more than MaxSize bytes, or when only blank lines are left at the end of
// the input. An error is always about the first record of data: the records before a bad one come first.
func (c *Cutter) Cut(data []byte, maxRecords int, atEOF bool) (size, records int, err error) {
	if c.lines {
		return cutLines(data, maxRecords, atEOF)
	}
	for records < maxRecords && size < len(data) {
		rest := data[size:]
		// Line ends may be the data of binary fields, so they are blank lines only if they make no whole record.
		blank := c.layout.Format == Text && isBlank(rest)
		_, n, bad := c.frame(rest, atEOF && !blank)
		if n == 0 && records == 0 && blank {
			return 0, 0, checkBlankRun(rest)
		}
		if bad != nil && records == 0 {
			return 0, 0, c.advise(bad, rest)
		}
		if n == 0 || records > 0 && size+n > BlockSize {
			break
		}
		size += n
		records++
	}
	return size, records, nil
}

func cutLines(data []byte, maxRecords int, atEOF bool) (size, records int, err error) {
	// Blank lines are records only once something is seen to follow them.
	content := len(trimLineEnds(data))
	if content == 0 || maxRecords <= 0 {
		return 0, 0, checkBlankRun(data[content:])
	}
	if i := bytes.IndexByte(data[content:], '\n'); i >= 0 {
		data = data[:content+i+1]
	}
	size = bytes.LastIndexByte(data[:min(len(data), BlockSize)], '\n') + 1
	if atEOF && len(data) <= BlockSize {
		size = len(data)
	}
	if size == 0 {
		_, size = firstLine(data)
		if size > MaxSize {
			return 0, 0, errTooLarge()
		}
		if !atEOF && data[size-1] != '\n' {
			return 0, 0, nil
		}
	}
	if records = bytes.Count(data[:size-1], newline) + 1; records <= maxRecords {
		return size, records, nil
	}
	size = 0
	for range maxRecords {
		size += bytes.IndexByte(data[size:], '\n') + 1
	}
	return size, maxRecords, nil
}

// checkBlankRun bounds the blank lines that a caller has to hold.
func checkBlankRun(run []byte) error {
	if len(run) > MaxSize {
		return dberr.New(dberr.LimitExceeded, "The input has more than %d bytes of blank lines in a row.", MaxSize).WithWayOut("Remove them.")
	}
	return nil
}

// advise adds the likeliest way out to an error in the framing of the record that opens data.
func (c *Cutter) advise(err *dberr.Error, data []byte) error {
	switch {
	case c.layout.plainText():
		return err.WithWayOut("The fields must add up to a line and its line end. " + useVarText)
	case looksLikeText(data):
		return err.WithWayOut(useVarText)
	}
	return err.WithWayOut("Check that the file is whole, and that the record format, the fields and INDICATORS are as it was written.")
}
