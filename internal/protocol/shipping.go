package protocol

import (
	"os"
	"path"
	"path/filepath"
	"strings"
)

// IsState reports whether a name is that of a state, its backup, its lock, or the folder of a local backend's workspaces.
func IsState(name string) bool {
	return strings.HasSuffix(name, ".tfstate") || strings.Contains(name, ".tfstate.")
}

// NeverShipped reports whether the file or the folder of some name, which lies at source, stays out of every asset and copy:
// git's, the engine's, a state, or an output folder.
func NeverShipped(name, source string) bool {
	base := path.Base(name)
	if base == ".git" || base == ".terraform" || base == PrivateFolder || strings.HasSuffix(base, WorkSuffix) || IsState(base) {
		return true
	}
	return source != "" && isOutput(source)
}

func isOutput(dir string) bool {
	if stacks, err := os.Stat(filepath.Join(dir, "stacks")); err != nil || !stacks.IsDir() {
		return false
	}
	manifest, _ := os.ReadFile(filepath.Join(dir, ManifestFile))
	_, err := os.Stat(filepath.Join(dir, PrivateFolder))
	return err == nil || strings.Contains(string(manifest), `"synthesizedStackPath"`)
}
