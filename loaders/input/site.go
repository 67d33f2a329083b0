// Package input is what a utility takes from the machine that it runs on: files, pipes, the output
// of programs, and shell commands. Every wait here ends when its context does.
package input

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"ampsim/internal/dberr"
	"ampsim/internal/record"
)

// Site holds the client settings that differ from one installation to another.
type Site struct {
	// Charset is the session character set of a job that names none.
	Charset record.Charset
	// PathMap holds entries FROM=TO. The longest FROM that a path starts with is replaced by its TO.
	PathMap []string
	// LogCommandsOnly means that a script's OS commands are logged and not run.
	LogCommandsOnly bool
}

// locate returns the absolute path of the file that a script names.
func (s Site) locate(name string) (string, error) {
	mapped, err := s.mapPath(name)
	if err != nil {
		return "", err
	}
	path, err := filepath.Abs(mapped)
	if err != nil {
		return "", unreadable(name, err)
	}
	if found, ok := findInAnyCase(path); ok {
		return found, nil
	}
	if mapped != name {
		return "", dberr.New(dberr.Unreadable, "The file %s, which the path map makes %s, does not exist.", name, path).
			WithWayOut("Put the file there, or correct the setting path-map (AMPSIM_PATH_MAP).")
	}
	missing := dberr.New(dberr.Unreadable, "The file %s does not exist.", name)
	if cut := strings.LastIndexAny(name, `/\`); cut > 0 {
		return "", missing.WithWayOut("Correct the path, or map its folder to one here: AMPSIM_PATH_MAP='%s=FOLDER'", name[:cut])
	}
	return "", missing.WithWayOut("Correct the name, or run the script in the file's folder; this is %s.", filepath.Dir(path))
}

// mapPath matches whole names only, in any case and with either kind of slash, as Windows does.
func (s Site) mapPath(name string) (string, error) {
	mapped, longest := name, -1
	for _, entry := range s.PathMap {
		from, to, ok := strings.Cut(entry, "=")
		if !ok || from == "" {
			return "", dberr.New(dberr.Unreadable, "The path map's entry %s is not FROM=TO.", entry).
				WithWayOut("Correct the setting path-map (AMPSIM_PATH_MAP).")
		}
		prefix, path := strings.TrimRight(forwardSlashes(from), "/")+"/", forwardSlashes(name)+"/"
		if len(prefix) > longest && len(prefix) <= len(path) && strings.EqualFold(prefix, path[:len(prefix)]) {
			mapped, longest = filepath.Join(to, path[len(prefix):]), len(prefix)
		}
	}
	return mapped, nil
}

func forwardSlashes(path string) string { return strings.ReplaceAll(path, `\`, "/") }

// findInAnyCase returns path if it exists, or else the only path that differs from it just in case.
func findInAnyCase(path string) (string, bool) {
	if _, err := os.Stat(path); !os.IsNotExist(err) {
		return path, true
	}
	folder, ok := findInAnyCase(filepath.Dir(path))
	if !ok {
		return "", false
	}
	entries, _ := os.ReadDir(folder)
	var matches []string
	for _, entry := range entries {
		if entry.Name() == filepath.Base(path) {
			return filepath.Join(folder, entry.Name()), true
		}
		if strings.EqualFold(entry.Name(), filepath.Base(path)) {
			matches = append(matches, entry.Name())
		}
	}
	if len(matches) != 1 {
		return "", false
	}
	return filepath.Join(folder, matches[0]), true
}

var (
	libraryName    = regexp.MustCompile(`(?i)\.(so(\.\d+)*|sl|dll|dylib|o)$`)
	pipeModuleName = regexp.MustCompile(`(?i)(^|[/\\])(lib)?np_axsmod(\.\w+)?$`)
)

// CheckInmod refuses an INMOD whose name shows it to be a shared library.
func CheckInmod(name string) *dberr.Error {
	if libraryName.MatchString(name) {
		return sharedLibrary(name)
	}
	return nil
}

func sharedLibrary(name string) *dberr.Error {
	return dberr.Unsupported("The INMOD %s, a shared library,", name).
		WithWayOut("Name an executable that writes the records to its standard output.")
}

// CheckAccessModule refuses every access module but the one for named pipes, which Open reads unaided.
func CheckAccessModule(name string) *dberr.Error {
	if pipeModuleName.MatchString(name) {
		return nil
	}
	return dberr.Unsupported("The access module %s", name).
		WithWayOut("Write the records to a file or a named pipe, and name that instead.")
}
