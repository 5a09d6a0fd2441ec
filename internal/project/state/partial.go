package state

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
)

// Partial is backend settings that are given apart from the backend block.
type Partial struct {
	settings *jsondoc.Node
	dir      string
}

// ReadPartial reads KEY=VALUE pairs and files, of which later ones win. Paths, a local backend's too, start in dir.
// Templates says that the engine reads templates in backend settings, which a pair's value never is.
func ReadPartial(dir string, entries []string, templates bool) (Partial, error) {
	all := jsondoc.NewObject()
	var errs []error
	for _, entry := range entries {
		key, value, isPair := strings.Cut(entry, "=")
		if isPair {
			if templates {
				value = grammar.Escape(value)
			}
			all.Set(key, jsondoc.NewString(value))
			continue
		}
		file := config.File{Path: fsutil.Abs(dir, entry), Name: entry}
		if !fsutil.Exists(file.Path) && (filepath.Ext(entry) == "" || strings.ContainsAny(entry, ": ")) {
			// It may be a mistyped pair, so it is not shown.
			errs = append(errs, diag.Errorf("", "a value is neither KEY=VALUE nor a file that exists"))
			continue
		}
		settings, err := summary.ReadSettings(file, false)
		errs = append(errs, err)
		for key, value := range settings.Members() {
			all.Set(key, value)
		}
	}
	return Partial{all, dir}, errors.Join(errs...)
}

// ReadDeclared is ReadPartial for the entries at some place in the project file.
func ReadDeclared(project string, entries []string, where string, templates bool) (Partial, error) {
	for _, entry := range entries {
		if !strings.ContainsAny(entry, "=: ") && !fsutil.Exists(fsutil.Abs(project, entry)) {
			return Partial{}, diag.Errorf(where, "the backend file %s does not exist", entry).
				WithFix("give a path from the project's folder")
		}
	}
	partial, err := ReadPartial(project, entries, templates)
	return partial, diag.Locate(where, err)
}

// For returns the settings that a type of backend gets. Those of a project's remote stacks are not meant for its local ones.
func (p Partial) For(backendType string) (*jsondoc.Node, error) {
	k := kinds[backendType]
	settings := jsondoc.NewObject()
	for key, value := range p.settings.Members() {
		isPath := key == "path" || key == WorkspaceDir
		switch {
		case backendType == Cloud || backendType == "" || backendType == Local && !isPath:
			continue
		case backendType == Local && value.Is(jsondoc.String):
			value = jsondoc.NewString(fsutil.Abs(p.dir, value.Text))
		case value.Is(jsondoc.String) && !isUnknown(value.Text) && slices.Contains(strings.Fields(k.structured), key):
			if value = expr.Constant(value.Text); value == nil {
				return nil, diag.Errorf("--backend-config", "the value of %s is not a constant such as [\"a\"] or {a = \"b\"}", key)
			}
		}
		settings.Add(key, value)
	}
	return settings, nil
}

// ParseInitialised reads the engine's record of the backend that a folder was initialised with. It has no Type if there is none.
func ParseInitialised(data []byte) Backend {
	recorded := jsondoc.FromValid(data).Get("backend")
	return Backend{Type: recorded.Get("type").Str(), Config: withoutUnset(recorded.Get("config")), Literal: true}
}

func withoutUnset(n *jsondoc.Node) *jsondoc.Node {
	if !n.Is(jsondoc.Object) {
		return n
	}
	set := jsondoc.NewObject()
	for key, value := range n.Members() {
		if value.Kind != jsondoc.Null && (value.Kind != jsondoc.Array || len(value.Items) > 0) {
			set.Add(key, withoutUnset(value))
		}
	}
	return set
}

// Completes reports whether b is declared with perhaps more settings, as a folder is after an init with partial configuration.
func (b Backend) Completes(declared Backend) bool {
	has := b.flattened()
	for name, value := range declared.flattened() {
		if got, set := has[name]; (!set || got != value) && name != "//" {
			return false
		}
	}
	return b.Type != "" && b.Type == declared.Type
}

// ChangedFrom names the settings that differ from another backend's.
func (b Backend) ChangedFrom(other Backend) []string {
	return b.flattened().differing(other.flattened())
}

// TakePublic puts into b those of some settings that lead to the state and hold no secret. It removes the others from b, and names them.
func (b Backend) TakePublic(settings *jsondoc.Node) (withheld []string) {
	for key, value := range settings.Members() {
		isPublic := true
		for name, text := range (Backend{Config: jsondoc.NewObject().Add(key, value)}).flattened() {
			isHarmless := LeadsToState(b.Type, name) || text == "true" || text == "false"
			isPublic = isPublic && isHarmless && secret.InText(text) == text
		}
		if isPublic {
			b.Config.Set(key, value)
		} else {
			b.Config.Delete(key)
			withheld = append(withheld, key)
		}
	}
	return withheld
}

// WithLocal returns a local place with the paths that a Partial gives it. Named workspaces go beside a path of its own.
func (p Place) WithLocal(settings *jsondoc.Node, project string) Place {
	p.Settings = maps.Clone(p.Settings)
	if path := settings.Get("path").Str(); path != "" {
		if p.Settings[WorkspaceDir] == p.Settings["path"]+".d" {
			p.Settings[WorkspaceDir] = fsutil.Show(project, path) + ".d"
		}
		p.Settings["path"] = fsutil.Show(project, path)
	}
	if dir := settings.Get(WorkspaceDir).Str(); dir != "" {
		p.Settings[WorkspaceDir] = fsutil.Show(project, dir)
	}
	return p
}
