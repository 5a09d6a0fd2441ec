package prebuilt

import (
	_ "embed"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfsynth/tfsynth/internal/bindings/python"
	"github.com/tfsynth/tfsynth/internal/project/npm"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

//go:embed watch.js
var watchScript []byte

// Watch is a script under which an app shows what it loads. No search of its source could tell that for certain.
// It serves Python too, since jsii loads each package into Node.
type Watch string

// NewWatch writes one into a folder of its own, in a scratch folder.
func NewWatch(scratch string) (Watch, error) {
	dir, err := os.MkdirTemp(scratch, "watch")
	if err != nil {
		return "", err
	}
	script := filepath.Join(dir, "watch.cjs")
	return Watch(script), os.WriteFile(script, watchScript, 0o600)
}

// loads yields each file that was loaded, and the one that asked for it or "".
func (w Watch) loads() iter.Seq2[string, string] {
	log, _ := os.ReadFile(string(w) + ".log") // an app that Node does not run leaves none
	return func(yield func(file, loader string) bool) {
		for line := range strings.Lines(string(log)) {
			if file, loader, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t"); !yield(file, loader) {
				return
			}
		}
	}
}

// SawPythonBindings reports whether the app has imported some of tfsynth's.
func (w Watch) SawPythonBindings() bool {
	for file := range w.loads() {
		if filepath.Base(file) == python.ScriptFile {
			return true
		}
	}
	return false
}

// loadedByJSII returns the copy of the prebuilt package that a module of Python's has had jsii load. Its Dir is "" if there is none.
func (w Watch) loadedByJSII(module string) npm.Package {
	dir := filepath.Dir(string(w))
	for _, name := range fsutil.Glob(dir, "@*/*") {
		if p := npm.In(fsutil.Abs(dir, name)); p.Get("jsii", "targets", "python", "module").Str() == module {
			return p
		}
	}
	return npm.Package{}
}
