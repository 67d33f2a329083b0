package record

import (
	"bytes"
	"math/bits"
)

// varText is the VARTEXT options, in the records' character set.
type varText struct {
	delimiter, openQuote, closeQuote, pad []byte
	trims                                 bool

	// marks has a bit for each byte of the line: see scanLine.
	marks []uint64
	// unquoted holds the values of a line that took splitFully.
	unquoted []byte
}

func newVarText(l Layout) varText {
	l = l.withDefaults()
	return varText{
		delimiter:  l.Charset.encode(l.Delimiter),
		openQuote:  l.Charset.encode(l.OpenQuote),
		closeQuote: l.Charset.encode(l.CloseQuote),
		pad:        l.Charset.encode(l.TrimChar),
		trims:      l.TrimLeading || l.TrimTrailing,
	}
}

func (s *Splitter) splitLine() *Flaw {
	if len(s.body) > MaxSize {
		return &Flaw{Err: malformed("%s", errTooLarge().Message)}
	}
	quoted := s.layout.Quoting == QuoteYes || s.layout.Quoting == QuoteOptional && bytes.Contains(s.body, s.openQuote)
	if len(s.delimiter) == 1 && !quoted && !s.trims && s.splitPlain() {
		return nil
	}
	return s.splitFully(quoted)
}

// splitPlain is the quick way through the usual line: one delimiter byte, no quotes, nothing to trim.
// It reports false for a malformed line, which splitFully then explains.
func (s *Splitter) splitPlain() bool {
	spans, slots, marks := s.spans, s.slots[:len(s.spans)], s.marks
	chunk, start, word := 0, 0, marks[0]
	for i := range spans {
		for word == 0 {
			if chunk++; uint(chunk) >= uint(len(marks)) {
				return false
			}
			word = marks[chunk]
		}
		end := chunk*chunkSize + bits.TrailingZeros64(word)
		word &= word - 1
		if end-start > slots[i].size {
			return false
		}
		spans[i] = textSpan(start, end)
		start = end + 1
	}
	s.data = s.body
	return true
}

// textSpan is the span of a VARTEXT field, which is NULL if it is empty.
func textSpan(start, end int) span {
	if start == end {
		return null
	}
	return span{Start: int32(start), End: int32(end)}
}

func (s *Splitter) splitFully(quoted bool) *Flaw {
	s.unquoted = s.unquoted[:0]
	rest, more := s.body, true
	var tooLong *Flaw
	for i := range s.spans {
		if !more {
			return s.tooFew(i)
		}
		start := len(s.unquoted)
		if quoted && bytes.HasPrefix(rest, s.openQuote) {
			var closed bool
			if rest, closed = s.unquote(rest[len(s.openQuote):]); !closed {
				return s.badQuotes(i, "has no closing quote on its line")
			}
			if rest, more = bytes.CutPrefix(rest, s.delimiter); !more && len(rest) > 0 {
				return s.badQuotes(i, "goes on after its closing quote; a quote inside a value must be doubled")
			}
		} else {
			var value []byte
			if value, rest, more = bytes.Cut(rest, s.delimiter); s.layout.Quoting == QuoteYes && len(value) > 0 {
				return s.flawIn(i, malformed("Field %s is not quoted.", s.layout.Fields[i].Name).WithWayOut("Use QUOTE OPTIONAL in place of QUOTE YES."))
			}
			s.unquoted = append(s.unquoted, value...)
		}
		start, end := s.trim(start)
		// A wrong delimiter makes the first field too long as well, so too few fields is the better news.
		if end-start > s.slots[i].size && tooLong == nil {
			tooLong = s.flawIn(i, s.tooLong(i, end-start).WithWayOut("Define it with a length of at least %d, which counts bytes.", end-start))
		}
		s.spans[i] = textSpan(start, end)
	}
	s.data = s.unquoted
	return tooLong
}

// unquote copies out the value that follows an open quote, and returns what follows its close quote.
func (s *Splitter) unquote(text []byte) (rest []byte, closed bool) {
	for {
		part, after, found := bytes.Cut(text, s.closeQuote)
		if !found {
			return nil, false
		}
		s.unquoted = append(s.unquoted, part...)
		if text, found = bytes.CutPrefix(after, s.closeQuote); !found {
			return after, true
		}
		s.unquoted = append(s.unquoted, s.closeQuote...)
	}
}

// trim returns what TRIM leaves of the value last copied out, which begins at from.
func (s *Splitter) trim(from int) (start, end int) {
	start, end = from, len(s.unquoted)
	for s.layout.TrimLeading && bytes.HasPrefix(s.unquoted[start:end], s.pad) {
		start += len(s.pad)
	}
	for s.layout.TrimTrailing && bytes.HasSuffix(s.unquoted[start:end], s.pad) {
		end -= len(s.pad)
	}
	return start, end
}

func (s *Splitter) badQuotes(field int, fault string) *Flaw {
	return s.flawIn(field, malformed("Field %s %s.", s.layout.Fields[field].Name, fault).WithWayOut(correctOrSkip))
}

const correctOrSkip = "Correct the record, or add NOSTOP to SET RECORD to skip such records."

func (s *Splitter) tooFew(found int) *Flaw {
	if len(bytes.Trim(s.body, " \r")) == 0 {
		return s.flawIn(0, malformed("The record is blank.").WithWayOut("Remove the blank line, or add NOSTOP to SET RECORD to skip such records."))
	}
	err := malformed("The record has %d of its %d fields: %s is missing.", found, len(s.spans), s.layout.Fields[found].Name)
	// Text holds commas anyway, so another delimiter is likely only if it would find more fields.
	if other, count := likelyDelimiter(s.body, s.delimiter); count >= found {
		if other == '\t' {
			return s.flawIn(found, err.WithWayOut("It holds tabs: if they are the delimiter, put a tab between the quotes of SET RECORD VARTEXT."))
		}
		return s.flawIn(found, err.WithWayOut(`It holds "%c": if that is the delimiter, use SET RECORD VARTEXT "%[1]c".`, other))
	}
	return s.flawIn(found, err.WithWayOut(correctOrSkip))
}
