package validate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/lang/evaluate"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/project/lock"
	"github.com/tfsynth/tfsynth/internal/project/variables"
	"github.com/tfsynth/tfsynth/schema"
)

// The engine's validate takes every variable for unknown. So it gets a second configuration: the resources in which a
// variable has a say, from all modules, side by side and with their values spelled out.

// Release is one of a provider, with its schema.
type Release struct {
	Provider addr.Provider
	Entry    lock.Entry
	Schema   schema.Provider
}

// ValueVerdict is what a release says of the values that variables lead to.
type ValueVerdict struct {
	Refused []Refusal
	// Judged holds the blocks whose values it got to see: those that suit its schema.
	Judged map[string]bool
}

// Refusal is of one argument of a block, or of the whole if Argument is empty.
type Refusal struct {
	Problem
	Block, Argument string
	// Given says that a value which the user gave has a say in it, and not just defaults.
	Given bool
}

// CheckValues has a release judge what the variables' defaults and the given values make of the stack.
func (s Subject) CheckValues(ctx context.Context, e *engine.Engine, release Release) (ValueVerdict, error) {
	return s.tree().checkValues(ctx, e, release, s.Variables.InFolder(s.Folder))
}

// CheckValues is as a Subject's.
func (h HandWritten) CheckValues(ctx context.Context, e *engine.Engine, release Release) (ValueVerdict, error) {
	return h.tree().checkValues(ctx, e, release, h.Variables.InFolder(h.Dir))
}

// probe is an instance in that second configuration.
type probe struct {
	evaluate.Instance
	in *module
	// block tells its block from every other in the tree.
	block string
}

func (t tree) checkValues(ctx context.Context, e *engine.Engine, release Release, values variables.Set) (ValueVerdict, error) {
	probes, err := t.probes(release, values)
	verdict := ValueVerdict{Judged: map[string]bool{}}
	if err != nil || len(probes) == 0 {
		return verdict, err
	}
	for _, p := range probes {
		verdict.Judged[p.block] = true
	}
	text := sideBySide(probes, release)
	releases := Releases{Lock: lock.Entries{release.Provider: release.Entry}}
	inputs := []string{string(text)}
	for name, p := range probes {
		inputs = append(inputs, fmt.Sprint(name, p.isPrivate()))
	}
	all, err := remembered(e, inputs, releases, func() ([]found, error) { return validateProbes(ctx, e, text, probes, releases) })
	for _, f := range all {
		verdict.Refused = append(verdict.Refused, probes[f.Path[2]].refusal(f))
	}
	return verdict, err
}

// probes returns them by their names in that configuration.
func (t tree) probes(release Release, values variables.Set) (map[string]probe, error) {
	declared := variables.Declared{}
	for name, body := range t[0].Doc.Get(grammar.Variable).Members() {
		declared[name] = &summary.Variable{Type: expr.Syntax(body.Get("type").Str())}
	}
	given, err := values.WithEnvironment(declared)
	if err != nil {
		return nil, err
	}
	instances, err := evaluate.Instances(t[0].Module, given)
	if err != nil {
		return nil, err
	}
	probes := map[string]probe{}
	for _, instance := range instances {
		i := slices.IndexFunc(t, func(m *module) bool { return m.Module == instance.Module })
		if !slices.Contains(t[i].namesOf(release.Provider), instance.Provider) {
			continue
		}
		block, err := release.Schema.Block(instance.Path[0], instance.Path[1])
		if err != nil {
			return nil, err
		}
		if block != nil && suits(instance.Body, block) {
			probes[fmt.Sprint("r", len(probes))] = probe{Instance: instance, in: t[i], block: fmt.Sprint(i, instance.Path)}
		}
	}
	return probes, nil
}

// suits reports whether a block has all that a body sets, and completes the objects among those.
func suits(body *jsondoc.Node, block *schema.Block) bool {
	for key, value := range body.Members() {
		switch attribute, nested := block.Attributes[key], block.Blocks[key]; {
		case attribute != nil:
			complete(value, attribute.Type)
		case nested == nil && key != "dynamic":
			return false
		case nested != nil && nested.Nesting != string(schema.Map):
			if slices.ContainsFunc(value.List(), func(inner *jsondoc.Node) bool { return !suits(inner, &nested.Block) }) {
				return false
			}
		}
	}
	return true
}

// complete gives each object in a list a null for what it does not set. JSON needs that where the native syntax had blocks.
func complete(value *jsondoc.Node, t schema.Type) {
	for _, item := range value.Items {
		if t.Element == nil || !item.Is(jsondoc.Object) {
			continue
		}
		for name, attribute := range t.Element.Attributes {
			if item.Get(name) == nil {
				item.Add(name, &jsondoc.Node{})
			}
			complete(item.Get(name), attribute.Type)
		}
	}
}

func sideBySide(probes map[string]probe, release Release) []byte {
	const localName = "tried"
	doc := jsondoc.NewObject()
	required := doc.Ensure(grammar.Terraform, grammar.RequiredProviders, localName)
	required.Set("source", jsondoc.NewString(release.Provider.String()))
	required.Set("version", jsondoc.NewString(release.Entry.Version.String()))
	doc.Ensure(grammar.Variable, evaluate.UnknownVariable)
	for name, p := range probes {
		doc.Ensure(p.Path[:2]...).Add(name, p.Body.Set("provider", jsondoc.NewString(localName)))
	}
	return doc.Canonical()
}

func validateProbes(ctx context.Context, e *engine.Engine, text []byte, probes map[string]probe, releases Releases) ([]found, error) {
	dir, err := e.TempDir()
	if err != nil {
		return nil, err
	}
	w, err := e.WorkdirAt(dir)
	if err != nil {
		return nil, err
	}
	if err := w.Write(protocol.StackFile, text); err != nil {
		return nil, err
	}
	problems, err := w.Validate(ctx, releases.Lock)
	var all []found
	for _, problem := range problems {
		path := pathAt(text, problem.Line)
		switch {
		case problem.Warning:
			continue
		case len(path) < 3 || probes[path[2]].in == nil:
			return nil, fmt.Errorf("the variables' values could not be tried: %s", problem.Summary)
		case probes[path[2]].isPrivate():
			problem.Summary = "It refuses the value of " + cmp.Or(argumentAt(path), path[1])
			problem.Detail = "Its own words are left out, since they may quote a secret."
		}
		all = append(all, found{Problem: problem, Path: path})
	}
	return all, err
}

// argumentAt returns the key that follows a block's labels, or "".
func argumentAt(path []string) string {
	if len(path) < 4 {
		return ""
	}
	return path[3]
}

// origin is that of one argument, or of all if it has none such.
func (p probe) origin(argument string) evaluate.Origin {
	if own, exists := p.Origins[argument]; exists {
		return own
	}
	return p.Origins.All()
}

func (p probe) isPrivate() bool {
	return p.Origins.All()&(evaluate.FromGiven|evaluate.FromSensitive) != 0
}

func (p probe) refusal(f found) Refusal {
	r := Refusal{Block: p.block, Argument: argumentAt(f.Path)}
	r.Problem = Problem{Where: p.in.positionOf(slices.Concat(p.Path, f.Path[3:])), Summary: f.Summary, Detail: f.Detail}
	r.Given = p.origin(r.Argument)&evaluate.FromGiven != 0
	return r
}
