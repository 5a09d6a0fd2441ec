//go:build unix

package fsutil

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func editOf(t *testing.T, before, now string) Edit {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, []byte(now), 0o640); err != nil {
		t.Fatal(err)
	}
	return Edit{Path: path, Name: "file", Before: []byte(before), After: []byte("new")}
}

func TestApplyWritesNothingIfOneFileHasChanged(t *testing.T) {
	same := editOf(t, "old", "old")
	changed := editOf(t, "old", "theirs")
	if err := Apply(same, changed); err == nil || !strings.Contains(err.Error(), "has changed during this run") {
		t.Errorf("got %v", err)
	}
	for path, want := range map[string]string{same.Path: "old", changed.Path: "theirs"} {
		left, _ := os.ReadDir(filepath.Dir(path))
		if got, _ := os.ReadFile(path); string(got) != want || len(left) != 1 {
			t.Errorf("got %q among %v, want %q alone", got, left, want)
		}
	}
}

func TestApplyKeepsTheOwnerAndTheMode(t *testing.T) {
	edit := editOf(t, "old", "old")
	owner := os.Getuid()
	group := os.Getgid()
	if owner == 0 { // nobody else can give a file away
		owner, group = 4321, 8765
	}
	if err := errors.Join(os.Chown(edit.Path, owner, group), os.Chmod(edit.Path, 0o640), Apply(edit)); err != nil {
		t.Fatal(err)
	}
	var status syscall.Stat_t
	got, _ := os.ReadFile(edit.Path)
	err := syscall.Stat(edit.Path, &status)
	sameOwner := int(status.Uid) == owner && int(status.Gid) == group
	if err != nil || string(got) != "new" || !sameOwner || status.Mode&0o777 != 0o640 {
		t.Errorf("got %q with %+v, %v", got, status, err)
	}
}

func TestUndoSparesAFileThatWasSavedSince(t *testing.T) {
	dir := t.TempDir()
	var journal Journal
	for _, name := range []string{"untouched", "saved"} {
		path := filepath.Join(dir, name)
		must(t, os.WriteFile(path, []byte("old"), 0o666))
		must(t, journal.Apply(Edit{Path: path, Name: name, Before: []byte("old"), After: []byte("edited")}))
	}
	must(t, os.WriteFile(filepath.Join(dir, "saved"), []byte("the user's"), 0o666))
	err := journal.Undo()
	got := string(Head(filepath.Join(dir, "untouched"))) + ", " + string(Head(filepath.Join(dir, "saved")))
	if got != "old, the user's" || !strings.Contains(fmt.Sprint(err), "saved: was saved during this run") {
		t.Errorf("got %s and %v", got, err)
	}
}
