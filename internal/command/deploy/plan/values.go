package plan

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/engine"
)

// unknown stands in a value for each part that only applying gives.
var unknown = &jsondoc.Node{}

// side is a value before or after a change, or a part of one.
type side struct {
	// value is nil where there is none. Marks has true at the parts that are sensitive.
	value, marks *jsondoc.Node
}

func before(c engine.Change) side {
	return side{value: decoded(c.Before), marks: decoded(c.WasSensitive)}
}

func after(c engine.Change) side {
	return side{value: withUnknown(decoded(c.After), decoded(c.Unknown)), marks: decoded(c.IsSensitive)}
}

func decoded(data json.RawMessage) *jsondoc.Node {
	if len(data) == 0 {
		return nil
	}
	return jsondoc.FromValid(data)
}

// withUnknown puts unknown into a value wherever the other has true.
func withUnknown(value, where *jsondoc.Node) *jsondoc.Node {
	if where.IsTrue() {
		return unknown
	}
	if value.Is(jsondoc.Object) {
		for key, inner := range where.Members() {
			value.Set(key, cmp.Or(withUnknown(value.Get(key), inner), &jsondoc.Node{}))
		}
	}
	if value.Is(jsondoc.Array) {
		for i, item := range value.Items {
			value.Items[i] = withUnknown(item, where.Follow([]string{strconv.Itoa(i)}))
		}
	}
	return value
}

func (s side) at(key string) side {
	part := side{value: s.value.Follow([]string{key}), marks: s.marks.Follow([]string{key})}
	if s.marks.IsTrue() {
		part.marks = s.marks
	}
	return part
}

// keys are those of an object, or the indexes of an array.
func (s side) keys() []string {
	keys := s.value.Keys()
	for i := 0; s.value.Is(jsondoc.Array) && i < len(s.value.Items); i++ {
		keys = append(keys, strconv.Itoa(i))
	}
	return keys
}

func (s side) isNull() bool {
	return s.value == nil || s.value != unknown && s.value.Kind == jsondoc.Null
}

func (s side) isCollection() bool { return s.value.Is(jsondoc.Object) || s.value.Is(jsondoc.Array) }

func (s side) hasUnknown() bool {
	return s.value == unknown || slices.ContainsFunc(s.keys(), func(key string) bool { return s.at(key).hasUnknown() })
}

// admits reports whether another value has all that is known of this one.
func (s side) admits(other side) bool {
	switch {
	case s.value == unknown:
		return true
	case s.isNull() || other.isNull():
		return s.isNull() && other.isNull()
	case s.value.Kind != other.value.Kind:
		return false
	case !s.isCollection():
		return s.value.Text == other.value.Text
	}
	differs := func(key string) bool { return !s.at(key).admits(other.at(key)) }
	if s.value.Kind == jsondoc.Object {
		return !slices.ContainsFunc(append(s.keys(), other.keys()...), differs)
	}
	isAlike := len(s.value.Items) == len(other.value.Items) && !slices.ContainsFunc(s.keys(), differs)
	return isAlike || s.hasUnknown() && s.admitsAsSet(other)
}

// admitsAsSet is for an array that may be a set. Its items change places as they become known, and two may become one.
func (s side) admitsAsSet(other side) bool {
	matched := map[string]bool{}
	for _, key := range s.keys() {
		isMatched := false
		for _, otherKey := range other.keys() {
			if s.at(key).admits(other.at(otherKey)) {
				isMatched = true
				matched[otherKey] = true
			}
		}
		if !isMatched {
			return false
		}
	}
	return len(matched) == len(other.value.Items) && len(other.value.Items) <= len(s.value.Items)
}
