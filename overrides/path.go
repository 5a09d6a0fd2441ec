// Package overrides changes a Terraform JSON document by path. It does no I/O.
//
// A path is keys joined by dots. A key that holds a dot is written as ["a.b"] or a\.b, and [n] is an
// index that must exist. A bare number is an index on an array and a key anywhere else. No other
// character is special.
//
// An object merges into an object, null deletes, and anything else replaces. Missing keys inside a
// block are created, but a block only by a path that ends at its name.
package overrides

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
)

const maxSegments = 200

// Path is a place in a document.
type Path struct{ segments []segment }

type segment struct {
	key     string
	indexed bool // written as [n]
	bare    bool // a number without brackets
}

// index returns the array index that the segment spells, or -1.
func (s segment) index() int {
	n, err := strconv.Atoi(s.key)
	if err != nil || strings.Trim(s.key, "0123456789") != "" {
		return -1
	}
	return n
}

// PathOf makes the path of some object keys.
func PathOf(keys ...string) Path {
	p := Path{make([]segment, len(keys))}
	for i, key := range keys {
		p.segments[i].key = key
	}
	return p
}

// ParsePath reads a path.
func ParsePath(text string) (Path, error) {
	var p Path
	for rest := text; rest != "" || len(p.segments) == 0; {
		var s segment
		var err error
		switch {
		case len(p.segments) == maxSegments:
			err = fmt.Errorf("it has more than %d parts", maxSegments)
		case strings.HasPrefix(rest, "["):
			s, rest, err = cutBracket(rest)
		case len(p.segments) == 0:
			s, rest, err = cutKey(rest)
		case rest[0] == '.':
			s, rest, err = cutKey(rest[1:])
		default:
			err = errors.New(`"]" must be followed by "." or "["`)
		}
		if err != nil {
			return Path{}, fmt.Errorf("%.200q is not a valid path: %w", text, err)
		}
		p.segments = append(p.segments, s)
	}
	return p, nil
}

func cutKey(text string) (segment, string, error) {
	var key strings.Builder
	i := 0
	for ; i < len(text) && text[i] != '.' && text[i] != '['; i++ {
		if text[i] == '\\' && i+1 < len(text) && strings.IndexByte(`.[\`, text[i+1]) >= 0 {
			i++
		}
		key.WriteByte(text[i])
	}
	if i == 0 {
		return segment{}, "", errors.New(`a key is empty; remove the stray dot, or write [""]`)
	}
	return segment{key: key.String(), bare: strings.Trim(key.String(), "0123456789") == ""}, text[i:], nil
}

func cutBracket(text string) (segment, string, error) {
	malformed := errors.New(`"[" must start an index such as [0] or a quoted key such as ["a.b"]`)
	if strings.HasPrefix(text, `["`) {
		decoder := json.NewDecoder(strings.NewReader(text[1:]))
		var key string
		err := decoder.Decode(&key)
		rest, closed := strings.CutPrefix(text[1+decoder.InputOffset():], "]")
		if err != nil || !closed {
			return segment{}, "", malformed
		}
		return segment{key: key}, rest, nil
	}
	digits, rest, closed := strings.Cut(text[1:], "]")
	index := segment{key: digits}.index()
	if !closed || index < 0 {
		return segment{}, "", malformed
	}
	return segment{key: strconv.Itoa(index), indexed: true}, rest, nil
}

// String spells the path in one normal form, so equal paths have equal strings.
func (p Path) String() string {
	var b []byte
	for i, s := range p.segments {
		switch {
		case s.indexed:
			b = append(b, "["+s.key+"]"...)
		case s.key == "" || strings.ContainsAny(s.key, `.[\`):
			b = append(jsondoc.AppendString(append(b, '['), s.key), ']')
		case i > 0:
			b = append(append(b, '.'), s.key...)
		default:
			b = append(b, s.key...)
		}
	}
	return string(b)
}

// Keys lists the parts of the path, with an index as its digits.
func (p Path) Keys() []string {
	keys := make([]string, len(p.segments))
	for i, s := range p.segments {
		keys[i] = s.key
	}
	return keys
}

// BareNumbers returns the positions in Keys of the numbers that were written as in a.0, and so may be an index or a key.
func (p Path) BareNumbers() (positions []int) {
	for i, s := range p.segments {
		if s.bare {
			positions = append(positions, i)
		}
	}
	return positions
}

func (p Path) prefix(n int) Path { return Path{p.segments[:n]} }

func (p Path) child(key string) Path {
	return Path{append(slices.Clip(p.segments), segment{key: key})}
}
