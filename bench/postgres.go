package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"

	"ampsim/bench/input"
)

const postgresBin = "/usr/lib/postgresql/15/bin/"

// postgresSettings suit a bulk load. Commits are still synced.
var postgresSettings = []string{
	"--listen_addresses=" + loopback, "--unix_socket_directories=",
	"--wal_level=minimal", "--max_wal_senders=0", "--max_wal_size=64GB", "--checkpoint_timeout=1h",
	"--wal_buffers=64MB", "--wal_init_zero=off", "--maintenance_work_mem=1GB", "--work_mem=1GB",
	"--autovacuum=off", "--jit=off",
}

type postgres struct {
	server
	dir, port string
	// owner is who the server runs as when the benchmark is root, which PostgreSQL refuses.
	owner *syscall.Credential
}

func installPostgres(ctx context.Context, _ *bench) error {
	return aptInstall(ctx, postgresBin+"postgres", "postgresql", "postgresql-15")
}

func openPostgres(_ *bench, dir string) system { return &postgres{dir: dir} }

func (p *postgres) leaveRoot() error {
	if os.Geteuid() != 0 {
		return nil
	}
	account, err := user.Lookup("postgres")
	if err != nil {
		return err
	}
	uid, uidErr := strconv.Atoi(account.Uid)
	gid, gidErr := strconv.Atoi(account.Gid)
	if err := errors.Join(uidErr, gidErr); err != nil {
		return err
	}
	p.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return os.Chown(p.dir, uid, gid)
}

func (p *postgres) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := command(ctx, postgresBin+program, args...)
	cmd.Dir = p.dir
	cmd.Env = append(cmd.Env, "PGDATA="+filepath.Join(p.dir, "data"), "PGHOST="+loopback, "PGPORT="+p.port,
		"PGUSER=postgres", "PGSSLMODE=disable", "PGGSSENCMODE=disable")
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: p.owner}
	return cmd
}

func (p *postgres) start(ctx context.Context) (err error) {
	if err := p.leaveRoot(); err != nil {
		return err
	}
	if p.port, err = freePort(); err != nil {
		return err
	}
	if err := run(p.command(ctx, "initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C")); err != nil {
		return err
	}
	return p.launch(ctx, p.command(ctx, "postgres", postgresSettings...), func() error {
		return run(p.command(ctx, "pg_isready"))
	})
}

func (p *postgres) stop(ctx context.Context) error { return p.halt(ctx, syscall.SIGQUIT) }

func (p *postgres) query(ctx context.Context, sql string) (string, error) {
	return output(p.command(ctx, "psql", "--no-psqlrc", "--quiet", "--csv", "--command", sql))
}

func (p *postgres) createTable(ctx context.Context, in *input.Input) error {
	statements := fmt.Sprintf("CREATE TABLE target (%s);", list(in.Columns, ", ", standardColumn))
	if in.Dirty {
		// One bad date would end a COPY, so dates wait as text.
		statements += fmt.Sprintf("CREATE UNLOGGED TABLE raw (LIKE target); ALTER TABLE raw ALTER %s TYPE text", input.BadDateColumn)
	}
	return execute(ctx, p, statements)
}

func (p *postgres) load(ctx context.Context, in *input.Input) error {
	table, finish := "target", addKey(in)
	if in.Dirty {
		table, finish = "raw", postgresCleaning(in)+finish
	}
	copyFrom := func(part string) string { return fmt.Sprintf("COPY %s FROM '%s';", table, part) }
	if len(in.Parts) == 1 {
		return execute(ctx, p, copyFrom(in.Parts[0])+finish)
	}
	err := inParallel(ctx, in.Parts, func(ctx context.Context, part string) error { return execute(ctx, p, copyFrom(part)) })
	if err != nil {
		return err
	}
	return execute(ctx, p, finish)
}

// postgresCleaning moves one good row a key from raw to target. Truncating first spares the rows the log.
func postgresCleaning(in *input.Input) string {
	values := list(in.Columns, ", ", func(c input.Column) string {
		if c.Name == input.BadDateColumn {
			return c.Name + "::date"
		}
		return c.Name
	})
	return fmt.Sprintf("TRUNCATE target; INSERT INTO target SELECT DISTINCT ON (%s) %s FROM raw WHERE substr(%s, 6, 2) <= '12';",
		keyList(in), values, input.BadDateColumn)
}

func (p *postgres) verify(ctx context.Context, in *input.Input) error {
	return verifyTable(ctx, p, in, "target", standardDialect("%"))
}
