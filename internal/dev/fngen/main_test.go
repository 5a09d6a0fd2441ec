package main

import (
	"bytes"
	"os"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
)

func TestThePackagesAreCurrent(t *testing.T) {
	testenv.NeedsTools(t)
	for _, pkg := range []string{"fn", "anyfn"} {
		want, err := generate(testenv.Tool("bin"), pkg)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := os.ReadFile("../../../tf/" + pkg + "/functions.go"); err != nil || !bytes.Equal(got, want) {
			t.Errorf("run `go generate ./tf/%s` (%v)", pkg, err)
		}
	}
}
