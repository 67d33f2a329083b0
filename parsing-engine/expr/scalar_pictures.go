package expr

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"ampsim/internal/dberr"
	"ampsim/internal/types"
)

// TO_CHAR and TO_DATE have pictures of their own, which are not FORMAT phrases.
const (
	opWriteDate   Op = "TO_CHAR of a date"
	opWriteNumber Op = "TO_CHAR of a number"
)

var (
	pictured      = types.Type{Kind: types.VarChar, Length: 4000}
	timestampType = types.Type{Kind: types.Timestamp, Scale: types.MaxSecondScale}
)

var pictureFunctions = map[Op]scalar{
	opWriteDate:    {[]param{asIs, asText}, nil, returns(pictured), writeDate},
	opWriteNumber:  {[]param{asNumber, asText}, nil, returns(pictured), writeNumber},
	"TO_DATE":      {[]param{asText, asText}, []*Expr{Text("YYYY-MM-DD")}, returns(dateType), readDate},
	"TO_TIMESTAMP": {[]param{asText, asText}, []*Expr{Text("YYYY-MM-DD HH24:MI:SS.FF6")}, returns(timestampType), readDate},
	"TO_NUMBER":    {[]param{asText}, nil, returns(numberType), readNumber},
}

// element lists a spelling before any that is a prefix of it.
var element = regexp.MustCompile(`(?is)"[^"]*"|FM|YYYY|YY|MONTH|MON|MM|DDD|DD|DAY|DY|D|HH24|HH12|HH|MI|SS|FF\d?|AM|PM|IW|Q|.`)

func isLiteral(piece string) bool { return piece[0] == '"' || !unicode.IsLetter(rune(piece[0])) }

func unknownElement(piece string) (types.Value, error) {
	return types.Value{}, dberr.Unsupported("The element %s in this picture", piece)
}

func writeDate(c *invocation) (types.Value, error) {
	t, out, fill := c.v[0].Time(), c.buffer[:0], 1
	_, week := t.ISOWeek()
	for _, piece := range element.FindAllString(string(c.s[1]), -1) {
		number := func(n, width int) { out = fmt.Appendf(out, "%0*d", width*fill, n) }
		word := func(name string, width int) {
			if piece == strings.ToUpper(piece) {
				name = strings.ToUpper(name)
			} else if piece == strings.ToLower(piece) {
				name = strings.ToLower(name)
			}
			out = fmt.Appendf(out, "%-*.*s", width*fill, width, name)
		}
		switch upper := strings.ToUpper(piece); upper {
		case "FM":
			fill = 1 - fill
		case "YYYY", "YY":
			number(t.Year()%int(math.Pow10(len(piece))), len(piece))
		case "MM", "DD", "HH24", "HH12", "HH", "MI", "SS", "IW":
			number(map[string]int{
				"MM": int(t.Month()), "DD": t.Day(), "HH24": t.Hour(), "HH12": (t.Hour()+11)%12 + 1, "HH": (t.Hour()+11)%12 + 1,
				"MI": t.Minute(), "SS": t.Second(), "IW": week,
			}[upper], 2)
		case "DDD":
			number(t.YearDay(), 3)
		case "D":
			number(int(t.Weekday())+1, 1)
		case "Q":
			number(quarter(t), 1)
		case "MONTH", "MON":
			word(t.Month().String(), map[string]int{"MONTH": 9, "MON": 3}[upper])
		case "DAY", "DY":
			word(t.Weekday().String(), map[string]int{"DAY": 9, "DY": 3}[upper])
		case "AM", "PM":
			word(t.Format("PM"), 2)
		default:
			if digits, fraction := strings.CutPrefix(upper, "FF"); fraction {
				out = append(out, fmt.Sprintf("%09d", t.Nanosecond())[:(digits + "6")[0]-'0']...)
			} else if out = append(out, strings.Trim(piece, `"`)...); !isLiteral(piece) {
				return unknownElement(piece)
			}
		}
	}
	c.buffer = out
	return c.text(out)
}

var digitsOf = map[string]int{"YYYY": 4, "MM": 2, "DD": 2, "DDD": 3, "HH24": 2, "HH12": 2, "HH": 2, "MI": 2, "SS": 2, "FF": 6}

