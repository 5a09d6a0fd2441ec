package overrides

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
)

// ApplyToBlock applies entries whose paths start inside one block's body. Deleting what is absent is no error.
func ApplyToBlock(body []byte, entries []Entry) ([]byte, error) {
	raw := string(body)
	for _, e := range entries {
		err := e.check()
		if err == nil {
			raw, _, err = patch(raw, e.Path, 0, gjson.ParseBytes(e.Value))
		}
		if err != nil {
			return nil, diag.Locate(e.Where, err)
		}
	}
	return []byte(raw), nil
}

// patch applies value at path, whose first depth segments lead to raw. It walks the path itself before it
// calls sjson, which would silently overwrite a string, pad an array or read the path as a query.
func patch(raw string, path Path, depth int, value gjson.Result) (string, *Miss, error) {
	current := gjson.Parse(raw)
	var miss *Miss
	var sjsonPath []string
	for i, s := range path.segments[depth:] {
		parent := path.prefix(depth + i)
		switch {
		case current.IsArray():
			items := current.Array()
			if s.index() < 0 {
				return "", nil, diag.Errorf("", "%s is an array, so it has no key %q", parent, s.key).
					WithFix("name an index, as in %s[0].%s", parent, s.key)
			}
			if s.index() >= len(items) {
				return "", nil, diag.Errorf("", "%s has %d items, so index %s does not exist", parent, len(items), s.key).
					WithFix("to add an item, set the whole array")
			}
			current = items[s.index()]
			sjsonPath = append(sjsonPath, strconv.Itoa(s.index()))
		case current.Type != gjson.Null && !current.IsObject():
			kind := jsondoc.FromValid([]byte(current.Raw)).Kind
			return "", nil, diag.Errorf("", "%s is %s, so nothing can be set below it", parent, kind).
				WithFix("override %s as a whole", parent)
		case s.indexed:
			return "", nil, diag.Errorf("", "%s is not an array, so it has no index %s", parent, s.key).
				WithFix("leave the index out, or set the whole array")
		default:
			next, keys := member(current, s.key)
			if !next.Exists() && miss == nil {
				miss = &Miss{Path: path.prefix(depth + i + 1), siblings: keys}
			}
			current = next
			sjsonPath = append(sjsonPath, ":"+gjson.Escape(s.key))
		}
	}

	var err error
	switch joined := strings.Join(sjsonPath, "."); {
	case value.Type == gjson.Null && miss != nil:
		return raw, miss, nil
	case value.Type == gjson.Null:
		raw, err = sjson.Delete(raw, joined)
	case joined == "":
		raw, err = merge(current, value)
	default:
		var merged string
		if merged, err = merge(current, value); err == nil {
			raw, err = sjson.SetRaw(raw, joined, merged)
		}
	}
	if err != nil {
		return "", nil, fmt.Errorf("overriding %s: %w", path, err)
	}
	return raw, nil, nil
}

func merge(target, value gjson.Result) (string, error) {
	if !value.IsObject() {
		return value.Raw, nil
	}
	raw := "{}"
	if target.IsObject() {
		raw = target.Raw
	}
	var err error
	value.ForEach(func(key, inner gjson.Result) bool {
		raw, _, err = patch(raw, PathOf(key.Str), 0, inner)
		return err == nil
	})
	return raw, err
}

// member finds a key without gjson's query syntax. If it is absent, the keys that exist are returned.
func member(object gjson.Result, key string) (found gjson.Result, keys []string) {
	if !object.IsObject() {
		return found, nil
	}
	object.ForEach(func(k, v gjson.Result) bool {
		if k.Str == key {
			found = v
		}
		keys = append(keys, k.Str)
		return !found.Exists()
	})
	return found, keys
}
