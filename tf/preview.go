package tf

import (
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/overrides"
)

// preview is a stack's own overrides, as visitors see them.
type preview struct {
	// entries has them by their top-level key, as far as the first seen.
	entries map[string][]overrides.Entry
	seen    int
	// made has the blocks that no element has, by their keys.
	made map[string]*element
}

// visibleKinds are those of the blocks that an override can name.
var visibleKinds = []string{
	kindResource, kindData, kindEphemeral, kindAction, kindModule, kindVariable, kindLocal, kindOutput, kindCheck, kindProvider,
}

// previewed brings the stack's preview up to date.
func (s *Stack) previewed() *preview {
	p := &s.preview
	if p.seen == len(s.overrides) {
		return p
	}
	if p.entries == nil {
		p.entries = map[string][]overrides.Entry{}
		p.made = map[string]*element{}
	}
	for _, o := range s.overrides[p.seen:] {
		for _, entry := range (&renderer{out: newSynthesis().document(s), at: o.at, peek: true}).override(o, nil) {
			kind := entry.Path.Keys()[0]
			p.entries[kind] = append(p.entries[kind], entry)
			p.noteBlocks(s, o, jsondoc.FromValid(entry.Value), entry.Path.Keys())
		}
	}
	p.seen = len(s.overrides)
	return p
}

// noteBlocks makes an element of each block that a value holds, in case the stack has none there.
func (p *preview) noteBlocks(s *Stack, o override, value *jsondoc.Node, keys []string) {
	depth := 1 + max(1, grammar.Of(keys[0]).Labels)
	switch {
	case !slices.Contains(visibleKinds, keys[0]) || len(keys) > depth:
	case len(keys) < depth:
		for key, member := range value.Members() {
			p.noteBlocks(s, o, member, append(slices.Clip(keys), key))
		}
	case p.made[strings.Join(keys, ".")] == nil:
		el := &element{scope: s.group, at: o.at, kind: keys[0], id: keys[depth-1], name: keys[depth-1], body: object(nil), overridden: true}
		if depth == 3 {
			el.typ = keys[1]
		} else if el.kind == kindProvider {
			el.typ = keys[1]
			el.name = ""
		}
		p.made[strings.Join(keys, ".")] = el
	}
}

// finalElements lists the stack's elements as its overrides will leave them.
func (s *Stack) finalElements() []*element {
	if len(s.overrides) == 0 {
		return s.elements
	}
	all := slices.Clone(s.elements)
	taken := map[string]bool{}
	for _, el := range all {
		taken[strings.Join(el.keys(), ".")] = true
	}
	for keys, el := range s.previewed().made {
		if !taken[keys] {
			all = append(all, el)
		}
	}
	return slices.DeleteFunc(all, func(el *element) bool { return len(el.stackOverrides()) > 0 && el.finalBody() == nil })
}

// stackOverrides are those of its stack's that bear on the element.
func (el *element) stackOverrides() (entries []overrides.Entry) {
	keys := el.keys()
	if len(el.stack().overrides) == 0 || !slices.Contains(visibleKinds, el.kind) {
		return nil
	}
	for _, entry := range el.stack().previewed().entries[keys[0]] {
		if entry.Touches(keys...) {
			entries = append(entries, entry)
		}
	}
	return entries
}

// finalBody returns the element's after every override, or nil if one deletes it.
func (el *element) finalBody() *jsondoc.Node {
	body := newSynthesis().document(el.stack()).render(el, true)
	entries := el.stackOverrides()
	if len(entries) == 0 {
		return body
	}
	keys := el.keys()
	place := 0
	written := body
	switch {
	case el.kind == kindLocal:
		written = body.Get("value")
	case el.kind == kindProvider && !el.overridden:
		written, place = el.stack().providersLike(el)
	}
	doc := jsondoc.NewObject()
	if written != nil && (!el.overridden || el.joined) {
		doc.Ensure(keys[:len(keys)-1]...).Add(keys[len(keys)-1], written)
	}
	changed, _, err := overrides.Apply(doc.Compact(), entries)
	if err != nil {
		return body // synthesis says what is wrong with them
	}
	switch final := jsondoc.FromValid(changed).Get(keys...); {
	case final == nil:
		return nil
	case el.kind == kindLocal:
		return jsondoc.NewObject().Add("value", final)
	case place < len(final.List()):
		return final.List()[place]
	}
	return nil
}

// providersLike returns the list that a provider's block is written in, and its place there.
func (s *Stack) providersLike(el *element) (*jsondoc.Node, int) {
	like := slices.DeleteFunc(slices.Clone(s.elements), func(other *element) bool {
		return other.kind != kindProvider || other.typ != el.typ
	})
	slices.SortStableFunc(like, byAddress)
	list := jsondoc.NewArray()
	for _, provider := range like {
		list.Items = append(list.Items, newSynthesis().document(s).render(provider, true))
	}
	return list, slices.Index(like, el)
}
