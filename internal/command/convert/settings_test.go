package convert

import (
	"path/filepath"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/stagetest"
	"github.com/tfsynth/tfsynth/internal/pipeline/handwritten"
)

func TestTheEnginesVersionComesAlongOnlyIfTheProjectLacksIt(t *testing.T) {
	dir := stagetest.Files{"repo/.terraform-version": "1.9.0", "repo/legacy/main.tf": ""}.Write(t, t.TempDir())
	t.Chdir(filepath.Join(dir, "repo")) // which must not count
	source := &handwritten.Folder{Dir: filepath.Join(dir, "repo", "legacy")}
	for to, want := range map[string]int{"elsewhere": 1, "repo/infra": 0} {
		copies, err := settings{}.copies(Request{Source: source, To: filepath.Join(dir, to)})
		if err != nil || len(copies) != want {
			t.Errorf("to %s: got %v, %v", to, copies, err)
		}
	}
}
