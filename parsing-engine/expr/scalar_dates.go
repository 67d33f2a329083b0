package expr

import (
	"strings"
	"time"

	"ampsim/internal/dberr"
	"ampsim/internal/types"
)

const opTruncateDate Op = "TRUNC of a date"

var dateFunctions = map[Op]scalar{
	"ADD_MONTHS":     {[]param{asMoment, asInteger}, nil, likeFirst, addMonths(false)},
	"OADD_MONTHS":    {[]param{asMoment, asInteger}, nil, returns(dateType), addMonths(true)},
	"MONTHS_BETWEEN": {[]param{asMoment, asMoment}, nil, returns(numberType), monthsBetween},
	"NEXT_DAY":       {[]param{asMoment, asText}, nil, returns(dateType), nextDay},
	opTruncateDate:   {[]param{asMoment, asText}, []*Expr{Text("DD")}, returns(dateType), truncateDate},

	"LAST_DAY": dayNear(monthEnd), "TD_MONTH_BEGIN": dayNear(monthStart), "TD_YEAR_BEGIN": dayNear(yearStart), "TD_QUARTER_BEGIN": dayNear(quarterStart),

	"TD_DAY_OF_WEEK":     calendarNumber(func(t time.Time) int { return int(t.Weekday()) + 1 }),
	"TD_DAY_OF_MONTH":    calendarNumber(time.Time.Day),
	"TD_DAY_OF_YEAR":     calendarNumber(time.Time.YearDay),
	"TD_MONTH_OF_YEAR":   calendarNumber(func(t time.Time) int { return int(t.Month()) }),
	"TD_QUARTER_OF_YEAR": calendarNumber(quarter),
}

func quarter(t time.Time) int            { return (int(t.Month()) + 2) / 3 }
func monthStart(t time.Time) time.Time   { return t.AddDate(0, 0, 1-t.Day()) }
func monthEnd(t time.Time) time.Time     { return monthStart(t).AddDate(0, 1, -1) }
func yearStart(t time.Time) time.Time    { return t.AddDate(0, 0, 1-t.YearDay()) }
func quarterStart(t time.Time) time.Time { return yearStart(t).AddDate(0, 3*(quarter(t)-1), 0) }

func dayOf(t time.Time) (types.Value, error) { return types.NewDate(t.Year(), int(t.Month()), t.Day()) }

func dayNear(f func(time.Time) time.Time) scalar {
	return scalar{[]param{asMoment}, nil, returns(dateType), func(c *invocation) (types.Value, error) { return dayOf(f(c.v[0].Time())) }}
}

func calendarNumber(f func(time.Time) int) scalar {
	return scalar{[]param{asMoment}, nil, returns(integerType), func(c *invocation) (types.Value, error) { return integer(f(c.v[0].Time())) }}
}

func endsMonth(t time.Time) bool { return t.Equal(monthEnd(t)) }

func addMonths(keepsMonthEnd bool) func(*invocation) (types.Value, error) {
	return func(c *invocation) (types.Value, error) {
		moved, _ := types.AddMonths(c.v[0].Time(), c.v[1].Int())
		if keepsMonthEnd && endsMonth(c.v[0].Time()) {
			moved = monthEnd(moved)
		}
		return types.MomentAt(moved, c.v[0].Zone(), *c.t)
	}
}

func monthNumber(t time.Time) int64 { return int64(t.Year()*12 + int(t.Month())) }

// monthsBetween counts a part of a month in 31sts.
func monthsBetween(c *invocation) (types.Value, error) {
	const month = 31 * 24 * time.Hour / time.Second
	a, b := c.v[0].Time(), c.v[1].Time()
	seconds := (monthNumber(a) - monthNumber(b)) * int64(month)
	if a.Day() != b.Day() && (!endsMonth(a) || !endsMonth(b)) {
		seconds += int64(a.Sub(b.AddDate(a.Year()-b.Year(), int(a.Month()-b.Month()), 0)) / time.Second)
	}
	return types.Calculate(types.Divide, numberType, types.NewInt(seconds), types.NewInt(int64(month)))
}

func nextDay(c *invocation) (types.Value, error) {
	name := strings.ToUpper(strings.TrimSpace(string(c.s[1])))
	for ahead := 1; ahead <= 7 && len(name) >= 3; ahead++ {
		if day := c.v[0].Time().AddDate(0, 0, ahead); strings.HasPrefix(strings.ToUpper(day.Weekday().String()), name[:3]) {
			return dayOf(day)
		}
	}
	return badArgument("NEXT_DAY takes the name of a day, not %q.", name)
}

func truncateDate(c *invocation) (types.Value, error) {
	switch t := c.v[0].Time(); strings.ToUpper(string(c.s[1])) {
	case "YYYY", "YYY", "YY", "Y", "YEAR":
		return dayOf(yearStart(t))
	case "Q":
		return dayOf(quarterStart(t))
	case "MM", "MON", "MONTH", "RM":
		return dayOf(monthStart(t))
	case "IW":
		return dayOf(t.AddDate(0, 0, -int(t.Weekday()+6)%7))
	case "D", "DY", "DAY":
		return dayOf(t.AddDate(0, 0, -int(t.Weekday())))
	case "DD", "DDD", "J":
		return dayOf(t)
	}
	return types.Value{}, dberr.Unsupported("TRUNC of a date to %q", c.s[1])
}
