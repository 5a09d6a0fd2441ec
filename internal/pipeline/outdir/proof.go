package outdir

import (
	"archive/zip"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/sys/owned"
)

// provedOurs returns what an asset folder holds, deepest first, if its name is still the hash of that. Nothing has then been
// added or changed. The hash may be one of tfsynth's or CDKTF's.
func provedOurs(dir string) (names []string, proved bool) {
	listing, err := filetree.List(dir, []string{"."}, nil)
	if err != nil || len(listing.Dangling) > 0 {
		return nil, false
	}
	name := filepath.Base(dir)
	named := listing.Named()
	contents := filetree.Contents(named)
	hashOfModule, _ := stack.ModuleHash(named)
	hashOfFolder, _ := filetree.Hash(contents)
	coversNames := name == hashOfModule || name == hashOfFolder || len(named) == 1 && isArchiveOf(name, named[0].Source)
	if hashOfBytes, _ := filetree.HashOfBytes(contents...); !coversNames && name != hashOfBytes {
		return nil, false
	}
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return fs.SkipDir // what cannot be read stays
		}
		if entry.IsDir() {
			if inside, _ := os.ReadDir(filepath.Join(dir, name)); len(inside) == 0 {
				names = append(names, name) // any other goes with its last file
			}
		} else if info, err := entry.Info(); err == nil && (coversNames || len(named) == 1 || info.Size() > 0) {
			names = append(names, name) // an empty file leaves no trace in a hash of bytes alone
		}
		return nil
	})
	slices.Reverse(names)
	return names, true
}

// prove claims what a folder holds that is about to outgrow its name, since no stamp lists that, and the ledger may be lost.
func (p *Plan) prove(s Stack) {
	p.proved[s.Name] = owned.Claims{}
	for _, folder := range s.Outgrown {
		if !hashedAssetFolder.MatchString(folder) || p.Folder.CheckParents(inStack(s.Name, folder)+"/x") != nil {
			continue
		}
		names, _ := provedOurs(p.Folder.Abs(inStack(s.Name, folder)))
		for _, name := range names {
			name = path.Join(folder, name)
			if held, err := p.Folder.Holding(inStack(s.Name, name)); err == nil {
				p.proved[s.Name][name] = []string{held}
			}
		}
	}
}

func isArchiveOf(hash, path string) bool {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return false
	}
	defer archive.Close()
	contents := filetree.Unzip(&archive.Reader)
	ours, _ := filetree.Hash(contents)
	theirs, _ := filetree.HashOfBytes(contents...)
	return hash == ours || hash == theirs
}

// compareArchives sees through the time stamps in CDKTF's own archives. SameForm says that the same files are private in both.
func compareArchives(a, b string) (sameFiles, sameForm bool) {
	inA, inB := packedIn(a), packedIn(b)
	if inA == nil || inB == nil {
		return false, false
	}
	sameFiles = maps.EqualFunc(inA, inB, func(x, y *zip.File) bool {
		return x.UncompressedSize64 == y.UncompressedSize64 && x.CRC32 == y.CRC32 && x.Mode()&0o100 == y.Mode()&0o100
	})
	sameForm = maps.EqualFunc(inA, inB, func(x, y *zip.File) bool { return x.Mode()&0o004 == y.Mode()&0o004 })
	return sameFiles, sameForm
}

// packedIn returns the headers of an archive's files by name, or nil if it is no archive.
func packedIn(path string) map[string]*zip.File {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return nil
	}
	defer archive.Close()
	files := map[string]*zip.File{}
	for _, f := range archive.File {
		if !f.Mode().IsDir() {
			files[f.Name] = f
		}
	}
	return files
}
