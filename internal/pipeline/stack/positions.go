package stack

import (
	"cmp"
	"slices"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/overrides"
)

// SetSidecar makes s a stack of the Go library's.
func (s *Stack) SetSidecar(side protocol.Sidecar) {
	s.Kind = FromLibrary
	s.Side = side
	s.positions = sync.OnceValue(func() map[string]string {
		byBlock := map[string]string{}
		for at, blocks := range side.Positions {
			for _, block := range blocks {
				byBlock[block] = min(at, cmp.Or(byBlock[block], at)) // unnamed blocks share a path
			}
		}
		return byBlock
	})
}

// OverriddenAt returns where the override file last set or deleted what is at keys, or "".
func (s *Stack) OverriddenAt(keys ...string) string {
	for _, entry := range slices.Backward(s.Overrides) {
		if entry.Touches(keys...) {
			return entry.Where
		}
	}
	return ""
}

// PositionOf says where the user made the block that holds keys: a line of Go or of a plain stack, or a CDKTF construct's path.
func (s *Stack) PositionOf(keys ...string) string { return s.positionAlong(s.Doc, keys) }

// positionAlong is PositionOf, given a part of the document that holds keys.
func (s *Stack) positionAlong(doc *jsondoc.Node, keys []string) string {
	for n := len(keys); n > 0 && s.positions != nil; n-- {
		if at := s.positions()[overrides.PathOf(keys[:n]...).String()]; at != "" {
			return at
		}
	}
	// These are the last construct path, and the last value with a line, that the keys lead through.
	var construct string
	var located *jsondoc.Node
	for _, key := range keys {
		doc = doc.Follow([]string{key})
		if doc != nil && doc.Line > 0 {
			located = doc
		}
		construct = cmp.Or(doc.Get(grammar.Comment, "metadata", "path").Str(), construct)
	}
	switch {
	case s.Kind == Plain:
	case construct != "":
		return cmp.Or(s.Lines[construct], construct)
	case len(keys) > 1 && (keys[0] == grammar.Output || keys[0] == grammar.Locals): // CDKTF notes no path for those
		return s.Where(located) + ", " + overrides.PathOf(keys[:2]...).String()
	}
	return s.Where(located)
}

// CauseOf is PositionOf, unless an override made what is at keys. Named are the keys that the engine complains of, if it does.
func (s *Stack) CauseOf(keys []string, named ...string) string {
	made := func(path []string) bool {
		shared := min(len(path), len(keys))
		// An override further down is to blame if the engine names its key, or complains of the key that leads to it.
		return slices.Equal(path[:shared], keys[:shared]) &&
			(len(path) <= len(keys) || slices.Contains(named, path[shared]) || slices.Contains(named, path[shared-1]))
	}
	for _, entry := range slices.Backward(s.Overrides) {
		if made(entry.Path.Keys()) && entry.Touches(keys...) {
			return entry.Where
		}
	}
	for _, o := range slices.Backward(s.Side.Overrides) {
		if path, err := overrides.ParsePath(o.Path); err == nil && made(path.Keys()) {
			return o.At
		}
	}
	return s.PositionOf(keys...)
}
