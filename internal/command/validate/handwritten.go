package validate

import (
	"cmp"
	"context"
	"fmt"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/fileref"
	"github.com/tfsynth/tfsynth/internal/lang/trace"
	"github.com/tfsynth/tfsynth/internal/pipeline/handwritten"
	"github.com/tfsynth/tfsynth/internal/pipeline/modtree"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project/variables"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// HandWritten is a root or a module that belongs to no project.
type HandWritten struct {
	*handwritten.Folder
	Variables variables.Set
}

// Verdict is as a Subject's.
func (h HandWritten) Verdict(ctx context.Context, e *engine.Engine, releases Releases) ([]Problem, error) {
	all, err := remembered(e, h.inputs(), releases, func() ([]found, error) { return h.inScratch(ctx, e, releases) })
	var problems []Problem
	for _, f := range all {
		where := h.Label
		if f.File != "" {
			where = diag.At(shown(h.Label, f.File), f.Line)
		}
		problems = append(problems, Problem{Warning: f.Warning, Where: where, Summary: f.Summary, Detail: f.Detail})
	}
	return problems, err
}

func (h HandWritten) inScratch(ctx context.Context, e *engine.Engine, releases Releases) ([]found, error) {
	s, err := standIn(e, h.Dir, h.Files, map[string][]byte{"zz-tfsynth_override.tf.json": h.override().Canonical()})
	if err != nil {
		return nil, err
	}
	isRead := func(name string) bool { return !stack.IsEngines(name) && name != "tests" && !stack.IsTest(name) }
	if err := fsutil.LinkEntries(h.Dir, s.dir, isRead); err != nil {
		return nil, err
	}
	s.variables = h.Variables
	s.calls = h.Children.Calls
	for _, r := range h.Requirements {
		s.isCalled = s.isCalled || len(r.Aliases) > 0
	}
	return s.validate(ctx, e, releases)
}

// override takes the backend away.
func (h HandWritten) override() *jsondoc.Node {
	doc := jsondoc.NewObject()
	if h.Backend != nil {
		doc.Ensure(grammar.Terraform, "backend", "local")
	}
	return doc
}

// inputs has the files that expressions name, and no others: a folder may be a whole repository.
func (h HandWritten) inputs() []string {
	inputs := []string{h.Variables.InFolder(h.Dir).Digest(), fmt.Sprint(h.Children.Calls.Hashes())}
	for i, m := range append([]modtree.Module{h.Module}, h.Children.All...) {
		inputs = append(inputs, fmt.Sprint(i, m.DigestWithoutConstraints()))
	}
	root := &trace.Module{Blocks: config.NewReader(false, nil).Outline(h.Files), Calls: h.Tree.Traced(h.Children.Called)}
	for _, ref := range fileref.Find(trace.Root(root, trace.Inputs{}), nil) {
		if ref.Use == fileref.Read && !ref.IsPattern() {
			sum, _ := fsutil.DigestFile(fsutil.Abs(cmp.Or(ref.From.Dir, h.Dir), ref.Name)) // that it is missing is an input too
			inputs = append(inputs, fmt.Sprint(ref.From.Place, ref.Name, sum))
		}
	}
	return inputs
}
