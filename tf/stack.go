package tf

import (
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/protocol"
)

// Stack is one Terraform root module, with its own state.
type Stack struct {
	*group
	name     string
	warnings problems

	// The app's mutex guards these.
	elements       []*element
	groups         []*group
	backend        *settingsBlock
	providerMeta   []settingsBlock
	module         bool
	after          map[*Stack]position
	overrides      []override
	preview        preview
	requirements   []requirement
	engineVersions []string
}

type requirement struct {
	provider, constraint string
	at                   position
}

// Stack adds a stack. Its name is also its folder's.
func (a *App) Stack(name string) *Stack {
	if a == nil {
		strays.problems.errorf(here(), "the app is nil; make one with tf.NewApp")
		a = newApp()
	}
	s := &Stack{name: name, after: map[*Stack]position{}}
	s.group = &group{app: a, stack: s, parent: a.root, id: name, at: here()}
	if reason := protocol.BadStackName(name); reason != "" {
		a.problems.errorf(s.at, "%q cannot be a stack's name: %s", name, reason)
	}
	a.locked(func() { a.stacks = append(a.stacks, s) })
	return s
}

// orStray returns the stack, or after reporting a nil one a stand-in.
func (s *Stack) orStray() *Stack {
	if s != nil && s.group != nil {
		return s
	}
	strays.problems.errorf(here(), "the stack is nil; make one with app.Stack")
	return newApp().Stack("nil")
}

// Name returns the stack's name.
func (s *Stack) Name() string { return s.orStray().name }

// AsModule has the stack written as a child module: no backend, no provider blocks and no upper bounds.
func (s *Stack) AsModule() {
	s = s.orStray()
	s.app.locked(func() { s.module = true })
}

// DependsOn has other stacks applied first. A reference to another stack does that by itself.
func (s *Stack) DependsOn(others ...*Stack) {
	s = s.orStray()
	at := here()
	for _, other := range others {
		if other == nil || other.group == nil || other.app != s.app {
			s.app.problems.errorf(at, "stack %s depends on a stack that is nil or belongs to another app", s.name)
			continue
		}
		s.app.locked(func() { s.after[other] = at })
	}
}

// Override sets the value at a path of the stack's document, after all else. It follows the rules of the override
// file: an object merges, nil deletes, anything else replaces. A version set this way outranks the pinning policy.
func (s *Stack) Override(path string, value any) {
	s = s.orStray()
	o := newOverride(path, value, here())
	s.app.locked(func() {
		s.overrides = append(s.overrides, o)
		s.app.changes++
	})
}

// RequireProvider says which versions of a provider, by its local name, a construct works with.
// The range is intersected with the project's. An empty one asks for the provider at any version.
func RequireProvider(scope Scope, name, constraint string) {
	r := requirement{provider: name, constraint: constraint, at: here()}
	inStack(scope, r.at).changeStack(func(s *Stack) { s.requirements = append(s.requirements, r) })
}

// RequireVersion adds a constraint to the stack's required_version. OpenTofu compares it with its own number.
func RequireVersion(scope Scope, constraint string) {
	inStack(scope, here()).changeStack(func(s *Stack) { s.engineVersions = append(s.engineVersions, strings.TrimSpace(constraint)) })
}

// ProviderMeta gives a provider, by its local name, the stack's provider_meta block. The values must be literals.
func ProviderMeta(scope Scope, provider string, args Body) {
	meta := settingsBlock{kind: provider, settings: encode(args), at: here()}
	inStack(scope, meta.at).changeStack(func(s *Stack) { s.providerMeta = append(s.providerMeta, meta) })
}
