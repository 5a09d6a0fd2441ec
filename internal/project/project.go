// Package project reads the files in which users configure tfsynth: cdktf.json and the override file.
package project

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

// FileName is the project file's name.
const FileName = "cdktf.json"

// Keys are the top-level keys that tfsynth reads.
var Keys = []string{
	"language", "languageOptions", "app", "stacks", "output", "codeMakerOutput", "context", TargetVersionsKey,
	ProvidersKey, ModulesKey, "pinning", "include", "environments", "localModules", VersionKey,
}

// TargetVersionsKey is cdktn's, in the project file and in the app's context.
const TargetVersionsKey = "targetVersions"

// foreignKeys belong to CDKTF and editors, and are not near misses of ours.
var foreignKeys = []string{"projectId", "sendCrashReports", "packageManager", "$schema"}

// DefaultOutput is the output folder of a project that names none.
const DefaultOutput = "cdktf.out"

// Project is a loaded project file.
type Project struct {
	Dir    string // absolute, with links resolved, as apps see it
	App    string
	Stacks []PlainStack
	Output string
	// Language is CDKTF's key, in lower case. BindingsDir is empty for the language's default.
	Language, BindingsDir string
	// ImportExtension ends the relative imports in TypeScript bindings. It is nil unless the file says.
	ImportExtension *string
	// Context and TargetVersions are for the app.
	Context, TargetVersions *jsondoc.Node
	Providers               []Provider
	Modules                 []Module
	Pinning                 Pinning
	Includes                []Include
	LocalModules            LocalModules
	Environments            []Environment
	Warnings                []*diag.Diagnostic

	text []byte // of the file
}

// LocalModules says how a stack gets at the project's modules.
type LocalModules string

// The ways. Any other value copies a module into a folder that is named after its content.
const (
	ReferenceModules LocalModules = "reference" // it stays where it is
	MirrorModules    LocalModules = "mirror"    // the copy has the path that the module has in the project
)

// PlainStack is a stack given as a Terraform JSON file.
type PlainStack struct{ Name, Path, Where string }

// Include is a path or a glob whose files go into the folders of the stacks that match a pattern.
type Include struct{ Stacks, StacksWhere, Path, Where string }

// Find returns the nearest folder at or above start that holds a project file.
func Find(start string) (string, error) {
	start, err := filepath.Abs(cmp.Or(start, "."))
	if err != nil {
		return "", err
	}
	if !fsutil.IsDir(start) {
		return "", diag.Errorf(start, "is not a folder").WithFix("give -C the folder that holds %s", FileName)
	}
	dir := fsutil.Above(start, FileName, os.Lstat)
	if dir == "" {
		return "", diag.Errorf("", "no %s in %s or any folder above it", FileName, start).
			WithFix("run `tfsynth init` to start a project, or name its folder with -C")
	}
	return filetree.Resolve(dir)
}

// Load reads the project file in dir, and reports all its problems at once.
func Load(dir string) (*Project, error) {
	data, err := textfile.Read(filepath.Join(dir, FileName), FileName, textfile.MaxSettings)
	if err != nil {
		return nil, err
	}
	return Parse(dir, data)
}

// Parse is Load for content that is already read.
func Parse(dir string, data []byte) (*Project, error) {
	root, err := textfile.ParseObject(FileName, data)
	if err != nil {
		return nil, err
	}
	p := &Project{Dir: dir, text: data}
	r := &reader{file: FileName}
	// First and alone, since the rest may be written for that other version.
	r.checkVersion(root.Get(VersionKey))
	if len(r.errs) > 0 {
		return nil, errors.Join(r.errs...)
	}
	for key, value := range root.Members() {
		if value.Kind != jsondoc.Null {
			p.read(r, key, value)
		}
	}
	p.Output = cmp.Or(p.Output, DefaultOutput)
	p.checkOutputs(r)
	return p, errors.Join(r.errs...)
}

