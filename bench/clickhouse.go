package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"ampsim/bench/input"
)

const clickhouseServer = "/usr/sbin/clickhouse-server"

// clickhouseConfig takes the address, the port and the folder.
const clickhouseConfig = `<yandex>
  <logger><level>error</level><console>1</console></logger>
  <listen_host>%s</listen_host>
  <tcp_port>%s</tcp_port>
  <path>%s/</path>
  <timezone>UTC</timezone>
  <mark_cache_size>268435456</mark_cache_size>
  <profiles><default/></profiles>
  <quotas><default/></quotas>
  <users><default>
    <password/><networks><ip>%[1]s</ip></networks><profile>default</profile><quota>default</quota>
  </default></users>
</yandex>`

var clickhouseDialect = input.Dialect{Mod: "%", Number: map[input.Kind]string{
	input.Integer: "toInt64(%s)",
	input.Decimal: "toInt64(%s * 100)",
	input.Date:    "toInt64(toYYYYMMDD(%s))",
	input.Text:    "toInt64(length(%s))",
}}

type clickhouse struct {
	server
	dir, port string
}

func installClickHouse(ctx context.Context, _ *bench) error {
	return aptInstall(ctx, clickhouseServer, "clickhouse-server", "clickhouse-server", "clickhouse-client")
}

func openClickHouse(_ *bench, dir string) system { return &clickhouse{dir: dir} }

func (c *clickhouse) start(ctx context.Context) (err error) {
	if c.port, err = freePort(); err != nil {
		return err
	}
	config := filepath.Join(c.dir, "config.xml")
	if err := os.WriteFile(config, fmt.Appendf(nil, clickhouseConfig, loopback, c.port, c.dir), 0o600); err != nil {
		return err
	}
	return c.launch(ctx, command(ctx, clickhouseServer, "--config-file", config), func() error {
		return execute(ctx, c, "SELECT 1")
	})
}

func (c *clickhouse) stop(ctx context.Context) error { return c.halt(ctx, syscall.SIGKILL) }

func (c *clickhouse) client(ctx context.Context, sql string, flags ...string) *exec.Cmd {
	return command(ctx, "clickhouse-client", append(flags, "--host", loopback, "--port", c.port, "--query", sql)...)
}

func (c *clickhouse) query(ctx context.Context, sql string) (string, error) {
	rows, err := output(c.client(ctx, sql))
	return strings.ReplaceAll(rows, "\t", ","), err
}

func clickhouseColumn(c input.Column) string {
	name := map[input.Kind]string{input.Integer: "Int32", input.Decimal: "Decimal(15,2)", input.Date: "Date", input.Text: "String"}[c.Kind]
	if c.Kind == input.Text && c.Max == 1 {
		name = "FixedString(1)"
	}
	if c.Nullable {
		name = "Nullable(" + name + ")"
	}
	return c.Name + " " + name
}

func (c *clickhouse) createTable(ctx context.Context, in *input.Input) error {
	engine := "MergeTree"
	if in.Unique {
		engine = "ReplacingMergeTree"
	}
	columns := list(in.Columns, ", ", clickhouseColumn)
	// A merge takes one core, so there is a partition for each client. Background merges are off,
	// as OPTIMIZE would repeat their work, or silently do nothing while one runs.
	statements := fmt.Sprintf(`CREATE TABLE target (%s) ENGINE = %s PARTITION BY %s %% %d ORDER BY (%s)
		SETTINGS max_bytes_to_merge_at_max_space_in_pool = 1, max_bytes_to_merge_at_min_space_in_pool = 1;`,
		columns, engine, in.Columns[0].Name, len(in.Parts), keyList(in))
	if in.Dirty {
		// ClickHouse reads an impossible date as day zero, so a view filters those out on the way in.
		statements += fmt.Sprintf(`CREATE TABLE raw (%s) ENGINE = Null;
			CREATE MATERIALIZED VIEW cleaner TO target AS SELECT * FROM raw WHERE toUInt16(%s) != 0;`, columns, input.BadDateColumn)
	}
	return run(c.client(ctx, statements, "--multiquery"))
}

func (c *clickhouse) load(ctx context.Context, in *input.Input) error {
	table := "target"
	if in.Dirty {
		table = "raw"
	}
	err := inParallel(ctx, in.Parts, func(ctx context.Context, part string) error {
		file, err := os.Open(part)
		if err != nil {
			return err
		}
		defer file.Close()
		cmd := c.client(ctx, "INSERT INTO "+table+" FORMAT TabSeparated", "--compression=0")
		cmd.Stdin = file
		return run(cmd)
	})
	if err != nil {
		return err
	}
	partitions := make([]int, len(in.Parts))
	for i := range partitions {
		partitions[i] = i
	}
	err = inParallel(ctx, partitions, func(ctx context.Context, partition int) error {
		return run(c.client(ctx, fmt.Sprintf("OPTIMIZE TABLE target PARTITION %d FINAL", partition), "--optimize_throw_if_noop=1"))
	})
	if err != nil {
		return err
	}
	return c.sync(ctx)
}

// sync does what this version never does itself. Parts that were merged away need not reach the disk.
func (c *clickhouse) sync(ctx context.Context) error {
	paths, err := c.query(ctx, "SELECT path FROM system.parts WHERE active AND table = 'target'")
	if err != nil {
		return err
	}
	return run(command(ctx, "find", append(strings.Split(strings.TrimSpace(paths), "\n"), "-exec", "sync", "{}", "+")...))
}

func (c *clickhouse) verify(ctx context.Context, in *input.Input) error {
	return verifyTable(ctx, c, in, "target", clickhouseDialect)
}
