package scaffold

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/bindings/golang/goname"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/npm"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/release"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

// libraryRanges are for a project around which none is installed. The ceiling of constructs is cdktn's.
var libraryRanges = map[string]string{npm.CDKTF: "^0.21.0", npm.CDKTN: "^0.24.0", "constructs": "~10.7.0"}

// startTypeScript makes a package, or joins the one that is in the folder. tsc compiles the app, which suits CommonJS and ES modules alike.
func (p *plan) startTypeScript(report func(*diag.Diagnostic)) error {
	own := npm.In(p.dir)
	library, home := npm.LibraryAround(p.dir)
	library = cmp.Or(library, npm.CDKTN)
	manager := npm.ManagerOf(p.dir)
	folder, compile := "", "tsc"
	if p.hasSource() {
		folder = appFolder + "/"
		compile += " -p " + appFolder
	}
	script, test := "test", "greeting.test"
	if existing := own.Get("scripts", script).Str(); existing != "" && !strings.Contains(existing, "no test specified") {
		script += ":" + appFolder
		test = "greeting.check" // which the package's own runner passes over
	}

	p.created = map[string][]byte{}
	words := []string{"COMPILE", manager.Exec() + " " + compile, "FOLDER", folder, "VERSION", release.Version, npm.CDKTN, library}
	for name, content := range template(project.TypeScript, words...) {
		if path.Ext(name) == ".ts" || name == npm.CompilerFile {
			name = folder + strings.Replace(name, "greeting.test", test, 1)
		}
		p.created[name] = content
	}
	p.joinGitIgnore()
	p.next = []Step{
		{string(manager) + " install", "install " + library + " and the compiler"},
		synthStep,
		{string(manager) + " run " + script, "test the stack"},
		applyStep,
	}
	if above := npm.PackageOf(filepath.Dir(p.dir)); own.Dir == "" && above.IsWorkspace() {
		report(diag.Notef(above.Dir, "is a workspace, and installs the new package only if one of its patterns covers the folder"))
	}
	if err := p.keepFromCompiler(); err != nil {
		return err
	}
	ranges := map[string]string{
		library:       cmp.Or(rangeIn(home, library), libraryRanges[library]),
		"constructs":  cmp.Or(rangeIn(home, "constructs"), libraryRanges["constructs"]),
		"typescript":  "^5.4.0",
		"@types/node": "^20.0.0",
	}
	return p.addToManifest(own, script, "tfsynth get && "+compile+" && node --test "+folder+".build/"+test+".js", ranges)
}

// hasSource reports whether the folder has TypeScript of its own, which the app must keep apart from.
func (p *plan) hasSource() bool {
	return fsutil.Exists(filepath.Join(p.dir, npm.CompilerFile)) || len(fsutil.Glob(p.dir, "*.ts")) > 0
}

// keepFromCompiler has the folder's own build leave the app out.
func (p *plan) keepFromCompiler() error {
	settings := npm.CompilerSettingsIn(p.dir)
	if !settings.Covers(appFolder + "/main.ts") {
		return nil
	}
	original, err := os.ReadFile(filepath.Join(p.dir, npm.CompilerFile))
	if err != nil {
		return err
	}
	p.changed[npm.CompilerFile], err = textfile.EditJSON(npm.CompilerFile, original, func(text []byte, root *hujson.Value) []byte {
		own := root.Find("/exclude")
		if own != nil && settings.Get("exclude").Is(jsondoc.Array) {
			return textfile.Append(text, own, textfile.Quote(appFolder))
		}
		// A list replaces the inherited one, or the one that tsc has by itself.
		kept := settings.Get("exclude").Strings()
		if settings.Get("exclude") == nil {
			kept = []string{"node_modules", settings.Get("compilerOptions", "outDir").Str()}
		}
		excluded := textfile.Quote(appFolder)
		for _, pattern := range kept {
			if pattern != "" {
				excluded += ", " + textfile.Quote(pattern)
			}
		}
		return textfile.Append(text, root, `"exclude": [`+excluded+`]`)
	})
	return err
}

// rangeIn asks for the copy of a package that a folder has, since constructs from two copies do not work together.
func rangeIn(dir, name string) string {
	if dir == "" {
		return ""
	}
	return cmp.Or(npm.Installed(dir, name).Version(), npm.In(dir).Dependencies()[name])
}

// addToManifest adds a script, and the packages that are not listed yet. Whoever depends on this package needs none of those.
func (p *plan) addToManifest(own npm.Package, script, command string, ranges map[string]string) (err error) {
	name := cmp.Or(strings.Trim(strings.ReplaceAll(goname.Package(filepath.Base(p.dir)), "_", "-"), "-"), appFolder)
	text := []byte("{\n  \"name\": " + textfile.Quote(name) + ",\n  \"private\": true\n}\n")
	files := p.created
	if own.Dir != "" {
		files = p.changed
		if text, err = textfile.Read(filepath.Join(p.dir, npm.ManifestFile), npm.ManifestFile, textfile.MaxSettings); err != nil {
			return err
		}
	}
	if text, err = textfile.SetText(npm.ManifestFile, text, command, "scripts", script); err != nil {
		return err
	}
	for listed := range own.Dependencies() {
		delete(ranges, listed)
	}
	for _, name := range slices.Sorted(maps.Keys(ranges)) {
		if text, err = textfile.SetText(npm.ManifestFile, text, ranges[name], "devDependencies", name); err != nil {
			return err
		}
	}
	files[npm.ManifestFile] = text
	return nil
}
