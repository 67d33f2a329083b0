package local

import (
	"fmt"
	"os"
	"path/filepath"
)

// Link puts a link to this binary in dir, and returns its path. It replaces a link to any ampsim,
// but nothing else, which may be the real tool.
func Link(dir, name string) (string, error) {
	binary, err := os.Executable()
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	link := filepath.Join(dir, name)
	if target, _ := os.Readlink(link); target == binary || filepath.Base(target) == "ampsim" {
		_ = os.Remove(link) // a failure shows below
	}
	err = os.Symlink(binary, link)
	if os.IsExist(err) {
		err = fmt.Errorf("%s exists and is not a link to ampsim; remove it, or choose another folder", link)
	}
	return link, err
}
