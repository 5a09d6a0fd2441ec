package export

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/pipeline/render"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// The engine run by hand knows nothing of environments. So an export carries what its environment would have given a run.

const (
	// valuesFile comes after every link in the order in which the engine reads variable files.
	valuesFile    = linkPrefix + "6_vars.auto.tfvars.json"
	workspaceFile = "workspace.tf"
)

func environmentLinkName(file string, index int) string {
	name := fmt.Sprintf("%s5_%03d.auto.tfvars", linkPrefix, index+1)
	if strings.HasSuffix(file, ".json") {
		name += ".json"
	}
	return name
}

// addEnvironment adds the values that a root declares, which the project file holds in the open anyway, and a check of the workspace.
// An export may go further than that file, so a sensitive value stays out.
func (t Target) addEnvironment(s Stack, texts map[string][]byte) error {
	values := jsondoc.NewObject()
	defaults := s.defaults()
	for name, value := range t.environment.Vars.Members() {
		byDefault, isDeclared := defaults[name]
		switch {
		case isDeclared && !s.isSensitive(name):
			values.Add(name, value)
		case byDefault != nil:
			const message = "variable %s is sensitive, so the export would leave its value out, and the engine would take the default"
			return diag.Errorf(diag.At(project.FileName, int(value.Line)), message, name).WithFix(`move it into one of the "varFiles"`)
		}
	}
	if len(values.Fields) > 0 {
		texts[valuesFile] = values.Canonical()
	}
	if workspace := t.environment.Workspace; workspace != "" && workspace != state.DefaultWorkspace {
		texts[workspaceFile] = fmt.Appendf([]byte(header), workspaceCheck, workspace)
	}
	return nil
}

func (s Stack) isSensitive(variable string) bool {
	theirs := s.User.Variables[variable]
	isMarked := func(mark string) bool {
		value := s.Doc.Get(grammar.Variable, variable, mark)
		return value != nil && grammar.IsTrue(value.Text)
	}
	return isMarked("sensitive") || isMarked("ephemeral") || theirs != nil && theirs.Sensitive
}

// workspaceCheck leaves nothing in a state, since the output is null, and passes validate, to which a variable is unknown.
// A workspace's name needs no escaping.
const workspaceCheck = `# In another workspace the engine would make everything a second time.
variable "tfsynth_workspace" {
  description = "The only workspace that this export may run in."
  type        = string
  default     = "%s"
}

output "tfsynth_workspace" {
  value = null

  precondition {
    condition     = terraform.workspace == var.tfsynth_workspace
    error_message = "This export is for the workspace %[1]s. Select that, or set TF_WORKSPACE."
  }
}
`

// WithBackendConfig gives the stacks the environment's backend settings, in their backends and in their reads of each other.
// One that may be a secret is left for init to ask for, and so is the block's own value of it, which is another environment's.
func (t Target) WithBackendConfig(stacks []render.Rendered, tofu bool, report func(*diag.Diagnostic)) ([]render.Rendered, error) {
	partial, err := state.ReadDeclared(t.project.Dir, t.environment.BackendConfig, t.environment.Where, tofu)
	if err != nil || len(t.environment.BackendConfig) == 0 {
		return stacks, err
	}
	completed := slices.Clone(stacks)
	var errs []error
	for i, s := range stacks {
		completed[i].Stack = s.Editable(grammar.Terraform, grammar.Data)
		if !s.IsModule() {
			errs = append(errs, diag.Locate("stack "+s.Name, t.complete(&completed[i], partial, report)))
		}
	}
	return completed, errors.Join(errs...)
}

func (t Target) complete(s *render.Rendered, partial state.Partial, report func(*diag.Diagnostic)) error {
	backends := stack.Backends(s.Doc)
	for name, read := range s.Doc.Get(grammar.Data, grammar.RemoteState).Members() {
		if strings.HasPrefix(name, protocol.RemoteStatePrefix) {
			backends = append(backends, state.Backend{Type: read.Get("backend").Str(), Config: read.Ensure("config")})
		}
	}
	var withheld []string
	for _, b := range backends {
		settings, err := partial.For(b.Type)
		if err != nil {
			return err
		}
		withheld = append(withheld, b.TakePublic(settings)...)
	}
	for _, theirs := range s.Set.Beside.Backends {
		settings, err := partial.For(theirs.Type)
		if err != nil {
			return err
		}
		if theirs.Type == state.Local {
			continue // an override file corrects it
		}
		if slices.ContainsFunc(settings.Keys(), func(key string) bool { return theirs.Config.Get(key) != nil }) {
			const message = "a copy of this backend would not have the settings of environment %s"
			return diag.Errorf(theirs.Origin.Where, message, t.environment.Name).
				WithFix("leave those out of it, so that init has to be given them")
		}
		withheld = append(withheld, settings.Keys()...)
	}
	if len(withheld) > 0 && s.Selected {
		const message = "the export leaves these backend settings to init: %s"
		report(diag.Notef("stack "+s.Name, message, strings.Join(sorted.Set(withheld), ", ")))
	}
	local, err := partial.For(state.Local)
	if s.Place.Type == state.Local {
		s.Place = s.Place.WithLocal(local, t.project.Dir)
	}
	return err
}
