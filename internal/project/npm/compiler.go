package npm

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

// CompilerFile has the settings of tsc.
const CompilerFile = "tsconfig.json"

// CompilerSettings are those that a folder's own file has, without what it extends.
type CompilerSettings struct{ *jsondoc.Node }

// CompilerSettingsIn reads them.
func CompilerSettingsIn(dir string) CompilerSettings {
	settings, _ := textfile.ReadObject(filepath.Join(dir, CompilerFile), CompilerFile, textfile.MaxSettings)
	return CompilerSettings{settings}
}

// Covers reports whether tsc starts from the source file of a slash-separated name.
func (c CompilerSettings) Covers(name string) bool {
	has := func(list string) bool {
		return slices.ContainsFunc(c.Get(list).Strings(), func(pattern string) bool {
			itself, _ := doublestar.Match(path.Clean(pattern), name) // a bad one matches nothing
			below, _ := doublestar.Match(path.Join(pattern, "**"), name)
			return itself || below
		})
	}
	takesAll := c.Get("files") == nil && c.Get("include") == nil && !strings.Contains("/"+name, "/.")
	return c.Node != nil && (has("files") || (takesAll || has("include")) && !has("exclude"))
}
