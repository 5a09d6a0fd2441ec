package backend

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/command/deploy/target"
	"github.com/tfsynth/tfsynth/internal/project/inventory"
	"github.com/tfsynth/tfsynth/internal/project/state"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// FindGone returns the stacks that the app no longer has, but for those whose state is known to be empty.
// Order has the chosen stacks, of which the first with such a backend supplies the credentials.
func (b *Backends) FindGone(ctx context.Context, all Folders, order target.Stacks) (gone []target.Gone) {
	listed := b.Memory.listedStacks()
	places := b.formerStacks(all.Stacks(), listed)
	histories := b.Memory.histories()
	for _, name := range slices.Sorted(maps.Keys(places)) {
		for _, place := range places[name] {
			g, mayHold := b.LookAt(ctx, name, place, all, order)
			g.IsListed = len(listed[name]) > 0
			_, g.WasRunHere = histories[name]
			if !mayHold {
				b.Memory.noteEmpty(g)
			}
			wasSeen := b.Memory.isListed(name, g.Location)
			isLeftOutOfClone := wasSeen && !g.WasRunHere && g.Location.File() != ""
			if !mayHold && !isLeftOutOfClone || !wasSeen && b.isClaimed(g.Location) {
				continue
			}
			if !slices.ContainsFunc(gone, func(other target.Gone) bool { return other.Location.Same(g.Location) }) {
				gone = append(gone, g)
			}
			break
		}
	}
	return gone
}

// formerStacks returns where stacks that are not in the output may have their state. This clone's own history knows best.
func (b *Backends) formerStacks(present target.Stacks, listed map[string][]state.Place) map[string][]state.Place {
	places := map[string][]state.Place{}
	for name, place := range b.leftOnDisk(present) {
		places[name] = []state.Place{place}
	}
	maps.Copy(places, listed)
	for name, history := range b.Memory.histories() {
		if place := history.Places[state.Default]; !place.IsZero() {
			places[name] = []state.Place{place}
		}
	}
	maps.DeleteFunc(places, func(name string, _ []state.Place) bool {
		now := b.moved.LastName(name)
		isRenamed := present.Named(now) != nil && len(listed[now]) > 0
		if isRenamed || present.Named(name) != nil || protocol.BadStackName(name) != "" {
			return true
		}
		isIn := func(output string) bool {
			return fsutil.Exists(filepath.Join(output, protocol.StacksFolder, name, protocol.StackFile))
		}
		isThisEnvironments := len(listed[name]) > 0 && b.isInEnvironment() // another's output may only be older
		return !isThisEnvironments && slices.ContainsFunc(b.otherOutputs(), isIn)
	})
	return places
}

// leftOnDisk returns the places that stacks' folders and state files point to.
func (b *Backends) leftOnDisk(present target.Stacks) map[string]state.Place {
	out := b.co.Out
	places := map[string]state.Place{}
	for _, name := range fsutil.Subfolders(out.Folder("")) {
		if present.Named(name) == nil {
			places[name] = b.lastBackendOf(name).Place(out.Around(name))
		}
	}
	project := b.co.Project.Dir
	files := fsutil.Glob(project, protocol.StateFile("*"))
	sheltered := fsutil.Glob(project, protocol.StateFile("*")+".d")
	for _, file := range slices.Concat(files, sheltered) {
		file, isSheltered := strings.CutSuffix(file, ".d")
		name := protocol.StackOfStateFile(file)
		switch known := places[name]; {
		case !known.IsZero() && known.Type != state.Local:
		case isSheltered:
			places[name] = out.ImplicitPlace(name)
		default:
			places[name] = state.Implicit(project, name).Place(out.Around(name))
		}
	}
	return places
}

func (b *Backends) lastBackendOf(stack string) state.Backend {
	return target.ReadLastInit(b.co.Out.Data(stack)).Backend
}

// LookAt is FindGone for one stack whose place is known.
func (b *Backends) LookAt(ctx context.Context, name string, place state.Place, all Folders, order target.Stacks) (target.Gone, bool) {
	workspace := cmp.Or(b.request.Workspace, b.Memory.histories()[name].Selected)
	return b.lookIn(ctx, name, inventory.Entry{Place: place, Workspace: workspace}, all, order)
}

// lookIn takes the workspace of the stack that supplies the credentials, if the entry has none.
func (b *Backends) lookIn(ctx context.Context, name string, e inventory.Entry, all Folders, order target.Stacks) (target.Gone, bool) {
	place := e.Place
	alike := slices.IndexFunc(order, func(s *target.Stack) bool { return s.Place.Type == place.Type })
	model := all.Named(order[max(0, alike)].Name)
	workspace := cmp.Or(e.Workspace, model.Workspace)
	g := target.Gone{Name: name, Place: place, Location: place.In(workspace)}
	if i := slices.IndexFunc(all, func(f Folder) bool { return f.Place.In(workspace).SpeltLike(g.Location) }); i >= 0 {
		g.Heir = all[i].Name
		return g, true
	}
	if place.Type == state.Local {
		return b.lookAtFiles(g, all)
	}
	backend, ok := place.Reopen(place.GroupOf(workspace), b.co.Out.Around(name), b.lastBackendOf(name), model.Settings())
	if !ok {
		return g, true
	}
	var err error
	g.Snapshot, err = state.Look(ctx, model.storeAt(backend, place), workspace)
	return g, err != nil || !g.Snapshot.Empty()
}

// lookAtFiles takes any workspace that may be this run's business, since finding those costs nothing.
func (b *Backends) lookAtFiles(g target.Gone, all Folders) (_ target.Gone, mayHold bool) {
	project := b.co.Project.Dir
	occupied := slices.Concat(g.Place.Occupied(project, state.Default), g.Place.Occupied(project, state.Named))
	occupied = slices.DeleteFunc(occupied, func(l state.Location) bool {
		isInUse := slices.ContainsFunc(all, func(f Folder) bool { return f.Place.In(state.DefaultWorkspace).Same(l) })
		return isInUse || b.isInEnvironment() && !l.Same(g.Location)
	})
	if len(occupied) > 0 && !slices.ContainsFunc(occupied, g.Location.Same) {
		g.Location = occupied[0]
	}
	g.Snapshot, _ = state.ReadFile(fsutil.Abs(project, g.Location.File())) // the notice says so
	return g, len(occupied) > 0
}
