package types

import "ampsim/internal/dberr"

// numberPicture is a compiled format for numbers.
type numberPicture struct{}

func compileNumberPicture(t Type) (*numberPicture, error) {
	if t.Format != "" {
		return nil, dberr.Unsupported("A numeric FORMAT")
	}
	return &numberPicture{}, nil
}

func (p *numberPicture) width() int { return MaxPrecision + 2 }

func (p *numberPicture) append(dst []byte, v Value) []byte { return v.exact().appendTo(dst) }

func (p *numberPicture) parse(text []byte) (exact, tail, bool) { return parseExact(text, 0) }
