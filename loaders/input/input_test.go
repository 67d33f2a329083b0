package input

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestLocate(t *testing.T) {
	root := t.TempDir()
	t.Chdir(root)
	for _, name := range []string{"in/sub/emp.txt", "other/emp.txt"} {
		must(t, os.MkdirAll(filepath.Dir(name), 0o700))
		must(t, os.WriteFile(name, nil, 0o600))
	}
	site := Site{PathMap: []string{`C:\td\x\=other`, `C:\td=in`, `\\host\share=in/sub`, "/data/one.txt=other/emp.txt"}}
	for name, want := range map[string]string{
		`c:/TD\sub\EMP.TXT`:    filepath.Join(root, "in/sub/emp.txt"),
		`C:\td\x\emp.txt`:      filepath.Join(root, "other/emp.txt"),
		`\\host\share\emp.txt`: filepath.Join(root, "in/sub/emp.txt"),
		"/data/one.txt":        filepath.Join(root, "other/emp.txt"),
		"Other/Emp.txt":        filepath.Join(root, "other/emp.txt"),
		`C:\tdx\emp.txt`:       `AMPSIM_PATH_MAP='C:\tdx=FOLDER'`,
		`C:\td\none.txt`:       "the path map makes " + filepath.Join(root, "in/none.txt"),
		"none.txt":             "none.txt does not exist",
	} {
		got, err := site.locate(name)
		if got != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s gives %q, %v; want %s", name, got, err, want)
		}
	}
}

func TestCancelEndsTheWaitForAPipe(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(path, 0o600))
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := (Site{}).Open(cancelled, path); err == nil {
		t.Error("a pipe with no writer was opened")
	}
	writer, err := os.OpenFile(path, os.O_RDWR, 0)
	must(t, err)
	defer writer.Close()
	ctx, cancel := context.WithCancel(t.Context())
	stream, err := Site{}.Open(ctx, path)
	must(t, err)
	defer stream.Reader.Close()
	go cancel()
	if _, err := stream.Reader.Read(make([]byte, 1)); err == nil {
		t.Error("an empty pipe was read")
	}
}

func startScript(t *testing.T, body string) io.ReadCloser {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rows")
	must(t, os.WriteFile(path, []byte("#!/bin/sh\n"+body), 0o700))
	stream, err := Site{}.StartInmod(t.Context(), path, io.Discard)
	must(t, err)
	t.Cleanup(func() { stream.Reader.Close() })
	return stream.Reader
}

func TestInmod(t *testing.T) {
	if rows, err := io.ReadAll(startScript(t, "echo a")); string(rows) != "a\n" || err != nil {
		t.Errorf("a good program gives %q, %v", rows, err)
	}
	if _, err := io.ReadAll(startScript(t, "echo a; exit 3")); err == nil || !strings.Contains(err.Error(), "exit status 3") {
		t.Errorf("a failing program gives %v", err)
	}
	// Closing must end a program that would write for ever.
	_, err := startScript(t, "exec yes").Read(make([]byte, 1))
	must(t, err)
}
