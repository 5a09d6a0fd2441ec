package synthesis

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/engine/schemacache"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/lang/trace"
	"github.com/tfsynth/tfsynth/internal/pipeline/carry"
	"github.com/tfsynth/tfsynth/internal/pipeline/crossing"
	"github.com/tfsynth/tfsynth/internal/pipeline/modtree"
	"github.com/tfsynth/tfsynth/internal/pipeline/resolve"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/schema"
)

// follow is the stage that follows values through each stack and its modules: for the files that they name,
// and for the secrets that pass from one stack to another.
func follow(ctx context.Context, in input, s solved) (modtree.Children, error) {
	reached, err := s.children.Modules(ctx, s.solution.Revision)
	if err != nil {
		return s.children, err
	}
	producers := map[string]crossing.Producer{}
	for i, l := range s.children.Stacks {
		producers[l.Name] = crossing.Producer{
			Root: sync.OnceValue(func() *trace.Instance {
				return trace.Root(s.children.Traced(l, reached[i]), in.inputsOf(l.Folder))
			}),
			Schema: schemasOf(ctx, in, l, s.solution.Stacks[l.Name]),
		}
	}
	followed := s.children
	judge := crossing.NewJudge(producers)
	followed.Stacks = slices.Clone(followed.Stacks)
	var errs []error
	for i, l := range s.children.Stacks {
		if !l.Selected {
			continue
		}
		withFiles, err := in.carrying().Into(l.Draft, producers[l.Name].Root())
		if err != nil {
			errs = append(errs, err)
			continue
		}
		// A check that has no engine can still compare, and a secret that it has missed shows as a difference.
		if followed.Stacks[i].Stack, err = judge.Protect(withFiles); !in.Check {
			errs = append(errs, err)
		}
	}
	return followed, errors.Join(errs...)
}

// schemasOf finds that of a resource in a stack, or in a module below it.
func schemasOf(ctx context.Context, in input, l modtree.Located, answers resolve.Answers) func(*config.Block) (*schema.Block, error) {
	return func(b *config.Block) (*schema.Block, error) {
		name := b.ProviderName()
		declared, _ := l.Set.Named(name)
		for _, a := range answers.Providers {
			if a.Provider != declared.Address && a.Provider.Type != name {
				continue
			}
			release, err := schemacache.Load(ctx, in.engine, a.Provider, a.Chosen)
			if err != nil {
				const message = "another stack reads %s, and only the provider's schema tells whether that is a secret"
				return nil, diag.Errorf("stack "+l.Name, message, b.Address()).WithDetail(err.Error())
			}
			if block, err := release.Block(b.Type, b.Labels[0]); block != nil || err != nil {
				return block, err
			}
		}
		return nil, nil
	}
}

func (in input) carrying() carry.Context {
	return carry.Context{Project: in.project, Copies: in.previous.Copies, Report: in.log.Report}
}

// inputsOf reads the variables only if a path asks for one.
func (in input) inputsOf(folder string) trace.Inputs {
	possible := sync.OnceValue(func() func(string) []*expr.Node {
		// A command that needs them says what is wrong with them.
		values, _ := in.variables()
		var commands [][]string
		for _, command := range []string{"plan", "apply", "destroy"} {
			assigning, _ := engine.AssignmentsIn(in.engine.Env, command)
			commands = append(commands, assigning)
		}
		return values.Possible(folder, commands)
	})
	return trace.Inputs{Given: func(name string) []*expr.Node { return possible()(name) }}
}

// leavesCopiesUnlocked holds for a run that only compares a lock which has none yet.
func (in input) leavesCopiesUnlocked() bool {
	return (in.Check || in.Frozen) && len(in.locks.Copies) == 0
}

func (in input) placesOfCopies() modtree.Places {
	inState := func(stack, call string) string {
		source := in.previous.Document(stack).Get(grammar.Module, call, "source").Str()
		if len(source) > len("./") && in.previous.LastPlace(stack, state.Backend{}).MayMention(in.project.Dir, source[len("./"):]) {
			return source
		}
		return ""
	}
	return modtree.Places{Locked: in.locks.Copies, InState: inState, Unrecorded: in.leavesCopiesUnlocked()}
}
