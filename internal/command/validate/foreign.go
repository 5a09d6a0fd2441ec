package validate

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/engine/schemacache"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/pipeline/stack"
	"github.com/tfsynth/tfsynth/schema"
)

// ForeignTypes lists the types that a stack has from Go bindings other than the project's own, which are under location.
// Those may have been generated for another release than the locked one.
func ForeignTypes(s *stack.Stack, location string) (types []string) {
	for importPath, some := range s.Side.Bindings {
		if !strings.HasPrefix(importPath, location+"/") {
			types = append(types, some...)
		}
	}
	return types
}

// CheckTypes refuses what a stack sets or reads of some types, if the locked provider lacks it.
func (s Subject) CheckTypes(ctx context.Context, e *engine.Engine, types []string) error {
	var errs []error
	for _, a := range s.Answers.Providers {
		release, err := schemacache.Load(ctx, e, a.Provider, a.Chosen)
		if err != nil {
			const message = "its shared constructs are not checked against %s, whose schema cannot be read"
			e.Log.Report(diag.Warningf("stack "+s.Name, message, a.Provider.Short()).
				WithDetail(err.Error()))
			continue
		}
		findings, err := s.checkForeign(a.Provider, release, types)
		errs = append(errs, err)
		for _, f := range findings {
			const fix = "these bindings are for another release: run `tfsynth upgrade %s`, " +
				"or use a version of that Go module which suits this one"
			problem := diag.Errorf(f.Where, "the locked %s %s %s", a.Provider.Short(), a.Chosen.Version, f.Message)
			errs = append(errs, problem.WithFix(fix, a.Provider.Type))
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return errors.Join(errs...)
}

// checkForeign returns what a release refuses of some types. A provider's block counts as the type of its local name.
func (s Subject) checkForeign(p addr.Provider, release schema.Provider, types []string) ([]Finding, error) {
	root := newModule(s.Stack, &summary.Module{}, s.Set)
	isForeign := func(typeName string) bool { return slices.Contains(types, typeName) }
	shown := someTypes{Provider: release, types: types, hasSettings: slices.ContainsFunc(root.namesOf(p), isForeign)}
	findings, err := tree{root}.checkSchema(p, shown)
	// That a hidden type seems to be missing is the only finding at its block itself.
	return slices.DeleteFunc(findings, func(f Finding) bool {
		keys := f.Path
		if keys[0] == grammar.Check {
			keys = keys[2:]
		}
		isAtBlock := len(keys) == 3 && grammar.Of(keys[0]).Noun != ""
		return f.Deprecated || isAtBlock && !isForeign(keys[1])
	}), err
}

// someTypes is a schema in which all other types are hidden, and every function exists.
type someTypes struct {
	schema.Provider
	types       []string
	hasSettings bool
}

func (s someTypes) Block(kind, typeName string) (*schema.Block, error) {
	if slices.Contains(s.types, typeName) || kind == grammar.Provider && s.hasSettings {
		return s.Provider.Block(kind, typeName)
	}
	return nil, nil
}

func (someTypes) Function(string) (*schema.Function, error) { return &schema.Function{}, nil }
