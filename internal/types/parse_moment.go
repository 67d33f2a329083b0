package types

import "time"

// The zones run from -12:59 to +14:00.
const (
	westmostZone = -(12*60 + 59)
	eastmostZone = 14 * 60
)

// momentReader takes the pieces of a picture off the front of a text.
type momentReader struct {
	text  []byte
	value [parts]int
	found [parts]bool
}

// parse reads text, with no outer blanks, as a value of a DATE, TIME or TIMESTAMP type.
func (p momentPicture) parse(text []byte, to *Type, centuryBreak int) (Value, error) {
	r := momentReader{text: text}
	r.value[yearPart], r.value[monthPart], r.value[dayPart] = 1970, 1, 1
	for i, piece := range p {
		var ok bool
		switch piece.part {
		case yearPart:
			ok = r.year(piece, i+1 == len(p) || p[i+1].part == separatorPart, centuryBreak)
		case secondPart:
			// A fraction is read even where the picture shows none.
			ok = r.number(piece) && (i+1 < len(p) && p[i+1].part == fractionPart || r.fraction('.', to.Scale))
		case fractionPart:
			ok = r.fraction(piece.symbol, to.Scale)
		default:
			ok = r.piece(piece)
		}
		if !ok {
			return Value{}, invalid(to.Kind)
		}
	}
	if to.Kind != Date && !r.found[zonePart] && !r.zone() {
		return Value{}, invalid(to.Kind)
	}
	days, dateOK := r.days()
	micros, clockOK := r.clock()
	if !dateOK || !clockOK || len(r.text) > 0 {
		return Value{}, invalid(to.Kind)
	}
	return fitMoment(days*microsPerDay+micros, int16(r.value[zonePart]), to)
}

func (r *momentReader) piece(p piece) bool {
	switch p.part {
	case separatorPart:
		return r.separator(p.symbol)
	case zonePart:
		return r.zone()
	case monthNamePart:
		return r.name(monthPart, 1, 12, func(i int) string { return p.name(time.Month(i).String()) })
	case weekdayPart:
		return r.name(weekdayPart, 0, 6, func(i int) string { return p.name(time.Weekday(i).String()) })
	case meridianPart:
		return r.name(meridianPart, 0, 1, func(i int) string { return meridians[i] })
	}
	return r.number(p)
}

// separator takes any punctuation for any other, but a blank or a letter only for itself.
func (r *momentReader) separator(symbol byte) bool {
	if len(r.text) == 0 {
		return false
	}
	b := r.text[0]
	r.text = r.text[1:]
	return b == symbol || isPunctuation(b) && (symbol == ' ' || isPunctuation(symbol))
}

func isPunctuation(b byte) bool { return ',' <= b && b <= '/' || b == ':' || b == '\'' }

func (r *momentReader) digitsAhead() (count int) {
	for count < len(r.text) && isDigit(r.text[count]) {
		count++
	}
	return count
}

func leadingDigits(text []byte, count int) (n int, ok bool) {
	if len(text) < count {
		return 0, false
	}
	for _, b := range text[:count] {
		if !isDigit(b) {
			return 0, false
		}
		n = n*10 + int(b-'0')
	}
	return n, true
}

func (r *momentReader) digits(count int) (n int, ok bool) {
	if n, ok = leadingDigits(r.text, count); ok {
		r.text = r.text[count:]
	}
	return n, ok
}

func (r *momentReader) number(p piece) bool {
	r.value[p.part], r.found[p.part] = r.digits(p.width)
	return r.found[p.part]
}

// year takes four digits for YY too, where no other digits can follow.
func (r *momentReader) year(p piece, delimited bool, centuryBreak int) bool {
	if delimited && r.digitsAhead() == 4 {
		p.width = 4
	}
	ok := r.number(p)
	if p.width == 2 {
		if r.value[yearPart] < centuryBreak {
			r.value[yearPart] += 100
		}
		r.value[yearPart] += 1900
	}
	return ok
}

// fraction reads an optional fraction of a second, of no more digits than the type holds.
func (r *momentReader) fraction(point byte, scale int) bool {
	if point != 0 {
		if len(r.text) == 0 || r.text[0] != point {
			return true
		}
		r.text = r.text[1:]
	}
	count := r.digitsAhead()
	if count > scale {
		return false
	}
	n, _ := r.digits(count)
	r.value[fractionPart] = n * int(pow10[MaxSecondScale-count].Lo)
	return true
}

// zone reads an optional offset.
func (r *momentReader) zone() bool {
	if len(r.text) == 0 || !isSign(r.text[0]) {
		return true
	}
	west := r.text[0] == '-'
	r.text = r.text[1:]
	hours, hoursOK := r.digits(2)
	colon := r.separator(':')
	minutes, minutesOK := r.digits(2)
	offset := hours*60 + minutes
	if west {
		offset = -offset
	}
	r.value[zonePart], r.found[zonePart] = offset, true
	return hoursOK && colon && minutesOK && minutes < 60 && westmostZone <= offset && offset <= eastmostZone
}

// name reads one of the names numbered from first to last, in any case.
func (r *momentReader) name(p part, first, last int, spell func(int) string) bool {
	for i := first; i <= last; i++ {
		name, matched := spell(i), 0
		for matched < min(len(name), len(r.text)) && name[matched]|0x20 == r.text[matched]|0x20 {
			matched++
		}
		if matched == len(name) {
			r.text, r.value[p], r.found[p] = r.text[matched:], i, true
			return true
		}
	}
	return false
}

func (r *momentReader) days() (days int64, ok bool) {
	year := r.value[yearPart]
	days, ok = civilDays(year, r.value[monthPart], r.value[dayPart])
	if n := r.value[yearDayPart]; r.found[yearDayPart] {
		days, ok = civilDays(year, 1, 1)
		days, ok = days+int64(n-1), ok && n >= 1 && (n <= 365 || n == 366 && isLeap(year))
	}
	if r.found[weekdayPart] {
		ok = ok && int(time.UnixMicro(days*microsPerDay).UTC().Weekday()) == r.value[weekdayPart]
	}
	return days, ok
}

func (r *momentReader) clock() (micros int64, ok bool) {
	hour := r.value[hourPart]
	if r.found[meridianPart] {
		if hour < 1 || hour > 12 {
			return 0, false
		}
		hour = hour%12 + 12*r.value[meridianPart]
	}
	micros, ok = clockMicros(hour, r.value[minutePart], r.value[secondPart])
	return micros + int64(r.value[fractionPart]), ok
}
