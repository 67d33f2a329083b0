package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"ampsim/bench/input"
)

const (
	amps = 4
	// settleTime is how long a new cluster is left alone before it counts as idle.
	settleTime = 3 * time.Second
)

type fastloadOptions struct {
	checkpoint     int
	pipe, fallback bool
}

type ampsim struct {
	fastloadOptions
	binary, dir string
	upFlags     []string
	cluster     cluster
	leader      string
}

func ampsimContender(name string, options fastloadOptions) contender {
	return contender{name: name, install: buildAmpsim, open: func(b *bench, dir string) system {
		return &ampsim{fastloadOptions: options, binary: b.binary, dir: dir}
	}}
}

func buildAmpsim(ctx context.Context, b *bench) (err error) {
	if b.binary != "" {
		if b.binary, err = filepath.Abs(b.binary); err == nil {
			_, err = exec.LookPath(b.binary)
		}
		return err
	}
	b.binary = filepath.Join(b.scratch, "ampsim")
	return goBuild(ctx, "..", "./cmd/ampsim", b.binary)
}

func (a *ampsim) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := command(ctx, a.binary, args...)
	cmd.Dir = a.dir // away from any ampsim.yaml
	cmd.Env = append(cmd.Env, "AMPSIM_DIR="+filepath.Join(a.dir, "cluster"))
	return cmd
}

func (a *ampsim) start(ctx context.Context) error {
	up := append([]string{"up", "--amps", fmt.Sprint(amps), "--port", "0", "--detach"}, a.upFlags...)
	if err := run(a.command(ctx, up...)); err != nil {
		return err
	}
	text, err := output(a.command(ctx, "status", "--json"))
	if err != nil {
		return err
	}
	var status struct {
		Supervisor int `json:"supervisor_pid"`
		Nodes      []struct {
			Name, Role string
			Leader     bool
			PID        int
		}
	}
	if err := json.Unmarshal([]byte(text), &status); err != nil {
		return fmt.Errorf("ampsim status: %w", err)
	}
	a.cluster.pids = []int{status.Supervisor}
	for _, node := range status.Nodes {
		a.cluster.pids = append(a.cluster.pids, node.PID)
		if node.Leader {
			a.leader = node.Name
		}
		if node.Role == "amp" {
			a.cluster.amps = append(a.cluster.amps, node.PID)
		}
	}
	return nil
}

func (a *ampsim) stop(ctx context.Context) error {
	if err := run(a.command(ctx, "down")); err != nil {
		return err
	}
	return waitUntil(ctx, func() error {
		if largest(a.cluster.pids, "VmRSS") > 0 {
			return errors.New("processes are left after ampsim down")
		}
		return nil
	})
}

func (a *ampsim) query(ctx context.Context, sql string) (string, error) {
	return output(a.command(ctx, "sql", "--format", "csv", sql))
}

func (a *ampsim) createTable(ctx context.Context, in *input.Input) error {
	return execute(ctx, a, teradataTable(in, a.fallback))
}

func (a *ampsim) load(ctx context.Context, in *input.Input) error {
	if !a.pipe {
		return a.fastload(ctx, in, in.Path, "")
	}
	pipe := filepath.Join(a.dir, "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return run(command(ctx, "dd", "if="+in.Path, "of="+pipe, "bs=1M")) })
	group.Go(func() error { return a.fastload(ctx, in, pipe, "") })
	return group.Wait()
}

func (a *ampsim) fastload(ctx context.Context, in *input.Input, file, setUp string) error {
	cmd := a.command(ctx, "fastload")
	cmd.Stdin = strings.NewReader(fastloadScript(in, file, setUp, a.checkpoint))
	return run(cmd)
}

func (a *ampsim) verify(ctx context.Context, in *input.Input) error {
	return verifyTable(ctx, a, in, "bench.target", standardDialect("MOD"))
}

// idleMemory returns the anonymous memory of the largest AMP of a new cluster.
func (a *ampsim) idleMemory(ctx context.Context) (bytes int64, err error) {
	defer func() { err = errors.Join(err, stop(ctx, a)) }()
	if err := a.start(ctx); err != nil {
		return 0, err
	}
	time.Sleep(settleTime)
	return largest(a.cluster.amps, "RssAnon"), nil
}

const dropTables = "DROP TABLE bench.target;\nDROP TABLE bench.target_et;\nDROP TABLE bench.target_uv;\n"

func teradataTable(in *input.Input, fallback bool) string {
	protection := "NO FALLBACK"
	if fallback {
		protection = "FALLBACK"
	}
	index := "PRIMARY INDEX"
	if in.Unique {
		index = "UNIQUE " + index
	}
	return fmt.Sprintf("CREATE MULTISET TABLE bench.target, %s (\n  %s\n) %s (%s);\n",
		protection, list(in.Columns, ",\n  ", standardColumn), index, keyList(in))
}

// fastloadScript loads file, after the statements of setUp.
func fastloadScript(in *input.Input, file, setUp string, checkpoint int) string {
	begin := "BEGIN LOADING bench.target ERRORFILES bench.target_et, bench.target_uv"
	if checkpoint > 0 {
		begin += fmt.Sprintf(" CHECKPOINT %d", checkpoint)
	}
	return fmt.Sprintf(`DATEFORM ANSIDATE;
ERRLIMIT 1000000000;
LOGON localhost/bench,bench;
%s%s;
SET RECORD VARTEXT "|";
DEFINE
  %s
FILE=%s;
INSERT INTO bench.target VALUES (
  %s
);
END LOADING;
LOGOFF;
`, setUp, begin,
		list(in.Columns, ",\n  ", func(c input.Column) string { return c.Name + " (VARCHAR(50))" }), file,
		list(in.Columns, ",\n  ", func(c input.Column) string { return ":" + c.Name }))
}
