// Package pip reads what a Python project says of its packages: what it imports, what it lists, and which tool installs them.
package pip

import (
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
		p.lists += comment.ReplaceAllString(string(text), "") + "\n"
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

// Library returns the one of cdktn and cdktf that it lists, or "".
func (p Project) Library() string {
	for _, name := range []string{npm.CDKTN, npm.CDKTF} {
		if slices.Contains(p.Listed(), name) {
			return name
		}
	}
	return ""
}

// LibraryOf goes by what an app in some folder imports, and then by what it lists.
func LibraryOf(source appsource.Source, dir string) string {
	names := importedNames(source)
	for _, library := range []string{npm.CDKTN, npm.CDKTF} {
		if slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name+".", library+".") }) {
			return library
		}
	}
	if library := Around(dir).Library(); library != "" {
		return library
	}
	return npm.CDKTF
}

// Python is the command that runs the interpreter with the project's packages. Under pip the user activates an environment.
func (m Manager) Python() string {
	if m == Pip {
		return "python"
	}
	return string(m) + " run python"
}

// Add is the command that installs a package.
func (m Manager) Add() string {
	if m == Pip || m == Pipenv {
		return string(m) + " install"
	}
	return string(m) + " add"
}

// Uninstall is the command that removes one.
func (m Manager) Uninstall() string {
	if m == Pip || m == Pipenv {
		return string(m) + " uninstall"
	}
	return string(m) + " remove"
}
