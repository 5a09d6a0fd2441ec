// Package state says where a stack's state is, notices when that changes, and moves it.
//
// A Backend is settings as the user wrote them. Its Place is where all its workspaces are, without secrets, and can be
// stored. A Location is one workspace's state there. What is unknown is never taken to be empty, or the same as another.
package state

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/filetree"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// The backends that need more than their row in kinds.
const (
	Local    = "local"
	HTTP     = "http"
	Remote   = "remote"
	Cloud    = "cloud"
	Postgres = "pg"
)

// DefaultWorkspace is the one in use unless another is chosen.
const DefaultWorkspace = "default"

// Where the engine keeps state in a folder that says nothing else.
const (
	defaultFile   = "terraform.tfstate"
	workspacesDir = "terraform.tfstate.d"
)

// LocalDefaults are the paths of a local backend that sets none.
var LocalDefaults = map[string]string{"path": defaultFile, WorkspaceDir: workspacesDir}

// Backend is a backend block, a cloud block, or the settings of a remote state data source. The zero value is the engine's default.
type Backend struct {
	Type   string
	Config *jsondoc.Node
	// Literal says that the settings hold no templates, whatever they look like.
	Literal bool
}

// With returns b with other settings in place of its own of the same names.
func (b Backend) With(settings *jsondoc.Node) Backend {
	b.Config = cmp.Or(b.Config.Clone(), jsondoc.NewObject())
	for name, value := range settings.Members() {
		b.Config.Set(name, value)
	}
	return b
}

// Surroundings are what a backend's settings leave open.
type Surroundings struct {
	// Relative paths start in Folder. Those inside Project are kept relative to it, so that the project can move.
	Project, Folder string
	// Getenv is nil for a place that must not depend on the environment.
	Getenv func(string) string
}

// Place is where a backend keeps its workspaces. It holds no secrets. The zero value is no place.
type Place struct {
	Type     string   `json:"type"`
	Settings settings `json:"settings,omitempty"`
	// Partial says that a deciding setting is missing, or is an expression that could not be worked out.
	Partial bool `json:"partial,omitempty"`
	// Vague says that the settings come from a description, which may have left some out.
	Vague bool `json:"vague,omitempty"`

	// ignoresCase says that it lies on a disk which does. That is this machine's matter, so it is not stored.
	ignoresCase bool
}

// settings are by name, in which a dot leads into an object or a block.
type settings map[string]string

func (s settings) or(name, fallback string) string {
	if value, set := s[name]; set {
		return value
	}
	return fallback
}

func (s settings) add(name string, n *jsondoc.Node) {
	switch {
	case n == nil || n.Kind == jsondoc.Null:
	case n.Kind == jsondoc.Object:
		for key, member := range n.Members() {
			s.add(strings.TrimPrefix(name+"."+key, "."), member)
		}
	case n.Kind == jsondoc.Array:
		for _, item := range n.Items {
			s.add(name, item)
		}
	case s[name] != "":
		s[name] += string(filepath.ListSeparator) + n.Text
	default:
		s[name] = n.Text
	}
}

func (b Backend) flattened() settings {
	s := settings{}
	s.add("", b.Config)
	return s
}

// differing lists, in order, the names that have another value in other.
func (s settings) differing(other settings) []string {
	names := sorted.Keys(s, other)
	return slices.DeleteFunc(names, func(name string) bool { return s[name] == other[name] })
}

func isUnknown(text string) bool { return grammar.HasTemplate(text) }

