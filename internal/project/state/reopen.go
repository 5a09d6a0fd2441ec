package state

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/secret"
)

// Backend returns the known settings of p, which open it if that needs no secret.
func (p Place) Backend(project string) Backend {
	config := jsondoc.NewObject()
	for name, value := range p.Settings {
		if slices.Contains(p.Missing(), name) {
			continue
		}
		if p.Type == Local {
			value = fsutil.Abs(project, value)
		}
		keys := strings.Split(name, ".")
		config.Ensure(keys[:len(keys)-1]...).Set(keys[len(keys)-1], jsondoc.NewString(value))
	}
	return Backend{Type: p.Type, Config: config, Literal: true}
}

// Completed returns a place that was only declared as it would have been used: with partial configuration, and in some surroundings.
func (p Place) Completed(partial *jsondoc.Node, around Surroundings) Place {
	if p.IsZero() || p.Vague || p.Type == Local || p.hasDigests() {
		return p
	}
	return Backend{Type: p.Type, Config: partial, Literal: true}.With(p.Backend(around.Project).Config).Place(around)
}

func (p Place) hasDigests() bool {
	isDigest := func(value string) bool { return strings.Contains(value, secret.Mask) }
	return slices.ContainsFunc(slices.Collect(maps.Values(p.Settings)), isDigest)
}

// Reopen returns settings that lead to a group of p's workspaces, and false if there are none. A place holds no credentials,
// so they come from the backend that the folder was initialised with, or from the present one if that is on the same server.
func (p Place) Reopen(group Group, around Surroundings, initialised, present Backend) (Backend, bool) {
	if p.Partial || p.Vague {
		return Backend{}, false
	}
	own := p.Backend(around.Project)
	if p.Type == Local {
		return own, true
	}
	candidates := []Backend{initialised}
	if !p.hasDigests() {
		for _, other := range []Backend{initialised, present} {
			there := other.Place(around)
			if there.Type == p.Type && there.In(DefaultWorkspace).id.server == p.In(DefaultWorkspace).id.server {
				candidates = append(candidates, other.movedTo(p, there, own))
			}
		}
		if initialised.Type == p.Type {
			candidates = append(candidates, own.With(initialised.Config)) // the environment gave the rest
		}
		candidates = append(candidates, own)
	}
	for _, b := range candidates {
		if there := b.Place(around); !there.Partial && there.Keeps(p, group) {
			return b, true
		}
	}
	return Backend{}, false
}

// movedTo returns b, which is at from, with the settings of own wherever that differs from to.
func (b Backend) movedTo(to, from Place, own Backend) Backend {
	moved := b.With(nil)
	for _, name := range to.Settings.differing(from.Settings) {
		outer, _, _ := strings.Cut(name, ".")
		moved.Config.Delete(outer)
		if own.Config.Get(outer) != nil {
			moved.Config.Set(outer, own.Config.Get(outer))
		}
	}
	return moved
}
