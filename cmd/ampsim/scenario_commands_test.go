package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"ampsim/lab/local"
)

// waitLimit ends any one wait of a test that has gone wrong.
const waitLimit = 60 * time.Second

var scenarioCommands = map[string]func(*testscript.TestScript, bool, []string){
	"await":      positive("CONDITION...", 1, await),
	"eventually": positive("REGEXP COMMAND [ARG...]", 2, eventually),
	"fact":       positive("VARIABLE FACT", 2, fact),
	"exits":      positive("CODE COMMAND [ARG...]", 2, exits),
	"signal":     positive("KILL|TERM NODE|supervisor", 2, signalProcess),
	"gone":       positive("PID...", 1, gone),
	"records":    positive("FILE FIRST LAST TEMPLATE", 4, records),
	"corrupt":    positive("PATTERN SIZE", 2, corrupt),
	"mkfifo":     positive("FIFO", 1, mkfifo),
	"feed":       positive("FIFO FILE [FIRST LAST]", 2, feed),
	"hangup":     positive("FIFO", 1, hangUp),
}

// positive makes a command that cannot be negated, and takes at least so many arguments.
func positive(usage string, least int, run func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < least {
			ts.Fatalf("usage, without !: %s", usage)
		}
		run(ts, args)
	}
}

// retry calls try until it returns nil.
func retry(ts *testscript.TestScript, try func() error) {
	for deadline := time.Now().Add(waitLimit); ; time.Sleep(5 * time.Millisecond) {
		if err := try(); err == nil || time.Now().After(deadline) {
			ts.Check(err)
			return
		}
	}
}

func number(ts *testscript.TestScript, text string) int {
	n, err := strconv.Atoi(text)
	ts.Check(err)
	return n
}

// facts flattens the status of the cluster in $AMPSIM_DIR.
func facts(ts *testscript.TestScript) map[string]string {
	status, err := local.Cluster{Folder: local.Folder(ts.MkAbs(ts.Getenv("AMPSIM_DIR")))}.Status(context.Background())
	ts.Check(err)
	all := map[string]string{"supervisor.pid": strconv.Itoa(status.SupervisorPID), "jobs": strconv.Itoa(len(status.Jobs))}
	states := map[string]int{}
	for _, node := range status.Nodes {
		all[node.Name+".state"], all[node.Name+".pid"] = string(node.State), strconv.Itoa(node.PID)
		all[node.Name+".behind"] = strconv.Itoa(node.Behind)
		if states[string(node.State)]++; node.Leader {
			all["leader"] = node.Name
		}
	}
	all["quorum"] = strconv.FormatBool(status.Quorum)
	all["up"], all["down"] = strconv.Itoa(states["up"]), strconv.Itoa(states["down"])
	for _, job := range status.Jobs[:min(1, len(status.Jobs))] {
		var spooled, applied int64
		for _, share := range job.AMPs {
			spooled, applied = spooled+share.Spooled, applied+share.Applied
		}
		all["job.table"], all["job.phase"], all["job.checkpoint"] = job.Table, string(job.Phase), fmt.Sprint(job.CheckpointRecords)
		all["job.spooled"], all["job.applied"] = fmt.Sprint(spooled), fmt.Sprint(applied)
	}
	return all
}

var condition = regexp.MustCompile(`^([\w.]+)(=|!=|>=)(.+)$`)

func await(ts *testscript.TestScript, conditions []string) {
	retry(ts, func() error {
		all := facts(ts)
		for _, text := range conditions {
			parts := condition.FindStringSubmatch(text)
			if parts == nil {
				ts.Fatalf("%q is not FACT=VALUE, FACT!=VALUE or FACT>=NUMBER", text)
			}
			got, holds := all[parts[1]]
			if operator, want := parts[2], parts[3]; operator == ">=" {
				holds = holds && number(ts, got) >= number(ts, want)
			} else {
				holds = holds && (got == want) == (operator == "=")
			}
			if !holds {
				return fmt.Errorf("%s never held: %v", text, all)
			}
		}
		return nil
	})
}

func fact(ts *testscript.TestScript, args []string) {
	value, ok := facts(ts)[args[1]]
	if !ok {
		ts.Fatalf("no fact %s", args[1])
	}
	ts.Setenv(args[0], value)
}

