package protocol

import (
	"bytes"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// IsState reports whether a name is that of a state, its backup, its lock, or the folder of a local backend's workspaces.
func IsState(name string) bool { return stateName.MatchString(name) }

var stateName = regexp.MustCompile(`\.tfstate(\.d|\.lock\.info|(\.\d+)?\.backup)?$`)

// StartsAsState reports whether a file does, since a backend may give one any name.
func StartsAsState(file io.Reader) bool {
	start, _ := io.ReadAll(io.LimitReader(file, 256)) // copying it says what is wrong
	return bytes.HasPrefix(start, []byte("{")) && bytes.Contains(start, []byte(`"serial":`)) && bytes.Contains(start, []byte(`"lineage":`))
}

// NeverShipped reports whether the file or the folder of some name, which lies at source, stays out of every copy:
// git's, the engine's, a state, the record of states, or an output folder. With no source it goes by the name alone.
func NeverShipped(name, source string) bool {
	base := path.Base(name)
	isBookkeeping := slices.Contains([]string{".git", ".terraform", PrivateFolder, StatesFolder}, base)
	if isBookkeeping || strings.HasSuffix(base, WorkSuffix) || IsState(base) {
		return true
	}
	return source != "" && (IsOutput(source) || LinksToSecrets(source))
}

// LinksToSecrets reports whether a file is a link to a state, or to git's folder or something in it.
func LinksToSecrets(source string) bool {
	next, err := os.Readlink(source)
	if err != nil {
		return false
	}
	target, _ := filepath.EvalSymlinks(source) // one that leads nowhere gives nothing away
	if _, err := os.Readlink(target); err == nil {
		target = next // a junction, which that does not follow
	}
	return IsState(filepath.Base(target)) || slices.Contains(strings.Split(filepath.ToSlash(target), "/"), ".git")
}

// NeverInAsset is NeverShipped, and also knows a state by its content.
func NeverInAsset(name, source string) bool {
	return NeverShipped(name, source) || HoldsState(source)
}

// HoldsState reports whether a file does, whatever its name is.
func HoldsState(source string) bool {
	if info, err := os.Stat(source); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(source)
	if err != nil {
		return false
	}
	defer file.Close()
	return StartsAsState(file)
}

// IsOutput reports whether a folder is the output of any project or stage.
func IsOutput(dir string) bool {
	if stacks, err := os.Stat(filepath.Join(dir, StacksFolder)); err != nil || !stacks.IsDir() {
		return false
	}
	manifest, _ := os.ReadFile(filepath.Join(dir, ManifestFile))
	_, err := os.Stat(filepath.Join(dir, PrivateFolder))
	return err == nil || strings.Contains(string(manifest), `"synthesizedStackPath"`)
}
