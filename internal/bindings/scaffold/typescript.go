package scaffold

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/bindings/golang/goname"
	"github.com/tfsynth/tfsynth/internal/project/npm"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/release"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

// libraryRanges are for a project around which none is installed. The ceiling of constructs is cdktn's.
var libraryRanges = map[string]string{npm.CDKTF: "^0.21.0", npm.CDKTN: "^0.24.0", "constructs": "~10.7.0"}

var toolRanges = map[string]string{"typescript": "^5.4.0", "@types/node": "^20.0.0"}

// startTypeScript makes a package, or joins the one that is in the folder. tsc compiles the app, which suits CommonJS and ES modules alike.
func (p *plan) startTypeScript(report func(*diag.Diagnostic)) error {
	library, home := npm.LibraryAround(p.dir)
	library = cmp.Or(library, npm.CDKTN)
	manager := npm.ManagerOf(p.dir)
	folder, compile := "", "tsc"
	if p.hasSource() {
		folder = appFolder + "/"
		compile += " -p " + appFolder
	}
	p.created = map[string][]byte{}
	words := []string{"COMPILE", manager.Exec() + " " + compile, "FOLDER", folder, "VERSION", release.Version, npm.CDKTN, library}
	for name, content := range template(TypeScript, words...) {
		if path.Ext(name) == ".ts" || name == "tsconfig.json" {
			name = folder + name
		}
		p.created[name] = content
	}
	p.joinGitIgnore()

	own := npm.In(p.dir)
	script := "test"
	if existing := own.Get("scripts", script).Str(); existing != "" && !strings.Contains(existing, "no test specified") {
		script += ":" + appFolder
	}
	additions := [][3]string{{"scripts", script, "tfsynth get && " + compile + " && node --test " + folder + ".build/greeting.test.js"}}
	listed := own.Dependencies()
	require := func(list, name, wanted string) {
		if _, isListed := listed[name]; !isListed {
			additions = append(additions, [3]string{list, name, wanted})
		}
	}
	for _, name := range slices.Sorted(slices.Values([]string{library, "constructs"})) {
		require("dependencies", name, cmp.Or(rangeIn(home, name), libraryRanges[name]))
	}
	for _, name := range slices.Sorted(maps.Keys(toolRanges)) {
		require("devDependencies", name, toolRanges[name])
	}
	p.next = []Step{
		{string(manager) + " install", "install " + library + " and the compiler"},
		synthStep,
		{string(manager) + " run " + script, "test the stack"},
		applyStep,
	}
	if above := npm.PackageOf(filepath.Dir(p.dir)); own.Dir == "" && above.IsWorkspace() {
		report(diag.Notef(above.Dir, "is a workspace, and the project is a new package").WithFix("see that its patterns cover the folder"))
	}
	return p.addToManifest(own, additions)
}

// hasSource reports whether the folder has TypeScript of its own, which the app must keep apart from.
func (p *plan) hasSource() bool {
	return fsutil.Exists(filepath.Join(p.dir, "tsconfig.json")) || len(fsutil.Glob(p.dir, "*.ts")) > 0
}

// rangeIn asks for the copy of a package that a folder has, since constructs from two copies do not work together.
func rangeIn(dir, name string) string {
	if dir == "" {
		return ""
	}
	if installed := npm.Installed(dir, name).Version(); installed != "" {
		return installed
	}
	return npm.In(dir).Dependencies()[name]
}

// addToManifest takes each addition as an object's key, a key in that, and its text.
func (p *plan) addToManifest(own npm.Package, additions [][3]string) (err error) {
	name := cmp.Or(strings.Trim(strings.ReplaceAll(goname.Package(filepath.Base(p.dir)), "_", "-"), "-"), appFolder)
	text := []byte("{\n  \"name\": " + textfile.Quote(name) + ",\n  \"private\": true\n}\n")
	files := p.created
	if own.Dir != "" {
		files = p.changed
		if text, err = textfile.Read(filepath.Join(p.dir, npm.ManifestFile), npm.ManifestFile, textfile.MaxSettings); err != nil {
			return err
		}
	}
	for _, a := range additions {
		if text, err = textfile.SetText(npm.ManifestFile, text, a[2], a[0], a[1]); err != nil {
			return err
		}
	}
	files[npm.ManifestFile] = text
	return nil
}
