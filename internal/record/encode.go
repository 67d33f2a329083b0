package record

import (
	"bytes"
	"encoding/binary"
	"math"
	"strconv"

	"ampsim/internal/dberr"
	"ampsim/internal/row"
	"ampsim/internal/types"
)

// Encoder writes the rows of a query as records that a Splitter with the same layout reads back.
type Encoder struct {
	layout Layout
	shape
	// columns has the types of the rows' cells. The layout's give the room for them.
	columns []types.Type
	text    []byte
}

// NewEncoder takes a FORMATTED, BINARY or UNFORMATTED layout with no fields, and gives it one for each
// column. A character takes so many bytes of room.
func NewEncoder(layout Layout, columns []types.Type, bytesPerCharacter int) (*Encoder, error) {
	for i, t := range columns {
		if t.Kind == types.Interval {
			format, _ := types.NewFormatter(t, types.Rules{})
			t = types.Type{Kind: types.Char, Length: format.Width()}
		} else if t.IsText() && !t.Large {
			t.Length = min(t.Length*bytesPerCharacter, types.MaxLength)
		}
		if t.Format = ""; t.IsText() || t.IsBytes() {
			t.Length = max(t.Length, 1)
		}
		layout.Fields = append(layout.Fields, Field{Name: strconv.Itoa(i + 1), Type: t})
	}
	return &Encoder{layout: layout, shape: shapeOf(layout), columns: columns}, layout.validateShape()
}

// Append appends a row's record. A NULL keeps its place, as zeros or blanks.
func (e *Encoder) Append(dst []byte, r row.Row) (_ []byte, err error) {
	start := len(dst)
	if e.layout.Format.counted() {
		dst = append(dst, make([]byte, countSize)...)
	}
	body := len(dst)
	dst = append(dst, make([]byte, e.indicatorBytes)...)
	for i, t := range e.columns {
		var payload []byte
		if payload, r = r.Cut(); payload == nil && e.layout.Indicators {
			dst[body+i/8] |= indicatorBit(i)
		}
		if dst, err = e.appendField(dst, i, types.Decode(t, payload)); err != nil {
			return dst[:start], err
		}
	}
	if size := len(dst) - body; e.layout.Format.counted() && size > math.MaxUint16 {
		return dst[:start], dberr.New(dberr.LimitExceeded, "A %s record has at most %d bytes, and this row needs %d.", e.layout.Format, math.MaxUint16, size)
	} else if e.layout.Format.counted() {
		binary.LittleEndian.PutUint16(dst[start:], uint16(size))
	}
	if e.layout.Format == Formatted {
		dst = append(dst, '\n')
	}
	return dst, nil
}

func (e *Encoder) appendField(dst []byte, i int, v types.Value) (_ []byte, err error) {
	t, room, pad := e.columns[i], e.slots[i], byte(0)
	if e.layout.IsText(e.layout.Fields[i].Type) {
		e.text, pad = types.AppendPlain(e.text[:0], t, v), ' '
		if e.text, err = e.layout.Charset.Encode(e.text); err != nil {
			return dst, err
		}
	} else if e.text = appendBinary(e.text[:0], t, v); room.prefix == 0 && !t.IsBytes() {
		e.text = e.text[:min(len(e.text), room.size)]
	}
	switch {
	case len(e.text) > room.size:
		return dst, dberr.New(dberr.Untranslatable, "The value of column %d takes %d bytes, and its field has %d.", i+1, len(e.text), room.size).
			WithWayOut("Name the character set UTF8, which gives each character three.")
	case room.prefix == 0:
		return append(append(dst, e.text...), bytes.Repeat([]byte{pad}, room.size-len(e.text))...), nil
	}
	return append(binary.LittleEndian.AppendUint16(dst, uint16(len(e.text)))[:len(dst)+room.prefix], e.text...), nil
}

// appendBinary is the reverse of Value. It gives an integer 16 bytes, of which the field takes the first.
func appendBinary(dst []byte, t types.Type, v types.Value) []byte {
	n, scale := v.Decimal()
	switch {
	case v.IsNull():
		return dst
	case t.IsBytes():
		return append(dst, v.Bytes()...)
	case t.Kind == types.Float:
		return binary.LittleEndian.AppendUint64(dst, math.Float64bits(v.Float()))
	case t.Kind == types.Date:
		n = types.Int128Of(v.IntegerDate())
	case t.Kind == types.Number:
		dst = binary.LittleEndian.AppendUint16(dst, uint16(scale))
	}
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(dst, n.Lo), uint64(n.Hi))
}
