// Package export writes stacks as the HCL that a person would have written, proves that it means what their JSON does,
// and keeps the folder that it goes into up to date.
package export

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/command/relocate"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/fileref"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/lang/trace"
	"github.com/tfsynth/tfsynth/internal/pipeline/render"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/glob"
	"github.com/tfsynth/tfsynth/schema"
)

// Target is where a run exports to.
type Target struct {
	// Dir is absolute.
	Dir         string
	project     *project.Project
	environment project.Environment
	// alone says that Dir is one stack's folder, and all that every stack is meant.
	alone, all bool
}

// Open takes the names or patterns of the stacks to export.
func Open(dir string, p *project.Project, e project.Environment, stacks []string) (Target, error) {
	t := Target{
		Dir:         fsutil.Resolved(dir),
		project:     p,
		environment: e,
		alone:       len(stacks) == 1 && !glob.IsPattern(stacks[0]),
		all:         len(stacks) == 0,
	}
	if fsutil.Contains(fsutil.Resolved(p.Path(p.Output)), t.Dir) {
		return t, diag.Errorf(t.project.Label(t.Dir), "lies in the output folder, which holds JSON").
			WithFix("choose another folder for --to")
	}
	if fsutil.Exists(t.Dir) && !fsutil.IsDir(t.Dir) {
		return t, diag.Errorf(t.project.Label(t.Dir), "is not a folder").WithFix("choose another for --to")
	}
	return t, nil
}

// Folder is where a stack goes.
func (t Target) Folder(stack string) string {
	if t.alone {
		return t.Dir
	}
	return fsutil.Resolved(filepath.Join(t.Dir, stack))
}

// OwnVersions returns the versions file in a stack's export, for a run that leaves it to the user.
func (t Target) OwnVersions(stack string) (config.File, bool) {
	path := filepath.Join(t.Folder(stack), protocol.NativeVersionsFile)
	return config.File{Path: path, Name: t.project.Label(path)}, fsutil.Exists(path)
}

// Stack is one to export.
type Stack struct {
	render.Rendered
	Lock    lock.Entries
	Schemas func(localName string) (schema.Provider, error)
	Tofu    bool
	// Places has that of each stack's state.
	Places map[string]state.Place
	// DataFiles names what the user has put in the stack's output folder, other than Terraform files.
	DataFiles []string
	// Refs are the files that it names, ModulePlaces the folders of its local modules, and Calls and Inputs what those were traced with.
	Refs         []fileref.Ref
	ModulePlaces []string
	Calls        map[string]*trace.Module
	Inputs       trace.Inputs
	// TakesIgnored lets the files come along that git ignores.
	TakesIgnored bool
}

// Folder is what one stack's export should hold.
type Folder struct {
	stack  string
	reader *config.Reader
	texts  map[string][]byte
	copies []stack.File
	// lock is a root's. Section is a module's part of its README.
	lock    lock.Entries
	section string
	// theirs names the files that are neither written nor pruned.
	theirs []string
}

