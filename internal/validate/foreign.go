package validate

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/grammar"
	"github.com/tfsynth/tfsynth/internal/schemacache"
	"github.com/tfsynth/tfsynth/internal/stack"
	"github.com/tfsynth/tfsynth/internal/tfconfig"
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
	isAmong := func(word string) bool { return slices.Contains(types, word) }
	for _, a := range s.Answers.Providers {
		release, err := schemacache.Load(ctx, e, a.Provider, a.Chosen)
		if err != nil {
			e.Log.Report(diag.Warningf("stack "+s.Name, "its shared constructs are not checked against %s, whose schema cannot be read", a.Provider.Short()).
				WithDetail(err.Error()))
			continue
		}
		findings, err := tree{newModule(s.Stack, &tfconfig.Module{}, s.Set)}.checkSchema(a.Provider, release)
		errs = append(errs, err)
		for _, f := range findings {
			words := strings.FieldsFunc(f.Message, func(c rune) bool { return strings.ContainsRune(" .,", c) })
			if !f.Deprecated && (slices.ContainsFunc(words, isAmong) || f.Path[0] == grammar.Provider && isAmong(f.Provider)) {
				errs = append(errs, diag.Errorf(f.Where, "the locked %s %s %s", a.Provider.Short(), a.Chosen.Version, f.Message).
					WithFix("these bindings are for another release: run `tfsynth upgrade %s`, or use a version of that Go module which suits this one", a.Provider.Type))
			}
		}
	}
	return cmp.Or(ctx.Err(), errors.Join(errs...))
}
