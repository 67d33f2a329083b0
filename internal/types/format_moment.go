package types

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// part is what one piece of a date or time format stands for.
type part uint8

const (
	separatorPart part = iota
	yearPart
	monthPart
	dayPart
	yearDayPart
	hourPart
	minutePart
	secondPart
	fractionPart
	meridianPart
	zonePart
	monthNamePart
	weekdayPart
	parts
)

type piece struct {
	part part
	// width is the most characters that the piece takes. A fraction's point is not counted.
	width int
	// symbol is a separator, or the point before a fraction.
	symbol byte
}

// momentPicture is a compiled format for DATE, TIME or TIMESTAMP.
type momentPicture []piece

const (
	shortName = len("Sep")
	longName  = len("September")
)

// spellings lists a spelling before any that is a prefix of it.
var spellings = []struct {
	text  string
	part  part
	width int
}{
	{"YYYY", yearPart, 4}, {"Y4", yearPart, 4}, {"YY", yearPart, 2},
	{"MMMM", monthNamePart, longName}, {"M4", monthNamePart, longName},
	{"MMM", monthNamePart, shortName}, {"M3", monthNamePart, shortName}, {"MM", monthPart, 2},
	{"DDD", yearDayPart, 3}, {"D3", yearDayPart, 3}, {"DD", dayPart, 2},
	{"EEEE", weekdayPart, longName}, {"E4", weekdayPart, longName},
	{"EEE", weekdayPart, shortName}, {"E3", weekdayPart, shortName},
	{"HH", hourPart, 2}, {"MI", minutePart, 2}, {"SS", secondPart, 2},
	{"T", meridianPart, 2}, {"Z", zonePart, 6},
}

// isoPictures holds the ISO 8601 picture of each type, by kind, scale and zone.
var isoPictures = func() map[[3]int]momentPicture {
	all := map[[3]int]momentPicture{}
	for kind, phrase := range map[Kind]string{Date: "YYYY-MM-DD", Time: "HH:MI:SS.S(F)", Timestamp: "YYYY-MM-DDBHH:MI:SS.S(F)"} {
		for scale := range MaxSecondScale + 1 {
			all[[3]int{int(kind), scale, 0}], _ = scanMomentPicture(phrase, scale)
			all[[3]int{int(kind), scale, 1}], _ = scanMomentPicture(phrase+"Z", scale)
		}
	}
	return all
}()

func isoPicture(t Type) momentPicture {
	key := [3]int{int(t.Kind), t.Scale, 0}
	if t.WithZone {
		key[2] = 1
	}
	return isoPictures[key]
}

func compileMomentPicture(t Type, rules Rules) (p momentPicture, ok bool) {
	switch {
	case t.Format == "" && (t.Kind != Date || rules.ANSIDate):
		p = isoPicture(t)
		return p, p != nil
	case t.Format == "":
		t.Format = t.Phrase()
	case t.Kind != Timestamp && strings.Contains(t.Format, "99"):
		t.Format = spellOutNines(t)
	}
	p, ok = scanMomentPicture(strings.ToUpper(t.Format), t.Scale)
	hasDate := p.has(yearPart, monthPart, monthNamePart, dayPart, yearDayPart, weekdayPart)
	hasTime := p.has(hourPart, minutePart, secondPart, fractionPart, meridianPart, zonePart)
	return p, ok && (hasDate && t.Kind != Time || hasTime && t.Kind != Date) && (t.Kind == Timestamp || hasDate != hasTime)
}

// spellOutNines rewrites the older phrases, such as 99/99/99 and 99:99:99.
func spellOutNines(t Type) string {
	names := []string{"YY", "MM", "DD"}
	if t.Kind == Time {
		names = []string{"HH", "MI", "SS"}
	} else if strings.Count(t.Format, "9") == 8 {
		names = append([]string{"YY"}, names...)
	}
	for _, name := range names {
		t.Format = strings.Replace(t.Format, "99", name, 1)
	}
	return t.Format
}

