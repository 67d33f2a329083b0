package powercut

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
)

// Cut drops what was not synced. With luck, a random part of it survives; with nil, none does.
// No process may have the disk mounted.
func (d Disk) Cut(luck *rand.Rand) error {
	journal, err := os.ReadFile(d.journal())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	c := cut{d, luck, map[string]listing{}, map[inode]int64{}, nil}
	for line := range bytes.Lines(journal) {
		var e entry
		if json.Unmarshal(line, &e) != nil {
			continue // the sync never returned
		}
		if e.Folder != "" {
			c.folders[e.Folder] = e.Entries
		} else {
			c.sizes[e.File] = e.Size
		}
	}
	if err := c.restore(d.Root()); err != nil {
		return err
	}
	var safe bytes.Buffer
	for _, e := range c.survivors {
		err = errors.Join(err, json.NewEncoder(&safe).Encode(e))
	}
	return errors.Join(err, os.WriteFile(d.journal(), safe.Bytes(), 0o600))
}

type cut struct {
	Disk
	luck    *rand.Rand
	folders map[string]listing
	sizes   map[inode]int64
	// survivors is the new journal: whatever is there after a cut is on the platter.
	survivors []entry
}

func (c *cut) lucky() bool { return c.luck != nil && c.luck.IntN(2) == 0 }

// surviving picks a folder's entries. A removal survives only if all else does, so a rename never loses its file.
func (c *cut) surviving(synced, live listing) listing {
	if c.luck != nil && c.luck.IntN(4) == 0 {
		return live
	}
	entries := listing{}
	maps.Copy(entries, synced)
	for _, name := range slices.Sorted(maps.Keys(live)) {
		if c.lucky() {
			entries[name] = live[name]
		}
	}
	return entries
}

func (c *cut) restore(folder string) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	live, err := c.list(folder)
	entries := c.surviving(c.folders[folder], live)
	for name, file := range live {
		if survivor, ok := entries[name]; !ok || survivor != file {
			err = errors.Join(err, os.RemoveAll(filepath.Join(folder, name)))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		path, file := filepath.Join(folder, name), entries[name]
		if file == subfolder {
			err = errors.Join(err, c.restore(path))
			continue
		}
		if live[name] != file {
			err = errors.Join(err, os.Link(c.kept(file), path))
		}
		err = errors.Join(err, c.shorten(path, file))
	}
	c.survivors = append(c.survivors, entry{Folder: folder, Entries: entries})
	return err
}

func (c *cut) shorten(path string, file inode) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if c.lucky() {
		c.sizes[file] += c.luck.Int64N(info.Size() - c.sizes[file] + 1)
	}
	c.survivors = append(c.survivors, entry{File: file, Size: c.sizes[file]})
	return os.Truncate(path, c.sizes[file])
}
