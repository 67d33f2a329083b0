package record

import (
	"encoding/binary"
	"math"

	"ampsim/internal/dberr"
	"ampsim/internal/types"
)

// maxNumberScale is past the scale of every NUMBER, in either direction.
const maxNumberScale = 200

var (
	errBadNumber = dberr.New(dberr.NumericOverflow, "The bytes are not a NUMBER that fits 38 digits.")
	errBadFloat  = dberr.New(dberr.NumericOverflow, "The bytes are not a finite FLOAT.")
)

// Value returns the value in the bytes of a field of type t, which is not a text field.
func Value(t *types.Type, field []byte) (types.Value, error) {
	switch t.Kind {
	case types.Byte, types.VarByte:
		return types.NewBytes(field), nil
	case types.Float:
		f := math.Float64frombits(binary.LittleEndian.Uint64(field))
		if math.IsNaN(f) || math.IsInf(f, 0) {
			return types.Value{}, errBadFloat
		}
		return types.NewFloat(f), nil
	case types.Date:
		return types.DateFromInteger(int64(int32(binary.LittleEndian.Uint32(field))))
	case types.Number:
		return numberValue(field)
	}
	return types.NewDecimal(types.Int128FromBytes(field), t.Scale), nil
}

func numberValue(field []byte) (types.Value, error) {
	const scaleSize, wideSize = 2, 16
	if len(field) == 0 {
		return types.NewInt(0), nil
	}
	if len(field) <= scaleSize {
		return types.Value{}, errBadNumber
	}
	scale, digits := int(int16(binary.LittleEndian.Uint16(field))), field[scaleSize:]
	n := types.Int128FromBytes(digits[:min(len(digits), wideSize)])
	// A seventeenth byte can only repeat the sign.
	if len(digits) > wideSize && digits[wideSize] != byte(n.Hi>>63) || max(scale, -scale) > maxNumberScale {
		return types.Value{}, errBadNumber
	}
	return types.NewDecimal(n, scale), nil
}
