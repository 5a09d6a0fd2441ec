package carry

import (
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/lang/fileref"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// found returns the files of a stack that a path finds.
func found(ref fileref.Ref, s *stack.Stack) (files []stack.File) {
	start := path.Join(ref.From.Place, ref.Name)
	if ref.IsPattern() {
		start, _ = doublestar.SplitPattern(ref.Glob(ref.From.Place))
	}
	for _, file := range s.FilesBelow(start) {
		if file.Kind != filetree.Folder && ref.Means(file.Name) {
			files = append(files, file)
		}
	}
	return files
}

// findsAnything reports whether a path leads to something that the user or the app has put into the engine's folder.
// For a pattern, a stray file there does not count.
func (c *carrier) findsAnything(ref fileref.Ref) bool {
	if !ref.IsKnown() {
		return false
	}
	isChosen := func(file stack.File) bool { return c.Chosen(file.Name) }
	if ref.Means(protocol.StackFile) || slices.ContainsFunc(found(ref, c.Stack), isChosen) {
		return true
	}
	return !ref.IsPattern() && slices.Contains(c.Theirs(), ref.Full())
}

// checkNothingElse refuses a path that finds, in the engine's folder, a file which it does not find in the source.
func (c *carrier) checkNothingElse(ref fileref.Ref, all *stack.Stack) {
	if !ref.IsKnown() || ref.Use != fileref.Read && ref.Pattern == "" || ref.From.IsRoot() && c.Home == "" {
		return
	}
	if ref.IsPattern() && ref.Means(protocol.StackFile) {
		c.fail(ref, diag.Errorf(ref.Where, "%s would find %s, which the source does not have", subjectOf(ref), protocol.StackFile).
			WithFix("keep the files that are meant in a folder of their own"))
	}
	for _, file := range found(ref, all) {
		if !c.Chosen(file.Name) && !c.isFromItsHome(ref, file) {
			const fix = `keep the files that are meant in a folder of their own, or set "localModules": "reference" in %s`
			c.fail(ref, diag.Errorf(ref.Where, "%s would find the copy of %s, which it does not find in the source",
				subjectOf(ref), c.Label(file.Source)).
				WithFix(fix, project.FileName))
			return
		}
	}
}

func (c *carrier) isFromItsHome(ref fileref.Ref, file stack.File) bool {
	name := fsutil.Relative(ref.From.Place, file.Name)
	return slices.ContainsFunc(c.homesOf(ref), func(home string) bool {
		expected := fsutil.Abs(home, name)
		isSame := expected == file.Source || fsutil.Resolved(expected) == fsutil.Resolved(file.Source)
		return isSame || fsutil.SameContent(expected, file.Source)
	})
}
