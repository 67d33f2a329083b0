package types

import "time"

const (
	microsPerSecond = 1_000_000
	microsPerMinute = 60 * microsPerSecond
	microsPerDay    = 24 * 60 * microsPerMinute

	// firstDay is 0001-01-01 and lastDay is 9999-12-31.
	firstDay = -719162
	lastDay  = 2932896
)

var daysBeforeMonth = [...]uint32{1: 0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365}

// civilDays returns the days since 1970 of a date, if there is such a date.
func civilDays(year, month, day int) (days int64, ok bool) {
	if uint(year-1) >= 9999 || uint(month-1) >= 12 {
		return 0, false
	}
	start, end := daysBeforeMonth[month], daysBeforeMonth[month+1]
	leapYears := uint32(year) // the years whose leap day, if any, has passed
	if month <= 2 {
		leapYears--
	}
	if uint(day-1) >= uint(end-start) && (month != 2 || day != 29 || !isLeap(year)) {
		return 0, false
	}
	leapDays := leapYears/4 - leapYears/100 + leapYears/400
	return firstDay + int64(uint32(year-1)*365+leapDays+start) + int64(day-1), true
}

// century has the first day of each month, where 13 is the next January. Its sizes spare checks of bounds.
type century struct {
	digits      [2]byte
	monthStarts [128][16]int32
}

// usualCenturies is indexed by the last bit of the second digit.
var usualCenturies = [2]century{newCentury(20), newCentury(19)}

func newCentury(number int) century {
	c := century{digits: [2]byte{'0' + byte(number/10), '0' + byte(number%10)}}
	for year := range 100 {
		for month := range 13 {
			days, _ := civilDays(100*number+year+month/12, 1+month%12, 1)
			c.monthStarts[year][1+month] = int32(days)
		}
	}
	return c
}

func clockMicros(hour, minute, second int) (micros int64, ok bool) {
	return int64((hour*60+minute)*60+second) * microsPerSecond, hour < 24 && minute < 60 && second < 60
}

func isLeap(year int) bool { return year%4 == 0 && (year%100 != 0 || year%400 == 0) }

func dateOfDays(days int64) (Value, error) {
	if days < firstDay || days > lastDay {
		return Value{}, errDate
	}
	return Value{family: dateFamily, n: Int128Of(days)}, nil
}

// NewDate returns a DATE, or error 2665 if there is no such day.
func NewDate(year, month, day int) (Value, error) {
	days, ok := civilDays(year, month, day)
	if !ok {
		return Value{}, errDate
	}
	return dateOfDays(days)
}

// DateFromInteger returns the DATE for (year-1900)×10000 + month×100 + day.
func DateFromInteger(n int64) (Value, error) {
	n += 1900_00_00
	return NewDate(int(n/10000), int(n/100%100), int(n%100))
}

// IntegerDate returns a DATE as (year-1900)×10000 + month×100 + day.
func (v Value) IntegerDate() int64 {
	year, month, day := v.Time().Date()
	return int64((year-1900)*10000 + int(month)*100 + day)
}

// Days returns the days from 1970-01-01 to a DATE.
func (v Value) Days() int64 { return v.Int() }

// AddDays moves a DATE.
func AddDays(date Value, days int64) (Value, error) {
	if date.IsNull() {
		return date, nil
	}
	return dateOfDays(date.Days() + days)
}

// Time returns the parts of a DATE, TIME or TIMESTAMP as the clock in its own zone shows them.
// The result's location is always UTC; Zone gives the offset.
func (v Value) Time() time.Time { return time.UnixMicro(v.localMicros()).UTC() }

// Zone returns the minutes east of UTC of a TIME or TIMESTAMP.
func (v Value) Zone() int { return int(v.zone) }

func (v Value) localMicros() int64 {
	if v.family == dateFamily {
		return v.Days() * microsPerDay
	}
	return v.Int() + int64(v.zone)*microsPerMinute
}

func timeOfDay(micros int64) int64 { return (micros%microsPerDay + microsPerDay) % microsPerDay }

// fitMoment makes a value of a DATE, TIME or TIMESTAMP type from the clock in a zone.
// Sessions run in UTC, so a type without a zone shows the moment there.
func fitMoment(localMicros int64, zone int16, to *Type) (Value, error) {
	micros := localMicros - int64(zone)*microsPerMinute
	switch {
	case to.Kind == Date:
		return dateOfDays((micros - timeOfDay(micros)) / microsPerDay)
	case to.Kind == Time:
		micros = timeOfDay(micros)
	case micros < firstDay*microsPerDay || micros >= (lastDay+1)*microsPerDay:
		return Value{}, errTimestamp
	}
	if !to.WithZone {
		zone = 0
	}
	return Value{family: families[to.Kind], n: Int128Of(micros), zone: zone}, nil
}
