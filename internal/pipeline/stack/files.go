package stack

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// AssetFolder returns the assets/ID/HASH that a file lies in, or "".
func AssetFolder(name string) string {
	if parts := strings.SplitN(name, "/", 4); len(parts) == 4 && parts[0] == "assets" {
		return strings.Join(parts[:3], "/")
	}
	return ""
}

// IsEngines reports whether a file or folder name is the engine's: state, or what init leaves behind.
func IsEngines(name string) bool {
	return strings.HasPrefix(name, ".terraform") && name != ".terraformignore" ||
		strings.HasSuffix(name, ".tfstate") || strings.Contains(name, ".tfstate.")
}

// IsTest reports whether a file is one that validate would read, though a plan does not.
func IsTest(name string) bool {
	kind := path.Ext(strings.TrimSuffix(strings.TrimSuffix(name, ".hcl"), ".json"))
	return kind == ".tftest" || kind == ".tofutest"
}

// NeverCopied returns what to leave out of any folder of the user's: the output folder, git's and the engine's.
func NeverCopied(output string) filetree.Skip {
	return func(name, source string) bool {
		return source == output || protocol.NeverShipped(name, "") || IsEngines(path.Base(name)) || protocol.LinksToSecrets(source)
	}
}

// Gather lists some names in base for copying, and warns of links that lead nowhere. Label says how messages call a path.
func Gather(
	base string, names []string, skip filetree.Skip, label func(path string) string, report func(*diag.Diagnostic),
) (filetree.Listing, error) {
	listing, err := filetree.List(base, names, skip)
	if err != nil {
		return listing, fmt.Errorf("copying into a stack: %w", err)
	}
	for _, link := range listing.Dangling {
		report(diag.Warningf(label(link), "is a link that leads nowhere, so it is not copied"))
	}
	return listing, nil
}

// ModuleHash names a copied module after its files. It shows in path.module and so in users' states, and must never change.
// Line ends are left out, so that a checkout on Windows gives the same output.
func ModuleHash(files []File) (string, error) {
	var listing []string
	for _, file := range SortedByName(slices.Clone(files)) {
		content := "link " + file.Target
		if file.Kind == filetree.File {
			var err error
			if content, err = fsutil.DigestFile(file.Source); err != nil {
				return "", err
			}
		}
		listing = append(listing, file.Name, content)
	}
	return strings.ToUpper(fsutil.Key(listing...)), nil
}

// SortedByName keeps the first file of each name. It reuses the list.
func SortedByName(files []File) []File {
	slices.SortStableFunc(files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(files, func(a, b File) bool { return a.Name == b.Name })
}

// AddFiles adds the files that the stack does not have yet.
func (s *Stack) AddFiles(files []File) {
	s.Files = SortedByName(append(s.Files, slices.DeleteFunc(slices.Clone(files), func(f File) bool { return f.Name == "." })...))
}

// FileAt returns the stack's file of a name.
func (s *Stack) FileAt(name string) (File, bool) {
	if i, found := s.search(name); found {
		return s.Files[i], true
	}
	return File{}, false
}

// FilesBelow returns those of the stack's files whose names start as a clean name does.
func (s *Stack) FilesBelow(name string) []File {
	if name == "." {
		return s.Files
	}
	first, _ := s.search(name)
	end, _ := s.search(name + "0") // which follows the slash
	return s.Files[first:end]
}

// search returns where among the stack's files a name is, or would be.
func (s *Stack) search(name string) (int, bool) {
	return slices.BinarySearchFunc(s.Files, name, func(f File, name string) int { return strings.Compare(f.Name, name) })
}

// Has reports whether name is one of the stack's files, a folder of them, or something behind one of its links.
func (s *Stack) Has(name string) bool {
	if i, _ := s.search(name + "/"); i < len(s.Files) && strings.HasPrefix(s.Files[i].Name, name+"/") {
		return true
	}
	for above := name; above != path.Dir(above); above = path.Dir(above) {
		if file, found := s.FileAt(above); found {
			return above == name || file.Kind == filetree.Link
		}
	}
	return false
}
