package deploy

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/fsutil"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/state"
)

// A local backend's relative paths start in the stack's output folder.

func (r *run) inOutput(l state.Location) bool {
	return l.File() != "" && fsutil.Contains(r.Out.Path, r.Project.Path(l.File()))
}

// unsheltered returns a place as the app declares it. Synth takes named workspaces out of the output only once there are any.
func (r *run) unsheltered(place state.Place, name string) state.Place {
	if place.Type != state.Local {
		return place
	}
	exposed := place.WithWorkspacesIn(state.Backend{}.Place(r.Out.Site(name)).Settings[state.WorkspaceDir])
	if exposed.Sheltered(r.Project.Dir, r.Out.Path).Moved(place) {
		return place
	}
	return exposed
}

// afterSheltering follows the named workspaces of an earlier place out of the output folder, if synth has taken them from there since.
func (r *run) afterSheltering(p state.Place) state.Place {
	if !p.Exposed(r.Project.Dir, r.Out.Path) || len(p.Occupied(r.Project.Dir, state.Named)) > 0 {
		return p
	}
	return p.Sheltered(r.Project.Dir, r.Out.Path)
}

// checkStateInOutput comes before state is written where people expect nothing that cannot be made again.
// It warns where a setting asks for that. A default that synth could not set right stops the apply.
func (r *run) checkStateInOutput(t *target) error {
	if !r.inOutput(t.location()) {
		return nil
	}
	if t.group() == state.Named && t.place.Exposed(r.Project.Dir, r.Out.Path) {
		return diag.Errorf("", "its state would be in %s, so deleting the output folder would lose it", t.location()).
			WithFix("leave out --skip-synth, or if the backend is not the app's, give it a workspace_dir outside the output folder; " +
				"--migrate-state then brings along what is there")
	}
	setting := map[state.Group]string{state.Default: "path", state.Named: state.WorkspaceDir}[t.group()]
	r.Log.Report(diag.Warningf("stack "+t.name, "its state is in %s, so deleting the output folder loses it", t.location()).
		WithFix("set the local backend's %s to somewhere outside, and pass --migrate-state once", setting))
	if known := r.rememberedOutputs(); !slices.Contains(known, r.Out.Path) {
		// It only helps to find an output folder that is far from the project.
		_ = fsutil.Replace(r.outputsFile(), []byte(strings.Join(append(known, r.Out.Path), "\n")), 0o644, false)
	}
	return nil
}

func (r *run) outputsFile() string {
	return filepath.Join(r.Engine.Cache, "outputs", fsutil.Key(r.Project.Dir))
}

func (r *run) rememberedOutputs() []string {
	data, _ := os.ReadFile(r.outputsFile())
	return strings.FieldsFunc(string(data), func(c rune) bool { return c == '\n' })
}

// findOtherOutputs returns the folders that this project may have used for its output before.
func (r *run) findOtherOutputs() []string {
	found := append(r.rememberedOutputs(), r.Project.Path(r.Project.Output))
	for _, pattern := range []string{"*/stacks", "*/*/stacks"} {
		matches, _ := fs.Glob(os.DirFS(r.Project.Dir), pattern)
		for _, match := range matches {
			output := r.Project.Path(path.Dir(match))
			if owner, _ := project.Find(output); owner == r.Project.Dir {
				found = append(found, output)
			}
		}
	}
	own, _ := os.Stat(r.Out.Path)
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(found))), func(output string) bool {
		info, err := os.Stat(output)
		return err != nil || os.SameFile(info, own)
	})
}

func (r *run) placesInOtherOutputs(t *target) (places []state.Place) {
	for _, output := range r.otherOutputs() {
		site := t.site
		site.Folder = filepath.Join(output, "stacks", t.name)
		if !fsutil.IsDir(site.Folder) {
			continue
		}
		if t.place.Type == state.Local {
			places = append(places, t.settings().Place(site))
		}
		places = append(places, state.Backend{}.Place(site))
	}
	return places
}
