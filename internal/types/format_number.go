package types

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ampsim/internal/dberr"
)

// numberPicture is a compiled format for numbers.
type numberPicture struct {
	// slots has a symbol for each character of the output, up to any exponent. A position in a
	// floating run of signs or dollars is a Z, except for the first, which holds no digit.
	slots []byte
	// floating is the symbol that sits just before the first digit shown, or 0.
	floating              byte
	wholeDigits, fraction int
	// exponent is what follows the E.
	exponent *numberPicture
	// impliedPoint is V, and zoned is S: the last digit carries the sign.
	impliedPoint, zoned bool
	// free is FN9, the default of NUMBER: just the digits that matter.
	free bool
}

// Slots that no symbol of a phrase spells alone.
const (
	floatingStart = '<'
	dash          = '_' // a hyphen between digits, which is not a sign
)

const (
	freeFormat = "FN9"
	// A free number that is too wide takes an exponent.
	wideFreeFormat = "-9.9(37)E-999"

	positiveZones = "{ABCDEFGHI"
	negativeZones = "}JKLMNOPQR"
)

var (
	// numberPhrase is a phrase with its repeats expanded: prefix, whole digits, point, fraction,
	// zoned sign, exponent and suffix.
	numberPhrase = regexp.MustCompile(`^([-+$B,]*)([Z,/:B]*(?:9(?:[-9,/:B]*9)?)?)([.V]?)([9Z,/:B]*?)(S?)(?:E([-+]?9+))?([-+%B]*)$`)
	wideFree, _  = compileNumberPicture(Type{Kind: Float, Format: wideFreeFormat})
)

func defaultNumberFormat(t Type) string {
	switch t.Kind {
	case Float:
		return "-9.99999999999999E-999"
	case Number:
		return freeFormat
	case Decimal:
		return "--(I).9(F)"
	}
	return fmt.Sprintf("-(%d)9", t.Digits())
}

func compileNumberPicture(t Type) (*numberPicture, error) {
	t.Format = t.Phrase()
	phrase := strings.ToUpper(t.Format)
	if phrase == freeFormat {
		return &numberPicture{free: true}, nil
	}
	phrase, grouped := strings.CutPrefix(phrase, "G")
	phrase, ok := expandRepeats(strings.NewReplacer(
		"(I)", "("+strconv.Itoa(t.Digits()-t.Scale)+")", "(F)", "("+strconv.Itoa(t.Scale)+")", "D", ".",
	).Replace(phrase))
	if ok && strings.Trim(phrase, "-+$B,/:%9Z.VSELCNOUA¤£¥€") == "" && strings.ContainsAny(phrase, "LCNOUA¤£¥€") {
		return nil, dberr.Unsupported("The currency in FORMAT '%s'", t.Format)
	}
	if ok && len(phrase) <= 2*MaxPrecision {
		if p := scanNumberPicture(phrase, grouped); p != nil {
			return p, nil
		}
	}
	return nil, badFormat(t)
}

// scanNumberPicture returns nil for a phrase that is not valid.
func scanNumberPicture(phrase string, grouped bool) *numberPicture {
	m := numberPhrase.FindStringSubmatch(phrase)
	if m == nil {
		return nil
	}
	prefix, whole, point, fraction, zoned, exponent, suffix := m[1], m[2], m[3], m[4], m[5], m[6], m[7]
	p := &numberPicture{impliedPoint: point == "V", zoned: zoned != ""}
	for _, symbol := range []string{"$", "+", "-"} {
		if p.floating == 0 && strings.Count(prefix, symbol) > 1 {
			p.floating = symbol[0]
			prefix = strings.ReplaceAll(strings.Replace(prefix, symbol, string(floatingStart), 1), symbol, "Z")
		}
	}
	whole = prefix + strings.ReplaceAll(whole, "-", string(dash))
	p.wholeDigits, p.fraction = countDigitSlots(whole), countDigitSlots(fraction)
	p.slots = []byte(whole)
	if grouped {
		for i := len(whole) - 3; i > len(whole)-p.wholeDigits; i -= 3 {
			p.slots = slices.Insert(p.slots, i, ',')
		}
	}
	p.slots = append(p.slots, strings.Trim(point, "V")+fraction+suffix...)
	if exponent != "" {
		p.exponent = scanNumberPicture(exponent, false)
	}
	digits := p.wholeDigits + p.fraction
	signs := strings.Count(prefix+suffix, "+") + strings.Count(prefix+suffix, "-") + len(zoned)
	if p.floating == '+' || p.floating == '-' {
		signs++
	}
	if digits == 0 || digits > MaxPrecision || signs > 1 || point == "" && p.fraction > 0 ||
		exponent != "" && (p.exponent == nil || suffix+zoned != "") {
		return nil
	}
	return p
}

