package scaffold

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/npm"
	"github.com/tfsynth/tfsynth/internal/project/pip"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/release"
)

const pythonRequirement = "cdktn~=0.24.0"

// startPython makes a project for a virtual environment, or for the tool that manages the packages around the folder.
func (p *plan) startPython() {
	around := pip.Around(p.dir)
	library := cmp.Or(around.Library(), npm.CDKTN)
	interpreter := around.Manager.Python()
	folder := ""
	if p.hasPython() {
		folder = appFolder + "/"
	}
	p.created = map[string][]byte{}
	words := []string{"INTERPRETER", interpreter, "FOLDER", folder, "VERSION", release.Version, npm.CDKTN, library}
	for name, content := range template(project.Python, words...) {
		if path.Ext(name) == ".py" {
			name = folder + name
		}
		p.created[name] = content
	}
	p.joinGitIgnore()
	test := strings.TrimSpace(interpreter + " -m unittest discover " + strings.TrimSuffix(folder, "/"))
	p.next = append(p.installPython(around), synthStep, Step{test, "test the stack"}, applyStep)
}

// hasPython reports whether the folder has some of its own, which the app must keep apart from.
func (p *plan) hasPython() bool {
	skip := func(dir, name string) bool {
		return strings.HasPrefix(name, ".") || name == "node_modules" || pip.IsInstallation(dir)
	}
	for file := range fsutil.Walk(p.dir, skip) {
		if filepath.Ext(file) == ".py" {
			return true
		}
	}
	return false
}

// installPython returns what installs the library. The managers keep their own lists, so only pip's is edited here.
func (p *plan) installPython(around pip.Project) (steps []Step) {
	purpose := "install " + npm.CDKTN
	switch {
	case around.Library() != "" || slices.Contains(around.Listed(), npm.CDKTN):
		return nil
	case around.Manager != pip.Pip:
		return []Step{{around.Manager.Add(pythonRequirement), purpose}}
	}
	p.addLines(filepath.Join(p.dir, pip.RequirementsFile), pythonRequirement+"\n")
	return []Step{
		{"python3 -m venv .venv && . .venv/bin/activate", "make a virtual environment, unless you are in one"},
		{"pip install -r " + pip.RequirementsFile, purpose},
	}
}
