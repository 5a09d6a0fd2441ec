package export

import (
	"archive/zip"
	"context"
	"hash/crc32"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/lang/fileref"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/gitignore"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// withoutIgnored leaves out the copies of what git ignores, since an export is committed or published. It fails if the stack needs one.
func (t Target) withoutIgnored(ctx context.Context, s Stack, files []stack.File, report func(*diag.Diagnostic)) ([]stack.File, error) {
	ignored, err := t.ignoredOriginals(ctx, s, files)
	if err != nil {
		return nil, err
	}
	var needed, left []string
	files = slices.DeleteFunc(slices.Clone(files), func(file stack.File) bool {
		original, isIgnored := ignored[file.Source]
		switch {
		case !isIgnored:
		case s.needs(file):
			needed = append(needed, t.project.Label(original))
		default:
			left = append(left, t.project.Label(original))
		}
		return isIgnored
	})
	if len(needed) > 0 {
		return nil, diag.Errorf("stack "+s.Name, "needs what git ignores, so an export would either publish it or plan otherwise: %s",
			some(needed)).WithFix("delete it or let git take it; if it holds no secret, pass --include-ignored")
	}
	if len(left) > 0 {
		report(diag.Notef("stack "+s.Name, "the export leaves out what git ignores: %s", some(left)))
	}
	return files, nil
}

func some(names []string) string {
	const most = 5
	return strings.Join(diag.Some(sorted.Set(names), most), ", ")
}

// needs reports whether a plan or an apply is known to use a file. An asset is used as a whole.
func (s Stack) needs(file stack.File) bool {
	dir := path.Dir(file.Name)
	isLoaded := dir == "." && strings.Contains(file.Name, ".tfvars")
	isConfiguration := summary.IsConfiguration(file.Name) && (dir == "." || slices.Contains(s.ModulePlaces, dir))
	means := func(ref fileref.Ref) bool {
		isSpecific := ref.Full() != "." && (ref.IsKnown() || ref.Silent || ref.Folder() != ".")
		return ref.Use >= fileref.Passed && isSpecific && ref.Means(file.Name)
	}
	return isLoaded || isConfiguration || s.isFromApp(file) && !s.isInModule(file.Name) || slices.ContainsFunc(s.Refs, means)
}

func (s Stack) isInModule(name string) bool {
	return slices.ContainsFunc(s.ModulePlaces, func(place string) bool { return strings.HasPrefix(name, place+"/") })
}

func (s Stack) isFromApp(file stack.File) bool {
	return s.Kind != stack.Plain && fsutil.Contains(filepath.Dir(s.Source), file.Source)
}

// ignoredOriginals returns, by its source, the ignored file that a copy is made from or holds.
func (t Target) ignoredOriginals(ctx context.Context, s Stack, files []stack.File) (map[string]string, error) {
	projectFile := t.project.Path(project.FileName)
	sources := []string{projectFile}
	var fromApp []stack.File
	for _, file := range files {
		switch {
		case file.Kind != filetree.File:
		case s.isFromApp(file):
			fromApp = append(fromApp, file)
		case filepath.Dir(file.Source) != s.Folder || !summary.IsConfiguration(file.Name):
			sources = append(sources, file.Source)
		}
	}
	if len(sources)+len(fromApp) == 1 {
		return nil, nil
	}
	ignored, err := gitignore.Among(ctx, sources)
	if err != nil || ignored[projectFile] { // then the repository is not the project's
		return nil, err
	}
	originals, err := t.ignoredTwins(ctx, fromApp)
	if err != nil {
		return nil, err
	}
	for source := range ignored {
		originals[source] = source
	}
	return originals, nil
}

// content tells files apart, also inside a zip.
type content struct {
	base string
	size int64
	sum  uint32
}

func contentOf(file string) content {
	c := content{base: filepath.Base(file)}
	sum := crc32.NewIEEE()
	if f, err := os.Open(file); err == nil { // one that cannot be read was not copied either
		c.size, _ = io.Copy(sum, f)
		_ = f.Close()
	}
	c.sum = sum.Sum32()
	return c
}

// ignoredTwins is for the files of an app, which does not say where it has them from. One counts as ignored if the repository
// has a file of the same name and content, and ignores every such file.
func (t Target) ignoredTwins(ctx context.Context, files []stack.File) (map[string]string, error) {
	originals := map[string]string{}
	repository := gitignore.RepositoryOf(t.project.Dir)
	if len(files) == 0 || repository == "" {
		return originals, nil
	}
	holders := map[content][]string{}
	bases := map[string]bool{}
	for _, file := range files {
		for _, c := range append(packedIn(file.Source), contentOf(file.Source)) {
			holders[c] = append(holders[c], file.Source)
			bases[c.base] = true
		}
	}
	taken, ignored, err := gitignore.List(ctx, repository)
	if err != nil {
		return nil, err
	}
	candidates := slices.DeleteFunc(append(taken, ignored...), func(file string) bool {
		return !bases[filepath.Base(file)] || t.isCopy(repository, file)
	})
	isIgnored, err := gitignore.Among(ctx, candidates) // which also follows a link
	if err != nil {
		return nil, err
	}
	for _, file := range ignored {
		isIgnored[file] = true
	}
	for _, file := range candidates {
		if !isIgnored[file] {
			delete(holders, contentOf(file))
		}
	}
	for _, file := range candidates {
		if c := contentOf(file); isIgnored[file] && c.size > 0 {
			for _, source := range holders[c] {
				originals[source] = file
			}
		}
	}
	return originals, nil
}

// isCopy reports whether a file lies in an export, an output folder or their like.
func (t Target) isCopy(repository, file string) bool {
	for dir := filepath.Dir(file); len(dir) > len(repository); dir = filepath.Dir(dir) {
		isExport := fsutil.Exists(filepath.Join(dir, recordFile)) && fsutil.Contains(filepath.Join(dir, "assets"), file)
		if isExport || protocol.NeverShipped(filepath.Base(dir), dir) {
			return true
		}
	}
	return false
}

func packedIn(file string) (contents []content) {
	archive, err := zip.OpenReader(file)
	if err != nil {
		return nil
	}
	defer archive.Close()
	for _, f := range archive.File {
		contents = append(contents, content{base: path.Base(f.Name), size: int64(f.UncompressedSize64), sum: f.CRC32})
	}
	return contents
}
