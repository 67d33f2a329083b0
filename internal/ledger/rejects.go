package ledger

import (
	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/record"
	"ampsim/internal/row"
	"ampsim/internal/types"
)

// Reject says why one record is not in the table.
type Reject struct {
	Position Position   `msgpack:"position"`
	Code     dberr.Code `msgpack:"code"`
	Field    string     `msgpack:"field,omitempty"`
	// Text is bytes, because being invalid text may be what is wrong with it.
	Text   []byte `msgpack:"text"`
	Reason string `msgpack:"reason"`
}

var (
	integer = types.Type{Kind: types.Integer}
	bigInt  = types.Type{Kind: types.BigInt}
	bytes   = types.Type{Kind: types.VarByte, Length: record.BlockSize}
)

// RejectColumns are the columns of the hidden table that holds a job's rejects.
var RejectColumns = []catalog.Column{
	{Name: "RecordPosition", Type: bigInt},
	{Name: "ErrorCode", Type: integer},
	{Name: "FieldName", Type: bytes},
	{Name: "FieldText", Type: bytes},
	{Name: "Reason", Type: bytes},
}

// AppendRow appends the reject as a row of RejectColumns.
func (r Reject) AppendRow(dst row.Row) row.Row {
	dst = types.Append(dst, bigInt, types.NewInt(int64(r.Position)))
	dst = types.Append(dst, integer, types.NewInt(int64(r.Code)))
	dst = row.AppendCell(dst, []byte(r.Field))
	dst = row.AppendCell(dst, r.Text[:min(len(r.Text), record.BlockSize)])
	return row.AppendCell(dst, []byte(r.Reason))
}

// RejectOf is the inverse of AppendRow. The result's Text is part of r.
func RejectOf(r row.Row) Reject {
	var cells [5][]byte
	for i := range cells {
		cells[i], r = r.Cut()
	}
	return Reject{
		Position: Position(types.Decode(bigInt, cells[0]).Int()),
		Code:     dberr.Code(types.Decode(integer, cells[1]).Int()),
		Field:    string(cells[2]),
		Text:     cells[3],
		Reason:   string(cells[4]),
	}
}

// ErrorColumns are the columns of a load's first error table.
var ErrorColumns = []catalog.Column{
	{Name: "ErrorCode", Type: integer},
	{Name: "ErrorFieldName", Type: types.Type{Kind: types.VarChar, Length: 120}},
	{Name: "DataParcel", Type: bytes},
}

// AppendErrorRow appends a row of ErrorColumns.
func AppendErrorRow(dst row.Row, code dberr.Code, field string, parcel []byte) row.Row {
	dst = types.Append(dst, integer, types.NewInt(int64(code)))
	return row.AppendCell(row.AppendCell(dst, []byte(field)), parcel)
}
