package expr

import (
	"maps"
	"regexp"
	"unicode/utf8"

	"ampsim/internal/dberr"
	"ampsim/internal/types"
	"ampsim/parsing-engine/syntax"
)

// scalar is a function that converts its arguments one by one, and is NULL if any of them is.
type scalar struct {
	params []param
	// defaults stand in for the last arguments where they are left out.
	defaults []*Expr
	result   func(args []*Expr) types.Type
	run      func(*invocation) (types.Value, error)
}

type param func(*Binder, *Expr) *Expr

// invocation is a scalar's arguments. One lasts as long as its program, so it can keep things between rows.
type invocation struct {
	t      *types.Type
	v      []types.Value
	s      [][]byte
	buffer []byte
	// pattern is what source compiles to.
	source  string
	pattern *regexp.Regexp
}

func (c *invocation) int(i int) int { return int(c.v[i].Int()) }

var scalars = map[Op]scalar{}

func init() {
	for _, family := range []map[Op]scalar{stringFunctions, patternFunctions, numberFunctions, dateFunctions, pictureFunctions} {
		maps.Copy(scalars, family)
	}
}

var (
	asText    param = (*Binder).text
	asNumber  param = (*Binder).numeric
	asInteger param = func(b *Binder, e *Expr) *Expr { return b.Convert(e, integerType) }
	asFloat   param = func(b *Binder, e *Expr) *Expr { return b.Convert(e, floatType) }
	asIs      param = func(_ *Binder, e *Expr) *Expr { return e }
	// asTextOrEmpty takes NULL for the empty string.
	asTextOrEmpty param = func(b *Binder, e *Expr) *Expr { return b.coalesce(Node{}, []*Expr{b.text(e), Text("")}) }
	// asMoment leaves a TIMESTAMP as it is, and makes anything else a DATE.
	asMoment param = func(b *Binder, e *Expr) *Expr {
		if e.Type.Kind == types.Timestamp || e.Type.Kind == types.Date {
			return e
		}
		return b.Convert(e, dateType)
	}
)

func returns(t types.Type) func([]*Expr) types.Type { return func([]*Expr) types.Type { return t } }

func likeFirst(args []*Expr) types.Type { return args[0].Type }

// noLonger is the type of a part of the first argument.
func noLonger(args []*Expr) types.Type { return stringType(args[0]) }

// longer is the type of a string that may outgrow the first argument.
func longer(args []*Expr) types.Type {
	t := stringType(args[0])
	t.Length, t.Latin = max(t.Length, 8000), false
	return t
}

func (b *Binder) scalar(op Op, c *syntax.Call, args []*Expr) *Expr {
	f := scalars[op]
	missing := len(f.params) - len(args)
	if missing < 0 || missing > len(f.defaults) {
		return b.wrongCount(c)
	}
	args = append(args, f.defaults[len(f.defaults)-missing:]...)
	for i, convert := range f.params {
		args[i] = convert(b, args[i])
	}
	return b.apply(op, f.result(args), args...)
}

func (f scalar) compile(p *Program, e *Expr, args []eval) eval {
	c := &invocation{t: &e.Type}
	return overStrings(e, args, func(s [][]byte, v []types.Value) types.Value {
		c.s, c.v = s, v
		return p.checked(f.run(c))
	})
}

// text returns the result, if it fits its type.
func (c *invocation) text(s []byte) (types.Value, error) {
	if len(s) > c.t.Length && utf8.RuneCount(s) > c.t.Length {
		return types.Value{}, c.tooLong()
	}
	return types.NewText(s), nil
}

func (c *invocation) tooLong() error {
	return dberr.New(dberr.LimitExceeded, "A function's result is longer than its limit of %d characters.", c.t.Length)
}

func integer(n int) (types.Value, error) { return types.NewInt(int64(n)), nil }

func badArgument(format string, args ...any) (types.Value, error) {
	return types.Value{}, dberr.New(dberr.BadArgument, format, args...)
}
