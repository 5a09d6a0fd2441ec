package filetree

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// IsLink reports whether the file at a path, which has some mode, leads to another. Go takes a junction, which is how
// pnpm and npm link packages on Windows, for an irregular file.
func IsLink(path string, mode fs.FileMode) bool {
	if mode&fs.ModeIrregular == 0 {
		return mode&fs.ModeSymlink != 0
	}
	_, err := os.Readlink(path)
	return err == nil
}

// Resolve is filepath.EvalSymlinks that follows junctions too.
func Resolve(path string) (string, error) {
	if runtime.GOOS != "windows" {
		return filepath.EvalSymlinks(path)
	}
	if _, err := os.Stat(path); err != nil { // which a circle of links fails
		return "", err
	}
	path = byReadlink(filepath.Clean(path))
	if spelt, err := filepath.EvalSymlinks(path); err == nil {
		return spelt, nil // with long names, in their own case
	}
	return path, nil
}

// byReadlink resolves a path that exists. It leaves a folder that a volume is mounted on, whose target few programs could use.
func byReadlink(path string) string {
	if filepath.Dir(path) == path {
		return path
	}
	parent := byReadlink(filepath.Dir(path))
	path = filepath.Join(parent, filepath.Base(path))
	target, err := os.Readlink(path)
	switch {
	case err != nil || strings.HasPrefix(target, `\\?\`):
		return path
	case filepath.IsAbs(target):
		return byReadlink(filepath.Clean(target))
	}
	return byReadlink(filepath.Join(parent, target))
}
