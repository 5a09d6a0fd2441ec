package draft

import (
	"io/fs"
	"os"
	"strings"

	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
)

// DataFiles lists what the user has put in the stack's folder besides Terraform files, and a plan would see.
// Copies are those that the last run put there.
func (d Draft) DataFiles(copies map[string]bool) (names []string) {
	_ = fs.WalkDir(os.DirFS(d.Folder), ".", func(name string, entry fs.DirEntry, err error) error {
		switch top := !strings.Contains(name, "/"); {
		case err != nil:
			return fs.SkipDir // the engine could not read it either
		case entry.IsDir() && stack.IsEngines(entry.Name()):
			return fs.SkipDir
		case entry.IsDir() || copies[name] || d.Has(name):
		case top && (stack.IsEngines(name) || summary.IsConfiguration(name) || stack.IsTest(name)):
		default:
			names = append(names, name)
		}
		return nil
	})
	return names
}
