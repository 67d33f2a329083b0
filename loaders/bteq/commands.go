package bteq

import (
	"context"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"ampsim/internal/dberr"
	"ampsim/loaders/input"
	"ampsim/loaders/session"
	"ampsim/loaders/utility"
	"ampsim/parsing-engine/scan"
)

// command runs a dot command.
func (in *interpreter) command(ctx context.Context, s *scan.Scanner, from *script) error {
	var run func() error
	start := s.Mark()
	switch verb := s.Next().Keyword(); verb {
	case "LOGON":
		return in.logOn(ctx, s.RestOfLine().Text, from)
	case "LOGMECH", "LOGDATA", "TDP", "LOGONPROMPT":
		return nil // the cluster checks the user and the password of .LOGON itself
	case "OS":
		return in.shell(ctx, strings.TrimSuffix(s.RestOfLine().Text, ";"))
	case "REMARK":
		in.say("%s", utility.PrintableLines(strings.ReplaceAll(looseText(s), "//", "\n")))
		return s.Err()
	case "LOGOFF":
		run = func() error { in.logOff(ctx); return nil }
	case "QUIT", "EXIT":
		code := in.errorLevel
		if !s.At(";") && !s.AtEOF() {
			code = int(in.status(s))
		}
		if finish(s); s.Err() != nil { // it still ends the run, and not as a success
			code = max(in.errorLevel, userError)
		}
		in.returnCode = &code
		return s.Err()
	case "GOTO":
		label := s.Next().Text
		run = func() error {
			in.label = label
			in.message("Go to %s.", label)
			return nil
		}
	case "RUN":
		if s.AcceptAny("QUIT", "RESET") != "" {
			in.leave(from)
			return nil
		}
		name, options := fileAndOptions(s, "SKIP")
		run = func() error { return in.runFile(ctx, from, name, options["SKIP"]) }
	case "HANG":
		seconds := optionalInt(s, 1)
		run = func() error {
			select {
			case <-time.After(time.Duration(seconds) * time.Second):
			case <-ctx.Done():
			}
			return in.out.Flush()
		}
	case "IMPORT":
		run = in.parseImport(ctx, s)
	case "EXPORT":
		run = in.parseExport(s)
	case "REPEAT":
		run = in.parseRepeat(s)
	case "=":
		count := optionalInt(s, 1)
		run = func() error {
			if in.repeat.requests = count; in.lastRequest.text == "" {
				return misuse("There is no request to repeat.")
			}
			return in.request(ctx, in.lastRequest)
		}
	case "COMPILE", "AUTOKEYRETRIEVE", "NOTIFY", "MESSAGEOUT", "SHOW", "HELP", "CMS", "TSO":
		return dberr.Unsupported("The command .%s", verb)
	default:
		s.Reset(start)
		s.Accept("SET")
		run = in.parseSetting(s)
	}
	if finish(s); s.Err() != nil {
		return s.Err()
	}
	return run()
}

func optionalInt(s *scan.Scanner, otherwise int) int {
	if s.Peek().Kind != scan.Number {
		return otherwise
	}
	return s.ExpectInt("the number", 0, math.MaxInt32)
}

func atString(s *scan.Scanner) bool {
	return s.Peek().Kind == scan.String || s.Peek().Kind == scan.Quoted
}

// text reads a string in either kind of quotes.
func text(s *scan.Scanner) string {
	if !atString(s) {
		s.Expected("a string in quotes")
	}
	return s.Next().Text
}

// looseText also takes the rest of the command with no quotes.
func looseText(s *scan.Scanner) string {
	if atString(s) {
		return s.Next().Text
	}
	return s.Until(";").Text
}

var trailingOption = regexp.MustCompile(`(?i)[\s,]+(SKIP|LIMIT)\s*=?\s*(\d+)$|[\s,]+(OPEN|CLOSE)$`)

// fileAndOptions reads `FILE [=] name` and the options after it. A bare name may hold blanks, so they are cut off its end.
func fileAndOptions(s *scan.Scanner, allowed ...string) (name string, options map[string]int) {
	s.ExpectAny("FILE", "DDNAME")
	s.Accept("=")
	pos, quoted := s.Pos(), atString(s)
	name, options = s.FileName(), map[string]int{}
	tail := &name
	if quoted {
		tail = new(" " + s.Until(";").Text)
	}
	for m := trailingOption.FindStringSubmatch(*tail); m != nil; m = trailingOption.FindStringSubmatch(*tail) {
		option := strings.ToUpper(m[1] + m[3])
		if options[option], _ = strconv.Atoi(m[2]); !slices.Contains(allowed, option) {
			s.Errorf(pos, "this command does not take %s", option)
		}
		*tail = strings.TrimSuffix(*tail, m[0])
	}
	if quoted && strings.TrimSpace(*tail) != "" {
		s.Errorf(pos, "expected the end of the command after the file's name")
	}
	return name, options
}

func (in *interpreter) shell(ctx context.Context, command string) error {
	if err := in.out.Flush(); err != nil {
		return err
	} else if in.env.Site.LogCommandsOnly {
		in.message("The command was not run, since the setting os-commands is log.")
	} else if err := input.Shell(ctx, command, in.env.Stdout, in.env.Stderr); err != nil {
		in.message("Warning: The command failed (%v); the script goes on.", err)
	}
	return nil
}

// logOn takes `[system/]user[,password[,account]]`. The system is never dialled: scripts name production hosts.
func (in *interpreter) logOn(ctx context.Context, line string, from *script) (err error) {
	who, rest, hasPassword := strings.Cut(strings.TrimSpace(trailingComment.ReplaceAllString(line, "")), ",")
	user, named := who[strings.LastIndex(who, "/")+1:], strings.Contains(who, "/") || hasPassword || from != nil
	if user = strings.TrimSpace(user); user == "" && !hasPassword || !named {
		user, err = in.readLine(from, "UserId: ", false)
	}
	password := unquoted(rest)
	if !hasPassword && err == nil {
		password, err = in.readLine(from, "Password: ", true)
	}
	if err != nil {
		return misuse(".LOGON takes system/user,password.")
	} else if in.session != nil {
		return misuse("You must log off before you log on again.")
	}
	began := time.Now()
	cluster, err := in.env.Cluster(ctx)
	if err == nil {
		in.session, err = session.Logon(ctx, cluster, session.Credentials{User: unquoted(user), Password: password}, func(notice string) {
			in.message("%s", utility.Printable(notice))
			_ = in.out.Flush()
		})
	}
	if in.errorCode = 0; err != nil {
		in.failure(err)
		in.alert("Error: Logon failed!")
		return nil
	}
	in.say("")
	in.message("Logon successfully completed.")
	in.message("Transaction Semantics are BTET.")
	in.message("Session Character Set Name is '%s'.", in.charset)
	in.elapsed(began)
	in.say("")
	return nil
}

var trailingComment = regexp.MustCompile(`\s*;\s*(--.*|/\*.*)?$|\s+(--|/\*).*$`)

// unquoted returns the first of some words with commas between, which may be in double quotes.
func unquoted(words string) string {
	if words = strings.TrimSpace(words); strings.HasPrefix(words, `"`) {
		return scan.New(words).Next().Text
	}
	word, _, _ := strings.Cut(words, ",")
	return strings.TrimSpace(word)
}

func (in *interpreter) logOff(ctx context.Context) {
	if in.session == nil {
		return
	} else if in.session.InTransaction() {
		in.alert("Warning: The transaction had no ET, so it has been rolled back.")
	}
	in.session.Logoff(ctx)
	in.session = nil
	in.message("You are now logged off from the DBC.")
}
