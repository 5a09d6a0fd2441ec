package outdir

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/proc"
)

// makeIgnored makes a folder of which git takes nothing.
func makeIgnored(dir string, perm fs.FileMode) error {
	if err := fsutil.MakeFolder(dir, perm); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o666)
}

// makeIgnoredLike is makeIgnored, unless git is known to take a file that is like those which the folder will hold.
func makeIgnoredLike(project, model, dir string, perm fs.FileMode) error {
	const notIgnored = 1
	question := exec.Command("git", "-C", project, "check-ignore", "-q", model)
	if code, _ := proc.ExitCode(question.Run()); code == notIgnored {
		return fsutil.MakeFolder(dir, perm)
	}
	return makeIgnored(dir, perm)
}

// CreateLike makes the folder, if it is new, as private from git as another output folder. The user's rule names only that one.
func (d *Previous) CreateLike(other string) error {
	if fsutil.Exists(d.Path) {
		return nil
	}
	return makeIgnoredLike(d.projectDir, filepath.Join(other, inStack("any", protocol.StackFile)), d.Path, 0o777)
}
