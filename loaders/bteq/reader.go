package bteq

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"ampsim/internal/dberr"
	"ampsim/loaders/input"
	"ampsim/parsing-engine/scan"
)

// maxChain is how many times in a row a run file may pass on to another.
const maxChain = 10_000

// script is the lines of a file that have yet to be read.
type script struct {
	name  string
	lines []string
	// read counts the others.
	read int
	// chain is 0 for the main script, and otherwise counts the run files that led here, this one included.
	chain int
}

// item is a dot command, without its dot, or an SQL request.
type item struct {
	text    string
	command bool
	file    string
	line    int
	from    *script
	// silent is set for what follows THEN, which has been echoed.
	silent bool
}

func (i item) place() string {
	return strings.TrimPrefix(fmt.Sprintf("%s, line %d", i.file, i.line), ", ")
}

func (i item) scanner() *scan.Scanner { return scan.NewAt(i.text, scan.Pos{Line: i.line, Column: 1}) }

func (in *interpreter) push(name, text string) *script {
	s := &script{name: name}
	for line := range strings.Lines(text) {
		s.lines = append(s.lines, strings.TrimRight(line, "\r\n"))
	}
	in.scripts = append(in.scripts, s)
	return s
}

// runFile goes on in another file. As in the real tool, run files chain and do not nest: when one ends, the main script goes on.
func (in *interpreter) runFile(ctx context.Context, from *script, name string, skip int) error {
	if from != nil && from.chain >= maxChain {
		return dberr.New(dberr.LimitExceeded, "More than the limit of %d run files follow one another.", maxChain).WithWayOut("Check that none runs itself.")
	}
	text, err := in.readScript(ctx, name)
	if err != nil {
		return err
	}
	in.leave(from)
	in.current()
	s := in.push(name, text)
	s.read, s.chain = min(skip, len(s.lines)), 1+cmp.Or(from, &script{}).chain
	s.lines = s.lines[s.read:]
	return nil
}

// leave ends a run file early.
func (in *interpreter) leave(s *script) {
	if s != nil && s.chain > 0 {
		if strings.TrimSpace(strings.Join(s.lines, "")) != "" {
			in.message("Warning: BTEQ does not return to a run file, so the rest of %s is not run.", s.name)
		}
		s.lines = nil
	}
}

func (in *interpreter) readScript(ctx context.Context, name string) (string, error) {
	file, err := in.env.Site.Open(ctx, name)
	if err != nil {
		return "", err
	}
	defer file.Reader.Close()
	return input.ReadScript(ctx, file.Reader, in.encoding)
}

// current returns the script that the next line comes from, or nil for the terminal.
func (in *interpreter) current() *script {
	for len(in.scripts) > 0 && len(in.scripts[len(in.scripts)-1].lines) == 0 {
		in.scripts = in.scripts[:len(in.scripts)-1]
	}
	if len(in.scripts) == 0 {
		return nil
	}
	return in.scripts[len(in.scripts)-1]
}

// readLine reads from a script, to its end and no further, or else from the terminal.
func (in *interpreter) readLine(from *script, prompt string, secret bool) (line string, _ error) {
	switch {
	case from == nil && in.terminal != nil:
		_ = in.out.Flush()
		return in.terminal.readLine(prompt, secret)
	case from == nil || len(from.lines) == 0:
		return "", io.EOF
	}
	line, from.lines, from.read = from.lines[0], from.lines[1:], from.read+1
	return line, nil
}

// dotless matches the commands that need no dot, since no SQL statement begins as they do.
var dotless = regexp.MustCompile(`(?i)^(LOGON|LOGOFF|QUIT|EXIT|GOTO|LABEL|IF|RUN|IMPORT|EXPORT|REPEAT|OS|REMARK)\b|^=\s*\d*\s*;?\s*$`)

