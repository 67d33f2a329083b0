package plan

import (
	"slices"

	"ampsim/internal/catalog"
	"ampsim/internal/dberr"
	"ampsim/internal/row"
	"ampsim/internal/types"
	"ampsim/parsing-engine/expr"
	"ampsim/parsing-engine/syntax"
)

// With returns the call with the fields of USING set to a row's values.
func (c Call) With(fields []syntax.Parameter, r row.Row) Call {
	c.parameters = map[string]*expr.Expr{}
	for _, field := range fields {
		var payload []byte
		payload, r = r.Cut()
		t := field.Type.Resolve(false)
		c.parameters[catalog.Fold(field.Name)] = expr.Constant(t, types.Decode(t, payload))
	}
	return c
}

// Expand returns the calls that an EXEC stands for.
func Expand(call Call, exec *syntax.Exec, cat Catalog) (calls []Call, _ error) {
	b := newBinder(call, cat)
	entry, err := cat.Find(exec.Macro, b.database)
	switch {
	case dberr.CodeOf(err) == dberr.NoSuchObject:
		return nil, dberr.New(dberr.NoSuchMacro, "Macro '%s' does not exist.", exec.Macro.In(b.database))
	case err != nil:
		return nil, err
	case entry.Object == nil || entry.Object.Kind != catalog.MacroKind:
		return nil, dberr.New(dberr.NotAMacro, "'%s' is not a macro.", exec.Macro.In(b.database))
	case call.depth >= MaxDepth:
		return nil, dberr.New(dberr.LimitExceeded, "Triggers and macros are nested deeper than the limit of %d, at %s.", MaxDepth, exec.Macro)
	}
	o := entry.Object
	b.permit(catalog.Execute, o.Name)
	macro, ok := parseObject[*syntax.CreateMacro](b, o)
	if !ok {
		return nil, b.Err()
	}
	inner := Call{Session: call.Session, Database: o.Database, Owner: o.Name.Database, Anywhere: call.Anywhere, depth: call.depth + 1}
	if inner.parameters = b.arguments(macro, exec.Arguments); call.firing != nil {
		inner.firing = &firing{planner: call.firing.planner}
	}
	for _, inner.Statement = range macro.Body {
		calls = append(calls, inner)
	}
	return calls, b.Err()
}

func (b *binder) arguments(macro *syntax.CreateMacro, given syntax.Assignments) map[string]*expr.Expr {
	signature := &catalog.Table{Name: macro.Name}
	for _, p := range macro.Parameters {
		signature.Columns = append(signature.Columns, b.columnOf(p.ColumnDef))
	}
	positions, wanted := b.columnsOf(signature, given.Columns), len(signature.Columns)
	switch count := len(given.Values); {
	case given.Columns != nil, count == 0:
	case count < wanted:
		b.Failf(dberr.TooFewArguments, "The macro has %d parameters, but only %d are given.", wanted, count)
	case count > wanted:
		b.Failf(dberr.TooManyArguments, "The macro has %d parameters, but %d are given.", wanted, count)
	default:
		positions = upTo(wanted)
	}
	values := map[string]*expr.Expr{}
	for i := range signature.Columns {
		c := &signature.Columns[i]
		var value *expr.Expr
		if n := slices.Index(positions, i); n >= 0 {
			value = b.valueFor(c, given.Values[n], "An argument")
		}
		if value.Has(isSubquery) {
			value = b.syntaxError("a macro's argument cannot hold a subquery")
		}
		payload, _ := b.cell(c, value).Cut()
		values[catalog.Fold(c.Name)] = expr.Constant(c.Type, types.Decode(c.Type, payload))
	}
	return values
}
