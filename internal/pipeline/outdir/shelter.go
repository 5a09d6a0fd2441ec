package outdir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Shelter takes the named workspaces of a stack's local backend out of the output folder. Both paths are absolute.
type Shelter struct{ From, To string }

// Workspaces lists those that have yet to move.
func (s Shelter) Workspaces() []string { return fsutil.Subfolders(s.From) }

func holdsFiles(dir string) bool {
	entries, _ := os.ReadDir(dir)
	return len(entries) > 0
}

// sheltering moves one stack's workspaces.
type sheltering struct {
	*Previous
	stack string
}

// setting returns one of a local backend's paths.
func (m sheltering) setting(place state.Place, key string) string {
	return fsutil.Abs(m.projectDir, place.Settings[key])
}

// asUsed has the workspaces go beside the default one that they were last used with, which a flag may have chosen.
func (m sheltering) asUsed(s Shelter) Shelter {
	if len(s.Workspaces()) == 0 {
		return s
	}
	record, _ := os.ReadFile(m.Data(m.stack).BackendFile())
	used := state.ParseInitialised(record).Place(m.Around(m.stack))
	if states, _ := (Records{m.Previous}).States(); record == nil || states.Histories[m.stack].Places[state.Named].Type == state.Local {
		used = states.Histories[m.stack].Places[state.Named]
	}
	hasOwnPath := used.Type == state.Local && !fsutil.Contains(m.Path, m.setting(used, "path"))
	if hasOwnPath && m.setting(used, state.WorkspaceDir) == s.From {
		s.To = m.setting(used.Sheltered(m.projectDir, m.Path), state.WorkspaceDir)
	}
	return s
}

// check refuses a move that would replace a state, or take one from under a running engine.
func (m sheltering) check(s Shelter) error {
	s = m.asUsed(s)
	var errs []error
	for _, name := range s.Workspaces() {
		from := filepath.Join(s.From, name)
		to := filepath.Join(s.To, name)
		lock := filepath.Join(from, ".terraform.tfstate.lock.info")
		switch {
		case fsutil.Exists(lock):
			errs = append(errs, diag.Errorf("", "workspace %s is to move out of the output folder, but its state is locked", name).
				WithFix("wait for the engine to end, or if none is running, delete %s", fsutil.Show(m.projectDir, lock)))
		case holdsFiles(from) && holdsFiles(to):
			both := fsutil.Show(m.projectDir, from) + " and " + fsutil.Show(m.projectDir, to)
			errs = append(errs, diag.Errorf("", "workspace %s has a state in both %s", name, both).
				WithFix("if one is an old copy, move it away; if they are two stages', give this one's backend a workspace_dir of its own"))
		}
	}
	return diag.Locate("stack "+m.stack, errors.Join(errs...))
}

// carryOut follows the output that names the new folder. If a kill comes between, the next run finds what is left.
func (m sheltering) carryOut(s Shelter) error {
	if s.To == "" {
		return nil
	}
	used := m.asUsed(s)
	if err := used.create(m.projectDir); err != nil {
		return err
	}
	for _, name := range used.Workspaces() {
		if err := used.take(name); err != nil {
			return err
		}
		m.log.Report(diag.Notef("stack "+m.stack, "workspace %s has moved to %s, where it outlasts the output folder",
			name, fsutil.Show(m.projectDir, filepath.Join(used.To, name))).
			WithFix("if you have an export of this stack, run `tfsynth export` again"))
	}
	// No link may stay here: the engine's first init would migrate the workspaces onto themselves, and then empty the originals.
	_ = os.Remove(s.From) // unless it holds something else
	if used != s {
		return nil // its next init needs that flag anyway
	}
	return m.tellEngine(s)
}

// create makes the new folder as private as the old one, also from git.
func (s Shelter) create(project string) error {
	if fsutil.Exists(s.To) {
		return nil
	}
	mode := fs.ModePerm
	if old, err := os.Stat(s.From); err == nil {
		mode = old.Mode().Perm()
	}
	return makeIgnoredLike(project, filepath.Join(s.From, "any", "terraform.tfstate"), s.To, mode) // some commit their state
}

func (s Shelter) take(workspace string) error {
	from := filepath.Join(s.From, workspace)
	to := filepath.Join(s.To, workspace)
	if holdsFiles(to) {
		return os.Remove(from) // which is empty
	}
	_ = os.Remove(to)
	return move(from, to)
}

// tellEngine corrects the engine's record of the backend, or it would refuse to run by hand and offer to migrate.
func (m sheltering) tellEngine(s Shelter) error {
	const setting = "backend.config." + state.WorkspaceDir
	file := m.Data(m.stack).BackendFile()
	record, _ := os.ReadFile(file)
	recorded := state.ParseInitialised(record)
	if recorded.Type != state.Local || gjson.GetBytes(record, setting).Str == s.To {
		return nil
	}
	if m.setting(recorded.Place(m.Around(m.stack)), state.WorkspaceDir) != s.From {
		return nil
	}
	record, err := sjson.SetBytes(record, setting, s.To)
	if err != nil {
		return err
	}
	return fsutil.Replace(file, record, 0o600, false)
}