func countDigitSlots(symbols string) int {
	return strings.Count(symbols, "9") + strings.Count(symbols, "Z")
}

func (p *numberPicture) width() int {
	switch {
	case p.free:
		return wideFree.width()
	case p.exponent != nil:
		return len(p.slots) + len("E") + p.exponent.width()
	}
	return len(p.slots)
}

// append shows a number that does not fit as asterisks.
func (p *numberPicture) append(dst []byte, x exact) []byte {
	if p.free {
		return appendFree(dst, x)
	}
	digits, power := p.wholeDigits+p.fraction, 0
	if p.exponent != nil && !x.n.isZero() {
		power = x.wholeDigits() - p.wholeDigits
		x.scale += power
	}
	x, _, ok := x.round(noTail, p.fraction, Decimal)
	if p.exponent != nil && !x.n.hasAtMost(digits) { // 9.99… was rounded up to 10
		x.n, power = pow10[digits-1].negateIf(x.n.Hi < 0), power+1
	}
	if !ok || !x.n.hasAtMost(digits) {
		return appendRepeated(dst, '*', p.width())
	}
	if dst = p.fill(dst, x.n); p.exponent != nil {
		dst = p.exponent.append(append(dst, 'E'), exact{n: Int128Of(int64(power))})
	}
	return dst
}

// fill writes n, which fits, into the slots.
func (p *numberPicture) fill(dst []byte, n Int128) []byte {
	if n.isZero() && !bytes.Contains(p.slots, []byte("9")) {
		return appendRepeated(dst, ' ', len(p.slots))
	}
	var buf [MaxPrecision]byte
	digits := n.appendDigits(appendRepeated(buf[:0], '0', p.wholeDigits+p.fraction-max(1, n.digits())))
	negative, showing := n.Hi < 0, false
	for _, slot := range p.slots {
		isDigitSlot := slot == '9' || slot == 'Z'
		if !showing && (slot == '9' || slot == '.' || slot == 'Z' && (digits[0] != '0' || len(digits) <= p.fraction)) {
			if showing = true; p.floating != 0 {
				dst[len(dst)-1] = shownSymbol(p.floating, negative)
			}
		}
		shown := shownSymbol(slot, negative)
		if isDigitSlot {
			shown, digits = digits[0], digits[1:]
			if p.zoned && len(digits) == 0 {
				shown = zones(negative)[shown-'0']
			}
		}
		if !showing && (isDigitSlot || slot == ',') {
			shown = ' '
		}
		dst = append(dst, shown)
	}
	return dst
}

func shownSymbol(slot byte, negative bool) byte {
	switch {
	case slot == dash, isSign(slot) && negative:
		return '-'
	case slot == '-', slot == 'B', slot == floatingStart:
		return ' '
	}
	return slot
}

func zones(negative bool) string {
	if negative {
		return negativeZones
	}
	return positiveZones
}

func appendFree(dst []byte, x exact) []byte {
	start := len(dst)
	dst = x.reduced().appendTo(dst)
	if x.wholeDigits() <= 0 && !x.n.isZero() {
		zero := start + bytes.IndexByte(dst[start:], '0')
		dst = slices.Delete(dst, zero, zero+1)
	}
	if len(dst)-start > wideFree.width() {
		return wideFree.append(dst[:start], x)
	}
	return dst
}

// parse reads a number, less the characters that the picture itself would insert.
func (p *numberPicture) parse(text []byte) (exact, tail, bool) {
	var buf [64]byte
	plain := buf[:0]
	for i, b := range text {
		slot := b
		switch {
		case b == ' ':
			slot = 'B'
		case b == '-' && 0 < i && i < len(text)-1:
			slot = dash
		case b != '/' && b != ':' && b != '%':
			plain = append(plain, b)
			continue
		}
		if bytes.IndexByte(p.slots, slot) < 0 {
			plain = append(plain, b)
		}
	}
	if last := len(plain) - 1; p.zoned && last >= 0 {
		if digit := strings.IndexByte(positiveZones+negativeZones, plain[last]); digit >= 0 {
			plain = append(plain[:last], byte('0'+digit%10), "+-"[digit/10])
		}
	}
	if p.impliedPoint {
		return parseExact(plain, p.fraction)
	}
	return parseExact(plain, 0)
}
