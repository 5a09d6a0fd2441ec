// Package carry brings along the files that a configuration names, so that the engine finds in its folder what it would find
// in the source. Where that cannot be done, and the engine might not notice, it refuses.
package carry

import (
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/lang/fileref"
	"github.com/tfsynth/tfsynth/internal/lang/trace"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Request is a root module on its way to the folder that the engine will run in.
type Request struct {
	Root *trace.Instance
	// Stack has the files that are there anyway. Chosen reports whether the user or the app has put one of them there.
	Stack  *stack.Stack
	Chosen func(name string) bool
	// Theirs lists what the user has put into Folder itself.
	Theirs func() []string
	// Folder lies in Output. Both have their links resolved.
	Folder, Output string

	// Home is the root's folder in the source. An app has none, and its paths are meant for Folder:
	// only one that finds nothing there is looked for in Fallbacks.
	Home      string
	Fallbacks []string
	// IsData reports whether a file in one of those may be what a path means that cannot be worked out.
	IsData func(source string) bool
	// TakesAll has all such files come along. Otherwise they stop the run.
	TakesAll bool

	Skip   filetree.Skip
	Label  func(source string) string
	Report func(*diag.Diagnostic)
}

// Files returns what to add to the stack. With an error it returns what it could.
func Files(r Request) ([]stack.File, error) {
	c := newCarrier(r)
	refs := slices.DeleteFunc(fileref.Find(r.Root, r.Templates), func(ref fileref.Ref) bool { return !r.concerns(ref) })
	for _, ref := range refs {
		c.carry(ref)
	}
	files, err := c.gather()
	if err != nil {
		return nil, err
	}
	all := &stack.Stack{}
	all.AddFiles(slices.Concat(r.Stack.Files, files))
	for _, ref := range refs {
		c.checkNothingElse(ref, all)
	}
	for _, open := range c.open {
		c.checkCovered(open, all)
	}
	return files, errors.Join(c.errs...)
}

// concerns leaves out the files of a downloaded module, and those that the callers of a module will have.
func (r Request) concerns(ref fileref.Ref) bool {
	isCallers := r.Stack.IsModule() && ref.From.IsRoot() && (!ref.In.IsRoot() || !ref.Anchored && ref.Use < fileref.Read)
	isWrittenAnew := ref.Use == fileref.Written && (r.Home == "" || !ref.From.IsRoot())
	isInPlace := ref.From.Dir == fsutil.Abs(r.Folder, ref.From.Place)
	return ref.From.Place != "" && !isCallers && !isWrittenAnew && !isInPlace
}

type carrier struct {
	Request
	// wanted holds the names to copy.
	wanted  map[mapping]map[string]bool
	matched map[[2]string][]string
	// open are the paths that cannot be worked out.
	open []openPath
	errs []error
	said map[string]bool
}

func newCarrier(r Request) *carrier {
	return &carrier{Request: r, wanted: map[mapping]map[string]bool{}, matched: map[[2]string][]string{}, said: map[string]bool{}}
}

// mapping is a folder of the source, and where it is from the engine's.
type mapping struct{ source, place string }

// homesOf returns the folders of the source in which a path may start.
func (r Request) homesOf(ref fileref.Ref) []string {
	switch {
	case !ref.From.IsRoot():
		return []string{ref.From.Dir}
	case r.Home != "":
		return slices.Concat([]string{r.Home}, r.Fallbacks)
	}
	return r.Fallbacks
}

func (r Request) isFallback(ref fileref.Ref, home string) bool {
	return ref.From.IsRoot() && home != r.Home
}

func (c *carrier) carry(ref fileref.Ref) {
	var taken string
	for _, home := range c.homesOf(ref) {
		c.checkStates(ref, home)
		names, isWhole := c.meant(ref, home)
		if !isWhole {
			names = c.unknown(ref, home)
		}
		switch {
		case len(names) == 0 || c.isFallback(ref, home) && c.findsAnything(ref):
			continue
		case taken != "":
			c.fail(ref, diag.Errorf(ref.Where, "%s is both in %s and in %s", names[0], c.Label(taken), c.Label(home)).
				WithFix(`list the one that is meant under "include" in %s`, project.FileName))
			return
		}
		for _, name := range names {
			c.want(ref, home, name)
		}
		taken = home
		if home == c.Home {
			return
		}
	}
}

// want notes a file or a folder of the source, by its name from home.
func (c *carrier) want(ref fileref.Ref, home, name string) {
	source := fsutil.Abs(home, name)
	place := path.Join(ref.From.Place, name)
	switch {
	case !filepath.IsLocal(place) || fsutil.Contains(source, home):
		c.outOfReach(ref, home, name)
	case c.Chosen(place):
	case c.Skip(name, source) || isSetting(place) && (ref.IsPattern() || isConfiguration(place)):
		if ref.Use == fileref.Read || ref.Pattern != "" {
			c.fail(ref, diag.Errorf(ref.Where, "%s finds %s, which cannot be copied: it configures the engine or tfsynth, or is their own",
				subjectOf(ref), c.Label(source)).WithFix("keep the files that are meant in a folder of their own"))
		}
	default:
		up := ancestorOf(name)
		m := mapping{source: fsutil.Abs(home, up), place: path.Join(ref.From.Place, up)}
		if c.wanted[m] == nil {
			c.wanted[m] = map[string]bool{}
		}
		c.wanted[m][fsutil.Show(m.source, source)] = true
	}
}

// outOfReach refuses a path whose copy would lie outside the engine's folder, or would have to hold that of its own module.
func (c *carrier) outOfReach(ref fileref.Ref, home, name string) {
	source, looksAt := fsutil.Abs(home, name), fsutil.Abs(c.Folder, path.Join(ref.From.Place, name))
	findsSomething := fsutil.Exists(looksAt) && !fsutil.Contains(c.Output, looksAt)
	isAbove := fsutil.Contains(source, home)
	switch {
	case c.isFallback(ref, home) && (findsSomething || isAbove || ref.Use < fileref.Read):
		return // it is spelt from the engine's folder
	case findsSomething && (isAbove || c.TakesAll || fsutil.Resolved(looksAt) == fsutil.Resolved(source)):
		return
	}
	fix := `move that into the module, or set "localModules": "reference" in ` + project.FileName + " for a root stack"
	if ref.From.IsRoot() {
		fromThere, _ := filepath.Rel(c.Folder, source)
		fix = `list it under "include" in ` + project.FileName + " and name the copy, or write " + filepath.ToSlash(fromThere)
	}
	c.fail(ref, diag.Errorf(ref.Where, "%s leads to %s, which the engine would not find from the stack's folder",
		subjectOf(ref), c.Label(source)).WithFix("%s", fix))
}

func subjectOf(ref fileref.Ref) string {
	if ref.Function == "" {
		return "a path"
	}
	return ref.Function + "()"
}

// fail keeps one problem for each place, and none for what may be no path at all.
func (c *carrier) fail(ref fileref.Ref, problem *diag.Diagnostic) {
	if ref.Use >= fileref.Passed && !c.said[ref.Where] {
		c.said[ref.Where] = true
		c.errs = append(c.errs, problem)
	}
}

// gather lists what is wanted. The names of one folder are listed together, so that a link among them stays one.
func (c *carrier) gather() ([]stack.File, error) {
	var files []stack.File
	byPlace := func(a, b mapping) int { return strings.Compare(a.place+"\n"+a.source, b.place+"\n"+b.source) }
	for _, m := range slices.SortedFunc(maps.Keys(c.wanted), byPlace) {
		listing, err := stack.Gather(m.source, slices.Collect(maps.Keys(c.wanted[m])), c.Skip, c.Label, c.Report)
		if err != nil {
			return nil, err
		}
		files = append(files, filetree.Below(m.place, listing.Copyable())...)
	}
	return slices.DeleteFunc(files, func(file stack.File) bool { return c.Stack.Has(file.Name) }), nil
}
