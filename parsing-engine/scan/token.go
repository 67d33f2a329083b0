package scan

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Pos is a place in the text. Lines and columns count from 1, columns in characters.
type Pos struct {
	Line, Column int
	offset       int
}

func (p Pos) String() string { return fmt.Sprintf("line %d, column %d", p.Line, p.Column) }

// after returns the position that follows text, which starts at p.
func (p Pos) after(text string) Pos {
	p.offset += len(text)
	if last := strings.LastIndexByte(text, '\n'); last >= 0 {
		p.Line += strings.Count(text, "\n")
		p.Column, text = 1, text[last+1:]
	}
	p.Column += utf8.RuneCountInString(text)
	return p
}

// Kind is a class of tokens.
type Kind uint8

// The kinds of token.
const (
	EOF     Kind = iota
	Word         // a keyword or a bare name
	Quoted       // "text": a name in SQL, and a string too in scripts
	String       // 'text'
	Number       // 12, 1.5, .5, 1e9
	Hex          // '0A'XB
	Symbol       // an operator, or any other character
	Raw          // what a raw mode read
	Invalid      // text that makes no token; it is an error only once a parser needs it
)

// Token is one unit of the text.
type Token struct {
	Kind Kind
	// Text is the token without its quotes, with doubled quotes undone. For Invalid it is the fault.
	Text string
	// Suffix is what follows the digits of a Hex token, in upper case: X, XB, XC, XI2 and so on.
	Suffix   string
	Pos, End Pos
}

// Is reports whether the token is the given symbol, or the given keyword in any case.
func (t Token) Is(word string) bool {
	return (t.Kind == Word || t.Kind == Symbol) && strings.EqualFold(t.Text, word)
}

// Keyword returns a Word in upper case, a Symbol as it is, and "" for any other token.
func (t Token) Keyword() string {
	if t.Kind != Word && t.Kind != Symbol {
		return ""
	}
	return strings.ToUpper(t.Text)
}

// String describes the token for an error message.
func (t Token) String() string {
	switch t.Kind {
	case EOF:
		return "the end of the text"
	case String, Hex:
		return "a string"
	default:
		return fmt.Sprintf("%.40q", t.Text)
	}
}
