package refcheck

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// The cache has a file for each project: the digest of the source that has passed, and then the folders that it was taken of.
func (a App) passedFile() string {
	return filepath.Join(a.Cache, "checked", fsutil.Key(a.Dir, a.Command))
}

func (a App) hasPassed() bool {
	text, err := os.ReadFile(a.passedFile())
	if err != nil {
		return false
	}
	lines := strings.Split(string(text), "\n")
	digest, _ := a.digest(lines[1:])
	return digest == lines[0]
}

// notePassed does nothing if a file has been saved since the check began.
func (a App) notePassed(folders []string, began time.Time) {
	folders = sorted.Set(folders, []string{a.Dir})
	if digest, newest := a.digest(folders); newest.Before(began) {
		_ = fsutil.Replace(a.passedFile(), []byte(digest+"\n"+strings.Join(folders, "\n")), 0o600, false) // the next run checks again
	}
}

// digest covers all that decides the result: the checker, the Go files in some folders, and which packages the project has.
func (a App) digest(folders []string) (digest string, newest time.Time) {
	parts := []string{a.Env.Get("GOFLAGS"), a.Env.Get("GOWORK"), checkersIdentity()}
	add := func(file string) {
		if info, err := os.Stat(file); err == nil {
			sum, _ := fsutil.DigestFile(file) // that it cannot be read counts too
			parts = append(parts, file, sum)
			if info.ModTime().After(newest) && info.ModTime().Before(time.Now()) {
				newest = info.ModTime()
			}
		}
	}
	for _, folder := range folders {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if name := entry.Name(); name == "go.mod" || isSource(name) {
				add(filepath.Join(folder, name))
			}
		}
	}
	for dir := a.Dir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		add(filepath.Join(dir, "go.work"))
	}
	// No program on the library has imported these so far, but they may become one.
	for file := range fsutil.Walk(a.Dir, holdsNoApp) {
		if isSource(file) && !slices.Contains(folders, filepath.Dir(file)) {
			add(file)
		}
	}
	return fsutil.Key(parts...), newest
}

func isSource(file string) bool {
	return filepath.Ext(file) == ".go" && !strings.HasSuffix(file, "_test.go")
}

func holdsNoApp(_, name string) bool {
	return strings.ContainsAny(name[:1], "._") || slices.Contains(neverApps, name)
}

var neverApps = strings.Fields("cdktf.out generated node_modules testdata third_party vendor")

func checkersIdentity() string {
	program, _ := os.Executable()
	info, err := os.Stat(program)
	if err != nil {
		return time.Now().String()
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}
