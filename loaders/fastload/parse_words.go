package fastload

import (
	"encoding/hex"
	"math"
	"strings"

	"ampsim/internal/catalog"
	"ampsim/parsing-engine/scan"
	"ampsim/parsing-engine/syntax"
)

// atEnd reports whether the command has nothing more in it.
func (p parser) atEnd() bool { return p.At(";") || p.AtEOF() || p.dotted && p.AtLineEnd() }

func (p parser) count(what string, least int) int64 {
	return int64(p.ExpectInt(what, least, math.MaxInt))
}

func (p parser) tableName() catalog.Name {
	name, _ := syntax.ParseName(p.Scanner)
	return name
}

func (p parser) atString() bool {
	kind := p.Peek().Kind
	return kind == scan.String || kind == scan.Quoted || kind == scan.Hex
}

// optionalString reads a string in either kind of quotes, or in hex. It returns "" if none comes next.
func (p parser) optionalString() string {
	if !p.atString() {
		return ""
	}
	t := p.Next()
	if t.End.Line > t.Pos.Line {
		p.Errorf(t.Pos, "this quote is not closed on its line")
	}
	if t.Kind != scan.Hex {
		return t.Text
	}
	decoded, err := hex.DecodeString(t.Text)
	if err != nil {
		p.Errorf(t.Pos, "a hex string has two digits for each byte")
	}
	return string(decoded)
}

// bareWord reads a string, or else any characters up to a blank, a semicolon or one of stops.
func (p parser) bareWord(what, stops string) string {
	if p.atString() {
		return p.optionalString()
	}
	if p.atEnd() || strings.ContainsAny(p.Peek().Text, stops) {
		p.Expected(what)
	}
	start := p.Next().Pos
	return p.Source(start, p.Until(stops+"; \t").End)
}

// rawText reads the rest of the command, which is on one line. A semicolon does not end it inside
// quotes, nor in the middle of a dotted command's line.
func (p parser) rawText() string {
	start := p.Until(";").Pos
	for {
		text, mark := p.Source(start, p.End()), p.Mark()
		if p.AtLineEnd() || !p.Accept(";") || !insideQuotes(text) && (!p.dotted || p.AtLineEnd()) {
			p.Reset(mark)
			return text
		}
		if len(text) > maxRawText {
			p.Errorf(start, "the command is longer than the limit of %d bytes", maxRawText)
		}
		p.Until(";")
	}
}

const maxRawText = 16 << 10

func insideQuotes(text string) bool {
	var open rune
	for _, r := range text {
		switch {
		case r == open:
			open = 0
		case open == 0 && (r == '\'' || r == '"'):
			open = r
		}
	}
	return open != 0
}
