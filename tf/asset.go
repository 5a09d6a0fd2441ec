package tf

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
)

// Asset is a file or folder that is copied into each stack that uses it.
type Asset struct {
	// Path is where Terraform finds the copy, and changes with the content. It is a reference:
	// append to it with +, but do not take it apart with package path.
	Path string
	// Hash is the same on every machine for the same content.
	Hash string
}

type asset struct {
	folder  string
	entries []filetree.Entry
	zipped  bool
	// spool holds a copy from when the asset was made, since a program may change or delete the source afterwards.
	spool string
}

const (
	archiveName = "archive.zip"
	spoolFolder = ".assets"
	// largeFile is the size from which the spool shares a file with its source.
	largeFile = 64 << 20
)

// FileAsset copies a file, given relative to cdktf.json.
func FileAsset(scope Scope, id, file string) Asset {
	name := filepath.Base(file)
	listing, err := filetree.List(filepath.Dir(file), []string{name}, func(string, string) bool { return true })
	if err == nil && (len(listing.Entries) != 1 || listing.Entries[0].Kind != filetree.File) {
		err = fmt.Errorf("%s is not a regular file; for a folder use tf.FolderAsset", file)
	}
	if err == nil && protocol.NeverInAsset(name, file) {
		err = fmt.Errorf("%s is a state, which holds every secret of its stack", file)
	}
	var hash string
	if err == nil {
		hash, err = filetree.HashOfBytes(listing.Entries[0].Content())
	}
	return addAsset(scope, id, hash, name, &asset{entries: listing.Entries}, err)
}

// FolderAsset copies a folder, with its permissions, its empty folders and the links that stay inside it.
// It leaves out .git, .terraform, states and output folders. Its hash covers the files' names, contents and executable bits.
func FolderAsset(scope Scope, id, folder string) Asset {
	listing, err := listFolder(scope, id, folder)
	// Also after an error, since the app may cut the hash before that is reported.
	hash, unread := filetree.Hash(filetree.Contents(listing.Named()))
	if err == nil {
		err = unread
	}
	return addAsset(scope, id, hash, "", &asset{entries: listing.Copyable()}, err)
}

// ZipAsset packs the same into a zip archive that is the same in every clone. So it has only what git keeps:
// no time stamps, no empty folders, and the permissions 0644 or 0755.
func ZipAsset(scope Scope, id, folder string) Asset {
	listing, err := listFolder(scope, id, folder)
	hash, unread := filetree.Hash(filetree.Contents(filetree.WithoutFolders(listing.Entries)))
	if err == nil {
		err = unread
	}
	return addAsset(scope, id, hash, archiveName, &asset{entries: listing.Entries, zipped: true}, err)
}

func listFolder(scope Scope, id, folder string) (filetree.Listing, error) {
	if info, err := os.Stat(folder); err == nil && !info.IsDir() {
		return filetree.Listing{}, fmt.Errorf("%s is not a folder; for a file use tf.FileAsset", folder)
	}
	listing, err := filetree.List(folder, []string{"."}, protocol.NeverInAsset)
	if err == nil && len(filetree.WithoutFolders(listing.Entries)) == 0 {
		err = fmt.Errorf("the folder %s holds no files", folder)
	}
	for _, link := range listing.Dangling {
		Warnf(scope, "asset %q: the link %s leads nowhere, so it is left out", id, link)
	}
	return listing, err
}

func addAsset(scope Scope, id, hash, name string, a *asset, err error) Asset {
	el := add(scope, id, &element{kind: kindAsset, body: object(nil), asset: a}, nil)
	if err == nil {
		err = a.fillSpool()
	}
	if err != nil {
		el.scope.app.problems.errorf(el.at, "asset %q: %v", id, err)
	}
	a.folder = path.Join("assets", el.name, hash)
	return Asset{toString(&expr{kind: exprAsset, element: el, text: path.Join(a.folder, name)}), hash}
}

// fillSpool does nothing in a program that will write no output.
func (a *asset) fillSpool() error {
	out := os.Getenv("CDKTF_OUTDIR")
	if out == "" {
		return nil
	}
	if err := os.MkdirAll(filepath.Join(out, spoolFolder), 0o700); err != nil {
		return err
	}
	dir, err := os.MkdirTemp(filepath.Join(out, spoolFolder), "")
	if err != nil {
		return err
	}
	a.spool = filepath.Join(dir, "content")
	return a.save(a.spool)
}

func (a *asset) save(dir string) error {
	if !a.zipped {
		return filetree.Copy(dir, a.entries, largeFile)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	perm := fs.FileMode(0o644)
	if slices.ContainsFunc(a.entries, func(e filetree.Entry) bool { return e.IsPrivate() && e.Name != "." }) {
		perm = 0o600 // or anyone could unpack what is private
	}
	f, err := os.OpenFile(filepath.Join(dir, archiveName), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, perm)
	if err != nil {
		return err
	}
	err = filetree.Zip(f, filetree.Contents(filetree.WithoutFolders(a.entries)))
	return errors.Join(err, f.Close())
}

// write puts the asset in a stack's folder.
func (a *asset) write(stackDir string) error {
	dir := filepath.Join(stackDir, filepath.FromSlash(a.folder))
	if _, err := os.Stat(a.spool); err != nil {
		return a.save(dir)
	}
	spooled, err := filetree.List(a.spool, []string{"."}, nil)
	if err != nil {
		return err
	}
	return filetree.Copy(dir, spooled.Entries, 0)
}

func (r *renderer) useAsset(el *element) {
	if r.reaches(el) {
		r.out.assets[el.asset.folder] = el.asset
	}
}
