package outdir

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/filetree"
	"github.com/tfsynth/tfsynth/internal/fsutil"
	"github.com/tfsynth/tfsynth/internal/protocol"
	"github.com/tfsynth/tfsynth/internal/stack"
)

// What a path holds is recorded as one of these, or as a file's digest.
const (
	nothing = ""
	aFolder = "folder"
	aLink   = "link:" // and its target
	other   = "other"
)

// holding returns what is at a path, without following a link.
func (d *Previous) holding(name string) (string, error) {
	if err := d.checkParents(name); err != nil {
		return nothing, err
	}
	info, err := os.Lstat(d.abs(name))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nothing, nil
	case err != nil:
		return nothing, err
	case info.IsDir():
		return aFolder, nil
	case info.Mode().IsRegular():
		return fsutil.DigestFile(d.abs(name))
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(d.abs(name))
		return aLink + filepath.ToSlash(target), err
	}
	return other, nil
}

// claim is what says that a file without a stamp of its own is ours.
type claim struct {
	digests []string // of the contents that we wrote
	hashed  bool     // it is in a folder that is named after its content
	adopted bool     // it is an asset of CDKTF's own output
}

func (c claim) covers(held string) bool {
	return slices.Contains(c.digests, held) || c.hashed && strings.HasPrefix(held, aLink)
}

// copier plans the copies in one stack's folder, or with no stack those outside any.
type copier struct {
	*Plan
	stack string
}

func (c copier) path(name string) string {
	if c.stack == "" {
		return name
	}
	return inStack(c.stack, name)
}

func (c copier) claimOn(name string) claim {
	if c.stack == "" {
		return claim{digests: c.dir.ledger.Files[name]}
	}
	document, folder := c.dir.found(c.stack), stack.AssetFolder(name)
	return claim{
		digests: slices.Concat(c.dir.ledger.Stacks[c.stack].Files[name], document.files[name], c.proved[c.stack][name]),
		hashed:  hashedAssetFolder.MatchString(folder),
		adopted: folder != "" && !document.marked && stack.FromCDKTF(document.doc),
	}
}

// copy plans something that cannot carry a stamp, and returns what to remember of it.
func (c copier) copy(file stack.File) []string {
	change, wanted := Change{name: c.path(file.Name), Action: Create, file: &file}, aFolder
	var err error
	switch file.Kind {
	case filetree.File:
		wanted, err = fsutil.DigestFile(file.Source)
	case filetree.Link:
		wanted, c.settled[change.name] = aLink+file.Target, true
	case filetree.Folder:
		c.folders[change.name] = true
	}
	cleared, blocked := c.clearWayTo(file.Name)
	if err = cmp.Or(err, blocked); err != nil {
		c.errs = append(c.errs, err)
		return nil
	}
	switch info, err := os.Lstat(c.dir.abs(change.name)); {
	case file.Kind == filetree.Folder && c.request.Check: // git keeps no folder as such
	case file.Kind == filetree.Link && c.request.Check && err != nil && addsNoFile(file):
	case cleared || errors.Is(err, fs.ErrNotExist):
		c.add(change)
	case err != nil:
		c.errs = append(c.errs, err)
	case file.Kind == filetree.Folder && info.IsDir(),
		file.Kind == filetree.File && info.Mode().IsRegular() && info.Size() == file.Size && fsutil.SameContent(file.Source, c.dir.abs(change.name)):
		c.keepPermissions(change, info)
	default:
		return []string{c.replace(change, wanted)}
	}
	return []string{wanted}
}

// addsNoFile reports whether a link leads in a circle or to an empty folder, and so is absent where copies stand for links.
func addsNoFile(link stack.File) bool {
	entries, err := os.ReadDir(link.Source)
	return err == nil && (len(entries) == 0 || strings.Trim(link.Target, "./") == "")
}

func (c copier) keepPermissions(change Change, existing fs.FileInfo) {
	if !c.request.Check && runtime.GOOS != "windows" && existing.Mode().Perm() != permOf(*change.file) {
		change.Action, change.onlyPermissions = Update, true
		c.add(change)
	}
}

