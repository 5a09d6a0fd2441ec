package schema

import (
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
)

// known is a value that came from a provider's schema, or that holds such values. Any other value is nil.
type known struct {
	// Type, provider and label are set for one from a schema.
	Type
	provider, label string
	// member and item are for one that the configuration has put together. Either may be nil.
	member func(name string) *known
	item   *known
}

func (k *known) element() *known {
	switch {
	case k == nil:
		return nil
	case k.Element != nil:
		return &known{Type: *k.Element, provider: k.provider, label: k.label}
	}
	return k.item
}

func (k *known) isObject() bool { return k != nil && (k.Kind == Object || k.member != nil) }

// splatted is what [*] visits, which for an object is that itself.
func (k *known) splatted() *known {
	if k.isObject() {
		return k
	}
	return k.element()
}

// innermost is what is left of lists in lists.
func (k *known) innermost() *known {
	for !k.isObject() && k.element() != nil {
		k = k.element()
	}
	return k
}

func listOf(item *known) *known {
	if item == nil {
		return nil
	}
	return &known{item: item}
}

func objectOf(keys []string, members []*known) *known {
	if !slices.ContainsFunc(members, func(k *known) bool { return k != nil }) {
		return nil
	}
	return &known{item: common(members), member: func(name string) *known {
		if i := slices.Index(keys, name); i >= 0 {
			return members[i]
		}
		return nil
	}}
}

// repeated is what a reference to a block gives, of which this is one instance.
func repeated(body *jsondoc.Node, instance *known) *known {
	if body.Get(grammar.Count) != nil || body.Get(grammar.ForEach) != nil {
		return listOf(instance)
	}
	return instance
}

// common returns what holds for each of some values. Only then is a finding certain.
func common(values []*known) *known {
	if len(values) == 0 || slices.Contains(values, nil) {
		return nil
	}
	first := values[0]
	isOther := func(k *known) bool { return k.label != first.label || k.Kind != first.Kind }
	if len(values) == 1 || first.label != "" && !slices.ContainsFunc(values, isOther) {
		return first
	}
	var items []*known
	for _, k := range values {
		items = append(items, k.element())
	}
	return listOf(common(items))
}
