package outdir

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/fsutil"
	"github.com/tfsynth/tfsynth/internal/state"
)

// Shelter takes the named workspaces of a stack's local backend out of the output folder. Both paths are absolute.
type Shelter struct{ From, To string }

// workspaces lists those that have yet to move.
func (s Shelter) workspaces() (names []string) {
	entries, _ := os.ReadDir(s.From)
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

func holdsFiles(dir string) bool {
	entries, _ := os.ReadDir(dir)
	return len(entries) > 0
}

// checkShelter refuses a move that would replace a state, or take one from under a running engine.
func (d *Previous) checkShelter(stack string, s Shelter) error {
	var errs []error
	for _, name := range s.workspaces() {
		from, to := filepath.Join(s.From, name), filepath.Join(s.To, name)
		lock := filepath.Join(from, ".terraform.tfstate.lock.info")
		switch {
		case fsutil.Exists(lock):
			errs = append(errs, diag.Errorf("", "workspace %s is to move out of the output folder, but its state is locked", name).
				WithFix("wait for the engine to end, or if none is running, delete %s", fsutil.Show(d.projectDir, lock)))
		case holdsFiles(from) && holdsFiles(to):
			both := fsutil.Show(d.projectDir, from) + " and " + fsutil.Show(d.projectDir, to)
			errs = append(errs, diag.Errorf("", "workspace %s has a state in both %s", name, both).
				WithFix("move the folder that is out of date away; the second is the one that is used"))
		}
	}
	return diag.Locate("stack "+stack, errors.Join(errs...))
}

// shelter follows the output that names the new folder. If a kill comes between, the next run finds what is left.
func (d *Previous) shelter(stack string, s Shelter) error {
	if s.To == "" {
		return nil
	}
	for _, name := range s.workspaces() {
		if err := s.take(name); err != nil {
			return err
		}
		d.log.Report(diag.Notef("stack "+stack, "workspace %s has moved to %s, where it outlasts the output folder",
			name, fsutil.Show(d.projectDir, filepath.Join(s.To, name))))
	}
	_ = os.Remove(s.From) // unless it holds something else
	return d.tellEngine(stack, s)
}

func (s Shelter) take(workspace string) error {
	from, to := filepath.Join(s.From, workspace), filepath.Join(s.To, workspace)
	parent, err := os.Stat(s.From)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(s.To, parent.Mode().Perm()); err != nil {
		return err
	}
	if holdsFiles(to) {
		return os.Remove(from) // which is empty
	}
	_ = os.Remove(to)
	return move(from, to)
}

// tellEngine corrects the engine's record of the backend, or it would refuse to run by hand and offer to migrate.
func (d *Previous) tellEngine(stack string, s Shelter) error {
	const setting = "backend.config." + state.WorkspaceDir
	file := engine.DataOf(d.Folder(stack)).BackendFile()
	record, _ := os.ReadFile(file)
	recorded := state.ParseInitialised(record)
	if recorded.Type != state.Local || gjson.GetBytes(record, setting).Str == s.To {
		return nil
	}
	if fsutil.Abs(d.projectDir, recorded.Place(d.Site(stack)).Settings[state.WorkspaceDir]) != s.From {
		return nil
	}
	record, err := sjson.SetBytes(record, setting, s.To)
	if err != nil {
		return err
	}
	return fsutil.Replace(file, record, 0o600, false)
}
