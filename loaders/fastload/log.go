package fastload

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
)

const boxWidth = 67

// logger writes the real tool's log to out, and what must not be missed to stderr as well.
type logger struct {
	// mu is needed because a session's notices can come from a checkpoint under way.
	mu                     sync.Mutex
	out, stderr, errorFile io.Writer
	commands               int
}

func (l *logger) print(format string, args ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	fmt.Fprintf(l.out, format, args...)
}

func (l *logger) command(text string) {
	l.commands++
	l.print("\n%04d %s\n\n", l.commands, indent(text, 5))
}

func (l *logger) message(format string, args ...any) {
	l.print("**** %s %s\n", time.Now().Format(time.TimeOnly), indent(fmt.Sprintf(format, args...), 14))
}

// detail writes a line of a report.
func (l *logger) detail(format string, args ...any) { l.print("     "+format+"\n", args...) }

func (l *logger) box(lines ...string) {
	rule := strings.Repeat("=", boxWidth)
	l.print("\n")
	l.detail("%s", rule)
	for _, line := range append(append([]string{""}, lines...), "") {
		l.detail("=          %-*s=", boxWidth-12, line)
	}
	l.detail("%s\n", rule)
}

// alert writes to standard error and the file of -e, and not to the log.
func (l *logger) alert(format string, args ...any) {
	l.mu.Lock()
	defer l.mu.Unlock()
	fmt.Fprintf(io.MultiWriter(l.errorFile, l.stderr), "fastload: "+format+"\n", args...)
}

// warn is both a message and an alert.
func (l *logger) warn(format string, args ...any) {
	l.message(format, args...)
	l.alert(format, args...)
}

// divert sends alerts, and the log too if asked, to screen until restore is called.
func (l *logger) divert(screen io.Writer, logToo bool) (restore func()) {
	set := func(out, stderr io.Writer) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.out, l.stderr = out, stderr
	}
	out, stderr := l.out, l.stderr
	if logToo {
		set(screen, screen)
	} else {
		set(out, screen)
	}
	return func() { set(out, stderr) }
}

func indent(text string, width int) string {
	return strings.ReplaceAll(text, "\n", "\n"+strings.Repeat(" ", width))
}
