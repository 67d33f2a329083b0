package plan

import (
	"slices"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/record"
	"ampsim/internal/types"
	"ampsim/parsing-engine/syntax"
)

// Load is what an AMP needs to turn the records of a FastLoad into rows.
type Load struct {
	Table  *catalog.Table `msgpack:"table"`
	Layout record.Layout  `msgpack:"layout"`
	// Targets has an entry for each column of the table.
	Targets []record.Target `msgpack:"targets"`
	Rules   types.Rules     `msgpack:"rules"`
	Checks  Checks          `msgpack:"checks,omitempty"`
}

// BindLoad plans a FastLoad INSERT. For `INSERT t.*`, the layout's fields are the table's columns.
func BindLoad(ins *syntax.Insert, table *catalog.Table, layout record.Layout, s Session) (*Load, error) {
	if ins.AllFields {
		ins = &syntax.Insert{}
		for _, field := range layout.Fields {
			ins.Values = append(ins.Values, &syntax.Field{Name: field.Name})
		}
	}
	b := newBinder(table, "", s)
	load := &Load{Table: table, Layout: layout, Rules: s.Rules, Checks: b.checks()}
	for i, value := range b.valuesByColumn(ins) {
		load.Targets = append(load.Targets, b.target(&table.Columns[i], value, layout.Fields))
	}
	if err := b.Err(); err != nil {
		return nil, err
	}
	return load, nil
}

func (b *binder) target(c *catalog.Column, value syntax.Expr, fields []record.Field) record.Target {
	source, conversion := value, syntax.DataType{}
	if cast, ok := value.(*syntax.Cast); ok {
		source, conversion = cast.Value, cast.To
	}
	if isConstant(source) {
		return record.Target{Field: record.NoField, Constant: b.cell(c, value)}
	}
	field, ok := source.(*syntax.Field)
	if !ok || conversion.Kind == types.Null && conversion.Uppercase {
		b.Failf(dberr.Syntax, "Syntax error: FastLoad takes no expression for column %s, only a :field with an optional (type, FORMAT '...').", c.Name)
		return record.Target{}
	}
	target := record.Target{Field: slices.IndexFunc(fields, func(f record.Field) bool { return sameName(f.Name, field.Name) })}
	if target.Field < 0 {
		b.Failf(dberr.NoSuchColumn, "Field :%s is not in the DEFINE.", field.Name)
		return record.Target{}
	}
	from, to := fields[target.Field].Type, c.Type
	if conversion.Kind != types.Null {
		target.Via = new(conversion.Resolve(b.DefaultLatin))
		b.checkCast(c, from, *target.Via)
		from = *target.Via
	} else if conversion.Format != "" {
		target.Format, to.Format = conversion.Format, conversion.Format
	}
	b.checkCast(c, from, to)
	return target
}

// isConstant reports whether e is a literal, a built-in value such as CURRENT_DATE, or left out.
func isConstant(e syntax.Expr) bool {
	switch e := e.(type) {
	case nil, *syntax.Literal:
		return true
	case *syntax.Call:
		return len(e.Args) == 0 || e.Name == "CURRENT_TIME" || e.Name == "CURRENT_TIMESTAMP"
	}
	return false
}

func (b *binder) checkCast(c *catalog.Column, from, to types.Type) {
	_, err := types.NewCast(from, to, b.Rules)
	b.failIn(c, err)
}
