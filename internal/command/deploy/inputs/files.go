package inputs

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/lang/fileref"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

// finder gathers one stack's files: what synth has put into its folder, its modules, and what its paths and its commands name.
type finder struct {
	*Reader
	stack *target.Stack
	files map[string]File
	// written are the paths that its resources and data sources write to, and isWritten has the files that are there now.
	written   []fileref.Ref
	isWritten map[string]bool
	// elsewhere are the absolute paths that lead out of the repository, and so do not move with it.
	elsewhere []string
	errs      []error
}

func (r *Reader) find(s *target.Stack, withDownloaded bool, variables *jsondoc.Node) (*finder, error) {
	f := &finder{Reader: r, stack: s, files: map[string]File{}, isWritten: map[string]bool{}}
	root := s.Traced(withDownloaded)
	refs := fileref.Find(root, f.matches)
	f.written = slices.DeleteFunc(slices.Clone(refs), func(ref fileref.Ref) bool { return ref.Use != fileref.Written })
	for _, ref := range f.written {
		for _, file := range f.matches(ref) {
			f.isWritten[file] = true
		}
	}
	f.addOwnFolder()
	for _, module := range root.All()[1:] {
		f.addModule(module.Dir)
	}
	f.addPaths(root, refs)
	f.addWords(root, refs, variables)
	return f, errors.Join(f.errs...)
}

// addOwnFolder leaves out what earlier applies may have left there.
func (f *finder) addOwnFolder() {
	copies := f.co.Out.Copies(f.stack.Name)
	for _, entry := range f.list(f.stack.Folder) {
		isRead := !strings.Contains(entry.Name, "/") && (summary.IsConfiguration(entry.Name) || summary.IsVariableFile(entry.Name))
		if isRead || copies[entry.Name] || stack.AssetFolder(entry.Name) != "" {
			f.add(entry, false)
		}
	}
}

func (f *finder) addModule(dir string) {
	if f.surroundsStack(dir) {
		for _, file := range summary.Files(dir, "", f.co.Engine.Tofu) {
			f.addTree(file.Path, false)
		}
	} else if fsutil.IsDir(dir) {
		f.addTree(dir, false)
	}
}

// surroundsStack holds for a folder such as the project's, which has much that no stack reads, and the saved plan itself.
func (f *finder) surroundsStack(dir string) bool { return fsutil.Contains(dir, f.stack.Folder) }

// addTree takes a file, or a folder with all that it holds.
func (f *finder) addTree(source string, isDoubtful bool) {
	for _, entry := range f.list(source) {
		f.add(entry, isDoubtful)
	}
}

func (f *finder) list(source string) []filetree.Entry {
	listing, err := filetree.List(source, []string{"."}, f.isBookkeeping)
	f.errs = append(f.errs, err)
	return filetree.WithoutFolders(listing.Entries)
}

func (f *finder) isBookkeeping(name, source string) bool {
	isTemporary := strings.HasPrefix(path.Base(name), protocol.TemporaryPrefix)
	return isTemporary || source == string(f.stack.Data) || stack.NeverCopied(f.co.Out.Path)(name, source)
}

func (f *finder) add(entry filetree.Entry, isDoubtful bool) {
	name := f.nameOf(entry.Source)
	if known, isKnown := f.files[name]; f.isWritten[entry.Source] || isKnown && !known.IsDoubtful {
		return
	}
	read, _ := f.Reader.files.LoadOrStore(entry.Source, sync.OnceValues(func() (File, error) { return f.read(entry) }))
	file, err := read.(func() (File, error))()
	file.IsDoubtful = isDoubtful
	f.files[name] = file
	f.errs = append(f.errs, err)
}

func (f *finder) nameOf(source string) string {
	switch data := string(f.stack.Data); {
	case fsutil.Contains(data, source):
		return ".terraform/" + fsutil.Show(data, source)
	case slices.ContainsFunc(f.elsewhere, func(dir string) bool { return fsutil.Contains(dir, source) }):
		return filepath.ToSlash(source)
	}
	return fsutil.Relative(f.stack.Folder, source)
}

// others returns, by name, the files that the stack writes, and those in its folder that are no inputs.
func (f *finder) others() map[string]string {
	others := map[string]string{}
	for _, ref := range f.written {
		for _, source := range f.matches(ref) {
			others[f.nameOf(source)] = source
		}
	}
	for _, entry := range f.list(f.stack.Folder) {
		if _, isInput := f.files[entry.Name]; !isInput {
			others[entry.Name] = entry.Source
		}
	}
	return others
}

func (r *Reader) read(entry filetree.Entry) (File, error) {
	file := File{path: entry.Source}
	if entry.Kind == filetree.File && summary.IsConfiguration(entry.Source) {
		text, err := configurationText(entry.Source)
		file.namesHome = r.NamesHome(text)
		file.Digest = fsutil.Key(r.portable(text))
		return file, err
	}
	sum := sha256.New()
	err := entry.Content().CopyTo(sum)
	file.Digest = fmt.Sprintf("%x %o", sum.Sum(nil), entry.Content().Mode)
	return file, err
}

// configurationText leaves out what differs between clones and means nothing to a plan.
func configurationText(source string) ([]byte, error) {
	if doc := configurationJSON(source); doc != nil {
		return doc.Compact(), nil
	}
	text, err := os.ReadFile(source)
	return fsutil.UnixLines(text), err
}

// configurationJSON is nil for the native syntax, and for what cannot be read.
func configurationJSON(source string) *jsondoc.Node {
	if !strings.HasSuffix(source, ".json") || !summary.IsConfiguration(source) {
		return nil
	}
	doc, err := textfile.ReadConfiguration(source, source)
	if err != nil {
		return nil
	}
	doc.Delete(grammar.Comment)
	doc.Get(grammar.Terraform, grammar.Backend, state.Local).Delete(state.WorkspaceDir) // synth adds it where there are workspaces
	return doc
}
