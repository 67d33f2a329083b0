package record

import (
	"bytes"

	"ampsim/internal/dberr"
	"ampsim/internal/types"
)

// nullIf is a value of one field that stands for NULL.
type nullIf struct {
	field   int
	matches func(field []byte) bool
}

func compileNullIfs(l Layout) ([]nullIf, error) {
	var all []nullIf
	for i, f := range l.Fields {
		if f.Type.Kind == types.Date && !l.ANSIDate && !l.Indicators {
			all = append(all, nullIf{i, equalsNumber(types.Type{Kind: types.Integer}, types.NewInt(0))})
		}
		if f.NullIf == nil {
			continue
		}
		matches, err := l.matcher(f.Type, *f.NullIf)
		if err != nil {
			return nil, dberr.New(dberr.Syntax, "The NULLIF of field %s, '%.40s', is not a value of type %s.", f.Name, *f.NullIf, f.Type)
		}
		all = append(all, nullIf{i, matches})
	}
	return all, nil
}

// matcher compares text exactly but for trailing blanks, and numbers by value.
func (l Layout) matcher(t types.Type, spelled string) (func(field []byte) bool, error) {
	if t.IsBytes() {
		return func(field []byte) bool { return string(field) == spelled }, nil
	}
	if l.IsText(t) {
		want := bytes.TrimRight(l.Charset.encode(spelled), " ")
		return func(field []byte) bool { return bytes.Equal(bytes.TrimRight(field, " "), want) }, nil
	}
	want, _, err := types.ParseNumber(spelled)
	if t.Kind == types.Date {
		// Compared as integers, since the date that stands for NULL is often an impossible one.
		t = types.Type{Kind: types.Integer}
		if err != nil {
			want, err = integerDate(spelled)
		}
	}
	return equalsNumber(t, want), err
}

func integerDate(spelled string) (types.Value, error) {
	cast, err := types.NewCast(types.Type{Kind: types.VarChar}, types.Type{Kind: types.Date}, types.Rules{})
	if err != nil {
		return types.Value{}, err
	}
	date, _, err := cast.Apply(types.NewString(spelled))
	return types.NewInt(date.IntegerDate()), err
}

func equalsNumber(t types.Type, want types.Value) func(field []byte) bool {
	return func(field []byte) bool {
		v, err := Value(&t, field)
		return err == nil && types.Compare(v, want, false) == 0
	}
}

func (s *Splitter) applyNullIfs() {
	for _, n := range s.nullIfs {
		if field, ok := s.Field(n.field); ok && n.matches(field) {
			s.spans[n.field] = null
		}
	}
}
