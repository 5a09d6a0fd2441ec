package typescript

import (
	"path/filepath"
	"testing"

	"github.com/tfsynth/tfsynth/internal/dev/testenv"
)

func TestTheScriptsAreThoseOfTheTemplates(t *testing.T) {
	s := testenv.New(t, "terraform")
	for _, name := range []string{"runtime", "newer", "lazily"} {
		transpile := s.Command("node", filepath.Join(testenv.Root(), "scripts", "transpile.js"), "template/"+name+".ts")
		transpile.Dir = "."
		script, err := transpile.Output()
		if err != nil || string(script) != template(name+".js") {
			t.Errorf("%s.js is out of date: run go generate (%v)", name, err)
		}
	}
}
