package bindings

import (
	"errors"
	"io/fs"
	"testing"
	"testing/fstest"
)

type unreadable struct{ fstest.MapFS }

func (unreadable) ReadFile(string) ([]byte, error) { return nil, fs.ErrPermission }

func TestAGeneratedFileThatCannotBeReadIsNotWritten(t *testing.T) {
	write := func(name string, content []byte) error {
		t.Errorf("%s was given %q", name, content)
		return nil
	}
	tree := unreadable{fstest.MapFS{"random/pet.py": {}}}
	if _, err := collectTree(tree, write, func(name string) (string, bool) { return name, true }); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("got %v", err)
	}
}
