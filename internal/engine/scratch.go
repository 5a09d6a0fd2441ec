package engine

import (
	"os"
	"path/filepath"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// workRoot is where scratch folders go that the engine runs in. A version manager chooses by the files above the
// working folder, so for a shim that is inside the project, in a folder that git is told to ignore anyway.
func (e *Engine) workRoot() string {
	if !e.program.indirect {
		return e.Scratch
	}
	if err := fsutil.MakeFolder(e.scratchInProject(), 0o700); err != nil {
		const message = "%s runs outside the project, where a version manager may choose another version: %v"
		e.Log.Report(diag.Warningf("", message, e.Name(), err))
		return e.Scratch
	}
	return e.scratchInProject()
}

func (e *Engine) scratchInProject() string {
	return filepath.Join(e.Project, ".terraform", "tfsynth", fsutil.Key(e.Owner)[:12])
}

// TempDir makes a scratch folder in which the engine is the same as in the project.
func (e *Engine) TempDir() (string, error) { return os.MkdirTemp(e.workRoot(), "engine") }

// OnClose adds to what Close does.
func (e *Engine) OnClose(clean func()) { e.cleanups = append(e.cleanups, clean) }

// Close removes the scratch folders inside the project.
func (e *Engine) Close() {
	for _, clean := range e.cleanups {
		clean()
	}
	if fsutil.Exists(e.scratchInProject()) && os.RemoveAll(e.scratchInProject()) == nil {
		ofAllRuns := filepath.Dir(e.scratchInProject())
		_ = os.Remove(ofAllRuns) // unless it holds more
		_ = os.Remove(filepath.Dir(ofAllRuns))
	}
}