// next reads a command or a request.
func (in *interpreter) next() (item, error) {
	from, pending := in.current(), in.then
	in.then = nil
	var lex lexer
	var lines []string
	for next := (item{from: from}); ; {
		line, err := "", error(nil)
		if pending != nil {
			line, next, pending = pending.text, *pending, nil
		} else if line, err = in.readLine(from, lex.prompt(), false); from != nil && !lex.begun {
			next.file, next.line = from.name, from.read
		} else if !lex.begun {
			next.line = 1
		}
		switch trimmed := strings.TrimSpace(line); {
		case errors.Is(err, io.EOF) && (lex.begun || lex.closer != ""):
			return next, misuse("The script ends inside a request or a comment, so that was not run. Is a semicolon or a quote missing?")
		case errors.Is(err, io.EOF) && from != nil:
			from = in.current()
			next.from = from
			continue
		case err != nil:
			return next, err
		case !lex.begun && lex.closer == "" && strings.HasPrefix(trimmed, "*"):
			continue
		}
		if !lex.begun {
			line = lex.skipComments(line)
			if trimmed := strings.TrimSpace(line); strings.HasPrefix(trimmed, ".") || dotless.MatchString(trimmed) {
				next.command, next.text = true, in.continued(from, strings.TrimPrefix(trimmed, "."))
				return next, nil
			}
		}
		if lex.read(line); lex.begun {
			lines = append(lines, line)
		}
		if joined := from != nil && len(from.lines) > 0 && strings.HasPrefix(from.lines[0], ";"); lex.ended(lines) && !joined {
			next.text = strings.Join(lines, "\n")
			return next, nil
		}
	}
}

// continued joins a command's lines that end in a blank and a hyphen.
func (in *interpreter) continued(from *script, text string) string {
	for strings.HasSuffix(text, " -") {
		line, err := in.readLine(from, "- ", false)
		if text = strings.TrimSuffix(text, "-") + strings.TrimSpace(line); err != nil {
			break
		}
	}
	return text
}

// lexer knows just enough of SQL to tell where a request ends, whether or not it is valid.
type lexer struct {
	// closer ends the quote or the comment that is open.
	closer string
	depth  int
	begun  bool
	last   byte
}

func (l *lexer) prompt() string {
	if l.begun {
		return "  ...> "
	}
	return "BTEQ> "
}

// skipComments returns what follows the comments and stray semicolons at the start of a line.
func (l *lexer) skipComments(line string) string {
	for {
		trimmed, closed := strings.TrimSpace(line), false
		switch {
		case l.closer != "":
			if _, line, closed = strings.Cut(line, l.closer); !closed {
				return ""
			}
			l.closer = ""
		case strings.HasPrefix(trimmed, "/*"):
			line, l.closer = trimmed[2:], "*/"
		case strings.HasPrefix(trimmed, ";"):
			line = trimmed[1:]
		default:
			return line
		}
	}
}

func (l *lexer) read(line string) {
	for line != "" {
		c, closed := line[0], false
		switch {
		case l.closer != "":
			if _, line, closed = strings.Cut(line, l.closer); closed {
				l.closer = ""
			}
			continue
		case strings.HasPrefix(line, "--"):
			return
		case strings.HasPrefix(line, "/*"):
			line, l.closer = line[2:], "*/"
			continue
		case c == '\'' || c == '"':
			l.closer = string(c)
		case c == '(':
			l.depth++
		case c == ')':
			l.depth--
		}
		if line = line[1:]; c > ' ' {
			l.begun, l.last = true, c
		}
	}
}

var hasBody = regexp.MustCompile(`(?i)^\s*((CREATE|REPLACE)\s+(MACRO|TRIGGER)|CM)\b`)

// ended reports whether the last line ends the request. In a macro or a trigger, a semicolon in parentheses does not.
func (l *lexer) ended(lines []string) bool {
	return l.last == ';' && l.closer == "" && (l.depth <= 0 || !hasBody.MatchString(strings.Join(lines[:min(2, len(lines))], " ")))
}
