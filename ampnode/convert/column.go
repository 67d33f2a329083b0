package convert

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/record"
	"ampsim/internal/row"
	"ampsim/internal/types"
)

// column is how one column gets its cell.
type column struct {
	field int
	// direct is set when the field's bytes need nothing but this one cast.
	direct *types.Cast
	// casts lead from the field's value to the column's.
	casts    []*types.Cast
	constant []byte

	catalog.Column
	fieldName string
	fieldType types.Type
	isText    bool
	// about ends the reason for a reject.
	about  string
	losses [types.Losses]int64
}

func compile(def catalog.Column, target record.Target, layout record.Layout, rules types.Rules) (column, error) {
	col := column{Column: def, field: target.Field, fieldName: def.Name}
	if target.Field == record.NoField {
		return col, col.setConstant(target.Constant)
	}
	if target.Field < 0 || target.Field >= len(layout.Fields) {
		return col, dberr.New(dberr.Internal, "Column %s takes field %d of %d.", def.Name, target.Field+1, len(layout.Fields))
	}
	field := layout.Fields[target.Field]
	col.fieldName, col.fieldType, col.isText = field.Name, field.Type, layout.IsText(field.Type)

	path := col.path(target, rules)
	for i, to := range path[1:] {
		cast, err := types.NewCast(path[i], to, rules)
		if e, ok := errors.AsType[*dberr.Error](err); ok {
			return col, &dberr.Error{Code: e.Code, Message: fmt.Sprintf("Field %s cannot go into column %s. %s", field.Name, def.Name, e.Message), WayOut: e.WayOut}
		} else if err != nil {
			return col, err
		}
		col.casts = append(col.casts, cast)
	}
	if len(col.casts) == 1 && col.isText && field.Type.Kind != types.Char {
		col.direct = col.casts[0]
	}
	col.about = fmt.Sprintf(" Column %s is %s.", def.Name, def.Type)
	if format := path[1].Format; format != "" && col.isText && !path[1].IsText() {
		col.about += fmt.Sprintf(" The field is read with FORMAT '%s'.", format)
	}
	return col, nil
}

// path lists the types that a value has on its way from the field to the column.
func (col *column) path(target record.Target, rules types.Rules) []types.Type {
	path := []types.Type{col.fieldType}
	if col.isText && !col.fieldType.IsText() {
		// A date or time that is sent as text has one spelling, whatever the formats.
		sent := col.fieldType
		if sent.Format = ""; sent.Kind == types.Date {
			sent.Format = "YYYY-MM-DD"
		}
		path = []types.Type{{Kind: types.VarChar}, sent}
	}
	first, last := len(path), col.Type
	if rules.ANSIDate && last.Kind == types.Date {
		last.Format = ""
	}
	if target.Via != nil {
		path = append(path, *target.Via)
	}
	path = append(path, last)
	path[first].Format = cmp.Or(target.Format, path[first].Format)

	// A last step that changes only the format changes no value.
	n := len(path) - 1
	if last.Format = path[n-1].Format; n > 1 && last == path[n-1] {
		return path[:n]
	}
	return path
}

func (col *column) setConstant(cell []byte) error {
	null := row.AppendNull(nil)
	if len(cell) == 0 || bytes.Equal(cell, null) {
		col.constant = null
		if col.NotNull {
			return dberr.New(dberr.MissingValue, "Column %s is NOT NULL, and the load gives it no value.", col.Name).
				WithWayOut("Name it in the INSERT, or give it a DEFAULT.")
		}
		return nil
	}
	// The cell came over the network, and row.Row trusts its headers.
	for _, header := range []int{1, 5} {
		if len(cell) >= header && bytes.Equal(cell, row.AppendCell(nil, cell[header:])) {
			col.constant = slices.Clone(cell)
			return nil
		}
	}
	return dberr.New(dberr.Internal, "The constant for column %s is not one cell.", col.Name)
}
