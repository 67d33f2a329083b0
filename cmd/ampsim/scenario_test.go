package main

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"ampsim/lab/local"
)

// TestMain makes the test binary serve as ampsim, so that -race and -cover reach every node.
func TestMain(m *testing.M) {
	commands := map[string]func(){"ampsim": main}
	for name := range tools {
		commands[name] = main
	}
	testscript.Main(m, commands)
}

// TestScenarios runs testdata/*/*.txtar. testdata/README.md describes their language.
func TestScenarios(t *testing.T) {
	t.Parallel()
	scripts, err := filepath.Glob("../../testdata/*/*.txtar")
	if err != nil || len(scripts) == 0 {
		t.Fatal("no scenarios", err)
	}
	groups := map[string][]string{}
	for _, script := range scripts {
		group := filepath.Base(filepath.Dir(script))
		groups[group] = append(groups[group], script)
	}
	for group, files := range groups {
		t.Run(group, func(t *testing.T) {
			t.Parallel()
			testscript.Run(t, testscript.Params{Files: files, Setup: setUpScenario, Cmds: scenarioCommands, RequireUniqueNames: true})
		})
	}
}

func setUpScenario(env *testscript.Env) error {
	env.Vars = append(env.Vars, sandbox(env.WorkDir)...)
	env.Values[feedersKey{}] = feeders{}
	env.Defer(func() { tearDown(env.T().(testing.TB), env.WorkDir) })
	examples, err := filepath.Abs("../../examples")
	env.Setenv("EXAMPLES", examples)
	env.Setenv("TESTDATA", filepath.Join(examples, "..", "testdata"))
	env.Setenv("ORDERS", filepath.Join(env.Getenv("TESTDATA"), "failures", "orders.sh"))
	return err
}

// sandbox returns the variables that keep ampsim within the folder work.
func sandbox(work string) []string {
	return []string{
		"AMPSIM_DIR=" + filepath.Join(work, "cluster"),
		"AMPSIM_PATIENCE=" + waitLimit.String(),
		"GORACE=atexit_sleep_ms=0 log_path=" + filepath.Join(work, ".race"),
	}
}

var crashed = regexp.MustCompile(`(?m)^(panic|fatal error): `)

// tearDown stops every cluster under work. It fails the test if any process raced or crashed, even
// one that was restarted, and shows the logs of a failed test.
func tearDown(t testing.TB, work string) {
	var logs []string
	_ = filepath.WalkDir(work, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "cluster.json" {
			_, _ = local.Folder(filepath.Dir(path)).Stop(context.Background()) // a scenario may have damaged it
			found, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "*", "log"))
			logs = append(logs, found...)
		}
		return nil
	})
	races, _ := filepath.Glob(filepath.Join(work, ".race.*"))
	for _, report := range races {
		text, _ := os.ReadFile(report)
		t.Errorf("a process raced:\n%s", text)
	}
	texts := make([][]byte, len(logs))
	for i, log := range logs {
		if texts[i], _ = os.ReadFile(log); crashed.Match(texts[i]) {
			t.Errorf("%s shows a crash", log)
		}
	}
	for i, text := range texts {
		if t.Failed() && len(text) > 0 {
			t.Logf("%s:\n%s", logs[i], text[:min(len(text), 8<<10)])
		}
	}
}
