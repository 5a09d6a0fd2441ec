package prebuilt

import (
	_ "embed"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/project/npm"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

//go:embed watch.js
var watchScript []byte

// Watch is a script under which an app shows what it loads. No search of its source could tell that for certain.
type Watch string

// NewWatch writes one into a scratch folder.
func NewWatch(dir string) (Watch, error) {
	script := filepath.Join(dir, "watch.cjs")
	return Watch(script), os.WriteFile(script, watchScript, 0o600)
}

// WithLoaders returns the packages, of which each that the app has loaded under a watch is needed by something.
func (u *Use) WithLoaders(w Watch) []Package {
	log, _ := os.ReadFile(string(w) + ".log") // an app that Node does not run leaves none
	packages := slices.Clone(u.Packages)
	for i, p := range packages {
		dir := npm.Installed(u.project.Dir, p.Name).Dir
		if dir == "" || len(p.NeededBy) > 0 {
			continue
		}
		for line := range strings.Lines(string(log)) {
			file, loader, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
			switch {
			case !fsutil.Contains(dir, file) || fsutil.Contains(dir, loader):
			case loader == "":
				packages[i].NeededBy = sorted.Set(packages[i].NeededBy, []string{"an ES module that the app loads"})
			default:
				packages[i].NeededBy = sorted.Set(packages[i].NeededBy, []string{fsutil.Relative(u.project.Dir, loader)})
			}
		}
	}
	return packages
}