func scanMomentPicture(phrase string, scale int) (p momentPicture, ok bool) {
	for phrase != "" {
		next, size := scanPiece(phrase, scale)
		if size == 0 {
			return nil, false
		}
		p, phrase = append(p, next), phrase[size:]
	}
	return p, true
}

// scanPiece returns the first piece of a phrase and its length, which is 0 if it is not valid.
func scanPiece(phrase string, scale int) (next piece, size int) {
	if phrase[0] == '.' || phrase[0] == 'D' {
		if digits, ok := fractionDigits(phrase[1:], scale); ok {
			return piece{fractionPart, digits, '.'}, len(".S(n)")
		}
	}
	if digits, ok := fractionDigits(phrase, scale); ok {
		return piece{part: fractionPart, width: digits}, len("S(n)")
	}
	for _, s := range spellings {
		if strings.HasPrefix(phrase, s.text) {
			return piece{part: s.part, width: s.width}, len(s.text)
		}
	}
	switch symbol := phrase[0]; symbol {
	case 'B':
		return piece{separatorPart, 1, ' '}, 1
	case 'H', 'M', 'S': // as in 13h20m53s
		return piece{separatorPart, 1, symbol | 0x20}, 1
	case '/', '-', '.', ',', ':', '\'', ' ':
		return piece{separatorPart, 1, symbol}, 1
	}
	return piece{}, 0
}

// fractionDigits reads S(n), or S(F) for the type's own scale.
func fractionDigits(phrase string, scale int) (digits int, ok bool) {
	if len(phrase) < len("S(n)") || phrase[:2] != "S(" || phrase[3] != ')' {
		return 0, false
	}
	if phrase[2] == 'F' {
		return scale, true
	}
	return int(phrase[2] - '0'), phrase[2]-'0' <= MaxSecondScale
}

func (p momentPicture) has(wanted ...part) bool {
	return slices.ContainsFunc(p, func(piece piece) bool { return slices.Contains(wanted, piece.part) })
}

func (p momentPicture) width() (total int) {
	for _, piece := range p {
		total += piece.width
		if piece.hasPoint() {
			total++
		}
	}
	return total
}

func (p piece) hasPoint() bool { return p.part == fractionPart && p.symbol != 0 && p.width > 0 }

func (p piece) name(full string) string { return full[:min(len(full), p.width)] }

func (p momentPicture) append(dst []byte, v Value) []byte {
	t := v.Time()
	year, month, day := t.Date()
	hour, minute, second := t.Clock()
	numbers := [parts]int{
		yearPart: year, monthPart: int(month), dayPart: day, yearDayPart: t.YearDay(),
		hourPart: hour, minutePart: minute, secondPart: second,
	}
	if p.has(meridianPart) {
		numbers[hourPart] = (hour+11)%12 + 1
	}
	for _, piece := range p {
		switch piece.part {
		case separatorPart:
			dst = append(dst, piece.symbol)
		case monthNamePart:
			dst = append(dst, piece.name(month.String())...)
		case weekdayPart:
			dst = append(dst, piece.name(t.Weekday().String())...)
		case meridianPart:
			dst = append(dst, meridians[hour/12]...)
		case zonePart:
			dst = appendZone(dst, v.Zone())
		case fractionPart:
			dst = piece.appendFraction(dst, t)
		default:
			dst = appendZeroPadded(dst, uint64(numbers[piece.part])%pow10[piece.width].Lo, piece.width)
		}
	}
	return dst
}

var meridians = [...]string{"AM", "PM"}

func (p piece) appendFraction(dst []byte, t time.Time) []byte {
	if p.hasPoint() {
		dst = append(dst, p.symbol)
	}
	const nanoDigits = 9
	return appendZeroPadded(dst, uint64(t.Nanosecond()), nanoDigits)[:len(dst)+p.width]
}

func appendZone(dst []byte, minutes int) []byte {
	sign := '+'
	if minutes < 0 {
		sign, minutes = '-', -minutes
	}
	return fmt.Appendf(dst, "%c%02d:%02d", sign, minutes/60, minutes%60)
}
