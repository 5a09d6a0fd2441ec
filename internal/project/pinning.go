package project

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
	"github.com/tfsynth/tfsynth/pinning"
)

// Placement says where required_providers and required_version go.
type Placement string

// The placements.
const (
	Inline Placement = "inline"
	InFile Placement = "file"
	None   Placement = "none"
)

// ParsePlacement reads a placement's name, in any letter case.
func ParsePlacement(name string) (Placement, error) {
	switch p := Placement(strings.ToLower(strings.TrimSpace(name))); p {
	case Inline, InFile, None:
		return p, nil
	}
	return "", fmt.Errorf("unknown value %q for versions: choose inline, file or none", name)
}

var layerKeys = []string{"policy", "moduleMode", "versions", "providers", "modules"}

// PinningKeys are the keys of the pinning object.
var PinningKeys = append([]string{"platforms", "stacks"}, layerKeys...)

// Rule is a policy and what chose it.
type Rule struct {
	Policy pinning.Policy
	Key    string // such as pinning.providers.google
	Where  string
}

func (r Rule) String() string {
	if r.Where == "" {
		return fmt.Sprintf("%s (%s)", r.Policy, r.Key)
	}
	return fmt.Sprintf("%s (%s, %s)", r.Policy, r.Key, r.Where)
}

// Layer is the settings of the project, or of the stacks that match a pattern.
type Layer struct {
	Pattern, Where     string
	Policy             Rule
	ModuleMode         *bool
	Versions           Placement
	Providers, Modules map[string]Rule
}

// Pinning is the project file's pinning object.
type Pinning struct {
	Project   Layer
	Stacks    []Layer
	Platforms []string
}

// Settings are the layers that apply to one stack, strongest first.
type Settings struct {
	stack   []Layer
	project Layer
}

// For returns the settings of a stack, going by its name alone.
func (p Pinning) For(stack string) Settings { return p.Among(Roster{}, stack) }

// Among returns the settings of one of a run's stacks.
func (p Pinning) Among(r Roster, stack string) Settings {
	s := Settings{project: p.Project}
	for _, layer := range slices.Backward(p.Stacks) {
		if r.Matches(layer.Pattern, stack) {
			s.stack = append(s.stack, layer)
		}
	}
	return s
}

func first[T comparable](layers []Layer, get func(Layer) T) (value T) {
	for _, layer := range layers {
		value = cmp.Or(value, get(layer))
	}
	return value
}

func named(rules map[string]Rule, names []string) (rule Rule) {
	for _, name := range names {
		rule = cmp.Or(rule, rules[strings.ToLower(name)])
	}
	return rule
}

var defaultRule = Rule{Policy: pinning.PolicyExact, Key: "default"}

// ProviderRule returns the policy of a provider that goes by any of the names.
func (s Settings) ProviderRule(names ...string) Rule {
	return cmp.Or(
		first(s.stack, func(l Layer) Rule { return named(l.Providers, names) }),
		first(s.stack, func(l Layer) Rule { return l.Policy }),
		named(s.project.Providers, names), s.project.Policy, defaultRule)
}

// ModuleRule returns the policy of a registry module that goes by any of the names.
func (s Settings) ModuleRule(names ...string) Rule {
	return cmp.Or(first(s.stack, func(l Layer) Rule { return named(l.Modules, names) }), named(s.project.Modules, names), defaultRule)
}

// ModuleMode reports whether the stack is written as a child module.
func (s Settings) ModuleMode() bool {
	mode := cmp.Or(first(s.stack, func(l Layer) *bool { return l.ModuleMode }), s.project.ModuleMode)
	return mode != nil && *mode
}

// Versions returns where the stack's requirements go.
func (s Settings) Versions() Placement {
	return cmp.Or(first(s.stack, func(l Layer) Placement { return l.Versions }), s.project.Versions, Inline)
}

var platformName = regexp.MustCompile(`^[a-z0-9]+_[a-z0-9]+$`)

func (r *reader) pinning(n *jsondoc.Node) Pinning {
	r.knownKeys("pinning", n, PinningKeys...)
	p := Pinning{Project: r.layer("pinning", n)}
	for pattern, entry := range r.expect("pinning.stacks", n.Get("stacks"), jsondoc.Object).Members() {
		if isComment(pattern) {
			continue
		}
		key := "pinning.stacks." + pattern
		object := r.expect(key, entry, jsondoc.Object)
		r.knownKeys(key, object, layerKeys...)
		layer := r.layer(key, object)
		layer.Pattern = strings.TrimSpace(pattern)
		layer.Where = r.at(entry)
		p.Stacks = append(p.Stacks, layer)
	}
	for _, item := range r.expect("pinning.platforms", n.Get("platforms"), jsondoc.Array).List() {
		platform := strings.ToLower(r.text("a platform", item))
		if item.Is(jsondoc.String) && !platformName.MatchString(platform) {
			r.report(diag.Errorf(r.at(item), "%q is not a platform", item.Text).
				WithFix("write OS_ARCH, such as linux_amd64 or darwin_arm64"))
		}
		p.Platforms = append(p.Platforms, platform)
	}
	p.Platforms = sorted.Set(p.Platforms)
	return p
}

func (r *reader) layer(key string, n *jsondoc.Node) Layer {
	l := Layer{
		Policy:    r.rule(key+".policy", n.Get("policy")),
		Providers: r.rules(key+".providers", n.Get("providers")),
		Modules:   r.rules(key+".modules", n.Get("modules")),
	}
	if mode := r.expect(key+".moduleMode", n.Get("moduleMode"), jsondoc.Bool); mode != nil {
		l.ModuleMode = new(mode.IsTrue())
	}
	if versions := r.expect(key+".versions", n.Get("versions"), jsondoc.String); versions != nil {
		var err error
		if l.Versions, err = ParsePlacement(versions.Text); err != nil {
			r.fail(versions, "%v", err)
		}
	}
	return l
}

func (r *reader) rule(key string, n *jsondoc.Node) Rule {
	n = r.expect(key, n, jsondoc.String)
	if n == nil {
		return Rule{}
	}
	policy, err := pinning.ParsePolicy(n.Text)
	if err != nil {
		r.fail(n, "%s: %v", key, err)
	}
	return Rule{Policy: policy, Key: key, Where: r.at(n)}
}

func (r *reader) rules(key string, n *jsondoc.Node) map[string]Rule {
	rules := map[string]Rule{}
	for name, value := range r.expect(key, n, jsondoc.Object).Members() {
		if !isComment(name) && value.Kind != jsondoc.Null {
			rules[strings.ToLower(strings.TrimSpace(name))] = r.rule(key+"."+name, value)
		}
	}
	return rules
}

func (r *reader) knownKeys(owner string, n *jsondoc.Node, known ...string) {
	for key, value := range n.Members() {
		if !slices.Contains(known, key) && !isComment(key) {
			r.report(diag.Errorf(r.at(value), "unknown key %q in %s", key, owner).WithFix("%s", diag.Choices(key, known)))
		}
	}
}
