package chaos

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"

	"ampsim/internal/dberr"
)

// client is one process of `ampsim fastload`.
type client struct {
	script string
	// name is that of its log, in the run's folder.
	name   string
	cmd    *exec.Cmd
	killed atomic.Bool
	// err is set once gone is closed.
	gone chan struct{}
	err  error
}

// startClient is called with l.mu held.
func (l *loads) startClient(ctx context.Context, script string) *client {
	r := l.run
	l.started++
	c := &client{script: script, name: fmt.Sprintf("client%d.log", l.started), cmd: r.command("fastload"), gone: make(chan struct{})}
	log, err := os.Create(filepath.Join(r.dir, c.name))
	c.cmd.Env = append(c.cmd.Env, "AMPSIM_ADDR="+strings.Join(r.addresses(), ","), "AMPSIM_SECRET="+r.secret)
	c.cmd.Stdin, c.cmd.Stdout, c.cmd.Stderr = strings.NewReader(script), log, log
	if err == nil {
		defer log.Close()
		err = c.cmd.Start()
	}
	r.timeline.note(c.name, "started")
	go func() {
		defer close(c.gone)
		if c.err = err; err == nil {
			defer context.AfterFunc(ctx, func() { c.kill() })()
			c.err = c.cmd.Wait()
		}
		r.timeline.note(c.name, "ended: %v", c.cmd.ProcessState)
	}()
	return c
}

func (c *client) kill() (wasAlive bool) {
	c.killed.Store(true)
	return c.cmd.Process != nil && c.cmd.Process.Kill() == nil
}

func (c *client) log() string {
	text, _ := os.ReadFile(filepath.Join(c.cmd.Dir, c.name))
	return string(text)
}

// succeeded allows for the warning that a script with no END LOADING gets.
func (c *client) succeeded() bool {
	const warning = 4
	return c.err == nil || c.cmd.ProcessState.ExitCode() == warning && !strings.Contains(c.script, "END LOADING")
}

func (c *client) metError(code dberr.Code) bool {
	return strings.Contains(c.log(), fmt.Sprintf("rror %d:", code))
}
