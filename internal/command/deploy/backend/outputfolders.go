package backend

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// A local backend's relative paths start in the stack's output folder.

// CheckStateInOutput comes before state is written where people expect nothing that cannot be made again.
// It warns where a setting asks for that. A default that synth could not set right stops the apply.
func (b *Backends) CheckStateInOutput(s *target.Stack) error {
	output := b.co.Out.Path
	if !s.HasStateInOutput() {
		return nil
	}
	if s.Group() == state.Named && s.Place.Exposed(s.Around.Project, output) {
		return diag.Errorf("", "its state would be in %s, so deleting the output folder would lose it", s.Location()).
			WithFix("leave out --skip-synth, or if the backend is not the app's, give it a workspace_dir outside the output folder; " +
				"--migrate-state then brings along what is there")
	}
	setting := "path"
	if s.Group() == state.Named {
		setting = state.WorkspaceDir
	}
	b.co.Log.Report(diag.Warningf(s.Where(), "its state is in %s, so deleting the output folder loses it", s.Location()).
		WithFix("set the local backend's %s to somewhere outside, and pass --migrate-state once", setting))
	if known := b.rememberedOutputs(); !slices.Contains(known, output) {
		// It only helps to find an output folder that is far from the project.
		_ = fsutil.Replace(b.outputsFile(), []byte(strings.Join(append(known, output), "\n")), 0o644, false)
	}
	return nil
}

func (b *Backends) outputsFile() string {
	return filepath.Join(b.co.Engine.Cache, "outputs", fsutil.Key(b.co.Project.Dir))
}

func (b *Backends) rememberedOutputs() []string {
	data, _ := os.ReadFile(b.outputsFile())
	return strings.FieldsFunc(string(data), func(c rune) bool { return c == '\n' })
}

// findOtherOutputs returns the folders that this project may have used for its output before.
func (b *Backends) findOtherOutputs() []string {
	p := b.co.Project
	found := append(b.rememberedOutputs(), p.Path(p.Output))
	for _, pattern := range []string{"*/stacks", "*/*/stacks"} {
		for _, match := range fsutil.Glob(p.Dir, pattern) {
			output := p.Path(path.Dir(match))
			if owner, _ := project.Find(output); owner == p.Dir {
				found = append(found, output)
			}
		}
	}
	own, _ := os.Stat(b.co.Out.Path)
	return slices.DeleteFunc(sorted.Set(found), func(output string) bool {
		info, err := os.Stat(output)
		return err != nil || os.SameFile(info, own)
	})
}

func (b *Backends) placesInOtherOutputs(s *target.Stack) (places []state.Place) {
	for _, output := range b.otherOutputs() {
		around := s.Around
		around.Folder = filepath.Join(output, protocol.StacksFolder, s.Name)
		if !fsutil.IsDir(around.Folder) {
			continue
		}
		if s.Place.Type == state.Local {
			places = append(places, s.Settings().Place(around))
		}
		places = append(places, state.Backend{}.Place(around))
	}
	return places
}
