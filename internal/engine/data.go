package engine

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/sys/environ"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Data is the folder in which the engine keeps what init has done, .terraform by default.
type Data string

// DataOf returns the data folder that the engine gets for a stack's folder.
func DataOf(dir string, env environ.Vars) Data {
	if chosen := env.Get("TF_DATA_DIR"); filepath.IsAbs(chosen) {
		return Data(filepath.Join(chosen, filepath.Base(dir))) // stacks cannot share one
	}
	return DataOfHandWritten(dir, env)
}

// DataOfHandWritten returns the one that the engine has when the user runs it in a folder.
func DataOfHandWritten(dir string, env environ.Vars) Data {
	return Data(fsutil.Abs(dir, cmp.Or(env.Get("TF_DATA_DIR"), ".terraform")))
}

// Path is a path inside the folder.
func (d Data) Path(name ...string) string { return filepath.Join(string(d), filepath.Join(name...)) }

// BackendFile is where init records the backend's settings, credentials included. Despite its name it holds no state.
func (d Data) BackendFile() string { return d.Path("terraform.tfstate") }

// WorkspaceFile is where `workspace select` records its choice.
func (d Data) WorkspaceFile() string { return d.Path("environment") }

// HasProviders reports whether every locked release is installed. Most are links into a cache, which may have been emptied.
func (d Data) HasProviders(locked lock.Entries) bool {
	for p, entry := range locked {
		if !fsutil.IsDir(d.Path("providers", p.Host, p.Namespace, p.Type, entry.Version.String(), Platform)) {
			return false
		}
	}
	return true
}

// Selected is the workspace that `workspace select` has chosen, or "".
func (d Data) Selected() string {
	selected, _ := os.ReadFile(d.WorkspaceFile())
	return strings.TrimSpace(string(selected))
}
