package npm

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

// CompilerFile has the settings of tsc.
const CompilerFile = "tsconfig.json"

// CompilerSettings are those of a folder's own file, with the lists of source files that it inherits from others in the repository.
type CompilerSettings struct {
	*jsondoc.Node
	// dir is slash-separated, and has no character that a pattern would take for its own.
	dir string
}

// CompilerSettingsIn reads them.
func CompilerSettingsIn(dir string) CompilerSettings {
	file := filepath.Join(dir, CompilerFile)
	settings, _ := textfile.ReadObject(file, CompilerFile, textfile.MaxSettings)
	c := CompilerSettings{Node: settings, dir: strings.NewReplacer("[", "_", "{", "_").Replace(filepath.ToSlash(dir))}
	c.inherit(dir, file, settings, map[string]bool{file: true})
	return c
}

// inherit takes each list that c lacks from what a file extends, where the last counts, and spells its patterns from dir.
func (c CompilerSettings) inherit(dir, file string, settings *jsondoc.Node, seen map[string]bool) {
	extended := settings.Get("extends").Strings()
	for _, name := range slices.Backward(extended) {
		baseFile := fsutil.Abs(filepath.Dir(file), strings.TrimSuffix(name, ".json")+".json")
		if !strings.HasPrefix(name, ".") || seen[baseFile] {
			continue
		}
		seen[baseFile] = true
		base, _ := textfile.ReadObject(baseFile, name, textfile.MaxSettings)
		for _, list := range []string{"files", "include", "exclude"} {
			if c.Get(list) == nil && base.Get(list) != nil {
				c.Set(list, jsondoc.NewStrings(rebased(base.Get(list).Strings(), filepath.Dir(baseFile), dir)))
			}
		}
		c.inherit(dir, baseFile, base, seen)
	}
}

func rebased(patterns []string, from, to string) (moved []string) {
	for _, pattern := range patterns {
		pattern = strings.Replace(pattern, "${configDir}", to, 1)
		moved = append(moved, fsutil.Relative(to, fsutil.Abs(from, pattern)))
	}
	return moved
}

// Covers reports whether tsc starts from the source file of a slash-separated name.
func (c CompilerSettings) Covers(name string) bool {
	has := func(list string) bool {
		return slices.ContainsFunc(c.Get(list).Strings(), func(pattern string) bool {
			// One that climbs, as an inherited one does, is judged from where it leads.
			whole := path.Join(c.dir, pattern)
			itself, _ := doublestar.Match(whole, path.Join(c.dir, name)) // a bad one matches nothing
			below, _ := doublestar.Match(path.Join(whole, "**"), path.Join(c.dir, name))
			return itself || below
		})
	}
	takesAll := c.Get("files") == nil && c.Get("include") == nil && !strings.Contains("/"+name, "/.")
	return c.Node != nil && (has("files") || (takesAll || has("include")) && !has("exclude"))
}
