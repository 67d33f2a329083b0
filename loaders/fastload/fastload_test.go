package fastload

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ampsim/loaders/session"
	"ampsim/loaders/utility"
)

// runAlone runs a script with no cluster to log on to.
func runAlone(ctx context.Context, script string, args ...string) (code int, stdout, stderr string) {
	var out, errs strings.Builder
	code = Run(ctx, args, utility.Env{
		Stdin: strings.NewReader(script), Stdout: &out, Stderr: &errs, Version: "test",
		Cluster: func(context.Context) (session.Cluster, error) { return session.Cluster{}, errors.New("no cluster") },
	})
	return code, out.String(), errs.String()
}

func TestPasswordIsNeverPrinted(t *testing.T) {
	for _, script := range []string{
		"LOGON h/u,hunter2;",
		".LOGON h/u,'hunter2",
		"LOGON h/u,x hunter2;",
		"LOGON h/u,x,hunter2;",
		"LOGON h/u hunter2;",
		"LOGON h/u.hunter2;",
		"LOGON u/hunter2;",
		"LOGN h/u,hunter2;",
		"SESSIONS 4\nLOGON h/u,hunter2;",
		"SESSIONS 4 \"\nLOGON h/u,hunter2; \"",
		"SET RECORD VARTEXT '|;\nLOGON h/u,hunter2; ';",
		"LOGDATA u@@hunter2;",
		"LOGDATA u@@x;hunter2;",
		"CREATE USER u AS PERM = 0, PASSWORD = hunter2;",
	} {
		if _, stdout, stderr := runAlone(t.Context(), script); strings.Contains(stdout+stderr, "hunter2") {
			t.Errorf("%q prints its password:\n%s%s", script, stdout, stderr)
		}
	}
}

func TestExitCodes(t *testing.T) {
	loop := filepath.Join(t.TempDir(), "loop.fl")
	if err := os.WriteFile(loop, []byte("RUN "+loop+";"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		script, args string
		code         int
		want         string
	}{
		{"SHOW VERSIONS; LOGOFF; 'stray", "", 0, "FastLoad Version ampsim test"},
		{"OS exit 3; HELP;", "", 0, "exit status 3"},
		{"\xff\xfeH\x00E\x00L\x00P\x00", "", 0, "SET RECORD VARTEXT"},
		{"\x00H\x00E\x00L\x00P", "-i UTF16-BE", 0, "SET RECORD VARTEXT"},
		{"HELP;", "-u UTF16-LE", 0, "H\x00E\x00L\x00P\x00"},
		{"SET SESSION CHARSET 'ASCII'; SHOW;", "-clatin9_0a", 0, "CHARACTER SET = LATIN9_0A"},
		{"NOTIFY LOW MSG 'nightly';", "", 0, "NOTIFY nightly: exit code 0"},
		{"", "-V", 0, "ampsim test"},
		{"", "--help", 0, "--tenacity hours"},
		{"/* nothing */", "", 8, "no commands"},
		{"", "-M 2 -N 3", 8, "-N is above -M"},
		{"", "-c EBCDIC", 8, "EBCDIC is not supported"},
		{"\n  DROP TABLE t;", "", 8, "needs a session (line 2, column 3)"},
		{"END LOADING;", "", 8, "no load to end"},
		{"INSERT t (:a);", "", 8, "BEGIN LOADING t ERRORFILES t_e1, t_e2;"},
		{"DEFINE a (CHAR(1)); SET RECORD TEXT;", "", 8, "before DEFINE"},
		{"SET RECORD VARTEXT; DEFINE a (INTEGER);", "", 8, "every VARTEXT field must be VARCHAR"},
		{"", loop, 8, "in " + loop + ": RUN is nested deeper than the limit of 16"},
		{"RUN nowhere.fl;", "", 12, "nowhere.fl does not exist"},
		{"LOGON u,p;", "", 12, "no cluster"},
	} {
		code, stdout, stderr := runAlone(t.Context(), c.script, strings.Fields(c.args)...)
		if code != c.code || !strings.Contains(stdout+stderr, c.want) {
			t.Errorf("%q %s exits %d, want %d and %q:\n%s%s", c.script, c.args, code, c.code, c.want, stdout, stderr)
		}
	}
}

func TestCancelEndsTheWaitForAScript(t *testing.T) {
	stdin, writer := io.Pipe()
	defer writer.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if code := Run(ctx, nil, utility.Env{Stdin: stdin, Stdout: io.Discard, Stderr: io.Discard}); code != exitFatal {
		t.Errorf("exit code %d", code)
	}
}

func TestAlertsSurviveTheBar(t *testing.T) {
	var screen strings.Builder
	log := &logger{out: io.Discard, stderr: &screen, errorFile: io.Discard}
	for _, size := range []int64{0, 50, 100} {
		screen.Reset()
		b := newBar(log, utility.Env{Stderr: &screen}, "d.t", size, 0)
		log.alert("before")
		b.set(10, 50)
		log.alert("during")
		b.close()
		log.alert("after")
		if got := screen.String(); strings.Count(got, "fastload: ") != 3 {
			t.Errorf("size %d: the screen has %q", size, got)
		}
	}
}