func permOf(file stack.File) fs.FileMode {
	if file.Kind == filetree.Folder {
		return file.Perm | 0o700 // or it could not be filled
	}
	return file.Perm
}

// clearWayTo removes a file or a link of ours that stands where a folder above name must be, and reports whether there is one.
func (c copier) clearWayTo(name string) (cleared bool, err error) {
	parent := path.Dir(name)
	if _, known := c.dir.checked.Load(c.path(parent)); known || parent == "." {
		return false, c.dir.checkParents(c.path(name))
	}
	if cleared, err := c.clearWayTo(parent); cleared || err != nil || c.removed[c.path(parent)] {
		return err == nil, err
	}
	if held, _ := c.dir.holding(c.path(parent)); held != nothing && held != aFolder && c.claimOn(parent).covers(held) {
		c.remove(c.path(parent))
		return true, nil
	}
	return false, c.dir.checkParents(c.path(name))
}

// replace deals with something else in the place of a copy, and returns what will be there.
func (c copier) replace(change Change, wanted string) string {
	file, existing := *change.file, c.dir.abs(change.name)
	held, err := c.dir.holding(change.name)
	if err != nil || held == wanted && (c.request.Check || file.Kind == filetree.Link) {
		c.errs = append(c.errs, err)
		return wanted
	}
	claim := c.claimOn(file.Name)
	var sameFiles, sameForm bool
	if claim.hashed && file.Kind == filetree.File {
		sameFiles, sameForm = compareArchives(existing, file.Source)
	}
	// A copy may stand for a link, as it does on Windows.
	standsForLink := file.Kind == filetree.Link && (held == aFolder || fsutil.SameContent(existing, file.Source) || held == fsutil.Digest([]byte(file.Target)))
	isFile := held != aFolder && held != other && !strings.HasPrefix(held, aLink)
	change.Action = Update
	switch {
	case sameFiles && sameForm, c.request.Check && (sameFiles || standsForLink):
		return held
	case held == aFolder && c.emptied(file):
		change.Action = Create
	case held == aFolder:
		c.foreign(change)
		return wanted
	case held == wanted || claim.covers(held) || isFile && (claim.adopted || sameFiles || standsForLink || c.isIntactVersionsFile(file.Name)):
	case !isFile || claim.digests == nil && !claim.hashed:
		c.foreign(change)
		return wanted
	case !c.request.Force && !c.request.Check:
		c.errs = append(c.errs, diag.Errorf(c.dir.label(change.name), "was edited after tfsynth wrote it; nothing was changed").
			WithFix("make the change in %s, or use --force to discard it", c.original(file)))
	}
	if file.Kind == filetree.Folder {
		c.remove(change.name)
		change.Action = Create
	}
	c.add(change)
	return wanted
}

func (c copier) original(file stack.File) string {
	switch {
	case !fsutil.Contains(c.dir.projectDir, file.Source) || stack.AssetFolder(file.Name) != "":
		return "the file that it is a copy of"
	case strings.Contains(file.Source, protocol.WorkSuffix):
		return "the app"
	}
	return fsutil.Show(c.dir.projectDir, file.Source)
}

func (c copier) isIntactVersionsFile(name string) bool {
	if name != protocol.VersionsFile {
		return false
	}
	data, _, _ := c.dir.read(c.path(name))
	return inspect(name, data).intact
}

// emptied removes the folder that stands in a copy's place, if all that it holds is ours.
func (c copier) emptied(file stack.File) bool {
	var names []string
	err := fs.WalkDir(os.DirFS(c.dir.abs(c.path(file.Name))), ".", func(inner string, _ fs.DirEntry, err error) error {
		name := path.Join(file.Name, inner)
		held, unread := c.dir.holding(c.path(name))
		if held != aFolder && !c.claimOn(name).covers(held) && !fsutil.SameContent(c.dir.abs(c.path(name)), fsutil.Abs(file.Source, inner)) {
			return fs.ErrExist
		}
		names = append(names, c.path(name))
		return cmp.Or(err, unread)
	})
	if err != nil {
		return false
	}
	for _, name := range slices.Backward(names) {
		c.remove(name)
	}
	return true
}
