package types

import (
	"encoding/binary"
	"slices"

	"ampsim/internal/row"
)

// shortcut is a quick reader for the usual text of a type. It handles only text that converts
// with no loss or error, and leaves the rest to the general path, which has the last word.
type shortcut uint8

const (
	noShortcut shortcut = iota
	stringShortcut
	exactShortcut
	floatShortcut
	dateShortcut
	digitDateShortcut
	timestampShortcut
)

func (c *Cast) chooseShortcut() {
	switch to := &c.to; {
	case to.IsText():
		c.shortcut = stringShortcut
	case c.format == nil, to.Floating, to.WithZone, to.Kind == Interval:
	case to.IsDateTime():
		c.shortcut = momentShortcut(c.format.moment, to.Kind)
	case c.format.number.impliedPoint:
	case to.Kind == Float:
		c.shortcut = floatShortcut
	case to.IsInteger():
		c.shortcut, c.most = exactShortcut, uint64(integerMax[to.Kind])
	default:
		c.shortcut, c.most = exactShortcut, pow10[min(to.Digits(), NarrowDigits)].Lo-1
	}
}

func momentShortcut(p momentPicture, k Kind) shortcut {
	iso := isoPicture(Type{Kind: k})
	alike := func(a, b piece) bool {
		return a.part == b.part && (a.symbol == b.symbol || isPunctuation(a.symbol) && isPunctuation(b.symbol) && a.part == separatorPart)
	}
	switch {
	case k == Date && slices.EqualFunc(p, iso, alike):
		return dateShortcut
	case k == Timestamp && (slices.EqualFunc(p, iso, alike) || slices.EqualFunc(p, iso[:len(iso)-1], alike)):
		return timestampShortcut
	case k == Date && !p.has(yearDayPart, monthNamePart, weekdayPart) &&
		!slices.Contains(p, piece{part: yearPart, width: 2}):
		return digitDateShortcut
	}
	return noShortcut
}

// AppendText converts a string of the Cast's source type, which is a character or byte type, and
// appends the cell. Empty text is not NULL. On an error it returns r as it was.
func (c *Cast) AppendText(r row.Row, text []byte) (row.Row, Loss, error) {
	switch c.shortcut {
	case stringShortcut:
		if len(text) <= c.to.Length && (isASCII(text) || checkRepertoire(text, c.to.Latin) == nil) {
			if c.to.Kind == Char {
				text = trimPadding(text, ' ')
			}
			if c.to.Uppercase {
				return appendUpperCell(r, text), NoLoss, nil
			}
			return row.AppendCell(r, text), NoLoss, nil
		}
	case exactShortcut:
		if n, scale, ok := plainDecimal(text); ok && scale <= c.to.Scale {
			if n, ok := Int128Of(n).shift(c.to.Scale - scale); ok && n.isInt64() && n.abs().Lo <= c.most {
				return appendIntCell(r, int64(n.Lo)), NoLoss, nil
			}
		}
	case floatShortcut:
		if n, scale, ok := plainDecimal(text); ok {
			return appendFloatCell(r, exact{Int128Of(n), scale}.float()), NoLoss, nil
		}
	case dateShortcut:
		if days, ok := isoDays(text); ok {
			return appendIntCell(r, days), NoLoss, nil
		}
	case digitDateShortcut:
		if days, ok := c.format.moment.digitDays(text); ok {
			return appendIntCell(r, days), NoLoss, nil
		}
	case timestampShortcut:
		if micros, ok := isoMicros(text, c.to.Scale); ok {
			return appendIntCell(r, micros), NoLoss, nil
		}
	}
	return c.appendGeneral(r, text)
}

func (c *Cast) appendGeneral(r row.Row, text []byte) (row.Row, Loss, error) {
	v := NewText(text)
	if c.to.IsBytes() {
		v = NewBytes(text)
	}
	v, loss, err := c.Apply(v)
	if err != nil {
		return r, NoLoss, err
	}
	return Append(r, c.to, v), loss, nil
}

const asciiZeros = '0' * everyByte

// allDigits reports whether every byte of a word is from 0 to 9.
func allDigits(word uint64) bool { return (word|(word+0x76*everyByte))&highBits == 0 }

// pairDigits leaves in each byte the two-digit number that starts there.
func pairDigits(word uint64) uint64 { return word*10 + word>>8 }

// plainDecimal reads up to 18 digits, with an optional minus and point, as n × 10^-scale.
func plainDecimal(text []byte) (n int64, scale int, ok bool) {
	sign := int64(1)
	if len(text) > 0 && text[0] == '-' {
		sign, text = -1, text[1:]
	}
	for i, b := range text {
		switch {
		case isDigit(b):
			n = n*10 + int64(b-'0')
		case b == '.' && scale == 0 && i < len(text)-1:
			scale = len(text) - 1 - i
		default:
			return 0, 0, false
		}
	}
	return sign * n, scale, 0 < len(text) && len(text) <= NarrowDigits
}

// threePairs reads the eight characters of 99-99-99 or 99:99:99.
func threePairs(text []byte, separator byte) (a, b, c int, ok bool) {
	const separators = 1<<16 | 1<<40
	word := binary.LittleEndian.Uint64(text) ^ asciiZeros ^ uint64(separator^'0')*separators
	pairs := pairDigits(word)
	return int(byte(pairs)), int(byte(pairs >> 24)), int(byte(pairs >> 48)), allDigits(word) && word&(0xFF*separators) == 0
}

func isoDays(text []byte) (days int64, ok bool) {
	if len(text) != len("YYYY-MM-DD") {
		return 0, false
	}
	year, month, day, ok := threePairs(text[2:], '-')
	if !ok || !isDigit(text[0]) || !isDigit(text[1]) {
		return 0, false
	}
	return civilDays(int(text[0]-'0')*1000+int(text[1]-'0')*100+year, month, day)
}

// digitDays reads a date that is spelled exactly as a picture of YYYY, MM, DD and separators has it.
func (p momentPicture) digitDays(text []byte) (days int64, ok bool) {
	var value [dayPart + 1]int
	for _, piece := range p {
		if piece.part != separatorPart {
			value[piece.part], ok = leadingDigits(text, piece.width)
		} else {
			ok = len(text) > 0 && text[0] == piece.symbol
		}
		if !ok {
			return 0, false
		}
		text = text[piece.width:]
	}
	days, ok = civilDays(value[yearPart], value[monthPart], value[dayPart])
	return days, ok && len(text) == 0
}

func isoMicros(text []byte, scale int) (micros int64, ok bool) {
	const dateEnd, clockEnd = len("YYYY-MM-DD"), len("YYYY-MM-DD HH:MI:SS")
	if len(text) < clockEnd || text[dateEnd] != ' ' {
		return 0, false
	}
	days, dateOK := isoDays(text[:dateEnd])
	hour, minute, second, clockOK := threePairs(text[dateEnd+1:], ':')
	micros, ok = clockMicros(hour, minute, second)
	if rest := text[clockEnd:]; len(rest) > 0 {
		fraction, fractionOK := leadingDigits(rest[1:], len(rest)-1)
		if rest[0] != '.' || len(rest) == 1 || !fractionOK || len(rest)-1 > scale {
			return 0, false
		}
		micros += int64(uint64(fraction) * pow10[MaxSecondScale+1-len(rest)].Lo)
	}
	return days*microsPerDay + micros, ok && dateOK && clockOK
}
