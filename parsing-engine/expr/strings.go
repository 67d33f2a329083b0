package expr

import (
	"bytes"
	"unicode"
	"unicode/utf8"

	"ampsim/internal/dberr"
	"ampsim/internal/row"
	"ampsim/internal/types"
)

// overStrings is strict for functions of strings. It gives f the bytes of its string arguments too,
// where a CHAR is padded in a buffer that is used again.
func overStrings(e *Expr, args []eval, f func(s [][]byte, v []types.Value) types.Value) eval {
	strings, buffers := make([][]byte, len(args)), make([]row.Row, len(args))
	return strict(args, func(values []types.Value) types.Value {
		for i, v := range values {
			t := &e.Args[i].Type
			if t.Kind != types.Char {
				strings[i] = v.Bytes()
				continue
			}
			buffer := types.Append(buffers[i][:0], *t, v)
			text, _ := buffer.Cut()
			start := len(buffer) - len(text)
			for range t.Length - utf8.RuneCount(text) {
				buffer = append(buffer, ' ')
			}
			buffers[i], strings[i] = buffer, buffer[start:]
		}
		return f(strings, values)
	})
}

func newString(t *types.Type, s []byte) types.Value {
	if t.IsBytes() {
		return types.NewBytes(s)
	}
	return types.NewText(s)
}

func concat(p *Program, e *Expr, args []eval) eval {
	var joined []byte
	return overStrings(e, args, func(s [][]byte, _ []types.Value) types.Value {
		joined = joined[:0]
		for _, part := range s {
			joined = append(joined, part...)
			if len(joined) > e.Type.Length && (e.Type.IsBytes() || utf8.RuneCount(joined) > e.Type.Length) {
				return p.fail(dberr.New(dberr.LimitExceeded, "The result of || is longer than the limit of %d.", e.Type.Length))
			}
		}
		return newString(&e.Type, joined)
	})
}

func trim(p *Program, e *Expr, args []eval) eval {
	leading, trailing := e.Modifier != "TRAILING", e.Modifier != "LEADING"
	return overStrings(e, args, func(s [][]byte, _ []types.Value) types.Value {
		text, unwanted := s[0], s[1]
		if utf8.RuneCount(unwanted) != 1 {
			return p.fail(dberr.New(dberr.BadArgument, "TRIM removes one character, not %q.", unwanted))
		}
		for leading && bytes.HasPrefix(text, unwanted) {
			text = text[len(unwanted):]
		}
		for trailing && bytes.HasSuffix(text, unwanted) {
			text = text[:len(text)-len(unwanted)]
		}
		return newString(&e.Type, text)
	})
}

func substring(p *Program, e *Expr, args []eval) eval {
	offset := func(s []byte, n int64) int {
		if e.Type.IsBytes() {
			return int(min(max(n, 0), int64(len(s))))
		}
		return offset(s, int(n))
	}
	return overStrings(e, args, func(s [][]byte, v []types.Value) types.Value {
		text, skip := s[0], v[1].Int()-1
		if len(v) > 2 {
			if v[2].Int() < 0 {
				return p.fail(dberr.New(dberr.BadArgument, "The length of a substring cannot be negative."))
			}
			text = text[:offset(text, skip+v[2].Int())]
		}
		return newString(&e.Type, text[offset(text, skip):])
	})
}

func changeCase(_ *Program, e *Expr, args []eval) eval {
	var changed []byte
	return overStrings(e, args, func(s [][]byte, _ []types.Value) types.Value {
		if changed = changed[:0]; e.Op == "UPPER" {
			changed = types.AppendUpper(changed, s[0])
			return types.NewText(changed)
		}
		for _, r := range string(s[0]) {
			changed = utf8.AppendRune(changed, unicode.ToLower(r))
		}
		return types.NewText(changed)
	})
}

func characterLength(_ *Program, e *Expr, args []eval) eval {
	return overStrings(e, args, func(s [][]byte, _ []types.Value) types.Value {
		return types.NewInt(int64(utf8.RuneCount(s[0])))
	})
}

// The wildcards of a LIKE pattern, among its characters.
const (
	anyOne  rune = -1
	anyMany rune = -2
)

func like(p *Program, e *Expr, args []eval) eval {
	fold := unicode.ToUpper
	if caseSpecific(e.Args) {
		fold = func(r rune) rune { return r }
	}
	var text, pattern []rune
	return overStrings(e, args, func(s [][]byte, _ []types.Value) types.Value {
		var escape []byte
		if len(s) > 2 {
			if escape = s[2]; utf8.RuneCount(escape) != 1 {
				return p.fail(dberr.New(dberr.BadArgument, "ESCAPE takes one character, not %q.", escape))
			}
		}
		var ok bool
		if pattern, ok = appendPattern(pattern[:0], s[1], escape, fold); !ok {
			return p.fail(dberr.New(dberr.BadArgument, "In a LIKE pattern, the escape character must come before %%, _ or itself."))
		}
		text = text[:0]
		for _, r := range string(s[0]) {
			text = append(text, fold(r))
		}
		return truth(matches(text, pattern))
	})
}

func appendPattern(pattern []rune, source, escape []byte, fold func(rune) rune) (_ []rune, ok bool) {
	escaped := false
	for i, r := range string(source) {
		isEscape := escape != nil && bytes.HasPrefix(source[i:], escape)
		switch {
		case escaped && !isEscape && r != '%' && r != '_':
			return pattern, false
		case !escaped && isEscape:
			escaped = true
			continue
		case !escaped && r == '%':
			pattern = append(pattern, anyMany)
		case !escaped && r == '_':
			pattern = append(pattern, anyOne)
		default:
			pattern = append(pattern, fold(r))
		}
		escaped = false
	}
	return pattern, !escaped
}

// matches backtracks only to the latest %, which can absorb whatever an earlier one could.
func matches(text, pattern []rune) bool {
	t, p, retryText, retryPattern := 0, 0, 0, -1
	for t < len(text) || p < len(pattern) {
		switch {
		case p < len(pattern) && pattern[p] == anyMany:
			p++
			retryText, retryPattern = t, p
		case p < len(pattern) && t < len(text) && (pattern[p] == anyOne || pattern[p] == text[t]):
			t, p = t+1, p+1
		case retryPattern >= 0 && retryText < len(text):
			retryText++
			t, p = retryText, retryPattern
		default:
			return false
		}
	}
	return true
}
