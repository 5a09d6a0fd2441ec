package deploy

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/engine"
	"github.com/tfsynth/tfsynth/internal/fsutil"
	"github.com/tfsynth/tfsynth/internal/protocol"
	"github.com/tfsynth/tfsynth/internal/state"
)

// goneStack is one that the app no longer has, while its state may hold resources.
type goneStack struct {
	name  string
	place state.Place
	// location is where they are. Snapshot is empty if that could not be read.
	location state.Location
	snapshot state.Snapshot
	// heir is the stack that now uses its place, if any.
	heir *target
}

func (g goneStack) notice() string {
	holds := "holds resources"
	if g.snapshot.Empty() {
		holds = "cannot be read, and may hold resources"
	}
	return fmt.Sprintf("Stack %s is gone, but its state in %s %s. If it belongs to another stage, give each stage its own --output. "+
		"If it was renamed, run `tfsynth refactor --move %[1]s=NEW` before you apply.", g.name, g.location, holds)
}

// formerStacks returns where stacks that are not in the output had their state, by all the signs that they leave.
func (r *run) formerStacks() map[string]state.Place {
	places := map[string]state.Place{}
	folders, _ := os.ReadDir(r.Out.Folder(""))
	for _, folder := range folders {
		if name := folder.Name(); folder.IsDir() && r.named(name) == nil {
			places[name] = recordIn(r.Out.Folder(name)).Place(r.Out.Site(name))
		}
	}
	files, _ := fs.Glob(os.DirFS(r.Project.Dir), protocol.StateFile("*"))
	sheltered, _ := fs.Glob(os.DirFS(r.Project.Dir), protocol.StateFile("*")+".d")
	for _, file := range slices.Concat(files, sheltered) {
		name := strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(file, "terraform."), ".d"), ".tfstate")
		if place := places[name]; !place.IsZero() && place.Type != state.Local {
			continue
		}
		places[name] = state.Implicit(r.Project.Dir, name).Place(r.Out.Site(name))
		if strings.HasSuffix(file, ".d") {
			places[name] = r.Out.ImplicitPlace(name)
		}
	}
	for name, trail := range r.trails {
		if place := trail.Places[state.Default]; !place.IsZero() {
			places[name] = place
		}
	}
	maps.DeleteFunc(places, func(name string, _ state.Place) bool {
		return r.named(name) != nil || protocol.BadStackName(name) != "" || slices.ContainsFunc(r.otherOutputs(), func(output string) bool {
			return fsutil.Exists(filepath.Join(output, "stacks", name, protocol.StackFile))
		})
	})
	return places
}

func recordIn(folder string) state.Backend {
	record, _ := os.ReadFile(engine.DataOf(folder).BackendFile())
	return state.ParseInitialised(record)
}

func (r *run) named(name string) *target {
	if i, found := slices.BinarySearchFunc(r.all, name, func(t *target, name string) int { return strings.Compare(t.name, name) }); found {
		return r.all[i]
	}
	return nil
}

// findGone leaves out the stacks whose state is known to be empty.
func (r *run) findGone(ctx context.Context) (gone []goneStack) {
	places := r.formerStacks()
	for _, name := range slices.Sorted(maps.Keys(places)) {
		g, holds := r.lookAt(ctx, name, places[name])
		if holds && !slices.ContainsFunc(gone, func(other goneStack) bool { return other.location.Same(g.location) }) {
			gone = append(gone, g)
		}
	}
	return gone
}

func (r *run) lookAt(ctx context.Context, name string, place state.Place) (g goneStack, mayHold bool) {
	like := r.chosen[max(0, slices.IndexFunc(r.chosen, func(t *target) bool { return t.place.Type == place.Type }))]
	workspace := cmp.Or(os.Getenv("TF_WORKSPACE"), r.trails[name].Selected, like.workspace)
	g = goneStack{name: name, place: place, location: place.In(workspace)}
	if i := slices.IndexFunc(r.all, func(t *target) bool { return t.place.In(workspace).SpeltLike(g.location) }); i >= 0 {
		g.heir = r.all[i]
		return g, true
	}
	if place.Type == state.Local {
		all := slices.Concat(place.Occupied(r.Project.Dir, state.Default), place.Occupied(r.Project.Dir, state.Named))
		all = slices.DeleteFunc(all, func(l state.Location) bool {
			return slices.ContainsFunc(r.all, func(t *target) bool { return t.place.In(state.DefaultWorkspace).Same(l) })
		})
		if len(all) > 0 && !slices.ContainsFunc(all, g.location.Same) {
			g.location = all[0]
		}
		g.snapshot, _ = state.ReadFile(fsutil.Abs(r.Project.Dir, g.location.File())) // the notice says so
		return g, len(all) > 0
	}
	backend, ok := place.Reopen(place.GroupOf(workspace), r.Out.Site(name), recordIn(r.Out.Folder(name)), like.settings())
	if !ok {
		return g, true
	}
	var err error
	g.snapshot, err = state.Look(ctx, r.storeAt(like, backend, place), workspace)
	return g, err != nil || !g.snapshot.Empty()
}

// runNotices are those of the stacks that are gone.
func (r *run) runNotices() (lines []string) {
	for _, g := range r.gone {
		if g.heir == nil {
			lines = append(lines, g.notice())
		}
	}
	return lines
}
