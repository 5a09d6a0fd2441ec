package fsutil

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/windows"

	"github.com/tfsynth/tfsynth/internal/base/filetree"
)

func TestACircleOfJunctionsEndsOnThisSystem(t *testing.T) {
	dir := Resolved(t.TempDir())
	must(t, Replace(filepath.Join(dir, "package", "a"), nil, 0o644, false))
	must(t, makeJunction(dir, filepath.Join(dir, "package", "back")))
	listing, err := filetree.List(filepath.Join(dir, "package", "back"), []string{"."}, nil)
	must(t, err)
	if files := listing.Named(); len(files) != 1 || files[0].Name != "package/a" || len(listing.Entries) != 2 {
		t.Errorf("got %+v", listing.Entries)
	}
	must(t, os.Remove(filepath.Join(dir, "package", "back")))
}

func TestAPrivateFileIsSoOnThisSystem(t *testing.T) {
	path := filepath.Join(t.TempDir(), "plan")
	must(t, Replace(path, nil, 0o600, false))
	rights, err := windows.GetNamedSecurityInfo(path, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	must(t, err)
	if got := rights.String(); strings.Count(got, "(A;") != 2 || strings.Contains(got, ";WD)") || strings.Contains(got, ";BU)") {
		t.Errorf("its rights are %s", got)
	}
}
