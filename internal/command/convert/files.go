package convert

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/lang/fileref"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/lang/trace"
	"github.com/tfsynth/tfsynth/internal/pipeline/carry"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// traced returns the source's blocks as they are now. In a root, any variable may be given a value that no file has.
func (c *Conversion) traced() *trace.Instance {
	root := &trace.Module{Blocks: c.blocks, Calls: c.Source.Tree.Traced(c.Source.Children.Called)}
	return trace.Root(root, trace.Inputs{Given: c.settings.given, IsOpen: !c.ModuleMode})
}

// gatherFiles lists the settings, what the configuration reads, and what its resources have written.
// The project has each under the name that it will have in the stack's folder.
func (c *Conversion) gatherFiles() error {
	root := c.traced()
	modules := &stack.Stack{}
	modules.AddFiles(c.copies)
	written := c.written(root)
	neverCopied := stack.NeverCopied(c.To)
	isWritten := func(e filetree.Entry) bool { return slices.Contains(written, e.Name) }
	request := carry.Request{
		Root:     root,
		Stack:    modules,
		Chosen:   func(string) bool { return false },
		Folder:   c.stackFolder(),
		Output:   filepath.Join(c.To, project.DefaultOutput),
		Home:     c.Source.Dir,
		IsData:   func(string) bool { return true },
		TakesAll: true,
		Skip:     neverCopied,
		Label:    c.label,
		Report:   c.Report,
	}
	read, err := carry.Files(request)
	if err != nil {
		return err
	}
	request.IsData = func(string) bool { return false }
	request.Report = func(*diag.Diagnostic) {}
	if c.followed, err = carry.Files(request); err != nil {
		return err
	}
	named, err := stack.Gather(c.Source.Dir, c.namedInStrings(), neverCopied, c.label, c.Report)
	if err != nil {
		return err
	}
	for _, entry := range slices.DeleteFunc(filetree.WithoutFolders(append(read, named.Copyable()...)), isWritten) {
		top, _, _ := strings.Cut(entry.Name, "/")
		isOfRoot := entry.Source == fsutil.Abs(c.Source.Dir, entry.Name) && !modules.Has(entry.Name)
		if isOfRoot && !slices.Contains(c.includes, top) {
			c.includes = append(c.includes, top)
		}
		c.copies = append(c.copies, entry)
	}
	slices.Sort(c.includes)
	settings, err := c.settings.copies(c.Request)
	if err != nil {
		return err
	}
	seeds, err := filetree.List(c.Source.Dir, written, nil)
	c.seeds = filetree.WithoutFolders(seeds.Copyable())
	c.copies = stack.SortedByName(slices.DeleteFunc(append(c.copies, settings...), isWritten))
	return err
}

// isData reports whether a clean name is that of a file or a folder within the source, other than its configuration.
func (c *Conversion) isData(name string) bool {
	isOwn := !strings.Contains(name, "/") && (summary.IsConfiguration(name) || stack.IsEngines(name))
	return filepath.IsLocal(name) && name != "." && !isOwn && fsutil.Exists(fsutil.Abs(c.Source.Dir, name))
}

// namedInStrings returns what any string names, since a provider, a module or a command may read it.
func (c *Conversion) namedInStrings() (names []string) {
	considered := map[string]bool{}
	consider := func(argument, text string) {
		takesPath, _ := fileref.TakesPath(argument)
		if name := path.Clean(text); (takesPath || strings.ContainsAny(text, "./")) && !considered[name] {
			considered[name] = true
			if c.isData(name) {
				names = append(names, name)
			}
		}
	}
	for _, b := range c.blocks {
		b.EachArgument(func(a *config.Argument) {
			if b.Type == grammar.Module && a.Name == "source" || b.Type == grammar.Terraform || a.Name == "description" {
				return
			}
			a.Value.Walk(func(n *expr.Node) bool {
				consider(a.Name, n.Str())
				if a.Name == "command" {
					for word := range strings.FieldsSeq(n.Str()) {
						consider("", word)
					}
				}
				return true
			})
		})
	}
	for _, file := range c.settings {
		for variable, value := range file.values.Members() {
			value.EachString(func(n *jsondoc.Node) { consider(variable, n.Text) })
		}
	}
	return names
}

// written lists the files that resources have written. A provider that does not find its file again plans to create it.
func (c *Conversion) written(root *trace.Instance) (names []string) {
	for _, ref := range fileref.Find(root, nil) {
		if first, _, _ := strings.Cut(ref.Full(), "/"); ref.Use == fileref.Written && !strings.Contains(first, trace.Unknown) {
			found, _ := doublestar.Glob(os.DirFS(c.Source.Dir), ref.Glob(ref.From.Place), doublestar.WithFilesOnly())
			names = append(names, found...)
		}
	}
	// A local state knows the names for certain.
	if file := c.place().In(state.DefaultWorkspace).File(); file != "" {
		snapshot, _ := state.ReadFile(fsutil.Abs(c.To, file))
		for _, held := range snapshot.Instances() {
			if argument := fileref.Writers[held.Type]; argument != "" {
				names = append(names, path.Clean(held.Attributes.Get(argument).Str()))
			}
		}
	}
	return slices.DeleteFunc(sorted.Set(names), func(name string) bool { return !c.isData(name) || summary.IsConfiguration(name) })
}

// reachOf returns the folders above their own from which some modules read anything.
func reachOf(refs []fileref.Ref, dirs []string) (above []string) {
	for _, ref := range refs {
		isOwn := !ref.From.IsRoot() && slices.ContainsFunc(dirs, func(dir string) bool { return fsutil.Resolved(dir) == ref.From.Dir })
		if isOwn && ref.Use != fileref.Written && fsutil.Exists(fsutil.Abs(ref.From.Dir, ref.Folder())) {
			above = append(above, fsutil.CommonFolder([]string{ref.From.Dir, fsutil.Abs(ref.From.Dir, ref.Full())}))
		}
	}
	return above
}
