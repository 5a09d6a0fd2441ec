package modtree

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/tfsynth/tfsynth/internal/engine/modulecache"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Reached is the modules below one configuration.
type Reached struct {
	// All has each folder once.
	All    []Module
	Called map[string]Module
	// Calls are what init needs to be given, and Open the remote calls that have no revision, and so were not followed.
	Calls modulecache.Calls
	Open  []require.Remote
}

// Reach follows a stack's calls to every module that they lead to.
func (t *Tree) Reach(ctx context.Context, stack string, targets []Target, revisions require.Revisions) (Reached, error) {
	w := walk{tree: t, stack: stack, revisions: revisions}
	called, err := w.follow(ctx, targets, way{})
	w.Called = called
	w.list(called, map[string]bool{})
	return w.Reached, err
}

// Providers returns what all the modules need.
func (r Reached) Providers() (providers []require.Provider) {
	for _, m := range r.All {
		providers = append(providers, m.Set.Providers...)
	}
	return providers
}

// Unevaluated returns the calls in them that only the engine can follow.
func (r Reached) Unevaluated() (calls []require.Call) {
	for _, m := range r.All {
		for _, call := range m.Set.Calls {
			if call.Computed {
				calls = append(calls, call)
			}
		}
	}
	return calls
}

type walk struct {
	Reached
	tree      *Tree
	stack     string
	revisions require.Revisions
}

// way is how a walk has come to a module.
type way struct {
	// prefix starts the paths of its calls.
	prefix string
	dirs   []string
	outer  *require.Remote
}

func (w *walk) follow(ctx context.Context, targets []Target, from way) (map[string]Module, error) {
	called := map[string]Module{}
	var errs []error
	for _, target := range targets {
		m, err := w.visit(ctx, target, from)
		errs = append(errs, err)
		if m.Module != nil && err == nil {
			called[target.Name] = m
		}
	}
	return called, errors.Join(errs...)
}

// visit returns no module for a call that is open, or that leads back to a caller, which the engine refuses.
func (w *walk) visit(ctx context.Context, target Target, from way) (m Module, err error) {
	call := modulecache.Call{Key: from.prefix + target.Name, Source: target.Source.Source}
	if target.Dir == "" {
		remote := require.Remote{Call: target.Call, Stack: w.stack, Path: call.Key, Outer: from.outer, IsWritten: target.isWritten}
		revision := w.revisions(remote)
		if revision.IsZero() {
			w.Open = append(w.Open, remote)
			return m, nil
		}
		if target, call.Package, err = w.tree.inPackage(ctx, target, revision); err != nil {
			return m, err
		}
		from.outer = cmp.Or(from.outer, &remote)
	}
	call.Dir = target.Dir
	if m, isSettled := w.tree.settled[target.Dir]; isSettled && from.outer == nil {
		return m, nil
	}
	if slices.Contains(from.dirs, target.Dir) {
		return m, nil
	}
	remotes := len(w.Calls) + len(w.Open)
	m, err = w.enter(ctx, target, way{prefix: call.Key + ".", dirs: append(slices.Clip(from.dirs), target.Dir), outer: from.outer})
	if from.outer != nil || len(w.Calls)+len(w.Open) > remotes {
		w.Calls = append(w.Calls, call)
	} else if err == nil {
		w.tree.settled[target.Dir] = m
	}
	return m, err
}

func (w *walk) enter(ctx context.Context, target Target, inside way) (Module, error) {
	m, err := w.tree.load(target)
	if err != nil {
		return m, err
	}
	inner := TargetsOf(m.Set, target.Dir, target.Label)
	for _, call := range inner {
		if err := w.tree.checkCopied(call.Call, target.Dir); err != nil {
			return m, err
		}
	}
	m.Called, err = w.follow(ctx, inner, inside)
	parts := []string{target.Dir}
	for _, name := range slices.Sorted(maps.Keys(m.Called)) {
		parts = append(parts, name, m.Called[name].identity)
	}
	m.identity = fsutil.Key(parts...)
	return m, err
}

func (w *walk) list(called map[string]Module, seen map[string]bool) {
	for _, name := range slices.Sorted(maps.Keys(called)) {
		m := called[name]
		if seen[m.identity] {
			continue
		}
		seen[m.identity] = true
		if !slices.ContainsFunc(w.All, func(listed Module) bool { return listed.Module == m.Module }) {
			w.All = append(w.All, m)
		}
		w.list(m.Called, seen)
	}
}
