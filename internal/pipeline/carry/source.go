package carry

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/lang/fileref"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/lang/trace"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// ancestorOf returns the ".." that a clean name starts with, or ".".
func ancestorOf(name string) string {
	up := "."
	for part := range strings.SplitSeq(name, "/") {
		if part != ".." {
			break
		}
		up = path.Join(up, part)
	}
	return up
}

func isConfiguration(place string) bool {
	return !strings.Contains(place, "/") && summary.IsConfiguration(place)
}

// isSetting reports whether a copy at a place would be read as configuration, by the engine or by us.
func isSetting(place string) bool {
	isOurs := slices.Contains([]string{project.FileName, project.OverridesFile, lock.OwnFile}, place)
	return isConfiguration(place) || isOurs || !strings.Contains(place, "/") && strings.Contains(place, ".tfvars")
}

// meant returns what a path means in the source, by name from home, and whether that can be told.
// One that starts in a fixed folder takes all of it, so that the copy serves for any value of the variables.
func (c *carrier) meant(ref fileref.Ref, home string) (names []string, isWhole bool) {
	folder := ref.Folder()
	full := ref.Full()
	exists := func(name string) bool { return fsutil.Exists(fsutil.Abs(home, name)) }
	if fixed, _ := doublestar.SplitPattern(folder + "/"); ref.IsPattern() && !exists(folder) {
		folder = fixed
	}
	if !fsutil.Contains(fsutil.Abs(home, folder), home) {
		if exists(folder) {
			names = append(names, folder)
		}
		if strings.HasPrefix(full+"/", folder+"/") {
			return names, true
		}
	}
	switch {
	case !ref.IsKnown():
		return names, false
	case ref.IsPattern():
		return append(names, c.matches(ref, home)...), true
	case full != "." && exists(full):
		return append(names, full), true
	}
	return names, true
}

// matches returns the files that a pattern finds, by name from home. A link to a folder stands for all behind it.
func (c *carrier) matches(ref fileref.Ref, home string) []string {
	key := [2]string{home, ref.Glob(".")}
	if _, known := c.matched[key]; !known {
		fixed, pattern := doublestar.SplitPattern(key[1])
		// What the engine would find, but is not to have, is for the caller to refuse.
		skip := func(name, source string) bool {
			return c.Skip(name, source) && !summary.IsConfiguration(name) && (!isNamedLikeState(name) || fsutil.IsDir(source))
		}
		names, _ := stack.Matches(fsutil.Abs(home, fixed), pattern, skip) // the engine reports a bad pattern
		for i, name := range names {
			names[i] = path.Join(fixed, name)
		}
		c.matched[key] = sorted.Set(names)
	}
	return slices.Clone(c.matched[key])
}

// unknown deals with a path that cannot be worked out. It returns the files to take, if the request takes any.
func (c *carrier) unknown(ref fileref.Ref, home string) []string {
	isForOutput := c.isFallback(ref, home) && ancestorOf(ref.Full()) != "."
	if ref.Use != fileref.Read || isForOutput || c.Stack.IsModule() && ref.From.IsRoot() && !c.TakesAll {
		return nil
	}
	if isAnything := strings.Trim(ref.Full(), trace.Unknown+"./") == ""; !ref.Silent && (isAnything || !c.TakesAll) {
		return nil // the engine names the file that it misses
	}
	namesHidden := strings.Contains("/"+strings.TrimPrefix(ref.Full(), "../"), "/.")
	candidates := slices.DeleteFunc(c.matches(ref, home), func(name string) bool {
		isHidden := strings.Contains("/"+strings.TrimPrefix(name, ancestorOf(name)+"/"), "/.") && !namesHidden
		isOwn := isSetting(path.Join(ref.From.Place, name)) || summary.IsConfiguration(name) || stack.IsEngines(path.Base(name))
		return isHidden || isOwn || !c.IsData(fsutil.Abs(home, name))
	})
	if c.TakesAll {
		return candidates
	}
	c.open = append(c.open, openPath{Ref: ref, home: home, candidates: candidates})
	return nil
}

// openPath is one that cannot be worked out, with all that it may mean, by name from a folder of the source.
type openPath struct {
	fileref.Ref
	home       string
	candidates []string
}

func (c *carrier) checkCovered(open openPath, all *stack.Stack) {
	missing := slices.DeleteFunc(open.candidates, func(name string) bool { return all.Has(path.Join(open.From.Place, name)) })
	if len(missing) == 0 {
		return
	}
	c.fail(open.Ref, diag.Errorf(open.Where,
		"the path that %s reads cannot be worked out, and the engine would not notice that a file is missing",
		subjectOf(open.Ref)).WithFix("%s", c.coverFix(open, missing)))
}

// checkStates refuses a path that finds a file which is never copied for its name.
func (c *carrier) checkStates(ref fileref.Ref, home string) {
	if !ref.Silent || !ref.IsKnown() || c.isFallback(ref, home) && (ancestorOf(ref.Full()) != "." || c.findsAnything(ref)) {
		return
	}
	if i := slices.IndexFunc(c.matches(ref, home), isNamedLikeState); i >= 0 {
		c.fail(ref, diag.Errorf(ref.Where, "%s finds %s, which has the name of a state, and so is not copied",
			subjectOf(ref), c.Label(fsutil.Abs(home, c.matches(ref, home)[i]))).WithFix("rename it, or narrow the pattern"))
	}
}

func isNamedLikeState(name string) bool {
	return strings.Contains(path.Base(name), ".tfstate") && stack.IsEngines(path.Base(name))
}

func (c *carrier) coverFix(open openPath, missing []string) string {
	if !open.From.IsRoot() {
		return `start it with a fixed folder, or set "localModules": "reference" in ` + project.FileName
	}
	var tops []string
	for _, name := range missing {
		top, _, _ := strings.Cut(name, "/")
		tops = append(tops, c.Label(fsutil.Abs(open.home, top)))
	}
	const most = 8
	tops = diag.Some(slices.Compact(tops), most)
	return `start it with a fixed folder, give its variable a value, or list under "include" in ` + project.FileName +
		" all that it may mean: " + strings.Join(tops, ", ")
}

// Templates returns the files that a reference may mean, wherever they come from.
func (r Request) Templates(ref fileref.Ref) (files []string) {
	for _, file := range r.Stack.FilesBelow(path.Join(ref.From.Place, ref.Folder())) {
		if ref.From.Place != "" && ref.Means(file.Name) {
			files = append(files, file.Source)
		}
	}
	homes := r.homesOf(ref)
	if ref.From.IsRoot() {
		homes = append(slices.Clip(homes), r.Folder)
	}
	for _, home := range homes {
		switch {
		case !ref.IsPattern():
			files = append(files, fsutil.Abs(home, ref.Name))
		case ref.IsKnown() || ref.Folder() != ancestorOf(ref.Folder()):
			found, _ := doublestar.FilepathGlob(ref.Glob(filepath.ToSlash(home)), doublestar.WithFilesOnly(), doublestar.WithNoFollow())
			files = append(files, found...)
		}
	}
	return files
}
