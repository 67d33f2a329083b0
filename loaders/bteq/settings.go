package bteq

import (
	"maps"
	"math"
	"slices"
	"strings"

	"ampsim/internal/dberr"
	"ampsim/internal/record"
	"ampsim/parsing-engine/scan"
)

// settings is what .SET changes.
type settings struct {
	width, pageLength int
	separator, null   string
	heading, footing  string
	title             *string
	// foldAfter lists the columns, from 1, after which a report's line breaks. 0 stands for all.
	foldAfter                       []int
	titleDashes, sideTitles, paged  bool
	echo, quiet, timed, repeatStops bool
	errorsToStdout                  bool
	// records is set in record mode, and indicators if records have them.
	records, indicators bool
	rowLimit, pack      int
	maxError            *int
}

const maxWidth = 1 << 20

func defaults() settings {
	return settings{width: 75, pageLength: 55, separator: "  ", null: "?", titleDashes: true, echo: true, timed: true}
}

func (in *interpreter) switches() map[string]*bool {
	return map[string]*bool{
		"TITLEDASHES": &in.titleDashes, "SIDETITLES": &in.sideTitles, "FORMAT": &in.paged, "ECHOREQ": &in.echo, "QUIET": &in.quiet,
		"REPEATSTOP": &in.repeatStops, "RECORDMODE": &in.records, "INDICDATA": &in.indicators,
		// These change no result: a request is always tried again, and rows past the limit are never shown.
		"RETRY": new(bool), "RETCANCEL": new(bool), "FULLYEAR": new(bool),
	}
}

// parseSetting reads what follows .SET, and returns the function that makes the change.
func (in *interpreter) parseSetting(s *scan.Scanner) func() error {
	pos, name := s.Pos(), s.Next().Keyword()
	unsupported := func(what string) { s.Fail(pos, dberr.Unsupported("%s", what)) }
	switch name {
	case "WIDTH":
		return assign(&in.width, s.ExpectInt("the width", 20, maxWidth))
	case "PAGELENGTH":
		return assign(&in.pageLength, s.ExpectInt("the number of lines", 1, math.MaxInt32))
	case "SEPARATOR":
		separator := strings.Repeat(" ", min(optionalInt(s, 2), 254))
		if atString(s) {
			separator = text(s)
		}
		s.Accept("ALL")
		return assign(&in.separator, separator)
	case "NULL":
		s.Accept("AS")
		return assign(&in.null, text(s))
	case "HEADING", "HEADER":
		return assign(&in.heading, text(s))
	case "FOOTING":
		return assign(&in.footing, text(s))
	case "RTITLE":
		return assign(&in.title, new(text(s)))
	case "FOLDLINE":
		on, columns := onOrOff(s), columnList(s)
		if !on {
			columns = nil
		}
		return assign(&in.foldAfter, columns)
	case "RETLIMIT":
		limit := 0
		if !s.Accept("*") {
			limit = s.ExpectInt("the number of rows", 0, math.MaxInt)
		}
		if optionalInt(s, -1) >= 0 || s.Accept("*") {
			unsupported("RETLIMIT's number of columns")
		}
		return assign(&in.rowLimit, limit)
	case "PACK":
		return assign(&in.pack, s.ExpectInt("the number of records", 0, math.MaxInt32))
	case "MAXERROR":
		return assign(&in.maxError, new(s.ExpectInt("the severity", 0, math.MaxInt32)))
	case "ERROROUT":
		return assign(&in.errorsToStdout, s.ExpectAny("STDOUT", "STDERR") == "STDOUT")
	case "TIMEMSG":
		return assign(&in.timed, s.ExpectAny("DEFAULT", "QUERY", "NONE") != "NONE")
	case "DEFAULTS":
		return assign(&in.settings, defaults())
	case "ERRORLEVEL":
		return in.parseSeverities(s)
	case "SESSIONS": // requests run in order on one, which gives the same tables on every run
		s.ExpectInt("the number of sessions", 1, 200)
	case "SESSION":
		return in.parseSession(s)
	case "OMIT", "SUPPRESS", "UNDERLINE", "SKIPLINE", "SKIPDOUBLE", "PAGEBREAK", "ENCRYPTION", "LARGEOBJECTMODE", "PREPAREMODE":
		if on, _ := onOrOff(s), columnList(s); on {
			unsupported(".SET " + name + " ON")
		}
	case "DECIMALDIGITS", "EXPORTEJECT", "BOM", "PRINTMODE", "TRANSLATE", "COLUMNMETADATA", "TRIMTRAILINGBLANKS":
		unsupported(".SET " + name)
	default:
		return in.parseSwitch(s, pos, name)
	}
	return func() error { return nil }
}

func assign[T any](to *T, value T) func() error {
	return func() error {
		*to = value
		return nil
	}
}

func onOrOff(s *scan.Scanner) bool { return s.AcceptAny("ON", "OFF") != "OFF" }

// columnList reads ALL, which is also the default, or column numbers.
func columnList(s *scan.Scanner) (columns []int) {
	for more := s.Peek().Kind == scan.Number; more; more = s.Accept(",") {
		columns = append(columns, s.ExpectInt("a column's number", 0, math.MaxInt32))
	}
	if s.Accept("ALL"); columns == nil {
		return []int{0}
	}
	return columns
}

func (in *interpreter) parseSwitch(s *scan.Scanner, pos scan.Pos, name string) func() error {
	flag, on := in.switches()[name], onOrOff(s)
	if flag == nil {
		s.Errorf(pos, "unrecognized command '%.40s'", name)
	} else if !slices.Equal(columnList(s), []int{0}) {
		s.Fail(pos, dberr.Unsupported(".SET %s for some columns only", name))
	}
	return func() error {
		if *flag = on; name == "INDICDATA" {
			in.records = on
		}
		return nil
	}
}

func (in *interpreter) parseSeverities(s *scan.Scanner) func() error {
	severities := map[dberr.Code]int{}
	for more := !s.Accept("ON"); more; more = s.Accept(",") {
		codes := []int{int(unlisted)}
		if listed := s.Accept("("); !s.Accept("UNKNOWN") {
			if codes = columnList(s); codes[0] == 0 {
				s.Expected("an error number")
			} else if listed {
				s.Expect(")")
			}
		}
		s.Expect("SEVERITY")
		severity := s.ExpectInt("the severity", 0, math.MaxInt32)
		for _, code := range codes {
			severities[dberr.Code(code)] = severity
		}
	}
	return func() error {
		maps.Copy(in.severities, severities)
		return nil
	}
}

func (in *interpreter) parseSession(s *scan.Scanner) func() error {
	switch pos := s.Pos(); s.ExpectAny("CHARSET", "TRANSACTION", "TRANS", "SQLFLAG", "RESPBUFLEN", "TWORESPBUFS") {
	case "CHARSET":
		name := looseText(s)
		return func() error { return in.setCharset(name) }
	case "TRANSACTION", "TRANS":
		if mode := strings.ToUpper(looseText(s)); mode == "ANSI" {
			// What follows would commit by other rules, so none of it runs.
			return func() error {
				in.returnCode = new(userError)
				return dberr.Unsupported("ANSI session mode").WithWayOut("Use BTET, and BT and ET in place of COMMIT.")
			}
		} else if mode != "BTET" {
			s.Errorf(pos, "expected BTET or ANSI")
		}
	default: // these tune warnings and buffers
		s.Next()
	}
	return func() error { return nil }
}

func (in *interpreter) setCharset(name string) error {
	charset, err := record.ParseCharset(name)
	if err == nil {
		in.charset, in.wideCharacters = charset, charset == record.UTF8
	}
	return err
}