// Render works out a stack's folder, and proves its text.
func (t Target) Render(ctx context.Context, s Stack, report func(*diag.Diagnostic)) (Folder, error) {
	f := Folder{stack: s.Name, reader: config.NewReader(s.Tofu, s.Schemas)}
	dir := t.Folder(s.Name)
	if s.Kind == stack.Plain && filepath.Dir(s.Source) == dir && summary.IsConfiguration(s.Source) {
		return f, diag.Errorf(s.Label, "lies where stack %s is exported to, so the engine would read both", s.Name).
			WithFix("choose another folder for --to")
	}
	blocks, err := s.read(f.reader)
	if err != nil {
		return f, err
	}
	m := relocate.Move{
		From:         fsutil.Resolved(s.Folder),
		To:           dir,
		Project:      t.project.Dir,
		HidesProject: true,
		Places:       s.Places,
		IsModule:     s.IsModule(),
		Report:       report,
	}
	blocks, overriding, err := s.move(m, blocks)
	if err != nil {
		return f, err
	}
	if f.texts, err = Write(blocks, f.reader, s.Placement != project.None); err != nil {
		return f, diag.Locate("stack "+s.Name, err)
	}
	if overriding != nil {
		f.texts[stateOverrideFile] = append([]byte(header), formatted(overriding)...)
	}
	if s.Placement == project.None {
		f.theirs = append(f.theirs, protocol.NativeVersionsFile)
	}
	switch {
	case dir == t.project.Dir || s.UserOwnsLock():
		f.theirs = append(f.theirs, lock.ProviderFile)
	case !s.IsModule():
		f.lock = s.Lock
	}
	var links []stack.File
	if s.IsModule() {
		f.section, err = s.section(blocks)
	} else {
		links, err = t.addValues(ctx, s, f.texts)
	}
	if err != nil {
		return f, err
	}
	// Only now are all the names known that a copy must give way to.
	copies, err := s.copies(f.texts, report)
	if err != nil {
		return f, err
	}
	for _, file := range copies {
		if fsutil.Resolved(file.Source) == fsutil.Abs(dir, file.Name) {
			f.theirs = append(f.theirs, file.Name) // the original, even if it once came as a copy
		} else {
			f.copies = append(f.copies, file)
		}
	}
	if !s.TakesIgnored {
		if f.copies, err = t.withoutIgnored(ctx, s, f.copies, report); err != nil {
			return f, err
		}
	}
	if i := slices.IndexFunc(f.copies, isState); i >= 0 {
		return f, diag.Errorf("stack "+s.Name, "%s is a state, which holds every secret of its stack", f.copies[i].Name).
			WithFix("move it out of what the stack copies")
	}
	f.copies = append(f.copies, links...)
	return f, nil
}

// addValues gives a root's texts what its variables and its environment need, and returns the links to variable files.
func (t Target) addValues(ctx context.Context, s Stack, texts map[string][]byte) ([]stack.File, error) {
	if err := t.addEnvironment(s, texts); err != nil {
		return nil, err
	}
	links, err := t.variableLinks(ctx, s)
	if len(links) > 0 {
		texts[linksFile] = requiring(links)
	}
	return links, err
}

func isState(file stack.File) bool {
	return file.Kind == filetree.File && protocol.HoldsState(file.Source)
}

// read returns the blocks of the stack's JSON, as the engine would find them in the output folder.
func (s Stack) read(reader *config.Reader) ([]*config.Block, error) {
	where := func(keys []string, _ *jsondoc.Node) string { return s.PositionOf(keys...) }
	blocks, err := reader.JSON(s.Where(nil), s.Doc.InOrder(), where)
	versions, invalid := reader.JSON(s.Where(nil), s.Versions.InOrder(), where)
	return append(blocks, versions...), errors.Join(err, invalid)
}

// copies lists the stack's files, and those of the user's in its output folder that it needs.
// One that has the name of a generated file gets another.
func (s Stack) copies(texts map[string][]byte, report func(*diag.Diagnostic)) ([]stack.File, error) {
	var names []string
	for _, file := range s.User.Files {
		if filepath.Dir(file.Path) == s.Folder {
			names = append(names, filepath.Base(file.Path))
		}
	}
	listing, err := filetree.List(s.Folder, append(names, s.neededData()...), nil)
	if err != nil {
		return nil, err
	}
	files := slices.Concat(s.Files, listing.Copyable())
	for i, file := range files {
		if texts[file.Name] != nil {
			files[i].Name = "included_" + file.Name
			const message = "your %s is exported as %s, since the export has a file of that name"
			report(diag.Notef("stack "+s.Name, message, file.Name, files[i].Name))
		}
	}
	return files, nil
}

// neededData picks the data files that a function reads, or that lie in a module. The rest may be plans, or what resources have written.
func (s Stack) neededData() []string {
	return slices.DeleteFunc(slices.Clone(s.DataFiles), func(name string) bool {
		reads := func(ref fileref.Ref) bool {
			return ref.Use == fileref.Read && (ref.IsKnown() || ref.Folder() != ".") && ref.Means(name)
		}
		return !slices.ContainsFunc(s.Refs, reads) && !s.isInModule(name)
	})
}
