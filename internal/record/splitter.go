package record

import (
	"encoding/binary"

	"ampsim/internal/dberr"
	"ampsim/internal/types"
)

// span is where a field's value lies, without its count or quotes.
type span = types.Span

// null is the span of a NULL.
var null = span{Start: -1}

// Splitter splits the records of a block into fields, one record at a time. What its methods return
// describes the last record, and is valid until the next.
type Splitter struct {
	framer
	varText
	nullIfs []nullIf

	body  []byte // the record without its framing
	data  []byte // what spans point into: the body, or a copy of it without quotes
	spans []span
	ascii bool
}

// NewSplitter compiles a layout, or refuses it as Validate does.
func NewSplitter(layout Layout) (*Splitter, error) {
	if err := layout.validateShape(); err != nil {
		return nil, err
	}
	nullIfs, err := compileNullIfs(layout)
	if err != nil {
		return nil, err
	}
	return &Splitter{framer: newFramer(layout), varText: newVarText(layout), nullIfs: nullIfs, spans: make([]span, len(layout.Fields))}, nil
}

// Flaw is why a record could not be split.
type Flaw struct {
	// Err is dberr.RecordLength, which a load puts in its error table, or else dberr.MalformedRecord.
	Err *dberr.Error
	// Field is the name of the field at fault, if one is.
	Field string
}

// Split splits the first record of block and returns the records after it. It always makes progress:
// where the framing is lost, the rest of the block counts as one malformed record.
func (s *Splitter) Split(block []byte) (rest []byte, flaw *Flaw) {
	if s.layout.Format == VarText {
		rest = block[s.scanLine(block):]
		flaw = s.splitLine()
	} else {
		body, size, err := s.frame(block, true)
		if err != nil {
			s.body = block
			return nil, &Flaw{Err: malformed("%s", err.Message)}
		}
		s.body = body
		rest, flaw = block[size:], s.splitSlots()
	}
	if len(s.nullIfs) > 0 && flaw == nil {
		s.applyNullIfs()
	}
	return rest, flaw
}

// Record returns the record without its framing, even if it has a flaw.
func (s *Splitter) Record() []byte { return s.body }

// Field returns the bytes of a field, unless it is NULL.
func (s *Splitter) Field(i int) (value []byte, ok bool) {
	at := s.spans[i]
	if at.Start < 0 {
		return nil, false
	}
	return s.data[at.Start:at.End], true
}

// Fields returns where all the fields lie.
func (s *Splitter) Fields() (data []byte, spans []types.Span) { return s.data, s.spans }

// ASCII reports that no field needs Charset.Decode. It may be false even so.
func (s *Splitter) ASCII() bool { return s.ascii }

// AppendParcel appends the record as the real utilities send it, cut to BlockSize bytes.
// VARTEXT becomes indicator bytes and VARCHARs, so it must have been split without a flaw.
func (s *Splitter) AppendParcel(dst []byte) []byte {
	start := len(dst)
	if s.layout.Format != VarText {
		return append(dst, s.body[:min(len(s.body), BlockSize)]...)
	}
	dst = append(dst, make([]byte, indicatorSize(len(s.spans)))...)
	for i := range s.spans {
		value, ok := s.Field(i)
		if !ok {
			dst[start+i/8] |= indicatorBit(i)
		}
		dst = append(binary.LittleEndian.AppendUint16(dst, uint16(len(value))), value...)
	}
	return dst[:min(len(dst), start+BlockSize)]
}

// splitSlots splits a record of any format but VARTEXT.
func (s *Splitter) splitSlots() *Flaw {
	s.data = s.body
	end := s.indicatorBytes
	for i, slot := range s.slots {
		var start int
		if start, end = slot.span(s.body, end); end > len(s.body) {
			return s.wrongLength(i, "The record's %d bytes end before field %s does.", len(s.body), s.layout.Fields[i].Name)
		}
		if end-start > slot.size {
			return s.flawIn(i, s.tooLong(i, end-start))
		}
		s.spans[i] = span{Start: int32(start), End: int32(end)}
		if s.indicatorBytes > 0 && s.body[i/8]&indicatorBit(i) != 0 {
			s.spans[i] = null
		}
	}
	if end < len(s.body) {
		return s.wrongLength(len(s.slots)-1, "The record has %d bytes, but its fields take %d.", len(s.body), end)
	}
	return nil
}

func (s *Splitter) wrongLength(field int, format string, args ...any) *Flaw {
	if s.lines && len(s.body) == 0 {
		return s.flawIn(field, dberr.New(dberr.RecordLength, "The record is blank.").WithWayOut("Remove the blank line."))
	}
	return s.flawIn(field, dberr.New(dberr.RecordLength, format, args...).WithWayOut("Check the fields' sizes, which are in bytes, and INDICATORS."))
}

func (s *Splitter) flawIn(field int, err *dberr.Error) *Flaw {
	return &Flaw{Err: err, Field: s.layout.Fields[field].Name}
}