func eventually(ts *testscript.TestScript, args []string) {
	pattern, err := regexp.Compile("(?m)" + args[0])
	ts.Check(err)
	retry(ts, func() error {
		err := ts.Exec(args[1], args[2:]...)
		if !pattern.MatchString(ts.ReadFile("stdout") + ts.ReadFile("stderr")) {
			return errors.Join(fmt.Errorf("the output never matched %s", args[0]), err)
		}
		return nil
	})
}

func exits(ts *testscript.TestScript, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if want := number(ts, args[0]); code != want {
		ts.Fatalf("exit code %d, want %d", code, want)
	}
}

func signalProcess(ts *testscript.TestScript, args []string) {
	signal, known := map[string]syscall.Signal{"KILL": syscall.SIGKILL, "TERM": syscall.SIGTERM}[args[0]]
	pid := facts(ts)[args[1]+".pid"]
	if !known || pid == "" || pid == "0" {
		ts.Fatalf("cannot send %s to %s, whose pid is %q", args[0], args[1], pid)
	}
	ts.Check(syscall.Kill(number(ts, pid), signal))
	await(ts, []string{args[1] + ".pid!=" + pid})
}

// gone counts a zombie as gone, since not every container reaps orphans.
func gone(ts *testscript.TestScript, pids []string) {
	for _, pid := range pids {
		retry(ts, func() error {
			stat, _ := os.ReadFile("/proc/" + pid + "/stat")
			if syscall.Kill(number(ts, pid), 0) == nil && !bytes.Contains(stat, []byte(") Z ")) {
				return fmt.Errorf("process %s lives on", pid)
			}
			return nil
		})
	}
}

var placeholder = regexp.MustCompile(`\{n(?:%([1-9]\d*))?\}`)

func records(ts *testscript.TestScript, args []string) {
	template := args[3] + "\n"
	texts, holes := placeholder.Split(template, -1), placeholder.FindAllStringSubmatch(template, -1)
	var lines []byte
	for n, last := number(ts, args[1]), number(ts, args[2]); n <= last; n++ {
		for i, hole := range holes {
			value := n
			if hole[1] != "" {
				value %= number(ts, hole[1])
			}
			lines = strconv.AppendInt(append(lines, texts[i]...), int64(value), 10)
		}
		lines = append(lines, texts[len(holes)]...)
	}
	file, err := os.OpenFile(ts.MkAbs(args[0]), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	ts.Check(err)
	_, err = file.Write(lines)
	ts.Check(errors.Join(err, file.Close()))
}

func corrupt(ts *testscript.TestScript, args []string) {
	paths, _ := filepath.Glob(ts.MkAbs(args[0]))
	if len(paths) == 0 {
		ts.Fatalf("no file matches %s", args[0])
	}
	for _, path := range paths {
		if data := []byte(ts.ReadFile(path)); len(data) > number(ts, args[1]) {
			data[len(data)/3] ^= 0x10
			ts.Check(os.WriteFile(path, data, 0o600))
		}
	}
}

func mkfifo(ts *testscript.TestScript, args []string) {
	ts.Check(syscall.Mkfifo(ts.MkAbs(args[0]), 0o600))
}

// feeder writes to a FIFO in the background, so that a stalled reader does not stall the scenario.
type feeder struct {
	queue chan string
	done  chan struct{}
}

type (
	feeders    map[string]feeder
	feedersKey struct{}
)

func feed(ts *testscript.TestScript, args []string) {
	text := ts.ReadFile(args[1])
	if len(args) == 4 {
		text = strings.Join(slices.Collect(strings.Lines(text))[number(ts, args[2])-1:number(ts, args[3])], "")
	}
	all, path := ts.Value(feedersKey{}).(feeders), ts.MkAbs(args[0])
	f, open := all[path]
	if !open {
		f = feeder{make(chan string, 100), make(chan struct{})}
		all[path] = f
		go f.write(path)
	}
	f.queue <- text
}

// write takes no notice of errors: the reader may have been killed on purpose.
func (f feeder) write(path string) {
	defer close(f.done)
	fifo, _ := os.OpenFile(path, os.O_WRONLY, 0)
	defer fifo.Close()
	for text := range f.queue {
		_, _ = fifo.WriteString(text)
	}
}

func hangUp(ts *testscript.TestScript, args []string) {
	all, path := ts.Value(feedersKey{}).(feeders), ts.MkAbs(args[0])
	f, open := all[path]
	if !open {
		ts.Fatalf("%s is not being fed", args[0])
	}
	delete(all, path)
	close(f.queue)
	select {
	case <-f.done:
	case <-time.After(waitLimit):
		ts.Fatalf("nothing reads %s", args[0])
	}
}
