// Package npm reads what surrounds a Node project: its package, its workspace, and what is installed for it.
// What cannot be read counts as absent, since Node says what is wrong with it.
package npm

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

// ManifestFile makes a folder a package.
const ManifestFile = "package.json"

// The libraries that an app is written against.
const (
	CDKTF = "cdktf"
	CDKTN = "cdktn"
)

// Package is a folder and its manifest. The zero value is none.
type Package struct {
	Dir string
	*jsondoc.Node
}

// In returns the package that a folder is.
func In(dir string) Package {
	file := filepath.Join(dir, ManifestFile)
	if dir == "" || !fsutil.Exists(file) {
		return Package{}
	}
	manifest, _ := textfile.ReadObject(file, file, textfile.MaxSettings)
	return Package{Dir: dir, Node: manifest}
}

// PackageOf returns the one that a folder belongs to.
func PackageOf(dir string) Package { return In(fsutil.Above(dir, ManifestFile, os.Stat)) }

// Installed returns the package that Node finds under a name from a folder.
func Installed(from, name string) Package {
	inModules := filepath.Join("node_modules", name)
	if dir := fsutil.Above(from, inModules, os.Stat); dir != "" {
		return In(fsutil.Resolved(filepath.Join(dir, inModules)))
	}
	for _, modules := range filepath.SplitList(os.Getenv("NODE_PATH")) { //nolint:forbidigo // where programs are is the machine's matter
		if p := In(fsutil.Abs(modules, name)); p.Dir != "" {
			return p
		}
	}
	return Package{}
}

// Name is "" for one that has none.
func (p Package) Name() string { return p.Get("name").Str() }

// Version is "" for one that has none.
func (p Package) Version() string { return p.Get("version").Str() }

// IsESModule reports whether its .js files are.
func (p Package) IsESModule() bool { return p.Get("type").Str() == "module" }

// IsWorkspace reports whether it is the root of one.
func (p Package) IsWorkspace() bool {
	return p.Get("workspaces") != nil || p.Dir != "" && fsutil.Exists(filepath.Join(p.Dir, pnpmWorkspaceFile))
}

const pnpmWorkspaceFile = "pnpm-workspace.yaml"

// The lists of a manifest.
var (
	listsForUsers = []string{"dependencies", "optionalDependencies", "peerDependencies"}
	allLists      = append([]string{"devDependencies"}, listsForUsers...)
)

// Dependencies returns the range of each, by name.
func (p Package) Dependencies() map[string]string { return p.listed(allLists) }

func (p Package) listed(lists []string) map[string]string {
	ranges := map[string]string{}
	for _, list := range lists {
		for name, wanted := range p.Get(list).Members() {
			ranges[name] = wanted.Str()
		}
	}
	return ranges
}

// Dependents returns, by the name of each package that is needed at any depth below p, the names of those below p that need it.
func (p Package) Dependents() map[string][]string {
	dependents := map[string][]string{}
	seen := map[string]bool{p.Dir: true}
	var visit func(from Package, needed map[string]string)
	visit = func(from Package, needed map[string]string) {
		for name := range needed {
			if from.Dir != p.Dir {
				dependents[name] = append(dependents[name], from.Name())
			}
			if next := Installed(from.Dir, name); next.Dir != "" && !seen[next.Dir] {
				seen[next.Dir] = true
				visit(next, next.listed(listsForUsers))
			}
		}
	}
	visit(p, p.Dependencies())
	return dependents
}

// Library returns the one of the two that it depends on, and "" for both or neither.
func (p Package) Library() string {
	dependencies := p.Dependencies()
	return OnlyLibrary(func(name string) bool {
		_, depends := dependencies[name]
		return depends
	})
}

// OnlyLibrary returns the one of the two that something has, or "" for neither and for both.
func OnlyLibrary(has func(name string) bool) string {
	switch hasOriginal := has(CDKTF); {
	case hasOriginal == has(CDKTN):
		return ""
	case hasOriginal:
		return CDKTF
	}
	return CDKTN
}

// LibraryAround returns the library that is declared or installed nearest to a folder, and the folder that has it. Both are "" if none is.
func LibraryAround(dir string) (name, at string) {
	for ; ; dir = filepath.Dir(dir) {
		if name := In(dir).Library(); name != "" {
			return name, dir
		}
		// The second is where pnpm keeps what any package of a workspace needs.
		for _, home := range []string{dir, filepath.Join(dir, "node_modules", ".pnpm")} {
			if name := OnlyLibrary(func(name string) bool { return fsutil.Exists(filepath.Join(home, "node_modules", name)) }); name != "" {
				return name, home
			}
		}
		if dir == filepath.Dir(dir) {
			return "", ""
		}
	}
}

// Manager is a package manager's command.
type Manager string

// ManagerOf goes by the nearest sign of one, and else takes npm.
func ManagerOf(dir string) Manager {
	signs := [][2]string{
		{pnpmWorkspaceFile, "pnpm"}, {"pnpm-lock.yaml", "pnpm"}, {"yarn.lock", "yarn"}, {"package-lock.json", "npm"},
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		p := In(dir)
		for _, named := range []string{p.Get("packageManager").Str(), p.Get("devEngines", "packageManager", "name").Str()} {
			if name, _, _ := strings.Cut(named, "@"); name == "pnpm" || name == "yarn" {
				return Manager(name)
			}
		}
		for _, sign := range signs {
			if fsutil.Exists(filepath.Join(dir, sign[0])) {
				return Manager(sign[1])
			}
		}
	}
	return "npm"
}

// Exec is what goes before an installed program to run it. It downloads nothing.
func (m Manager) Exec() string {
	if m == "npm" {
		return "npx --no-install"
	}
	return string(m) + " exec"
}

// Uninstall is what goes before packages to remove them.
func (m Manager) Uninstall() string {
	if m == "npm" {
		return "npm uninstall"
	}
	return string(m) + " remove"
}
