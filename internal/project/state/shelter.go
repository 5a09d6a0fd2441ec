package state

import (
	"maps"
	"os"
	"path/filepath"

	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// The local backend keeps named workspaces in the folder that the engine runs in, whatever its path says.
// That folder is output, which people delete.

// WorkspaceDir is the local backend's setting for them.
const WorkspaceDir = "workspace_dir"

// Exposed reports whether p leaves its named workspaces to the engine's default, inside an output folder.
// A link there is the user's own way out.
func (p Place) Exposed(project, output string) bool {
	dir := fsutil.Abs(project, p.Settings[WorkspaceDir])
	if p.Type != Local || filepath.Base(dir) != workspacesDir || !fsutil.Contains(output, dir) {
		return false
	}
	_, notALink := os.Readlink(dir)
	return notALink != nil
}

// Sheltered returns p with none exposed: they are beside its default workspace, or beside the output folder if that is no safer.
func (p Place) Sheltered(project, output string) Place {
	if !p.Exposed(project, output) {
		return p
	}
	file := p.In(DefaultWorkspace).File()
	dir := file + ".d"
	if file == "" || fsutil.Contains(output, fsutil.Abs(project, file)) {
		stack := filepath.Base(filepath.Dir(p.Settings[WorkspaceDir]))
		dir = fsutil.Show(project, filepath.Join(output+".tfstate.d", stack))
	}
	return p.WithWorkspacesIn(dir)
}

// WithWorkspacesIn returns a local place with another folder for its named workspaces.
func (p Place) WithWorkspacesIn(dir string) Place {
	p.Settings = maps.Clone(p.Settings)
	p.Settings[WorkspaceDir] = dir
	return p
}
