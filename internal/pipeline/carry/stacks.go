package carry

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/lang/trace"
	"github.com/tfsynth/tfsynth/internal/pipeline/draft"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Context is the project that stacks belong to.
type Context struct {
	Project *project.Project
	// Copies returns what the last run has copied into a stack's folder.
	Copies func(stack string) map[string]bool
	Report func(*diag.Diagnostic)
}

// Request is that of a stack, whose local modules have been located. Root is its configuration.
func (c Context) Request(d draft.Draft, root *trace.Instance) Request {
	p := c.Project
	output := p.Path(p.Output)
	neverCopied := stack.NeverCopied(output)
	skip := func(name, source string) bool {
		return source == d.Source || neverCopied(name, source) || protocol.IsOutput(source) // also another stage's output
	}
	r := Request{
		Root:   root,
		Stack:  d.Stack,
		Chosen: func(name string) bool { _, has := d.FromApp.FileAt(name); return has },
		Theirs: sync.OnceValue(func() []string { return d.DataFiles(c.Copies(d.Name)) }),
		Folder: fsutil.Resolved(d.Folder),
		Output: fsutil.Resolved(output),
		IsData: func(source string) bool { return !isOfApp(p, d.Kind, source) && !isExported(p, source) },
		Skip:   skip,
		Label:  func(source string) string { return fsutil.Relative(p.Dir, source) },
		Report: c.Report,
	}
	switch d.Kind {
	case stack.Plain:
		r.Home = filepath.Dir(d.Source)
	case stack.FromLibrary:
		r.Fallbacks = []string{p.Dir}
	}
	for _, file := range d.Included {
		if dir := filepath.Dir(file.Source); isConfiguration(file.Name) && dir != r.Home && !slices.Contains(r.Fallbacks, dir) {
			r.Fallbacks = append(r.Fallbacks, dir)
		}
	}
	return r
}

// isOfApp reports whether a file serves to run the project's app.
func isOfApp(p *project.Project, kind stack.Kind, source string) bool {
	name := p.Label(source)
	isGo := filepath.Ext(name) == ".go" || slices.Contains([]string{"go.mod", "go.sum", "go.work", "go.work.sum"}, name)
	isFetched := strings.HasPrefix(name, protocol.LibraryFolder+"/") || strings.Contains("/"+name, "/node_modules/")
	bindings := p.Path(p.BindingsDir) // which is the project's folder if none is set
	isBinding := bindings != p.Dir && fsutil.Contains(bindings, source)
	return isFetched || isBinding || isGo && kind == stack.FromLibrary
}

// isExported reports whether a file lies in an export below the project's folder.
func isExported(p *project.Project, source string) bool {
	for dir := filepath.Dir(source); dir != p.Dir && fsutil.Contains(p.Dir, dir); dir = filepath.Dir(dir) {
		if fsutil.Exists(filepath.Join(dir, protocol.ExportFile)) {
			return true
		}
	}
	return false
}

// Into returns a draft's stack with the files that it names.
func (c Context) Into(d draft.Draft, root *trace.Instance) (*stack.Stack, error) {
	files, err := Files(c.Request(d, root))
	if err != nil {
		return nil, err
	}
	s := d.Editable()
	s.AddFiles(files)
	for _, file := range files {
		if folder := stack.AssetFolder(file.Name); folder != "" && !slices.Contains(s.Outgrown, folder) {
			s.Outgrown = append(s.Outgrown, folder)
		}
	}
	if d.Kind == stack.Plain && len(d.Overrides) > 0 {
		// What an override has removed may have named a file that is used in other ways too.
		before, _ := Files(c.Request(d, trace.Root(d.FromApp.Traced(), trace.Inputs{})))
		s.AddFiles(before)
	}
	return s, nil
}
