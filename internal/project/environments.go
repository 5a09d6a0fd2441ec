package project

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/sys/environ"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// EnvironmentVariable names the environment of a run, for tfsynth and then for the app.
const EnvironmentVariable = "TFSYNTH_ENV"

// WorkspaceVariable is the engine's.
const WorkspaceVariable = "TF_WORKSPACE"

// EnvironmentKeys are the keys of an entry of "environments".
var EnvironmentKeys = []string{"context", "env", "vars", "varFiles", "backendConfig", "workspace", "output"}

// Environment is one of several deployments of the app. The zero value is the only one of a project that declares none.
type Environment struct {
	Name, Where string
	// Context is for the app, and Env for the app and the engine.
	Context *jsondoc.Node
	Env     environ.Vars
	// Vars outranks VarFiles. Paths start in the project's folder.
	Vars                    *jsondoc.Node
	VarFiles, BackendConfig []string
	Workspace, Output       string
}

// Over returns the variables of a run in the environment. Its own outrank those that the run has inherited.
func (e Environment) Over(inherited environ.Vars) environ.Vars {
	if e.Name == "" {
		return inherited
	}
	vars := inherited.With(EnvironmentVariable, e.Name)
	if data := inherited.Get("TF_DATA_DIR"); filepath.IsAbs(data) {
		vars = vars.With("TF_DATA_DIR", filepath.Join(data, e.Name)) // it holds a stack's backend, which each has its own of
	}
	for name, value := range e.Env.All() {
		vars = vars.With(name, value)
	}
	if e.Workspace != "" {
		vars = vars.With(WorkspaceVariable, e.Workspace)
	}
	return vars
}

// OutputBeside returns the folder next to an output folder that an environment has by default.
// It is just as deep, so paths from a stack's folder lead where they would without environments.
func (e Environment) OutputBeside(output string) string {
	if e.Name == "" {
		return output
	}
	return output + "." + e.Name
}

// OutputOf returns an environment's output folder.
func (p *Project) OutputOf(e Environment) string {
	if e.Output != "" {
		return p.Path(e.Output)
	}
	return e.OutputBeside(p.Path(p.Output))
}

// EnvironmentNames are in the order of the project file.
func (p *Project) EnvironmentNames() (names []string) {
	for _, e := range p.Environments {
		names = append(names, e.Name)
	}
	return names
}

// EnvironmentNamed takes a name that the user has given at some place.
func (p *Project) EnvironmentNamed(name, where string) (Environment, error) {
	names := p.EnvironmentNames()
	if i := slices.Index(names, name); i >= 0 {
		return p.Environments[i], nil
	}
	unknown := diag.Errorf(where, "this project has no environment %q", name)
	if len(names) == 0 {
		return Environment{}, unknown.WithFix(`declare it under "environments" in %s`, FileName)
	}
	return Environment{}, unknown.WithFix("%s", diag.Choices(name, names))
}

var (
	environmentName = regexp.MustCompile(`^[A-Za-z0-9][\w-]{0,63}$`)
	// The engines take a workspace's name only if it can stand in a URL as it is.
	workspaceName = regexp.MustCompile(`^[\w~$&+:=@-][\w~$&+:=@.-]*$`)
)

func (r *reader) environments(n *jsondoc.Node) (all []Environment) {
	for name, entry := range n.Members() {
		if isComment(name) {
			continue
		}
		e := r.environment(strings.TrimSpace(name), entry)
		isNamesake := func(other Environment) bool { return strings.EqualFold(other.Name, e.Name) }
		switch {
		case !environmentName.MatchString(e.Name) || protocol.BadStackName(e.Name) != "":
			r.report(diag.Errorf(e.Where, "%.80q cannot be an environment's name, which is also in those of its folders", name).
				WithFix("use up to 64 letters, digits, dashes and underscores"))
		case slices.ContainsFunc(all, isNamesake):
			r.report(diag.Errorf(e.Where, "two environments are named %s, apart from case", e.Name).WithFix("rename one"))
		default:
			all = append(all, e)
		}
	}
	return all
}

