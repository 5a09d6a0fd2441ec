package refactor

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/pipeline/crossing"
	"github.com/tfsynth/tfsynth/internal/pipeline/draft"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/internal/project/state"
)

// keepState respells the backend of a renamed stack, and each read of it.
func (r *Record) keepState(drafts []draft.Draft, i int, projectDir string) {
	d := drafts[i]
	rename := r.before(d.Name)
	first := r.FirstName(d.Name)
	backends := stack.Backends(d.Doc)
	if len(rename.Keeps) == 0 || d.IsModule() || d.User.Backend != nil {
		return
	}
	own := slices.IndexFunc(backends, func(b state.Backend) bool { return len(backends) == 1 || !d.IsImplicit(b, projectDir) })
	if own < 0 {
		return
	}
	respell := func(b state.Backend) {
		for _, kept := range rename.Keeps {
			kind, setting, _ := strings.Cut(kept, ".")
			if kind != kindOf(b.Type) {
				continue
			}
			for _, value := range settingsAt(b.Config, strings.Split(setting, ".")) {
				value.Text = withName(value.Text, d.Name, first)
			}
		}
	}
	place := backends[own].Place(state.Surroundings{Project: projectDir, Folder: d.Folder})
	drafts[i].Stack = d.Editable(grammar.Terraform)
	drafts[i].Renamed = true
	backend := stack.Backends(drafts[i].Doc)[own]
	if backend.Type == state.Local {
		nameOwnFolder(backend.Config, d.Name, rename.Keeps)
	}
	respell(backend)
	for j, reader := range drafts {
		for name, read := range stack.RemoteStates(reader.Doc, state.Surroundings{Project: projectDir, Folder: reader.Folder}) {
			if j != i && (read.Reaches(place) || name == crossing.SourceOf(d.Name)) {
				drafts[j].Stack = drafts[j].Editable(grammar.Data)
				source := drafts[j].Doc.Get(grammar.Data, grammar.RemoteState, name)
				respell(state.Backend{Type: source.Get("backend").Str(), Config: source.Get("config")})
			}
		}
	}
}

// kindOf gives one name to a cloud block and to the backend by which it is read.
func kindOf(backendType string) string {
	if backendType == state.Cloud {
		return state.Remote
	}
	return backendType
}

func settingsAt(n *jsondoc.Node, keys []string) (found []*jsondoc.Node) {
	for _, item := range n.List() {
		if len(keys) > 0 {
			found = append(found, settingsAt(item.Get(keys[0]), keys[1:])...)
		} else if item.Is(jsondoc.String) {
			found = append(found, item)
		}
	}
	return found
}

// nameOwnFolder spells out the paths that lead into the stack's own folder, so that they have its name in them.
func nameOwnFolder(config *jsondoc.Node, stack string, keeps []string) {
	for _, setting := range slices.Sorted(maps.Keys(state.LocalDefaults)) {
		value := strings.TrimPrefix(cmp.Or(config.Get(setting).Str(), state.LocalDefaults[setting]), "${path.module}/")
		if slices.Contains(keeps, state.Local+"."+setting) && filepath.IsLocal(value) && !grammar.HasTemplate(value) {
			config.Set(setting, jsondoc.NewString(path.Join("..", stack, value)))
		}
	}
}

// withName replaces the last place where a name stands as a whole word.
func withName(text, name, other string) string {
	isWordAt := func(i int) bool {
		return i >= 0 && i < len(text) && (unicode.IsLetter(rune(text[i])) || unicode.IsDigit(rune(text[i])))
	}
	for i := strings.LastIndex(text, name); i >= 0; i = strings.LastIndex(text[:i], name) {
		if !isWordAt(i-1) && !isWordAt(i+len(name)) {
			return text[:i] + other + text[i+len(name):]
		}
	}
	return text
}

// FormerPlace is where a stack's state would be under the first name of another.
func (r *Record) FormerPlace(place state.Place, from, to string) state.Place {
	place.Settings = maps.Clone(place.Settings)
	for setting, value := range place.Settings {
		place.Settings[setting] = withName(value, to, r.FirstName(from))
	}
	return place
}

// Renaming returns the rename that leads a stack back from its place to the old one, given its backend block.
func (r *Record) Renaming(from, to string, old, present state.Place, declared state.Backend) (Rename, error) {
	rename := Rename{From: from, To: to}
	kept := present
	kept.Settings = maps.Clone(present.Settings)
	for _, setting := range slices.Sorted(maps.Keys(present.Settings)) {
		value := withName(present.Settings[setting], to, r.FirstName(from))
		isDeclared := declared.Type == state.Local || len(settingsAt(declared.Config, strings.Split(setting, "."))) > 0
		if value != present.Settings[setting] && value == old.Settings[setting] && isDeclared && state.LeadsToState(present.Type, setting) {
			kept.Settings[setting] = value
			rename.Keeps = append(rename.Keeps, kindOf(present.Type)+"."+setting)
		}
	}
	if kept.Moved(old) {
		return rename, diag.Errorf("stack "+to, "cannot take the state of stack %s, since the name alone does not lead from %s to %s",
			from, present.In(state.DefaultWorkspace), old.In(state.DefaultWorkspace)).WithFix("give it the backend that %s had", from)
	}
	return rename, nil
}
