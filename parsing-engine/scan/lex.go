package scan

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	numberPattern = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?`)
	hexSuffix     = regexp.MustCompile(`^X([BC][VF]?|I[1248]?)?$`)
	twoCharacters = []string{"<=", ">=", "<>", "!=", "^=", "~=", "||", "**"}
)

// skipBlanks returns the first position from p on that is in neither white space nor a closed comment.
func (s *Scanner) skipBlanks(p Pos) Pos {
	for {
		rest := s.from(p)
		size := len(rest) - len(strings.TrimLeftFunc(rest, unicode.IsSpace))
		switch {
		case strings.HasPrefix(rest, "--"):
			size = indexOrEnd(rest, "\n")
		case strings.HasPrefix(rest, "/*"):
			if end := strings.Index(rest[2:], "*/"); end >= 0 {
				size = end + len("/**/")
			}
		}
		if size == 0 {
			return p
		}
		p = p.after(rest[:size])
	}
}

// lex reads the token that follows p.
func (s *Scanner) lex(p Pos) Token {
	p = s.skipBlanks(p)
	rest := s.from(p)
	t, size := firstToken(rest)
	t.Pos, t.End = p, p.after(rest[:size])
	return t
}

func firstToken(text string) (t Token, size int) {
	first, size := utf8.DecodeRuneInString(text)
	switch {
	case text == "":
		return Token{Kind: EOF}, 0
	case strings.HasPrefix(text, "/*"):
		return Token{Kind: Invalid, Text: "this comment is never closed"}, len(text)
	case first == '\'' || first == '"':
		return quoted(text)
	case isDigit(text[0]) || first == '.' && len(text) > 1 && isDigit(text[1]):
		number := numberPattern.FindString(text)
		return Token{Kind: Number, Text: number}, len(number)
	case inWord(first):
		word := leadingWord(text)
		return Token{Kind: Word, Text: word}, len(word)
	case first == utf8.RuneError && size == 1:
		return Token{Kind: Invalid, Text: "the text is not valid UTF-8"}, size
	case len(text) > 1 && slices.Contains(twoCharacters, text[:2]):
		size = 2
	}
	return Token{Kind: Symbol, Text: text[:size]}, size
}

// quoted reads a string, a hex literal or a quoted name. A backslash never escapes.
func quoted(text string) (t Token, size int) {
	quote := text[:1]
	for size = 1; ; size++ {
		end := strings.Index(text[size:], quote)
		if end < 0 {
			return Token{Kind: Invalid, Text: "this " + quote + " is never closed"}, len(text)
		}
		if size += end + 1; !strings.HasPrefix(text[size:], quote) {
			break
		}
	}
	body := strings.ReplaceAll(text[1:size-1], quote+quote, quote)
	if quote == `"` {
		return Token{Kind: Quoted, Text: body}, size
	}
	suffix := strings.ToUpper(leadingWord(text[size:]))
	if !hexSuffix.MatchString(suffix) {
		return Token{Kind: String, Text: body}, size
	}
	if strings.Trim(body, "0123456789abcdefABCDEF") != "" {
		return Token{Kind: Invalid, Text: "a hex literal holds only the digits 0 to 9 and A to F"}, size
	}
	return Token{Kind: Hex, Text: body, Suffix: suffix}, size + len(suffix)
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

func inWord(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || r == '_' || r == '$' || r == '#'
}

func leadingWord(text string) string {
	return text[:len(text)-len(strings.TrimLeftFunc(text, inWord))]
}

func indexOrEnd(text, stops string) int {
	if i := strings.IndexAny(text, stops); i >= 0 {
		return i
	}
	return len(text)
}
