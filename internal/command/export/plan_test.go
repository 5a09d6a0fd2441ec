package export

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// exportAll brings dir/hcl to hold one stack's folder.
func exportAll(t *testing.T, dir string, f Folder, choices Choices) error {
	target, err := Open(filepath.Join(dir, "hcl"), &project.Project{Dir: dir, Output: "out"}, project.Environment{}, nil)
	if err != nil {
		return err
	}
	plan, err := target.Plan([]Folder{f}, choices)
	if err != nil {
		return err
	}
	return plan.Commit(t.Context(), func(*diag.Diagnostic) {}, func() error { return nil })
}

func TestAFileWithAStacksNameOutlivesAForcedExport(t *testing.T) {
	dir := stagetest.Files{"hcl/web": "mine"}.Write(t, t.TempDir())
	if exportAll(t, dir, Folder{stack: "web", texts: map[string][]byte{"main.tf": {'\n'}}}, Choices{Force: true}) == nil {
		t.Error("a folder was written in place of a file")
	}
	if content, err := os.ReadFile(filepath.Join(dir, "hcl/web")); string(content) != "mine" {
		t.Errorf("the file holds %q (%v)", content, err)
	}
}

func TestAFolderThatIsStillWantedOutlivesItsLastFile(t *testing.T) {
	dir := stagetest.Files{"a": "a"}.Write(t, t.TempDir())
	for _, file := range []stack.File{
		{Name: "data/a", Source: filepath.Join(dir, "a"), Perm: 0o644},
		{Name: "data", Kind: filetree.Folder, Perm: 0o755},
	} {
		stagetest.Mentions(t, exportAll(t, dir, Folder{stack: "web", copies: []stack.File{file}}, Choices{}), "")
	}
	if data := filepath.Join(dir, "hcl/web/data"); !fsutil.IsDir(data) || fsutil.Exists(filepath.Join(data, "a")) {
		t.Error("the export has no empty folder")
	}
}
