// Package variables gathers the values of root variables, and gives each stack those that it declares.
package variables

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/sys/environ"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/glob"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
)

const (
	envPrefix = "TF_VAR_"
	flagLabel = "--var"
)

// Set is what the user assigned, from the weakest source to the strongest.
type Set []source

type source struct {
	label  string
	values *jsondoc.Node
	// raw values are text from the command line, whose meaning depends on the variable's type.
	raw  bool
	rank rank
}

// rank is the order in which sources outrank each other.
type rank int

const (
	inSavedPlan rank = iota - 1
	inherited        // TF_VAR_*, which the engine reads by itself
	inFolder
	inProject
	inEnvironment
	inArguments
	named
)

// with adds sources, each as the strongest of a rank.
func (s Set) with(r rank, added ...source) Set {
	s = slices.Clone(s)
	for _, from := range added {
		from.rank = r
		s = append(s, from)
	}
	slices.SortStableFunc(s, func(a, b source) int { return cmp.Compare(a.rank, b.rank) })
	return s
}

func (s Set) withoutInherited() Set {
	return slices.DeleteFunc(slices.Clone(s), func(from source) bool { return from.rank == inherited })
}

// Declared is the variables of one stack.
type Declared = map[string]*summary.Variable

// Load reads TF_VAR_*, the project folder's variable files, then files, whose paths start in start, and then the NAME=VALUE assignments.
func Load(projectDir, start string, files, assignments []string, env environ.Vars) (Set, error) {
	automatic, err := read(Automatic(projectDir)...)
	s := Set{environment(env)}.with(inProject, automatic...)
	errs := []error{err}
	for _, file := range files {
		values, err := read(config.File{Path: fsutil.Abs(start, file), Name: file})
		s = s.with(named, values...)
		errs = append(errs, err)
	}
	flags := jsondoc.NewObject()
	for i, assignment := range assignments {
		name, value, ok := strings.Cut(assignment, "=")
		if !ok {
			errs = append(errs, diag.Errorf(flagLabel, "a value is not of the form NAME=VALUE"))
		}
		flags.Set(name, &jsondoc.Node{Kind: jsondoc.String, Text: value, Line: int32(i + 1)})
	}
	return s.with(named, source{label: flagLabel, values: flags, raw: true}), errors.Join(errs...)
}

// In returns the set for an environment: with its TF_VAR_*, its files, and then its values.
func (s Set) In(e project.Environment, projectDir string, env environ.Vars) (Set, error) {
	s = s.withoutInherited().with(inherited, environment(env))
	var errs []error
	for _, file := range FilesOf(e, projectDir) {
		values, err := read(file)
		if !fsutil.Exists(file.Path) {
			err = diag.Errorf(e.Where, "the variable file %s of environment %s does not exist", file.Name, e.Name).
				WithFix("give a path relative to %s", project.FileName)
		}
		s = s.with(inEnvironment, values...)
		errs = append(errs, err)
	}
	if e.Vars != nil {
		s = s.with(inEnvironment, source{label: project.FileName, values: e.Vars})
	}
	return s, errors.Join(errs...)
}

// Over adds, as the weakest, the values that a saved plan was made with. They may be nil.
func (s Set) Over(planned *jsondoc.Node) Set {
	if planned == nil {
		return s
	}
	return s.with(inSavedPlan, source{label: "the saved plan", values: planned})
}

// FilesOf lists an environment's variable files.
func FilesOf(e project.Environment, projectDir string) (files []config.File) {
	for _, name := range e.VarFiles {
		files = append(files, config.File{Path: fsutil.Abs(projectDir, name), Name: name})
	}
	return files
}

// Automatic lists the files in dir that need no flag, in CDKTF's order.
func Automatic(dir string) []config.File {
	entries, _ := os.ReadDir(dir)
	var files []config.File
	for _, pattern := range []string{"terraform.tfvars", "terraform.tfvars.json", "*.auto.tfvars", "*.auto.tfvars.json"} {
		for _, entry := range entries {
			editorsLock := strings.HasPrefix(entry.Name(), ".#")
			if glob.Match(pattern, entry.Name()) && !entry.IsDir() && !editorsLock {
				files = append(files, config.File{Path: filepath.Join(dir, entry.Name()), Name: entry.Name()})
			}
		}
	}
	return files
}

func read(files ...config.File) (Set, error) {
	var s Set
	var errs []error
	for _, file := range files {
		values, err := summary.ReadSettings(file, true)
		s = append(s, source{label: file.Name, values: cmp.Or(values, jsondoc.NewObject())})
		errs = append(errs, err)
	}
	return s, errors.Join(errs...)
}

// WithArguments adds -var=NAME=VALUE and -var-file=FILE arguments that the engine gets from the environment, in a stack's folder.
// As with the engine, they outrank the files that need no flag.
func (s Set) WithArguments(folder string, arguments []string) (Set, error) {
	var added Set
	var errs []error
	for _, argument := range arguments {
		if file, ok := strings.CutPrefix(argument, "-var-file="); ok {
			values, err := read(config.File{Path: fsutil.Abs(folder, file), Name: file})
			if !fsutil.Exists(fsutil.Abs(folder, file)) {
				err = diag.Errorf(file, "does not exist").
					WithFix("in TF_CLI_ARGS a path starts in the stack's folder, so give an absolute one")
			}
			added = append(added, values...)
			errs = append(errs, err)
		} else if name, value, ok := strings.Cut(strings.TrimPrefix(argument, "-var="), "="); ok {
			added = append(added, source{label: flagLabel, values: jsondoc.NewObject().Add(name, jsondoc.NewString(value)), raw: true})
		}
	}
	return s.with(inArguments, added...), errors.Join(errs...)
}

