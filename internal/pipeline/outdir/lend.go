package outdir

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
)

// An app that names the output folder has to write there. While it runs, these folders beside that one hold what must not be lost.
const (
	hiddenFolder = "hidden" // our own files, which the app is not to see
	spareFolder  = "spare"  // copies of the user's files and of any state, in case it writes over them or empties the folder
	savedFolder  = "saved"  // what has changed meanwhile, until it is known whether the app or the user has written it
)

func beside(output, purpose string) string {
	return filepath.Join(filepath.Dir(output), "."+filepath.Base(output)+"."+purpose+protocol.WorkSuffix)
}

// StagingOf returns the folder in which an app's own output waits to be pinned.
func StagingOf(output string) string { return beside(output, "app") }

func asideOf(output string) aside { return aside(beside(fsutil.Resolved(output), "aside")) }

// loan is the output folder while an app has it.
type loan struct {
	*Previous
	aside   aside
	existed map[string]fs.FileInfo
	// ours holds the names of the files that are hidden.
	ours map[string]bool
}

// Lend lets work write into the folder, moves what it wrote to staging, and puts back what was there.
//
// The user may save a file meanwhile, and nothing tells that from one of the app's. So if any file is in doubt, work runs once more:
// only what comes again is the app's.
func (d *Previous) Lend(staging string, work func() error) error {
	l := loan{Previous: d, aside: asideOf(d.Path), existed: map[string]fs.FileInfo{}, ours: map[string]bool{}}
	if err := l.setAside(); err != nil {
		return errors.Join(fmt.Errorf("setting the last output aside: %w", err), Recover(d.Path, d.log.Report))
	}
	err := l.run(staging, work)
	return errors.Join(err, Recover(d.Path, d.log.Report), l.removeNewFolders())
}

func (l loan) run(staging string, work func() error) error {
	failure := work()
	doubtful, err := l.harvest(staging)
	if failure != nil || err != nil || len(doubtful) == 0 {
		return errors.Join(failure, err)
	}
	for _, name := range doubtful {
		if err := l.startOver(name); err != nil {
			return err
		}
	}
	if err := os.RemoveAll(staging); err != nil {
		return err
	}
	failure = work()
	again, err := l.harvest(staging)
	if failure != nil || err != nil {
		return errors.Join(failure, err)
	}
	for _, name := range doubtful {
		if err := l.settle(name, staging, slices.Contains(again, name)); err != nil {
			return err
		}
	}
	return nil
}

// startOver keeps a file that is in doubt aside, and puts back what was in its place.
func (l loan) startOver(name string) (err error) {
	if err := move(l.files.Abs(name), l.aside.path(savedFolder, name)); err != nil {
		return err
	}
	if l.existed[name] == nil {
		return nil
	}
	if err := copyEntry(l.aside.path(spareFolder, name), l.files.Abs(name)); err != nil {
		return err
	}
	l.existed[name], err = os.Lstat(l.files.Abs(name))
	return err
}

// settle gives a file that was in doubt to the app or to the user. Of one that may still be either's, nothing is dropped.
func (l loan) settle(name, staging string, cameAgain bool) error {
	file := l.files.Abs(name)
	saved := l.aside.path(savedFolder, name)
	spare := l.aside.path(spareFolder, name)
	switch {
	case !cameAgain:
		if err := move(saved, file); err != nil {
			return err
		}
		return l.dropSparesReplacedBy(name)
	case l.existed[name] != nil && !isSame(saved, file):
		return nil // it stays the user's, and Recover keeps what it has held
	case l.existed[name] != nil && !isSame(spare, file), !l.ours[name] && !isSame(saved, file):
		if err := l.keepVersions(name); err != nil {
			return err
		}
	}
	if err := os.RemoveAll(saved); err != nil {
		return err
	}
	return move(file, filepath.Join(staging, name))
}

// keepVersions puts what each run has left in a file beside it.
func (l loan) keepVersions(name string) error {
	file := l.files.Abs(name)
	saved := l.aside.path(savedFolder, name)
	kept := owned.SpareName(file)
	l.log.Report(diag.Warningf(l.files.Label(name), "was written each time that the app ran, so it is taken for the app's").
		WithDetail("in case you saved it, it is also in " + filepath.Base(kept)))
	if err := copyEntry(file, kept); err != nil || isSame(saved, file) {
		return err
	}
	return move(saved, owned.SpareName(file))
}

