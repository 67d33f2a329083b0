package expr

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	resyntax "regexp/syntax"
	"slices"
	"unicode/utf8"

	"ampsim/internal/dberr"
	"ampsim/internal/row"
	"ampsim/internal/types"
)

var patternFunctions = map[Op]scalar{
	"REGEXP_SIMILAR": {[]param{asText, asText, asTextOrEmpty}, []*Expr{Null}, returns(integerType), similar},
	"REGEXP_SUBSTR":  {[]param{asText, asText, asInteger, asInteger, asTextOrEmpty}, []*Expr{Integer(1), Integer(1), Null}, noLonger, matchedText},
	"REGEXP_INSTR": {
		[]param{asText, asText, asInteger, asInteger, asInteger, asTextOrEmpty}, []*Expr{Integer(1), Integer(1), Integer(0), Null},
		returns(integerType), matchedPosition,
	},
	"REGEXP_REPLACE": {
		[]param{asText, asText, asTextOrEmpty, asInteger, asInteger, asTextOrEmpty}, []*Expr{Null, Integer(1), Integer(0), Null},
		longer, replaceMatches,
	},
}

// compile makes the pattern of the second argument, with the flags in the last, inside a form.
func (c *invocation) compile(form string) (err error) {
	var flags []byte
	for _, letter := range c.s[len(c.s)-1] {
		flag, known := map[byte]string{'i': "(?i)", 'c': "(?-i)", 'n': "(?s)", 'm': "(?m)", 'l': ""}[letter]
		if flags = append(flags, flag...); !known {
			return dberr.Unsupported("The match argument %q", letter)
		}
	}
	source := string(fmt.Appendf(flags, form, c.s[1]))
	if c.pattern != nil && source == c.source {
		return nil
	}
	c.source = source
	if c.pattern, err = regexp.Compile(source); err == nil {
		return nil
	}
	if fault, ok := errors.AsType[*resyntax.Error](err); ok && slices.Contains(perlOnly, fault.Code) {
		return dberr.Unsupported("A look-around, back-reference or possessive in a pattern, as in %q,", fault.Expr)
	}
	return dberr.New(dberr.BadArgument, "The pattern %q is invalid: %v.", c.s[1], err)
}

var perlOnly = []resyntax.ErrorCode{resyntax.ErrInvalidPerlOp, resyntax.ErrInvalidEscape, resyntax.ErrInvalidNamedCapture, resyntax.ErrInvalidRepeatOp}

func similar(c *invocation) (types.Value, error) {
	if err := c.compile(`\A(?:%s)\z`); err != nil {
		return types.Value{}, err
	}
	return truth(c.pattern.Match(c.s[0])), nil
}

// find returns where the search starts, and from there the given occurrence, or with 0 all of them.
func (c *invocation) find(position, occurrence, least int) (start int, matches [][]int, err error) {
	if position < 1 || occurrence < least {
		return 0, nil, dberr.New(dberr.BadArgument, "A regular expression's position and occurrence count from 1.")
	} else if err := c.compile("%s"); err != nil {
		return 0, nil, err
	}
	start = offset(c.s[0], position-1)
	matches = c.pattern.FindAllSubmatchIndex(c.s[0][start:], cmp.Or(occurrence, -1))
	return start, matches[min(max(occurrence-1, 0), len(matches)):], nil
}

func matchedText(c *invocation) (types.Value, error) {
	start, matches, err := c.find(c.int(2), c.int(3), 1)
	if len(matches) == 0 {
		return types.Value{}, err
	}
	return c.text(c.s[0][start:][matches[0][0]:matches[0][1]])
}

func matchedPosition(c *invocation) (types.Value, error) {
	start, matches, err := c.find(c.int(2), c.int(3), 1)
	if len(matches) == 0 {
		return types.NewInt(0), err
	}
	return integer(utf8.RuneCount(c.s[0][:start+matches[0][min(max(c.int(4), 0), 1)]]) + 1)
}

var groupReference = regexp.MustCompile(`\\(\d)`)

func replaceMatches(c *invocation) (types.Value, error) {
	start, matches, err := c.find(c.int(3), c.int(4), 0)
	if err != nil {
		return types.Value{}, err
	}
	template := groupReference.ReplaceAll(bytes.ReplaceAll(c.s[2], []byte("$"), []byte("$$")), []byte("$${$1}"))
	text, done := c.s[0][start:], 0
	c.buffer = append(c.buffer[:0], c.s[0][:start]...)
	for _, match := range matches {
		c.buffer, done = c.pattern.Expand(append(c.buffer, text[done:match[0]]...), template, text, match), match[1]
		if len(c.buffer) > min(utf8.UTFMax*c.t.Length, row.MaxLargeSize) {
			return types.Value{}, c.tooLong()
		}
	}
	return c.text(append(c.buffer, text[done:]...))
}
