package plan

import (
	"fmt"
	"slices"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/record"
	"ampsim/internal/types"
	"ampsim/parsing-engine/expr"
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
	// Numbered is set if the load numbers an identity column, and counts the numbers before that of record 1.
	Numbered *int64 `msgpack:"numbered,omitempty"`
}

// BindLoad plans a FastLoad INSERT. For `INSERT t.*`, the layout's fields are the table's columns.
func BindLoad(ins *syntax.Insert, table *catalog.Table, layout record.Layout, s Session) (*Load, error) {
	if ins.AllFields {
		ins = &syntax.Insert{}
		for _, field := range layout.Fields {
			ins.Values = append(ins.Values, &syntax.Field{Name: field.Name})
		}
	}
	b := newBinder(Call{Session: s}, nil)
	all := upTo(len(table.Columns))
	load, values := &Load{Table: table, Layout: layout, Rules: s.Rules, Checks: b.checks(table, all)}, make([]syntax.Expr, len(all))
	if ins.Columns != nil {
		values = byColumn(b, table, b.columnsOf(table, ins.Columns), ins.Values)
	} else if !ins.DefaultValues {
		values = byColumn(b, table, all, ins.Values)
	}
	for i, value := range values {
		c := &table.Columns[i]
		if literal, ok := value.(*syntax.Literal); c.Identity != nil && (c.Identity.Always || value == nil || ok && literal.Kind == types.Null) {
			load.Numbered, value = new(int64), number(fmt.Sprint(c.Identity.Start))
		}
		load.Targets = append(load.Targets, b.fieldFor(c, value, layout.Fields))
	}
	if err := b.Err(); err != nil {
		return nil, err
	}
	return load, nil
}

func (b *binder) fieldFor(c *catalog.Column, value syntax.Expr, fields []record.Field) record.Target {
	source, conversion := value, syntax.DataType{}
	if cast, ok := value.(*syntax.Cast); ok {
		source, conversion = cast.Value, cast.To
	}
	if isConstant(source) {
		return record.Target{Field: record.NoField, Constant: b.cell(c, b.valueFor(c, value, "VALUES"))}
	}
	field, ok := source.(*syntax.Field)
	if !ok || conversion.Kind == types.Null && conversion.Uppercase {
		b.Failf(dberr.Syntax, "Syntax error: FastLoad takes no expression for column %s, only a :field with an optional (type, FORMAT '...').", c.Name)
		return record.Target{}
	}
	target := record.Target{Field: slices.IndexFunc(fields, func(f record.Field) bool { return catalog.SameName(f.Name, field.Name) })}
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
	b.Fail(dberr.InColumn(c.Name, err))
}

// PartitionOf returns the expression that numbers the partition of a table's stored row.
func PartitionOf(table *catalog.Table) (*expr.Expr, error) {
	b := newBinder(Call{}, nil)
	number := b.partitionNumber(b.levels(table, upTo(len(table.Columns))))
	return number, b.Err()
}
