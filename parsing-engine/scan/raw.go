package scan

import "strings"

// Until reads raw text on the current line, up to but not including the first of the characters in
// stops. Quotes and comments mean nothing to it. Blanks are trimmed from both ends.
func (s *Scanner) Until(stops string) Token {
	if s.at.err != nil {
		return s.Peek()
	}
	rest := s.from(s.at.end)
	rest = rest[:indexOrEnd(rest, stops+"\n")]
	text := strings.TrimLeft(rest, " \t\r")
	start := s.at.end.after(rest[:len(rest)-len(text)])
	text = strings.TrimRight(text, " \t\r")
	s.at.end = start.after(text)
	return Token{Kind: Raw, Text: text, Pos: start, End: s.at.end}
}

// RestOfLine reads what is left of the current line as raw text.
func (s *Scanner) RestOfLine() Token { return s.Until("") }

// FileName reads a path in either kind of quotes, or a bare one. That may hold blanks and backslashes,
// and runs to a semicolon, a comment after a blank, or the end of its line.
func (s *Scanner) FileName() string {
	t := s.Peek()
	switch {
	case t.Kind == EOF || t.Is(";"):
		s.Expected("a file name")
		return ""
	case strings.ContainsAny(s.from(t.Pos)[:1], `'"`):
		return s.Next().Text
	}
	s.at.end = t.Pos
	name := s.Until(";").Text
	for _, comment := range []string{" /*", "\t/*", " --", "\t--"} {
		name, _, _ = strings.Cut(name, comment)
	}
	s.at.end = t.Pos.after(name)
	return strings.TrimRight(name, " \t")
}

// SkipPast reads up to and including the next token that is word, or to the end, and never fails.
func (s *Scanner) SkipPast(word string) {
	for t := s.Peek(); t.Kind != EOF; t = s.Peek() {
		if s.at.end = t.End; t.Is(word) {
			return
		}
	}
}
