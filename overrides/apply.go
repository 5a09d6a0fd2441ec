package overrides

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
)

// Entry is one override.
type Entry struct {
	Path  Path
	Value json.RawMessage
	Where string // where the user wrote it, for messages
}

func (e Entry) check() error {
	if len(e.Path.segments) == 0 || !json.Valid(e.Value) {
		return errors.New("an override needs a path and a valid JSON value")
	}
	return nil
}

// Touches reports whether the entry sets or deletes what is at the given keys, or something below it.
func (e Entry) Touches(keys ...string) bool {
	value := gjson.ParseBytes(e.Value)
	for i, key := range keys {
		if i < len(e.Path.segments) {
			if e.Path.segments[i].key != key {
				return false
			}
		} else if value.IsObject() {
			value, _ = member(value, key)
			if !value.Exists() {
				return false
			}
		}
	}
	return true
}

// Miss says why an entry was skipped: Path does not exist in the document.
type Miss struct {
	Path     Path
	siblings []string
	level    *level // instead of siblings, which would be costly to list for each miss
}

// Nearest returns the existing path that is closest to the missing one, and its distance in edits.
// It returns "" when nothing stands beside the missing path.
func (m *Miss) Nearest() (string, int) {
	last := len(m.Path.segments) - 1
	siblings := m.siblings
	if m.level != nil {
		siblings = slices.Collect(maps.Keys(m.level.members))
	}
	siblings = slices.DeleteFunc(slices.Clone(siblings), func(key string) bool { return key == "//" })
	name, edits := diag.Nearest(m.Path.segments[last].key, siblings)
	if name == "" {
		return "", 0
	}
	return m.Path.prefix(last).child(name).String(), edits
}

// Apply applies entries to a stack in order. An entry that goes through a block that does not exist, or that
// deletes what is absent, is skipped: misses has one element for each entry, nil where it applied.
func Apply(document []byte, entries []Entry) (result []byte, misses []*Miss, err error) {
	root := &level{raw: string(document)}
	if !gjson.Valid(root.raw) || !root.open() {
		return nil, nil, errors.New("the document is not a JSON object")
	}
	misses = make([]*Miss, len(entries))
	var errs []error
	for i, e := range entries {
		if err = e.check(); err == nil {
			misses[i], err = root.apply(e.Path, 0, gjson.ParseBytes(e.Value))
		}
		if err != nil {
			errs = append(errs, diag.Locate(e.Where, err))
		}
	}
	if len(errs) > 0 {
		return nil, nil, errors.Join(errs...)
	}
	return root.appendTo(make([]byte, 0, len(document))), misses, nil
}

// level is the document split down to single blocks, because sjson copies all that it is given on each change.
type level struct {
	raw     string
	members map[string]*level // once opened; raw is then out of date
}

func (l *level) open() bool {
	if l.members != nil {
		return true
	}
	object := gjson.Parse(l.raw)
	if !object.IsObject() {
		return false
	}
	l.members = map[string]*level{}
	object.ForEach(func(key, value gjson.Result) bool {
		l.members[key.Str] = &level{raw: value.Raw}
		return true
	})
	return true
}

func (l *level) appendTo(b []byte) []byte {
	if l.members == nil {
		return append(b, l.raw...)
	}
	b = append(b, '{')
	for i, key := range slices.Sorted(maps.Keys(l.members)) {
		if i > 0 {
			b = append(b, ',')
		}
		b = l.members[key].appendTo(append(jsondoc.AppendString(b, key), ':'))
	}
	return append(b, '}')
}

// apply changes the document below l, which the first depth segments of path lead to.
func (l *level) apply(path Path, depth int, value gjson.Result) (*Miss, error) {
	if err := checkVocabulary(path); err != nil {
		return nil, err
	}
	keys := path.Keys()
	atEnd := depth == len(keys)
	if depth >= blockDepth(keys) || !atEnd && path.segments[depth].indexed || atEnd && !value.IsObject() || !l.open() {
		raw, miss, err := patch(string(l.appendTo(nil)), path, depth, value)
		if err == nil {
			l.raw = raw
			l.members = nil
		}
		if keys[len(keys)-1] == "version" && len(keys) == depth+1 {
			miss = nil // deleting an absent version keeps the pinning policy from writing one
		}
		return miss, err
	}
	if atEnd {
		var err error
		value.ForEach(func(key, inner gjson.Result) bool {
			_, err = l.apply(path.child(key.Str), depth, inner)
			return err == nil
		})
		return nil, err
	}

	key := keys[depth]
	child, exists := l.members[key]
	deletes := value.Type == gjson.Null
	switch {
	case !exists && (deletes || guardsBlocks(keys) && len(keys) > blockDepth(keys)):
		return &Miss{Path: path.prefix(depth + 1), level: l}, nil
	case deletes && depth == len(keys)-1:
		delete(l.members, key)
		return nil, nil
	case !exists:
		child = &level{raw: "{}"}
	}
	miss, err := child.apply(path, depth+1, value)
	if child.members != nil && len(child.members) == 0 {
		delete(l.members, key) // the engines refuse an empty level of labels
	} else if err == nil && (exists || miss == nil) {
		l.members[key] = child
	}
	return miss, err
}
