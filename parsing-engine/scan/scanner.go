// Package scan is the one scanner for SQL and the script languages.
//
// It reads on demand, so text after the last command is never judged, and a parser can switch to a
// raw mode where its language has no tokens. The first failure sticks: from then on the scanner
// yields only EOF, so a parser needs no checks along the way and asks Err when it is done.
package scan

import (
	"strconv"
	"strings"

	"ampsim/internal/dberr"
)

// The limits on input.
const (
	MaxSize    = 64 << 20 // bytes in a text
	MaxNesting = 500      // levels of Enter
)

// Scanner is a cursor over a text.
type Scanner struct {
	text string
	at   Mark
	// ahead caches the token that follows aheadOf.
	ahead   Token
	aheadOf Pos
}

// Mark is the state of a Scanner, for Reset.
type Mark struct {
	end       Pos // of the last thing read
	depth     int
	concealed bool
	err       error
}

// New returns a scanner at the start of text. It drops a byte-order mark and reads CRLF as LF.
func New(text string) *Scanner { return NewAt(text, Pos{Line: 1, Column: 1}) }

// NewAt is New for a piece of a larger text, such as one line, that starts at start.
func NewAt(text string, start Pos) *Scanner {
	start.offset = 0
	s := &Scanner{at: Mark{end: start}}
	if len(text) > MaxSize {
		s.Fail(start, dberr.New(dberr.LimitExceeded, "The text is longer than the limit of %d bytes.", MaxSize))
		return s
	}
	s.text = strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n")
	return s
}

func (s *Scanner) from(p Pos) string { return s.text[p.offset:] }

// Source returns the text between two positions.
func (s *Scanner) Source(from, to Pos) string { return s.text[from.offset:max(from.offset, to.offset)] }

// Pos returns where the next token starts.
func (s *Scanner) Pos() Pos { return s.Peek().Pos }

// End returns where the last thing read ends.
func (s *Scanner) End() Pos { return s.at.end }

// Mark returns the current state.
func (s *Scanner) Mark() Mark { return s.at }

// Reset goes back to a mark, forgetting any failure since.
func (s *Scanner) Reset(m Mark) { s.at = m }

// Peek returns the next token without reading it.
func (s *Scanner) Peek() Token {
	if s.at.err != nil {
		return Token{Pos: s.at.end, End: s.at.end}
	}
	if s.aheadOf != s.at.end {
		s.ahead, s.aheadOf = s.lex(s.at.end), s.at.end
	}
	return s.ahead
}

// Next reads a token. An Invalid one fails the scanner.
func (s *Scanner) Next() Token {
	t := s.Peek()
	switch t.Kind {
	case EOF:
	case Invalid:
		s.Errorf(t.Pos, "%s", t.Text)
	default:
		s.at.end = t.End
	}
	return t
}

// AtEOF reports whether no token is left, which is also so after a failure.
func (s *Scanner) AtEOF() bool { return s.Peek().Kind == EOF }

// AtLineEnd reports whether no token is left on the line of the last one read.
func (s *Scanner) AtLineEnd() bool { return s.AtEOF() || s.Pos().Line > s.at.end.Line }

// Accept reads the given keywords and symbols if they all come next, in order, and otherwise nothing.
// An argument may hold several, with a blank between them.
func (s *Scanner) Accept(words ...string) bool {
	start := s.at
	for _, phrase := range words {
		for word := range strings.SplitSeq(phrase, " ") {
			if !s.Peek().Is(word) {
				s.at = start
				return false
			}
			s.Next()
		}
	}
	return true
}

// AcceptAny reads the first of the phrases that comes next and returns it, or "" if none does.
func (s *Scanner) AcceptAny(phrases ...string) string {
	for _, phrase := range phrases {
		if s.Accept(phrase) {
			return phrase
		}
	}
	return ""
}

// At reports whether Accept would succeed.
func (s *Scanner) At(words ...string) bool {
	defer s.Reset(s.at)
	return s.Accept(words...)
}

// Expect is Accept, but fails at the first word that is missing.
func (s *Scanner) Expect(words ...string) {
	for _, phrase := range words {
		for word := range strings.SplitSeq(phrase, " ") {
			if !s.Accept(word) {
				s.Expected(strconv.Quote(word))
			}
		}
	}
}

// ExpectAny is AcceptAny, but fails if none of the phrases comes next.
func (s *Scanner) ExpectAny(phrases ...string) string {
	found := s.AcceptAny(phrases...)
	if found == "" {
		s.Expected(strings.Join(phrases, " or "))
	}
	return found
}

// ExpectKind reads a token of the given kind and returns its text. what names it in an error.
func (s *Scanner) ExpectKind(kind Kind, what string) string {
	if s.Peek().Kind != kind {
		s.Expected(what)
		return ""
	}
	return s.Next().Text
}

// ExpectInt reads a whole number from least to most. what names it in an error.
func (s *Scanner) ExpectInt(what string, least, most int) int {
	pos := s.Pos()
	n, err := strconv.Atoi(s.ExpectKind(Number, what))
	if err != nil || n < least || n > most {
		s.Errorf(pos, "%s must be a whole number from %d to %d", what, least, most)
		return least
	}
	return n
}

// Enter goes one level deeper, and fails past MaxNesting. A recursive parser pairs it with Leave.
func (s *Scanner) Enter() {
	if s.at.depth++; s.at.depth > MaxNesting {
		s.Fail(s.Pos(), dberr.New(dberr.LimitExceeded, "Nesting is deeper than the limit of %d levels.", MaxNesting))
	}
}

// Leave undoes Enter.
func (s *Scanner) Leave() { s.at.depth-- }
