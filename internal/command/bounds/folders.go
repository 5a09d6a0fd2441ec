package bounds

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/gitignore"
	"github.com/tfsynth/tfsynth/internal/sys/glob"
)

// Folder is one that holds hand-written Terraform. Dir has its links resolved, and Label is how messages call it.
type Folder struct {
	Dir, Label string
	// IsNamed says that no pattern or search has led to it.
	IsNamed bool
}

// Folders returns those that some names and patterns mean, each once, and if asked those below them. Names begin in start.
func Folders(ctx context.Context, start string, names []string, isRecursive bool) (all []Folder, _ error) {
	var spared []string
	for _, name := range names {
		if pattern, spares := strings.CutPrefix(name, "!"); spares {
			spared = append(spared, clean(pattern))
			continue
		}
		labels, err := meantBy(ctx, start, name, isRecursive)
		if err != nil {
			return nil, err
		}
		for _, label := range labels {
			all = with(all, start, Folder{Label: label, IsNamed: label == clean(name) && !isRecursive})
		}
	}
	for _, pattern := range spared {
		if !slices.ContainsFunc(all, func(f Folder) bool { return matches(pattern, f.Label, true) }) {
			return nil, diag.Errorf("--folder", "%q leaves out no folder", "!"+pattern).WithFix("check its spelling")
		}
	}
	all = slices.DeleteFunc(all, func(f Folder) bool {
		return slices.ContainsFunc(spared, func(pattern string) bool { return matches(pattern, f.Label, true) })
	})
	if len(all) == 0 {
		return nil, diag.Errorf("--folder", "leaves no folder to look at").WithFix(`name one beside those that a "!" leaves out`)
	}
	return all, nil
}

func clean(name string) string { return filepath.ToSlash(filepath.Clean(name)) }

func with(all []Folder, start string, f Folder) []Folder {
	f.Dir = fsutil.Resolved(fsutil.Abs(start, f.Label))
	if slices.ContainsFunc(all, func(other Folder) bool { return other.Dir == f.Dir }) {
		return all
	}
	if f.Dir != fsutil.Abs(start, f.Label) {
		f.Label = fsutil.Show(start, f.Dir) // ".." does not lead back through a link
	}
	return append(all, f)
}

func meantBy(ctx context.Context, start, name string, isRecursive bool) ([]string, error) {
	base, pattern := clean(name), "."
	switch {
	case fsutil.IsDir(fsutil.Abs(start, name)) && !isRecursive:
		return []string{base}, nil
	case fsutil.IsDir(fsutil.Abs(start, name)):
	case glob.IsPattern(name) && doublestar.ValidatePattern(base):
		base, pattern = doublestar.SplitPattern(base)
	default:
		return nil, diag.Errorf(base, "is not a folder").
			WithFix("give the folder that holds the .tf files, or a pattern such as 'modules/*'")
	}
	below, err := written(ctx, fsutil.Resolved(fsutil.Abs(start, base)))
	var labels []string
	for _, folder := range below {
		if pattern == "." || matches(pattern, folder, isRecursive) {
			labels = append(labels, path.Join(base, folder))
		}
	}
	if len(labels) == 0 && err == nil {
		err = diag.Errorf(clean(name), "leads to no folder with Terraform files").
			WithFix("a folder that is hidden, that git ignores, or that is a project or its output counts only where it is named")
	}
	return labels, err
}

func matches(pattern, folder string, orAbove bool) bool {
	return doublestar.MatchUnvalidated(pattern, folder) || orAbove && doublestar.MatchUnvalidated(pattern+"/**", folder)
}

// written returns the folders in dir, at any depth, whose Terraform files people have written.
func written(ctx context.Context, dir string) (folders []string, _ error) {
	isOthers := func(folder, name string) bool {
		hasManifest := fsutil.Exists(filepath.Join(folder, protocol.ManifestFile))
		isOutput := hasManifest && fsutil.IsDir(filepath.Join(folder, protocol.StacksFolder))
		return strings.HasPrefix(name, ".") || name == "node_modules" || isOutput
	}
	var dirs []string
	for folder, entry := range fsutil.Walk(dir, isOthers) {
		if entry.IsDir() && !fsutil.Exists(filepath.Join(folder, project.FileName)) && len(summary.Files(folder, "", true)) > 0 {
			dirs = append(dirs, folder)
		}
	}
	ignored, err := gitignore.Among(ctx, append(slices.Clip(dirs), dir))
	for _, folder := range dirs {
		if !ignored[folder] || ignored[dir] { // whoever names what is ignored means it
			folders = append(folders, fsutil.Show(dir, folder))
		}
	}
	return folders, err
}