func (p *Project) read(r *reader, key string, value *jsondoc.Node) {
	switch key {
	case VersionKey:
	case "language":
		p.Language = strings.ToLower(strings.TrimSpace(value.Str()))
	case "app":
		p.App = r.text(key, value)
	case "output":
		p.Output = r.text(key, value)
	case "codeMakerOutput":
		p.BindingsDir = r.text(key, value)
	case "context":
		p.Context = r.expect(key, value, jsondoc.Object)
	case TargetVersionsKey:
		p.TargetVersions = r.expect(key, value, jsondoc.Object)
	case "languageOptions":
		if extension := r.expect(key, value, jsondoc.Object).Get("importExtension"); extension != nil && !extension.Is(jsondoc.Null) {
			p.ImportExtension = new(r.text("languageOptions.importExtension", extension))
		}
	case "validateInstalledBinary":
		if value.Text == "true" {
			p.Warnings = append(p.Warnings, diag.Warningf(r.at(value), "tfsynth does not check the engine against targetVersions").
				WithFix("give the stacks a required_version, which the engine checks itself, and remove this key"))
		}
	case "stacks":
		for name, path := range r.expect(key, value, jsondoc.Object).Members() {
			if !isComment(name) {
				p.Stacks = append(p.Stacks, PlainStack{Name: name, Path: r.text("stacks."+name, path), Where: r.at(path)})
			}
		}
	case ProvidersKey:
		p.Providers = r.providers(r.expect(key, value, jsondoc.Array))
	case ModulesKey:
		p.Modules = r.modules(r.expect(key, value, jsondoc.Array))
	case "pinning":
		p.Pinning = r.pinning(r.expect(key, value, jsondoc.Object))
	case "include":
		p.Includes = r.includes(r.expect(key, value, jsondoc.Object))
	case "environments":
		p.Environments = r.environments(r.expect(key, value, jsondoc.Object))
	case "localModules":
		p.LocalModules = LocalModules(strings.ToLower(r.text(key, value)))
		if value.Is(jsondoc.String) && !slices.Contains([]LocalModules{"copy", ReferenceModules, MirrorModules}, p.LocalModules) {
			r.fail(value, "unknown value %q for localModules: choose copy, reference or mirror", value.Text)
		}
	default:
		nearest, edits := diag.Nearest(strings.TrimSpace(key), Keys)
		if edits <= min(2, len(nearest)/3) && !slices.Contains(foreignKeys, key) {
			p.Warnings = append(p.Warnings, diag.Warningf(r.at(value), "unknown key %q is ignored", key).
				WithFix("did you mean %q?", nearest))
		}
	}
}

func (r *reader) includes(n *jsondoc.Node) (includes []Include) {
	for stacks, paths := range n.Members() {
		if isComment(stacks) {
			continue
		}
		for _, item := range r.expect("include."+stacks, paths, jsondoc.Array).List() {
			path := r.text("a path to include", item)
			if path == "" && (item.Is(jsondoc.String) || item.Is(jsondoc.Null)) {
				r.fail(item, "a path to include is empty")
			}
			includes = append(includes, Include{Stacks: strings.TrimSpace(stacks), StacksWhere: r.at(paths), Path: path, Where: r.at(item)})
		}
	}
	return includes
}

// HasOnlyBindings reports whether the project describes no stack, and so can only make bindings for others to import.
func (p *Project) HasOnlyBindings() bool {
	return p.App == "" && len(p.Stacks) == 0 && len(p.Providers)+len(p.Modules) > 0
}

// Path resolves a path in the project file.
func (p *Project) Path(path string) string { return fsutil.Abs(p.Dir, path) }

// Label is how messages call a path.
func (p *Project) Label(path string) string { return fsutil.Show(p.Dir, path) }

// reader collects the problems of one file.
type reader struct {
	file string
	errs []error
}

func (r *reader) at(n *jsondoc.Node) string { return diag.At(r.file, int(n.Line)) }

func (r *reader) report(err error) { r.errs = append(r.errs, err) }

func (r *reader) fail(n *jsondoc.Node, format string, args ...any) {
	r.report(diag.Errorf(r.at(n), format, args...))
}

// expect returns n if it has the right kind, and otherwise nil, which reads as empty.
func (r *reader) expect(key string, n *jsondoc.Node, kind jsondoc.Kind) *jsondoc.Node {
	if n == nil || n.Kind == kind {
		return n
	}
	if n.Kind != jsondoc.Null {
		r.fail(n, "%s must be %s, not %s", key, kind, n.Kind)
	}
	return nil
}

func (r *reader) text(key string, n *jsondoc.Node) string {
	return strings.TrimSpace(r.expect(key, n, jsondoc.String).Str())
}

func isComment(key string) bool { return strings.HasPrefix(key, "//") }

// The values of Language for which tfsynth writes the bindings itself.
const (
	Go         = "go"
	TypeScript = "typescript"
	JavaScript = "javascript"
	Python     = "python"
)
