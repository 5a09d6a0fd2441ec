package owned

import (
	"os"
	"path/filepath"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Result is a kind of file that a flag names.
type Result struct {
	Noun, Flag string
	// Is reports whether a file that starts with some bytes is one.
	Is func(start []byte) bool
}

// Check comes before the work. Unless forced, it spares a file of another kind. Name is how messages call the file.
func (r Result) Check(path, name string, force bool) error {
	if !fsutil.IsDir(filepath.Dir(path)) || fsutil.IsDir(path) {
		return diag.Errorf(name, "cannot take the %s", r.Noun).WithFix("give %s a file in a folder that exists", r.Flag)
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 || force {
		return nil //nolint:nilerr // there is nothing to lose
	}
	if !r.Is(fsutil.Head(path)) {
		return diag.Errorf(name, "is no %s of tfsynth's, and would be overwritten", r.Noun).
			WithFix("give %s another file, or add --force", r.Flag)
	}
	return nil
}
