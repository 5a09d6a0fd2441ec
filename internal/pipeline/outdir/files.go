package outdir

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
)

// claim is what says that a file without a stamp of its own is ours.
type claim struct {
	digests []string // of the contents that we wrote
	hashed  bool     // it is in a folder that is named after its content
	adopted bool     // it is an asset of CDKTF's own output
}

func (c claim) covers(held string) bool {
	return slices.Contains(c.digests, held) || c.hashed && owned.IsLink(held)
}

// standingOf adds what the name of an asset's folder shows.
func (c claim) standingOf(held string) owned.Standing {
	standing := owned.StandingOf(held, c.digests)
	switch {
	case c.hashed && owned.IsLink(held), c.adopted && owned.IsFile(held):
		return owned.Ours
	case c.hashed && owned.IsFile(held) && standing == owned.Foreign:
		return owned.Edited
	}
	return standing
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
	document := c.dir.found(c.stack)
	folder := stack.AssetFolder(name)
	return claim{
		digests: slices.Concat(c.dir.ledger.Stacks[c.stack].Files[name], document.files[name], c.proved[c.stack][name]),
		hashed:  hashedAssetFolder.MatchString(folder),
		adopted: folder != "" && !document.marked && stack.FromCDKTF(document.doc),
	}
}

// copy plans something that cannot carry a stamp, and returns what to remember of it.
func (c copier) copy(file stack.File) []string {
	change := owned.Change{Name: c.path(file.Name), Action: owned.Create, File: &file}
	wanted, err := owned.ContentOf(file)
	if err != nil {
		c.Fail(err)
		return nil
	}
	switch file.Kind {
	case filetree.Link:
		c.Settle(change.Name)
	case filetree.Folder:
		c.KeepFolder(change.Name)
	}
	cleared, err := c.clearWayTo(change.Name)
	if err != nil {
		c.Fail(err)
		return nil
	}
	existing := c.Folder.Abs(change.Name)
	switch info, err := os.Lstat(existing); {
	case file.Kind == filetree.Folder && c.Check: // git keeps no folder as such
	case file.Kind == filetree.Link && c.Check && err != nil && addsNoFile(file):
	case cleared || errors.Is(err, fs.ErrNotExist):
		c.Add(change)
	case err != nil:
		c.Fail(err)
	case file.Kind == filetree.Folder && info.IsDir(),
		file.Kind == filetree.File && info.Mode().IsRegular() && info.Size() == file.Size && fsutil.SameContent(file.Source, existing):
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

func (c copier) keepPermissions(change owned.Change, existing fs.FileInfo) {
	if !c.Check && runtime.GOOS != "windows" && existing.Mode().Perm() != owned.Permissions(*change.File) {
		change.Action = owned.Update
		change.OnlyPermissions = true
		c.Add(change)
	}
}

// clearWayTo removes a file or a link of ours that stands where a folder above a path must be, and reports whether there is one.
func (c copier) clearWayTo(full string) (cleared bool, err error) {
	blocker := c.Folder.Blocker(full)
	if blocker == "" {
		return false, nil
	}
	if c.Removes(blocker) {
		return true, nil
	}
	held, _ := c.Folder.Holding(blocker)
	if held == owned.Nothing || !c.claimOn(strings.TrimPrefix(blocker, c.path("")+"/")).covers(held) {
		return false, c.Folder.CheckParents(full)
	}
	c.Remove(blocker)
	return true, nil
}

// replace deals with something else in the place of a copy, and returns what will be there.
func (c copier) replace(change owned.Change, wanted string) string {
	file := *change.File
	existing := c.Folder.Abs(change.Name)
	held, err := c.Folder.Holding(change.Name)
	if err != nil || held == wanted && (c.Check || file.Kind == filetree.Link) {
		c.Fail(err)
		return wanted
	}
	claim := c.claimOn(file.Name)
	var sameFiles, sameForm bool
	if claim.hashed && file.Kind == filetree.File {
		sameFiles, sameForm = compareArchives(existing, file.Source)
	}
	standsForLink := file.Kind == filetree.Link && mayStandFor(file, existing, held)
	standing := claim.standingOf(held)
	change.Action = owned.Update
	switch {
	case sameFiles && sameForm, c.Check && (sameFiles || standsForLink):
		return held
	case held == owned.AFolder && c.emptied(file):
		change.Action = owned.Create
	case held == wanted && held != owned.AFolder:
	case owned.IsFile(held) && (sameFiles || standsForLink || c.isIntactVersionsFile(file.Name)):
	case standing == owned.Foreign:
		c.foreign(change)
		return wanted
	case standing == owned.Edited && !c.Overrules():
		_, refusal := c.Put(change, standing)
		c.Fail(refusal.WithFix("make the change in %s, or use --force to discard it", c.original(file)))
	}
	if file.Kind == filetree.Folder {
		c.Remove(change.Name)
		change.Action = owned.Create
	}
	c.Add(change)
	return wanted
}

// mayStandFor reports whether a path holds a copy in place of a link, as it does on Windows.
func mayStandFor(link stack.File, existing, held string) bool {
	return held == owned.AFolder || fsutil.SameContent(existing, link.Source) || held == fsutil.Digest([]byte(link.Target))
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
	return name == protocol.VersionsFile && c.dir.inspect(c.path(name)).intact
}

// emptied removes the folder that stands in a copy's place, if all that it holds is ours.
func (c copier) emptied(file stack.File) bool {
	var names []string
	err := fs.WalkDir(os.DirFS(c.Folder.Abs(c.path(file.Name))), ".", func(inner string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name := path.Join(file.Name, inner)
		full := c.path(name)
		held, err := c.Folder.Holding(full)
		if err != nil {
			return err
		}
		isOurs := held == owned.AFolder || c.claimOn(name).covers(held)
		if !isOurs && !fsutil.SameContent(c.Folder.Abs(full), fsutil.Abs(file.Source, inner)) {
			return fs.ErrExist
		}
		names = append(names, full)
		return nil
	})
	if err != nil {
		return false
	}
	for _, name := range slices.Backward(names) {
		c.Remove(name)
	}
	return true
}
