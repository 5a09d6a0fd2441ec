//go:build unix

package fsutil

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

// A link stands in for a disk that ignores case.
func TestAnotherCaseMayLeadToTheSameFolder(t *testing.T) {
	top := t.TempDir()
	shop := filepath.Join(top, "shop")
	must(t, os.Mkdir(shop, 0o777))
	_ = os.Symlink("shop", filepath.Join(top, "SHOP")) // on such a disk it is there already
	if got := Show(shop, filepath.Join(top, "Shop", "Prod.tfstate")); got != "Prod.tfstate" {
		t.Errorf("got %s", got)
	}
	if Contains(shop, filepath.Join(top, "Shopping")) {
		t.Error("a longer name counts as inside")
	}
}

func TestOnlyABusyFileIsTriedAgain(t *testing.T) {
	for cause, want := range map[syscall.Errno]int{syscall.EBUSY: 3, syscall.EACCES: 1} {
		tries := 0
		err := Patiently(func() error {
			if tries++; tries < 3 {
				return &os.LinkError{Op: "rename", Err: cause}
			}
			return nil
		})
		if tries != want || errors.Is(err, cause) != (want == 1) {
			t.Errorf("%v: %d tries ended with %v", cause, tries, err)
		}
	}
}