func (r *reader) environment(name string, entry *jsondoc.Node) Environment {
	key := "environments." + name
	n := r.expect(key, entry, jsondoc.Object)
	r.knownKeys(key, n, EnvironmentKeys...)
	e := Environment{
		Name:          name,
		Where:         r.at(entry),
		Context:       r.expect(key+".context", n.Get("context"), jsondoc.Object),
		Env:           r.processVariables(key+".env", n.Get("env")),
		Vars:          r.expect(key+".vars", n.Get("vars"), jsondoc.Object),
		VarFiles:      r.texts(key+".varFiles", n.Get("varFiles")),
		BackendConfig: r.texts(key+".backendConfig", n.Get("backendConfig")),
		Workspace:     r.text(key+".workspace", n.Get("workspace")),
		Output:        r.text(key+".output", n.Get("output")),
	}
	if e.Vars != nil {
		e.Vars.Fields = slices.DeleteFunc(e.Vars.Fields, func(f jsondoc.Field) bool { return isComment(f.Key) })
	}
	byVariable := e.Env.Get(WorkspaceVariable)
	e.Workspace = cmp.Or(e.Workspace, byVariable)
	if byVariable != "" && byVariable != e.Workspace {
		r.report(diag.Errorf(e.Where, `%s has one "workspace", and another in %s`, key, WorkspaceVariable).WithFix("keep the first"))
	}
	if e.Workspace != "" && !workspaceName.MatchString(e.Workspace) {
		r.report(diag.Errorf(e.Where, "%s: %.80q cannot be a workspace's name", key, e.Workspace).
			WithFix("use letters, digits, dashes and underscores"))
	}
	return e
}

func (r *reader) processVariables(key string, n *jsondoc.Node) (vars environ.Vars) {
	for name, value := range r.expect(key, n, jsondoc.Object).Members() {
		switch {
		case isComment(name):
		case name == "" || strings.ContainsAny(name, "=\x00") || strings.Contains(value.Text, "\x00"):
			r.fail(value, "%s has a name or a value that no environment variable can have", key)
		case value.Kind == jsondoc.Null || value.Kind >= jsondoc.Array:
			r.fail(value, "%s.%s must be a string, not %s", key, name, value.Kind)
		default:
			vars = vars.With(name, value.Text)
		}
	}
	return vars
}

func (r *reader) texts(key string, n *jsondoc.Node) (texts []string) {
	for _, item := range r.expect(key, n, jsondoc.Array).List() {
		text := r.text("an entry of "+key, item)
		if text == "" && (item.Is(jsondoc.String) || item.Is(jsondoc.Null)) {
			r.fail(item, "an entry of %s is empty", key)
		}
		texts = append(texts, text)
	}
	return texts
}

// checkOutputs refuses environments that would share their records, or have one's folder inside the other's.
func (p *Project) checkOutputs(r *reader) {
	for i, e := range p.Environments {
		output := p.OutputOf(e)
		holdsProject := fsutil.Contains(p.Path(cmp.Or(e.Output, p.Output)), p.Dir)
		if holdsProject || fsutil.Contains(p.Path(protocol.StatesFolder), output) {
			r.report(diag.Errorf(e.Where, "environment %s needs an output folder apart from the project's own files", e.Name).
				WithFix(`give it an "output" such as %q`, e.OutputBeside(DefaultOutput)))
		}
		for _, other := range p.Environments[:i] {
			if fsutil.Contains(output, p.OutputOf(other)) || fsutil.Contains(p.OutputOf(other), output) {
				r.report(diag.Errorf(e.Where, "the output folders of environments %s and %s overlap", other.Name, e.Name).
					WithFix(`give each its own "output", or leave that key out`))
			}
		}
	}
}
