package scan

import (
	"fmt"
	"strings"

	"ampsim/internal/dberr"
)

// Err returns the first failure, a *dberr.Error that names its line and column, or nil.
func (s *Scanner) Err() error { return s.at.err }

// Fail records err as found at pos, unless the scanner has failed already.
func (s *Scanner) Fail(pos Pos, err *dberr.Error) {
	located := *err
	located.Message = fmt.Sprintf("%s (%s).", strings.TrimSuffix(err.Message, "."), pos)
	s.stop(&located)
}

// Errorf fails with a syntax error at pos.
func (s *Scanner) Errorf(pos Pos, format string, args ...any) {
	s.stop(dberr.New(dberr.Syntax, "Syntax error at %s: %s.", pos, fmt.Sprintf(format, args...)))
}

// Expected fails with a syntax error which says that the next token is not what.
func (s *Scanner) Expected(what string) {
	switch t := s.Peek(); {
	case t.Kind == Invalid:
		s.Next()
	case s.at.concealed:
		s.Errorf(t.Pos, "expected %s", what)
	default:
		s.Errorf(t.Pos, "expected %s, found %s", what, t)
	}
}

// Conceal sets whether Expected keeps quiet about what it found, for commands that hold a password.
func (s *Scanner) Conceal(on bool) { s.at.concealed = on }

func (s *Scanner) stop(err *dberr.Error) {
	if s.at.err == nil {
		s.at.err = err
	}
}
