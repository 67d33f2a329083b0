package bteq

import (
	"io"
	"os"

	"golang.org/x/term"

	"ampsim/loaders/utility"
)

// terminal reads lines with editing and history.
type terminal struct {
	fd     int
	editor *term.Terminal
}

// newTerminal returns nil unless standard input is one.
func newTerminal(env utility.Env) *terminal {
	file, ok := env.Stdin.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return nil
	}
	return &terminal{int(file.Fd()), term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{file, env.Stdout}, "")}
}

// readLine has the terminal in raw mode only while it reads, so that Ctrl-C interrupts a request.
func (t *terminal) readLine(prompt string, secret bool) (string, error) {
	old, err := term.MakeRaw(t.fd)
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(t.fd, old) }()
	if width, height, err := term.GetSize(t.fd); err == nil && width > 0 {
		_ = t.editor.SetSize(width, height)
	}
	if secret {
		return t.editor.ReadPassword(prompt)
	}
	t.editor.SetPrompt(prompt)
	return t.editor.ReadLine()
}