// Place works out where b keeps state.
func (b Backend) Place(around Surroundings) Place {
	p := Place{Type: cmp.Or(b.Type, Local), Settings: settings{}}
	given := b.flattened()
	getenv := around.Getenv
	if getenv == nil {
		getenv = func(string) string { return "" }
	}
	k, known := kinds[p.Type]
	for _, s := range k.deciding {
		// An expression may stand for a whole object, or for all the settings.
		outer, _, _ := strings.Cut(s.name, ".")
		value := cmp.Or(given[s.name], given[outer], given[""])
		if s.name == "endpoints.s3" && value == "" && given["endpoint"] != "" {
			continue // the older spelling outranks the environment
		}
		for name := range strings.FieldsSeq(s.env) {
			value = cmp.Or(value, getenv(name))
		}
		if p.Type == Local {
			value = around.file(s.name, value, b.Literal)
		}
		if s.name == "conn_str" && (b.Literal || !isUnknown(value)) {
			value = publicConnection(value, getenv)
		}
		switch {
		case value == "" && s.required:
			value = "${" + s.name + "}"
			p.Partial = true
		case isUnknown(value) && !b.Literal:
			value = secret.InText(value)
			p.Partial = true
		case strings.Contains(value, "://"):
			value = secret.PublicURL(value)
		}
		if _, set := given[s.name]; value != "" || set && s.mayBeEmpty {
			p.Settings[s.name] = value
		}
	}
	p.ignoresCase = p.Type == Local && fsutil.IgnoresCase(fsutil.Abs(around.Project, p.Settings["path"]))
	if p.Type == "s3" && given["endpoints.s3"] != "" {
		delete(p.Settings, "endpoint")
	}
	for name, value := range given {
		switch {
		case !known && !secret.Named(name):
			p.Settings[name] = secret.Digest(value) // any of them may decide, and any may be a secret
		case !known:
		case slices.Contains(strings.Fields(k.reaching), name) || value == "true" || value == "false":
			p.Settings[name] = secret.PublicURL(value)
		}
	}
	return p
}

// file returns a local backend's path or workspace_dir.
func (around Surroundings) file(name, value string, literal bool) string {
	if !literal {
		folder := around.Folder
		value = strings.NewReplacer("${path.module}", folder, "${path.root}", folder, "${path.cwd}", folder).Replace(value)
		if strings.HasPrefix(value, "${") {
			return value
		}
	}
	path := fsutil.Abs(around.Folder, cmp.Or(value, LocalDefaults[name]))
	if !fsutil.Contains(around.Project, path) {
		// It may lead into the project through a link.
		if dir, err := filetree.Resolve(filepath.Dir(path)); err == nil {
			path = filepath.Join(dir, filepath.Base(path))
		}
	}
	return fsutil.Show(around.Project, path)
}

// LeadsToState reports whether a setting of a built-in backend has a say in which state is meant, or in how that is reached and locked.
func LeadsToState(backendType, name string) bool {
	k := kinds[backendType]
	decides := slices.ContainsFunc(k.deciding, func(s setting) bool { return s.name == name })
	return decides || slices.Contains(strings.Fields(k.reaching), name)
}

// PartingFix says which keys would give one of two environments another state than the one that they share here.
func (p Place) PartingFix() string {
	var keys []string
	if p.Holds(Named) {
		keys = append(keys, `a "workspace" of its own`)
	}
	if setting := kinds[p.Type].parting; setting != "" {
		keys = append(keys, `a "backendConfig" with another `+setting)
	}
	keys = append(keys, `a "context" or an "env" from which the app makes another backend`)
	return `under "environments", give one of them ` + strings.Join(keys, ", or ")
}

// IsZero reports whether p is no place.
func (p Place) IsZero() bool { return p.Type == "" }

// Missing lists the deciding settings that a partial place lacks.
func (p Place) Missing() []string {
	isKnown := func(name string) bool { return !p.Partial || !isUnknown(p.Settings[name]) }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(p.Settings)), isKnown)
}

// Holds reports whether the backend can have workspaces of a group.
func (p Place) Holds(group Group) bool {
	switch {
	case p.Type == HTTP || p.Settings["workspaces.name"] != "":
		return group == Default
	case p.Type == Remote || p.Type == Cloud:
		return group == Named
	}
	return true
}

// GroupOf returns the group of a workspace. A backend with one state has that under any name.
func (p Place) GroupOf(workspace string) Group {
	if workspace == DefaultWorkspace || !p.Holds(Named) {
		return Default
	}
	return Named
}

// Group is the workspaces that move together. A setting may decide for one group and not for the other.
type Group string

// The groups.
const (
	Default Group = DefaultWorkspace
	Named   Group = "*"
)

// Groups lists both.
var Groups = []Group{Default, Named}

// Keeps reports whether two places have a group's workspaces in the same spot, as far as their settings show.
func (p Place) Keeps(other Place, group Group) bool {
	return p.Holds(group) == other.Holds(group) && (!p.Holds(group) || p.In(string(group)).SpeltLike(other.In(string(group))))
}

// Moved reports whether any workspace is somewhere else in p than in other.
func (p Place) Moved(other Place) bool { return !p.Keeps(other, Default) || !p.Keeps(other, Named) }
