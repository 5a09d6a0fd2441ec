package carry

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/lang/fileref"
	"github.com/tfsynth/tfsynth/internal/lang/trace"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// CheckGiven refuses an output whose folder lacks a file that the root's variables now choose from its source.
func CheckGiven(root *trace.Instance, folder, home string, skip filetree.Skip) error {
	return Request{Root: root, Home: home, Skip: skip}.checkChosen(func(ref fileref.Ref, name string) *diag.Diagnostic {
		if fsutil.Exists(fsutil.Abs(folder, name)) {
			return nil
		}
		return diag.Errorf(ref.Where, "with these variables %s reads %s, which the output does not have", subjectOf(ref), name).
			WithFix(`run this without --skip-synth, or list it under "include" in %s`, project.FileName)
	})
}

// CheckStages refuses to export a stack that lacks a file which the root's variables choose in any stage.
func (r Request) CheckStages(exported *stack.Stack) error {
	if exported.IsModule() {
		return nil
	}
	return r.checkChosen(func(ref fileref.Ref, name string) *diag.Diagnostic {
		if exported.Has(name) || !filepath.IsLocal(name) {
			return nil
		}
		top, _, _ := strings.Cut(name, "/")
		return diag.Errorf(ref.Where, "with one of the project's variable files %s reads %s, which the export would not have",
			subjectOf(ref), name).WithFix(`list %s under "include" in %s`, top, project.FileName)
	})
}

// checkChosen judges each file of the source that a variable chooses, and that the engine would not miss.
func (r Request) checkChosen(judge func(ref fileref.Ref, name string) *diag.Diagnostic) error {
	c := newCarrier(r)
	for _, ref := range fileref.Find(r.Root, nil) {
		if !ref.Silent || !ref.IsGiven || !ref.IsKnown() || !ref.From.IsRoot() {
			continue
		}
		for _, home := range r.homesOf(ref) {
			if c.isFallback(ref, home) && c.findsAnything(ref) {
				continue
			}
			for _, name := range c.matches(ref, home) {
				if problem := judge(ref, name); problem != nil {
					c.fail(ref, problem)
				}
			}
		}
	}
	return errors.Join(c.errs...)
}
