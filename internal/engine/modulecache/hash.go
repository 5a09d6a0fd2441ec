package modulecache

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// measure lists the package's files, and works its hash out from them.
func (p *Package) measure() (err error) {
	if p.files, err = filesIn(p.dir); err != nil {
		return err
	}
	p.Hash, err = hashOf(p.dir, p.Root, p.files)
	return err
}

// hashOf is in users' locks, so it must never change. It counts only what every system's checkout has alike:
// no modes, no difference between CRLF and LF, and a link as a file that holds its target.
func hashOf(dir, root string, files []string) (string, error) {
	sum := sha256.New()
	if root != "" {
		fmt.Fprintf(sum, "root %s\n", root)
	}
	for _, name := range files {
		digest, err := digestOf(fsutil.Abs(dir, name))
		if err != nil {
			return "", err
		}
		fmt.Fprintf(sum, "%s  %s\n", digest, name)
	}
	return "h1:" + base64.StdEncoding.EncodeToString(sum.Sum(nil)), nil
}

func digestOf(path string) (string, error) {
	if target, err := os.Readlink(path); err == nil {
		return fsutil.Digest([]byte(filepath.ToSlash(target))), nil
	}
	return fsutil.DigestFile(path)
}

// filesIn lists files and links in order. It follows no link, since one may lead anywhere.
func filesIn(dir string) (files []string, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, name)
		}
		return err
	})
	slices.Sort(files)
	return files, err
}

// removeRepositories leaves what was checked out. The rest differs from clone to clone, and may hold a credential.
func removeRepositories(dir string) error {
	if target, err := os.Readlink(dir); err == nil {
		return fmt.Errorf("it is only a link to %s; make that its source", target)
	}
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != ".git" && entry.Name() != ".hg" {
			return err
		}
		if err := os.RemoveAll(path); err != nil || !entry.IsDir() {
			return err
		}
		return fs.SkipDir
	})
}
