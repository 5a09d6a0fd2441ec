package target

import (
	"context"
	"strings"

	"github.com/tfsynth/tfsynth/internal/engine/modulecache"
	"github.com/tfsynth/tfsynth/internal/pipeline/modtree"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
	"github.com/tfsynth/tfsynth/internal/project/lock"
)

// Locked returns the calls that init is to be given, and downloads what the cache lacks. Those that the lock lacks are the engine's.
func (s *Stack) Locked(ctx context.Context) (modulecache.Calls, error) {
	own := s.modules.locked.Of(s.Name)
	if len(own) == 0 {
		return nil, nil
	}
	reached, err := s.reach(ctx, func(call require.Remote) lock.Revision { return entryOf(own, call).Revision })
	return reached.Calls, err
}

// Hashes returns those of its locked modules, by their calls' paths. It downloads nothing.
func (s *Stack) Hashes() map[string]string {
	_, hashes := s.atHand()
	return hashes
}

// atHand is Locked as far as the cache goes, and Hashes.
func (s *Stack) atHand() (modulecache.Calls, map[string]string) {
	own := s.modules.locked.Of(s.Name)
	hashes := map[string]string{}
	if len(own) == 0 {
		return nil, hashes
	}
	reached, _ := s.reach(context.Background(), func(call require.Remote) lock.Revision { // Locked says what is wrong
		entry := entryOf(own, call)
		for path, m := range (lock.Modules{call.Path: entry}).Flat() {
			hashes[path] = m.Hash
		}
		p, _ := s.modules.packages.Cached(call.Source, entry.Revision)
		return p.Revision
	})
	return reached.Calls, hashes
}

func entryOf(locked lock.Modules, call require.Remote) lock.Module {
	written := call.Terms().Constraint()
	if call.Outer == nil {
		return locked.Behind(call.Stack+"/"+call.Path, call.Source.Origin(), written)
	}
	return entryOf(locked, *call.Outer).Inner.Behind(strings.TrimPrefix(call.Path, call.Outer.Path+"."), call.Source.Origin(), written)
}

func (s *Stack) reach(ctx context.Context, revisions require.Revisions) (modtree.Reached, error) {
	set, err := require.FromFolder(s.Config, require.UserFile, require.Engine{Tofu: s.modules.tofu})
	if err != nil {
		return modtree.Reached{}, err
	}
	s.modules.reaching.Lock()
	defer s.modules.reaching.Unlock()
	return s.modules.tree.Reach(ctx, s.Name, modtree.TargetsOf(set, s.Folder, s.label), revisions)
}
