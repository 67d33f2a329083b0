package powercut

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// used returns a disk on which some changes are synced, and some are not.
func used(t *testing.T) Disk {
	d := Disk(t.TempDir())
	fs, err := d.Mount()
	must(t, err)
	path := func(name string) string { return filepath.Join(d.Root(), name) }
	write := func(name, synced, unsynced string) {
		f, err := fs.Create(path(name), vfs.WriteCategoryUnspecified)
		must(t, err)
		_, first := f.Write([]byte(synced))
		syncErr := f.Sync()
		_, second := f.Write([]byte(unsynced))
		must(t, first, syncErr, second, f.Close())
	}
	write("log", "safe", " and not")
	write("removed", "back", "")
	write("old", "moved", "")
	root, err := fs.OpenDir(d.Root())
	must(t, err)
	must(t, root.Sync(), root.Close(), fs.Remove(path("removed")), fs.Rename(path("old"), path("new")))
	write("unlisted", "synced, but not in its folder", "")
	return d
}

func (d Disk) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(d.Root(), name))
	return string(content)
}

func TestCutKeepsOnlyWhatWasSynced(t *testing.T) {
	d := used(t)
	must(t, d.Cut(nil), d.Cut(nil))
	for name, want := range map[string]string{"log": "safe", "removed": "back", "old": "moved", "new": "", "unlisted": ""} {
		if got := d.read(name); got != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
}

func TestLuckNeverLosesWhatWasSynced(t *testing.T) {
	logs := map[string]bool{}
	for seed := range uint64(30) {
		d := used(t)
		must(t, d.Cut(rand.New(rand.NewPCG(seed, 0))))
		log := d.read("log")
		if logs[log] = true; !strings.HasPrefix(log, "safe") || log != "safe and not"[:len(log)] || d.read("old")+d.read("new") == "" {
			t.Errorf("seed %d leaves the log %q, and %q and %q", seed, log, d.read("old"), d.read("new"))
		}
	}
	if len(logs) < 3 {
		t.Errorf("luck left only these logs: %v", logs)
	}
}
