package expr

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"

	"ampsim/internal/row"
	"ampsim/internal/types"
)

var stringFunctions = map[Op]scalar{
	"LENGTH":       {[]param{asText}, nil, returns(integerType), func(c *invocation) (types.Value, error) { return integer(utf8.RuneCount(c.s[0])) }},
	"OCTET_LENGTH": {[]param{(*Binder).textOrBytes}, nil, returns(integerType), func(c *invocation) (types.Value, error) { return integer(len(c.s[0])) }},
	"ASCII":        {[]param{asText}, nil, returns(integerType), firstCode},
	"CHR":          {[]param{asInteger}, nil, returns(types.Type{Kind: types.VarChar, Length: 1}), character},
	"INSTR":        {[]param{asText, asText, asInteger, asInteger}, []*Expr{Integer(1), Integer(1)}, returns(integerType), instr},
	"LEFT":         {[]param{asText, asInteger}, nil, noLonger, func(c *invocation) (types.Value, error) { return c.text(c.s[0][:offset(c.s[0], c.int(1))]) }},
	"RIGHT":        {[]param{asText, asInteger}, nil, noLonger, right},
	"LTRIM":        {[]param{asText, asText}, []*Expr{Text(" ")}, noLonger, trimSet(bytes.TrimLeft)},
	"RTRIM":        {[]param{asText, asText}, []*Expr{Text(" ")}, noLonger, trimSet(bytes.TrimRight)},
	"LPAD":         {[]param{asText, asInteger, asText}, []*Expr{Text(" ")}, padded, pad(true)},
	"RPAD":         {[]param{asText, asInteger, asText}, []*Expr{Text(" ")}, padded, pad(false)},
	"OREPLACE":     {[]param{asText, asTextOrEmpty, asTextOrEmpty}, []*Expr{Null}, longer, replace},
	"OTRANSLATE":   {[]param{asText, asTextOrEmpty, asTextOrEmpty}, nil, unicodeNoLonger, translate},
	"STRTOK":       {[]param{asText, asText, asInteger}, []*Expr{Text(" "), Integer(1)}, noLonger, token},
	"INITCAP":      {[]param{asText}, nil, unicodeNoLonger, initCap},
	"REVERSE":      {[]param{asText}, nil, noLonger, reverse},
}

func unicodeNoLonger(args []*Expr) types.Type {
	t := noLonger(args)
	t.Latin = false
	return t
}

func padded(args []*Expr) types.Type {
	t := longer(args)
	if length, constant := args[1].Value(); constant {
		t.Length = min(max(1, int(length.Int())), types.MaxLength)
	}
	return t
}

// offset returns where the first n characters of s end.
func offset(s []byte, n int) (end int) {
	for ; n > 0 && end < len(s); n-- {
		_, size := utf8.DecodeRune(s[end:])
		end += size
	}
	return end
}

func firstCode(c *invocation) (types.Value, error) {
	if r, size := utf8.DecodeRune(c.s[0]); size > 0 {
		return integer(int(r))
	}
	return types.Value{}, nil
}

func character(c *invocation) (types.Value, error) {
	if c.int(0) < 0 {
		return badArgument("CHR takes no negative number.")
	}
	c.buffer = utf8.AppendRune(c.buffer[:0], rune(c.int(0)%256))
	return c.text(c.buffer)
}

// instr searches backwards from a negative position.
func instr(c *invocation) (types.Value, error) {
	text, sought, at, step := bytes.Runes(c.s[0]), bytes.Runes(c.s[1]), c.int(2)-1, 1
	if c.int(3) < 1 {
		return badArgument("INSTR counts occurrences from 1.")
	} else if at < -1 {
		at, step = len(text)+at+1, -1
	}
	for left := c.int(3); at >= 0 && at <= len(text); at += step {
		if slices.Equal(text[at:min(at+len(sought), len(text))], sought) {
			if left--; left == 0 {
				return integer(at + 1)
			}
		}
	}
	return integer(0)
}

func right(c *invocation) (types.Value, error) {
	return c.text(c.s[0][offset(c.s[0], utf8.RuneCount(c.s[0])-c.int(1)):])
}

func trimSet(trim func([]byte, string) []byte) func(*invocation) (types.Value, error) {
	return func(c *invocation) (types.Value, error) { return c.text(trim(c.s[0], string(c.s[1]))) }
}

func pad(left bool) func(*invocation) (types.Value, error) {
	return func(c *invocation) (types.Value, error) {
		text, missing := c.s[0][:offset(c.s[0], c.int(1))], max(0, c.int(1)-utf8.RuneCount(c.s[0]))
		if c.int(1) > c.t.Length {
			return types.Value{}, c.tooLong()
		}
		fill := bytes.Repeat(c.s[2], missing/max(1, utf8.RuneCount(c.s[2]))+1)
		if fill = fill[:offset(fill, missing)]; left {
			return c.text(append(fill, text...))
		}
		return c.text(slices.Concat(text, fill))
	}
}

func replace(c *invocation) (types.Value, error) {
	if len(c.s[1]) == 0 {
		return c.text(c.s[0])
	} else if bytes.Count(c.s[0], c.s[1])*utf8.RuneCount(c.s[2]) > min(c.t.Length, row.MaxLargeSize) {
		return types.Value{}, c.tooLong()
	}
	return c.text(bytes.ReplaceAll(c.s[0], c.s[1], c.s[2]))
}

func translate(c *invocation) (types.Value, error) {
	from, to := bytes.Runes(c.s[1]), bytes.Runes(c.s[2])
	return c.text(bytes.Map(func(r rune) rune {
		if i := slices.Index(from, r); i >= len(to) {
			return -1
		} else if i >= 0 {
			return to[i]
		}
		return r
	}, c.s[0]))
}

func token(c *invocation) (types.Value, error) {
	tokens := bytes.FieldsFunc(c.s[0], func(r rune) bool { return bytes.ContainsRune(c.s[1], r) })
	if c.int(2) < 1 {
		return badArgument("STRTOK counts tokens from 1.")
	} else if c.int(2) > len(tokens) {
		return types.Value{}, nil
	}
	return c.text(tokens[c.int(2)-1])
}

func initCap(c *invocation) (types.Value, error) {
	inWord := false
	return c.text(bytes.Map(func(r rune) rune {
		defer func() { inWord = unicode.IsLetter(r) || unicode.IsDigit(r) }()
		if inWord {
			return unicode.ToLower(r)
		}
		return unicode.ToUpper(r)
	}, c.s[0]))
}

func reverse(c *invocation) (types.Value, error) {
	runes := bytes.Runes(c.s[0])
	slices.Reverse(runes)
	return c.text([]byte(string(runes)))
}

// index is INDEX and POSITION, which heed case as a comparison does.
func index(_ *Program, e *Expr, args []eval) eval {
	var folded [2][]byte
	return overStrings(e, args, func(s [][]byte, _ []types.Value) types.Value {
		for i := 0; i < len(folded) && !caseSpecific(e.Args); i++ {
			folded[i] = types.AppendUpper(folded[i][:0], s[i])
			s[i] = folded[i]
		}
		before, _, found := bytes.Cut(s[0], s[1])
		if !found {
			return types.NewInt(0)
		}
		return types.NewInt(int64(utf8.RuneCount(before) + 1))
	})
}