// dropSparesReplacedBy drops that of a file which the user has edited, and that of one which they have given its name.
func (l loan) dropSparesReplacedBy(name string) error {
	for other := range l.existed {
		spare := l.aside.path(spareFolder, other)
		if other == name || l.existed[name] == nil && !fsutil.Exists(l.files.Abs(other)) && isSame(spare, l.files.Abs(name)) {
			if err := os.Remove(spare); err != nil {
				return err
			}
		}
	}
	return nil
}

// walk visits all but the engine's data folders.
func (l loan) walk(visit func(name string, info fs.FileInfo) error) error {
	return fs.WalkDir(os.DirFS(l.Path), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && entry.Name() == ".terraform" && stack.AssetFolder(inOwnStack(name)) == "" {
			return fs.SkipDir
		}
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		}
		return visit(name, info)
	})
}

// inOwnStack returns a path from the stack's folder that it lies in, or "".
func inOwnStack(name string) string {
	if parts := strings.SplitN(name, "/", 3); len(parts) == 3 && parts[0] == protocol.StacksFolder {
		return parts[2]
	}
	return ""
}

func (l loan) isOutput(name string) bool {
	inner := inOwnStack(name)
	if inner == "" {
		return name == protocol.ManifestFile || l.ledger.Files[name] != nil
	}
	stackName := strings.Split(name, "/")[1]
	return inner == hclFile || l.Wrote(stackName, inner)
}

func isState(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return stack.IsEngines(part) || part == privateDir })
}

func (l loan) setAside() error {
	if err := makeIgnored(string(l.aside), 0o700); err != nil {
		return err
	}
	// The rest of the engine's data can be downloaded again, but these say which workspace and backend a folder uses.
	workspaces := fsutil.Glob(l.Path, inStack("*", ".terraform/environment"))
	backends := fsutil.Glob(l.Path, inStack("*", ".terraform/terraform.tfstate"))
	spared := slices.Concat(workspaces, backends)
	err := l.walk(func(name string, info fs.FileInfo) error {
		switch {
		case info.IsDir() && hashedAssetFolder.MatchString(inOwnStack(name)):
			l.ours[name] = true
			return fs.SkipDir
		case info.IsDir():
			l.existed[name] = info
		case l.isOutput(name):
			l.ours[name] = true
		default:
			l.existed[name] = info
			spared = append(spared, name)
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, name := range spared {
		if err := copyEntry(l.files.Abs(name), l.aside.path(spareFolder, name)); err != nil {
			return err
		}
	}
	for name := range l.ours {
		if err := move(l.files.Abs(name), l.aside.path(hiddenFolder, name)); err != nil {
			return err
		}
	}
	return os.MkdirAll(l.Path, 0o777)
}

// harvest moves to staging what only an app writes, and returns the other files that are new or changed.
// State, which a step of the app's may have changed through the engine, stays.
func (l loan) harvest(staging string) (doubtful []string, err error) {
	err = l.walk(func(name string, info fs.FileInfo) error {
		before, existed := l.existed[name]
		isAsset := stack.AssetFolder(inOwnStack(name)+"/") != ""
		switch {
		case name == "." || isState(name) && (existed || !isAsset):
		case info.IsDir() && !existed && hashedAssetFolder.MatchString(inOwnStack(name)):
			if err := move(l.files.Abs(name), filepath.Join(staging, name)); err != nil {
				return err
			}
			return fs.SkipDir
		case info.IsDir():
		case fsutil.IsUntouched(before, info):
		case isAppsOwn(name, l.files.Abs(name)) || l.ours[name] && isSame(l.aside.path(hiddenFolder, name), l.files.Abs(name)):
			return move(l.files.Abs(name), filepath.Join(staging, name))
		default:
			doubtful = append(doubtful, name)
		}
		return nil
	})
	return doubtful, err
}

// isAppsOwn holds for the files that every app writes. One with our stamp is from the user's editor.
func isAppsOwn(name, file string) bool {
	if inOwnStack(name) == protocol.StackFile {
		data, _ := os.ReadFile(file) // moving it says what is wrong
		return !bytes.Contains(data, []byte(`"hash": "`+hashPrefix))
	}
	return name == protocol.ManifestFile || slices.Contains([]string{protocol.SidecarFile, hclFile}, inOwnStack(name))
}

func (l loan) removeNewFolders() error {
	var folders []string
	err := l.walk(func(name string, info fs.FileInfo) error {
		if info.IsDir() && l.existed[name] == nil {
			folders = append(folders, name)
		}
		return nil
	})
	for _, name := range slices.Backward(folders) {
		_ = os.Remove(l.files.Abs(name)) // unless it holds what was put back
	}
	return err
}
