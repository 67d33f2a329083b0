// Package local runs a cluster on this machine, as processes of this binary that share one folder.
//
//	cluster.json        the folder's format, and the numbers of coordinators and AMPs
//	secret
//	supervisor/         lock, log
//	pe0/ … amp0/ …      lock, log, address, data/
//
// A process is alive exactly while it holds the lock in its folder, so no state goes stale in a crash.
package local

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"ampsim/bynet"
)

const (
	// DefaultAMPs is the size of a cluster whose founder names none.
	DefaultAMPs = 4
	// MaxAMPs is the most AMPs in a cluster on one machine.
	MaxAMPs = 128

	folderFormat = 1
	manifestFile = "cluster.json"
	secretFile   = "secret"
)

// CoordinatorCounts are the numbers of coordinators that a cluster may have.
var CoordinatorCounts = []int{1, 3, 5}

// Folder is the absolute path of a cluster's folder.
type Folder string

func (f Folder) path(name string) string { return filepath.Join(string(f), name) }

// manifest is the cluster file. It is zero for a folder that holds no cluster.
type manifest struct {
	Format       int `json:"format"`
	Coordinators int `json:"coordinators"`
	AMPs         int `json:"amps"`
}

func (f Folder) manifest() (m manifest, err error) {
	text, err := os.ReadFile(f.path(manifestFile))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return m, nil
	case err != nil:
		return m, err
	}
	m.Coordinators = 1 // unless the file says
	err = json.Unmarshal(text, &m)
	switch {
	case m.Format > folderFormat:
		return m, fmt.Errorf("the cluster in %s has format %d, and this ampsim reads up to %d; use a newer ampsim, or another --dir", f, m.Format, folderFormat)
	case err != nil || m.Format < 1 || m.AMPs < 1 || m.AMPs > MaxAMPs || !slices.Contains(CoordinatorCounts, m.Coordinators):
		return m, fmt.Errorf("%s is damaged, or is not ampsim's; restore it, or use another --dir", f.path(manifestFile))
	}
	return m, nil
}

// nodes returns the coordinators, then the AMPs.
func (f Folder) nodes(m manifest) (nodes []process) {
	for coordinator := range m.Coordinators {
		nodes = append(nodes, f.process(bynet.CoordinatorName(coordinator)))
	}
	for amp := range m.AMPs {
		nodes = append(nodes, f.process(bynet.AMPName(amp)))
	}
	return nodes
}

// create makes the folder. One that is in other use keeps its mode, and only what ampsim adds is private.
func (f Folder) create() error {
	if entries, err := os.ReadDir(string(f)); err == nil && len(entries) == 0 {
		_ = os.Chmod(string(f), 0o700) // a mounted volume may refuse
	}
	return f.supervisor().create()
}

// found makes a new cluster. The cluster file comes last, so that half a cluster counts as none.
func (f Folder) found(coordinators, amps int, secret []byte) (manifest, error) {
	m := manifest{Format: folderFormat, Coordinators: cmp.Or(coordinators, 1), AMPs: cmp.Or(amps, DefaultAMPs)}
	for _, node := range f.nodes(m) {
		if err := node.create(); err != nil {
			return m, err
		}
	}
	if secret == nil {
		secret = []byte(rand.Text())
	}
	if err := replaceFile(f.path(secretFile), secret); err != nil {
		return m, err
	}
	text, err := json.Marshal(m)
	if err != nil {
		return m, err
	}
	if err := replaceFile(f.path(manifestFile), text); err != nil {
		return m, err
	}
	folder, err := os.Open(string(f))
	if err != nil {
		return m, err
	}
	return m, errors.Join(folder.Sync(), folder.Close())
}

// Secret returns the secret of the folder's cluster.
func (f Folder) Secret() ([]byte, error) { return ReadSecret(f.path(secretFile)) }

// ReadSecret returns the secret in a file.
func ReadSecret(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("reading the cluster's secret: %w", err)
	}
	if text = bytes.TrimSpace(text); len(text) == 0 {
		return nil, fmt.Errorf("the secret in %s is empty", path)
	}
	return text, nil
}

// replaceFile writes a private file of one line, which readers see whole or not at all.
func replaceFile(path string, line []byte) error {
	file, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(file, "%s\n", line)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
