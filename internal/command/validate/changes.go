package validate

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/engine/schemacache"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/pipeline/modtree"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/schema"
)

// Change is what a new version of a provider or module refuses or deprecates.
type Change struct {
	Finding
	Source, Version string
}

// Changes checks the stack against each provider that is about to move, and warns where it cannot.
func Changes(ctx context.Context, e *engine.Engine, s Subject) (changes []Change, warnings []*diag.Diagnostic) {
	for _, a := range s.Answers.Providers {
		if a.Previous.Version == a.Chosen.Version || a.Previous.Version.IsZero() {
			continue
		}
		findings, err := s.checkChosen(ctx, e, a)
		if err != nil && ctx.Err() == nil {
			const message = "cannot tell what %s %s removes or deprecates"
			warnings = append(warnings, diag.Warningf("", message, a.Provider.Short(), a.Chosen.Version).
				WithDetail(err.Error()))
		}
		for _, f := range findings {
			changes = append(changes, Change{Finding: f, Source: a.Provider.Short().String(), Version: a.Chosen.Version.String()})
		}
	}
	return changes, warnings
}

func (s Subject) checkChosen(ctx context.Context, e *engine.Engine, a resolve.Answer) ([]Finding, error) {
	release, err := schemacache.Load(ctx, e, a.Provider, a.Chosen)
	if err != nil {
		return nil, err
	}
	return s.CheckSchema(a.Provider, release)
}

// ModuleChanges compares each of the stack's own calls that is about to move with the new revision's inputs and outputs.
func ModuleChanges(s Subject) (changes []Change) {
	for _, a := range s.Answers.Modules {
		if s.Doc.Get(grammar.Module, a.Call) == nil || a.Previous.Is(a.Chosen) || a.Previous.IsZero() {
			continue
		}
		m := s.Children.Called[a.Call]
		for _, f := range append(s.checkInputs(a.Call, m), s.checkOutputs(a.Call, m)...) {
			changes = append(changes, Change{Finding: Finding{f, s.CauseOf(f.Path)}, Source: a.Module.Origin(), Version: a.Chosen.String()})
		}
	}
	return changes
}

func (s Subject) checkInputs(call string, m modtree.Module) (findings []schema.Finding) {
	body := s.Doc.Get(grammar.Module, call)
	for _, name := range body.Keys() {
		path := []string{grammar.Module, call, name}
		switch v := m.Variables[name]; {
		case name == "//" || slices.Contains(grammar.Of(grammar.Module).Meta, name):
		case v == nil:
			findings = append(findings, schema.Finding{Message: "has no input " + name, Path: path})
		case v.Deprecated != "":
			findings = append(findings, schema.Finding{
				Message:    "deprecates the input " + name + ": " + v.Deprecated,
				Path:       path,
				Deprecated: true,
			})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.Variables)) {
		if m.Variables[name].Required && body.Get(name) == nil {
			findings = append(findings, schema.Finding{Message: "requires the input " + name, Path: []string{grammar.Module, call}})
		}
	}
	return findings
}

func (s Subject) checkOutputs(call string, m modtree.Module) (findings []schema.Finding) {
	if body := s.Doc.Get(grammar.Module, call); body.Get(grammar.Count) != nil || body.Get(grammar.ForEach) != nil {
		return nil // what follows its name is a key
	}
	var visit func(n *jsondoc.Node, path []string)
	visit = func(n *jsondoc.Node, path []string) {
		for key, member := range n.Members() {
			visit(member, append(slices.Clip(path), key))
		}
		for _, item := range n.Items {
			visit(item, path)
		}
		if !strings.Contains(n.Str(), "module."+call+".") {
			return
		}
		if template, err := expr.ParseTemplate(n.Str()); err == nil {
			template.References(func(r grammar.Reference) {
				if r.Kind == grammar.Module && r.Name == call && len(r.Rest) > 0 && m.Outputs[r.Rest[0]] == nil {
					findings = append(findings, schema.Finding{Message: "has no output " + r.Rest[0], Path: path})
				}
			})
		}
	}
	visit(s.Doc, nil)
	return findings
}
