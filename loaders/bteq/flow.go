package bteq

import (
	"cmp"
	"context"
	"math"
	"regexp"
	"slices"
	"strings"

	"ampsim/internal/catalog"
	"ampsim/loaders/utility"
	"ampsim/parsing-engine/scan"
	"ampsim/parsing-engine/syntax"
)

// flow is what decides whether a command or a request runs.
type flow struct {
	// label is the one that .GOTO is skipping to.
	label  string
	blocks []block
	// then is what followed the last THEN. It is read as the next line, and skipped if skipThen is set.
	then     *item
	skipThen bool
}

// block is an .IF with no THEN.
type block struct {
	running bool
	// settled is set once no later branch can run.
	settled bool
}

func (f *flow) running() bool {
	return f.label == "" && (len(f.blocks) == 0 || f.blocks[len(f.blocks)-1].running)
}

const ruler = "+---------+---------+---------+---------+---------+---------+---------+----"

// perform echoes an item, and runs it unless it is being skipped.
func (in *interpreter) perform(ctx context.Context, next item) error {
	s, skip := next.scanner(), in.skipThen && next.silent
	verb := s.Peek().Keyword()
	if !next.silent && next.from != nil && in.echo {
		in.say("%s\n%s", ruler, echoOf(next, verb))
	}
	in.skipThen = false
	switch {
	case skip && (!next.command || verb != "IF"):
		return nil
	case next.command && slices.Contains([]string{"IF", "ELSEIF", "ELSE", "ENDIF", "LABEL"}, verb):
		s.Next()
		return in.steer(s, verb, next, skip)
	case !in.running():
		in.message("Skipped.")
		return nil
	case next.command:
		return in.command(ctx, s, next.from)
	}
	in.lastRequest = next
	return in.request(ctx, next)
}

var secretLogon = regexp.MustCompile(`(?is)(\bLOGON\b[^,]*,|\bLOGDATA\b).*`)

func echoOf(next item, verb string) string {
	if !next.command {
		return utility.PrintableLines(syntax.Redact(next.text))
	} else if verb == "=" {
		return next.text
	}
	return "." + utility.PrintableLines(syntax.Redact(secretLogon.ReplaceAllString(next.text, "$1")))
}

func (in *interpreter) steer(s *scan.Scanner, verb string, next item, skip bool) error {
	if verb == "LABEL" {
		if name := s.Next().Text; in.label != "" && catalog.SameName(name, in.label) {
			in.label = ""
		}
		return s.Err()
	}
	holds := verb == "ELSE" || verb != "ENDIF" && in.condition(s)
	if verb == "IF" && s.Accept("THEN") {
		if next.text, next.silent = s.RestOfLine().Text, true; strings.Trim(next.text, "; ") != "" {
			in.then, in.skipThen = &next, skip || !holds || !in.running()
			return s.Err()
		}
	}
	s.Accept("THEN")
	finish(s)
	last := len(in.blocks) - 1
	switch {
	case verb == "IF":
		// A faulty condition runs neither branch.
		open := in.running() && s.Err() == nil
		in.blocks = append(in.blocks, block{running: open && holds, settled: !open || holds})
	case last < 0:
		return misuse(".%s has no .IF before it.", verb)
	case verb == "ENDIF":
		in.blocks = in.blocks[:last]
	default:
		in.blocks[last] = block{running: holds && !in.blocks[last].settled, settled: holds || in.blocks[last].settled}
	}
	return s.Err()
}

// finish reads the end of a command.
func finish(s *scan.Scanner) {
	if s.Accept(";"); !s.AtEOF() {
		s.Expected("the end of the command")
	}
}

func (in *interpreter) condition(s *scan.Scanner) bool {
	s.Enter()
	defer s.Leave()
	some := false
	for more := true; more; more = s.Accept("OR") {
		all := true
		for more := true; more; more = s.Accept("AND") {
			all = in.test(s) && all
		}
		some = some || all
	}
	return some && s.Err() == nil
}

func (in *interpreter) test(s *scan.Scanner) bool {
	negated := s.Accept("NOT")
	if s.Accept("(") {
		defer s.Expect(")")
		return in.condition(s) != negated
	}
	left := in.status(s)
	op := s.ExpectAny("=", "<>", "!=", "~=", "^=", "<=", ">=", "<", ">")
	order := cmp.Compare(left, in.status(s))
	if len(op) == 2 && !strings.ContainsAny(op, "<>") {
		op = "<>"
	}
	return strings.Contains(op, "<=>"[1+order:2+order]) != negated
}

// status reads a number, or the name of one.
func (in *interpreter) status(s *scan.Scanner) int64 {
	values := map[string]int64{"ERRORCODE": int64(in.errorCode), "ACTIVITYCOUNT": in.activityCount, "ERRORLEVEL": int64(in.errorLevel), "WARNINGCODE": 0}
	if value, named := values[s.Peek().Keyword()]; named {
		s.Next()
		return value
	} else if s.Peek().Kind == scan.Word {
		s.Expected("ERRORCODE, ACTIVITYCOUNT, ERRORLEVEL or a number")
	} else if s.Accept("-") {
		return -int64(s.ExpectInt("a number", 0, math.MaxInt))
	}
	return int64(s.ExpectInt("a number", 0, math.MaxInt))
}
