// Package pip reads what a Python project says of its packages: what it imports, what it lists, and which tool installs them.
package pip

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/project/appsource"
	"github.com/tfsynth/tfsynth/internal/project/npm"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

// RequirementsFile is pip's own list.
const RequirementsFile = "requirements.txt"

var manifests = []string{"pyproject.toml", "Pipfile", RequirementsFile, "setup.py", "setup.cfg"}

// Manager is a tool that installs packages.
type Manager string

// The managers.
const (
	Pip    Manager = "pip"
	Pipenv Manager = "pipenv"
	Poetry Manager = "poetry"
	UV     Manager = "uv"
)

// Project is the nearest folder that lists packages. Dir is "" if there is none.
type Project struct {
	Dir     string
	Manager Manager
	// lists is the text of its manifests.
	lists string
}

// Around finds the one that a folder lies in, short of leaving its repository.
func Around(dir string) Project {
	for ; ; dir = filepath.Dir(dir) {
		if IsProject(dir) {
			return read(dir)
		}
		if fsutil.Exists(filepath.Join(dir, ".git")) || dir == filepath.Dir(dir) {
			return Project{Manager: Pip}
		}
	}
}

// IsProject reports whether a folder lists packages.
func IsProject(dir string) bool {
	return slices.ContainsFunc(manifests, func(name string) bool { return fsutil.Exists(filepath.Join(dir, name)) })
}

// IsInstallation reports whether a folder holds installed packages.
func IsInstallation(dir string) bool {
	return filepath.Base(dir) == "site-packages" || fsutil.Exists(filepath.Join(dir, "pyvenv.cfg"))
}

func read(dir string) Project {
	p := Project{Dir: dir, Manager: Pip}
	for _, name := range manifests {
		data, _ := textfile.Read(filepath.Join(dir, name), name, textfile.MaxSettings) // its own tool says what is wrong with it
		text, _ := textfile.Decode(name, data)
		p.lists += withoutComments(text) + "\n"
	}
	has := func(name string) bool { return fsutil.Exists(filepath.Join(dir, name)) }
	switch {
	case has("poetry.lock"), strings.Contains(p.lists, "[tool.poetry"), strings.Contains(p.lists, "poetry.core"):
		p.Manager = Poetry
	case has("Pipfile"):
		p.Manager = Pipenv
	case fsutil.Above(dir, "uv.lock", os.Stat) != "", strings.Contains(p.lists, "[tool.uv"):
		p.Manager = UV
	case has(".python-version") && has("pyproject.toml") && !has(RequirementsFile): // as `uv init` leaves it
		p.Manager = UV
	}
	return p
}

// requirement matches a name at the start of a line or a string, which is where each kind of list has them.
var requirement = regexp.MustCompile(`(?m)(?:^|["'])[ \t]*(cdkt[\w.-]+)`)

// Listed returns the packages that it has of CDKTF and cdktn, in lower case and with dashes.
func (p Project) Listed() (names []string) {
	for _, m := range requirement.FindAllStringSubmatch(strings.ToLower(p.lists), -1) {
		names = append(names, strings.NewReplacer("_", "-", ".", "-").Replace(m[1]))
	}
	return names
}

// Library returns the one of cdktf and cdktn that it lists, or "" for neither and for both.
func (p Project) Library() string { return onlyLibrary(p.Listed()) }

func onlyLibrary(names []string) string {
	return npm.OnlyLibrary(func(library string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name+".", library+".") })
	})
}

var scriptName = regexp.MustCompile(`[^\s"';&|]+\.py\b`)

// ScriptOf returns the path of the file that an app's command runs in some folder, or "".
func ScriptOf(command, dir string) string {
	if script := fsutil.Abs(dir, scriptName.FindString(command)); fsutil.Exists(script) && !fsutil.IsDir(script) {
		return script
	}
	return ""
}

// LibraryOf takes the first of these that names only one: the app's script, all of its source, and its list of packages.
func LibraryOf(source appsource.Source, command, dir string) string {
	script, _ := os.ReadFile(ScriptOf(command, dir)) // the command may name none
	if library := onlyLibrary(importedBy(script)); library != "" {
		return library // most often, so the rest of the source is not read
	}
	return cmp.Or(onlyLibrary(importedNames(source)), Around(dir).Library(), npm.CDKTF)
}

// Python is the command that runs the interpreter with the project's packages. Under pip the user activates an environment.
func (m Manager) Python() string {
	if m == Pip {
		return "python"
	}
	return string(m) + " run python"
}

// Add is the command that installs a requirement. Poetry must be told that the libraries are not for Python 4.
func (m Manager) Add(requirement string) string {
	switch m {
	case Poetry:
		return fmt.Sprintf(`poetry add %q --python "<4"`, requirement)
	case UV:
		return fmt.Sprintf("uv add %q", requirement)
	}
	return fmt.Sprintf("%s install %q", m, requirement)
}

// Uninstall is the command that removes one.
func (m Manager) Uninstall() string {
	if m == Pip || m == Pipenv {
		return string(m) + " uninstall"
	}
	return string(m) + " remove"
}
