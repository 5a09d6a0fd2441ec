package outdir

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// What a run of the engine needs in the output folder only while it lasts may hold secrets, and a run can be killed.
// So git never takes it, and every run begins by removing it.

const (
	probePrefix = "backend-"
	copyPrefix  = ".preview." // no stack's name starts with a dot
	stacksRules = protocol.StacksFolder + "/.gitignore"
)

// WriteTemporary puts a private file in a stack's folder until the next Sweep. Its name must start with protocol.TemporaryPrefix.
func (d Records) WriteTemporary(stack, name string, data []byte) error {
	rules, _, err := d.files.Read(stacksRules)
	if err != nil {
		return err
	}
	if rules == nil {
		rules = []byte("/.gitignore")
	}
	if rule := protocol.TemporaryPrefix + "*"; !slices.Contains(strings.Fields(string(rules)), rule) {
		if err := fsutil.Replace(d.files.Abs(stacksRules), append(rules, "\n"+rule+"\n"...), 0o644, false); err != nil {
			return err
		}
	}
	// It is private before it has content, and never has a name that git would take.
	path := d.files.Abs(inStack(stack, name))
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		return err
	}
	if err := fsutil.Restrict(path); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

// TemporaryFolder makes one that lasts until the next Sweep. It is as deep as a stack's.
func (d Records) TemporaryFolder() (string, error) {
	private, err := d.private()
	if err != nil {
		return "", err
	}
	dir, err := os.MkdirTemp(private, probePrefix)
	if err != nil {
		return "", err
	}
	return dir, fsutil.Restrict(dir)
}

// FolderBeside makes an empty one beside a stack's, so that relative paths lead to the same files. It lasts until the next Sweep.
func (d Records) FolderBeside(stack string) (string, error) {
	dir := d.Folder(copyPrefix + stack)
	if err := os.Mkdir(dir, 0o700); err != nil {
		return "", err
	}
	return dir, makeIgnored(dir, 0o700)
}

// Sweep removes the temporary files and folders of an output folder.
func Sweep(output string) {
	_ = os.RemoveAll(StagingOf(output))
	root, err := os.OpenRoot(output)
	if err != nil {
		return
	}
	defer root.Close()
	patterns := []string{inStack("*", protocol.TemporaryPrefix+"*"), inStack(copyPrefix+"*", "")}
	patterns = append(patterns, privateDir+"/"+probePrefix+"*", tempDir)
	for _, dir := range []string{privateDir, protocol.StacksFolder, inStack("*", ""), inStack("*", ".terraform")} {
		patterns = append(patterns, dir+"/"+fsutil.Unfinished("*"), dir+"/"+partialName)
	}
	for _, pattern := range patterns {
		names, _ := fs.Glob(root.FS(), pattern)
		for _, name := range names {
			_ = root.RemoveAll(filepath.FromSlash(name))
		}
	}
}