// readDate takes any punctuation for any other, and lets the time be left out.
func readDate(c *invocation) (types.Value, error) {
	rest, fields := strings.ToUpper(strings.TrimSpace(string(c.s[0]))), map[string]int{"MM": 1, "DD": 1}
	invalid := dberr.New(dberr.InvalidDate, "Invalid date: %.40q does not fit the picture %q.", c.s[0], c.s[1])
	take := func(accept func(rune) bool, most int) (taken string) {
		taken = rest[:min(most, len(rest)-len(strings.TrimLeftFunc(rest, accept)))]
		rest = rest[len(taken):]
		return taken
	}
	afternoon, twelveHours := false, false
	for _, piece := range element.FindAllString(strings.ToUpper(string(c.s[1])), -1) {
		if strings.HasPrefix(piece, "FF") {
			piece = "FF"
		}
		switch width := digitsOf[piece]; {
		case piece == "FM":
		case piece[0] == '"':
			rest = strings.TrimPrefix(rest, strings.Trim(piece, `"`))
		case isLiteral(piece):
			take(func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }, len(rest))
		case piece == "AM" || piece == "PM":
			afternoon = take(unicode.IsLetter, 2) == "PM"
		case piece == "MON" || piece == "MONTH":
			month, err := time.Parse("Jan", (take(unicode.IsLetter, len("September")) + "   ")[:3])
			if fields["MM"] = int(month.Month()); err != nil {
				return types.Value{}, invalid
			}
		case width == 0:
			return unknownElement(piece)
		case rest != "" || strings.ContainsAny(piece, "YD") || piece == "MM":
			digits := take(unicode.IsDigit, width)
			if piece == "FF" && digits != "" {
				digits = (digits + "00000")[:width]
			} else if piece[0] == 'H' {
				twelveHours, piece = piece != "HH24", "HH"
			}
			var err error
			if fields[piece], err = strconv.Atoi(digits); err != nil {
				return types.Value{}, invalid
			}
		}
	}
	hour := fields["HH"]
	if twelveHours {
		if hour %= 12; afternoon {
			hour += 12
		}
	}
	day, err := types.NewDate(fields["YYYY"], fields["MM"], fields["DD"])
	clock := day.Time().AddDate(0, 0, max(0, fields["DDD"]-1))
	if err != nil || rest != "" || clock.Year() != fields["YYYY"] || hour > 23 || twelveHours && fields["HH"] > 12 || max(fields["MI"], fields["SS"]) > 59 {
		return types.Value{}, invalid
	}
	return types.MomentAt(clock.Add(time.Duration((hour*60+fields["MI"])*60+fields["SS"])*time.Second+time.Duration(fields["FF"])*time.Microsecond), 0, *c.t)
}

// readNumber gives NULL for text that is no number.
func readNumber(c *invocation) (types.Value, error) {
	text := strings.TrimPrefix(strings.TrimSpace(string(c.s[0])), "+")
	if v, _, err := types.ParseNumber(text); err == nil && plainNumber.MatchString(text) {
		return types.Calculate(types.Add, numberType, v, types.NewInt(0))
	}
	return types.Value{}, nil
}

var (
	plainNumber   = regexp.MustCompile(`^-?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$`)
	numberPicture = regexp.MustCompile(`^(FM)?(\$?)([90,]*)(\.[90]*)?$`)
)

func writeNumber(c *invocation) (types.Value, error) {
	parts := numberPicture.FindStringSubmatch(strings.NewReplacer("D", ".", "G", ",").Replace(strings.ToUpper(string(c.s[1]))))
	if parts == nil {
		return unknownElement(string(c.s[1]))
	}
	tight, currency, picture, places := parts[1] != "", parts[2], parts[3], max(0, len(parts[4])-1)
	value, _ := new(big.Rat).SetString(string(types.AppendPlain(nil, numberType, c.v[0])))
	digits, negative := strings.CutPrefix(value.FloatString(places), "-")
	whole, fraction, _ := strings.Cut(digits, ".")
	if whole == "0" && places > 0 {
		whole = ""
	}
	text := ""
	for i := len(picture) - 1; i >= 0 && (whole != "" || strings.Contains(picture[:i+1], "0")); i-- {
		if picture[i] == ',' {
			text = "," + text
		} else {
			text, whole = ("0" + whole)[len(whole):]+text, whole[:max(0, len(whole)-1)]
		}
	}
	width := len("-" + currency + picture + parts[4])
	if whole != "" {
		return c.text(bytes.Repeat([]byte("#"), width))
	}
	for tight && len(fraction) > strings.LastIndex(parts[4], "0") && strings.HasSuffix(fraction, "0") {
		fraction = fraction[:len(fraction)-1]
	}
	if text = currency + text + parts[4][:min(1, len(parts[4]))] + fraction; negative {
		text = "-" + text
	}
	if tight {
		width = 0
	}
	return c.text(fmt.Appendf(nil, "%*s", width, text))
}