// InFolder adds the variable files of a stack's own folder, which the engine reads by itself, and reports on.
func (s Set) InFolder(folder string) Set {
	files := Automatic(folder)
	// Unlike CDKTF, the engines sort both kinds of automatic file together.
	if i := slices.IndexFunc(files, func(f config.File) bool { return strings.Contains(f.Name, ".auto.") }); i >= 0 {
		slices.SortFunc(files[i:], func(a, b config.File) int { return strings.Compare(a.Name, b.Name) })
	}
	own, _ := read(files...)
	return s.with(inFolder, own...)
}

// Check refuses a --var that no chosen stack declares, and warns of a name in a file that no stack at all declares.
func (s Set) Check(chosen, all []string, warn func(*diag.Diagnostic)) error {
	var errs []error
	for _, from := range s.withoutInherited() {
		for _, name := range slices.Sorted(slices.Values(from.values.Keys())) {
			switch {
			case from.raw && !slices.Contains(chosen, name):
				errs = append(errs, diag.Errorf(from.label, "no chosen stack has a variable %q", name).
					WithFix("%s", diag.Choices(name, chosen)))
			case !slices.Contains(all, name):
				warn(diag.Warningf(diag.At(from.label, int(from.values.Get(name).Line)), "no stack has a variable %q", name).
					WithFix("%s", diag.Choices(name, all)))
			}
		}
	}
	return errors.Join(errs...)
}

// pick returns each source with only the values that a stack declares and no stronger source has, parsed.
func (s Set) pick(declared Declared) (Set, error) {
	var picked Set
	var errs []error
	taken := map[string]bool{}
	for _, from := range slices.Backward(s) {
		values := jsondoc.NewObject()
		for name, value := range from.values.Members() {
			if declared[name] == nil || taken[name] {
				continue
			}
			taken[name] = true
			if from.raw && !takesText(declared[name]) {
				value = parse(value)
			}
			switch {
			case value == nil:
				const message = "the value of %s is not a constant such as [\"a\"] or {a = 1}, which its type needs"
				errs = append(errs, diag.Errorf(from.label, message, name))
			case isLongNumber(declared[name], value):
				errs = append(errs, diag.Errorf(from.label, "the value of %s: %v", name, expr.ErrLongNumber))
			default:
				values.Add(name, value)
			}
		}
		if len(values.Fields) > 0 {
			picked = append(picked, source{label: from.label, values: values})
		}
	}
	return picked, errors.Join(errs...)
}

// isLongNumber is for text that the engine would convert.
func isLongNumber(v *summary.Variable, value *jsondoc.Node) bool {
	if v.Type == nil || hcl.ExprAsKeyword(v.Type) != "number" {
		return false
	}
	_, err := expr.ParseNumber(value.Str())
	return errors.Is(err, expr.ErrLongNumber)
}

// takesText reports whether the engines read a flag's or the environment's value for v as it stands, and not as HCL.
func takesText(v *summary.Variable) bool {
	t, _ := expr.Type(v.Type)
	return v.Type == nil || t.IsPrimitiveType()
}

// parse returns nil for text that is no constant.
func parse(raw *jsondoc.Node) *jsondoc.Node {
	value := expr.Constant(raw.Text)
	if value != nil {
		value.Line = raw.Line
	}
	return value
}

// environment is TF_VAR_* as a source.
func environment(env environ.Vars) source {
	values := jsondoc.NewObject()
	for variable, value := range env.All() {
		if name, ok := strings.CutPrefix(variable, envPrefix); ok {
			values.Set(name, jsondoc.NewString(value))
		}
	}
	return source{label: envPrefix + "*", values: values, raw: true}
}

// merged is one object of the values of a picked set.
func (s Set) merged() *jsondoc.Node {
	values := jsondoc.NewObject()
	for _, from := range s {
		values.Fields = append(values.Fields, from.values.Fields...)
	}
	return values
}

// WithEnvironment returns a stack's values as one object, TF_VAR_* included, for a run that has no other way to get them.
func (s Set) WithEnvironment(declared Declared) (*jsondoc.Node, error) {
	picked, err := s.pick(declared)
	return picked.merged(), err
}

// Digest changes with any value.
func (s Set) Digest() string {
	return fsutil.Key(string(s.merged().Compact()))
}

// Given is a stack's values in each form in which an engine command may take them.
type Given struct {
	Files []secret.File
	// Env is for the commands that have no -var-file.
	Env map[string]string
	// All is one object of them.
	All *jsondoc.Node
}

// Give writes the values that a stack declares into private files in dir.
func (s Set) Give(declared Declared, dir string) (Given, error) {
	picked, err := s.withoutInherited().pick(declared)
	if err != nil {
		return Given{}, err
	}
	g := Given{All: picked.merged(), Env: map[string]string{}}
	for _, from := range picked {
		file, err := secret.WriteFile(dir, from.label, from.values, func(name string) bool {
			return declared[name].Sensitive || from.label == flagLabel || secret.Named(name)
		})
		if err != nil {
			return Given{}, err
		}
		g.Files = append(g.Files, file)
	}
	const longest = 100 << 10 // a system refuses to start a program with a variable not much longer
	for name, value := range g.All.Members() {
		text := value.Text
		if !takesText(declared[name]) || value.Kind >= jsondoc.Array {
			text = grammar.Escape(string(value.Compact()))
		}
		if len(text) < longest && !strings.Contains(text, "\x00") && value.Kind != jsondoc.Null {
			g.Env[envPrefix+name] = text
		}
	}
	return g, nil
}
