package textfile

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
)

// EditJSON returns a file as change leaves its text. Comments, layout, line ends and encoding stay as they are.
func EditJSON(name string, data []byte, change func(text []byte, root *hujson.Value) []byte) ([]byte, error) {
	text, root, err := Syntax(name, data)
	if err != nil {
		return nil, err
	}
	return EncodeLike(data, change(text, &root))
}

// SetText is EditJSON that gives a key a string. The keys before it name objects, which are added where they are missing.
func SetText(name string, data []byte, value string, keys ...string) ([]byte, error) {
	for i, key := range keys {
		text, root, err := Syntax(name, data)
		if err != nil {
			return nil, err
		}
		parent := root.Find(pointerTo(keys[:i]))
		if _, isObject := parent.Value.(*hujson.Object); !isObject {
			return nil, diag.Errorf(name, "has no object to put %q into", strings.Join(keys, "."))
		}
		isLast := i == len(keys)-1
		switch existing := root.Find(pointerTo(keys[:i+1])); {
		case existing == nil && isLast:
			text = Append(text, parent, Quote(key)+": "+Quote(value))
		case existing == nil:
			text = Append(text, parent, Quote(key)+": {\n}")
		case isLast:
			text = Replace(text, existing, Quote(value))
		}
		if data, err = EncodeLike(data, text); err != nil {
			return nil, err
		}
	}
	return data, nil
}

func pointerTo(keys []string) (pointer string) {
	for _, key := range keys {
		pointer += "/" + strings.NewReplacer("~", "~0", "/", "~1").Replace(key)
	}
	return pointer
}

// Quote makes a JSON string.
func Quote(s string) string { return string(jsondoc.AppendString(nil, s)) }

// Replace puts other JSON in the place of a value of a text.
func Replace(text []byte, v *hujson.Value, with string) []byte {
	return slices.Concat(text[:v.StartOffset], []byte(with), text[v.EndOffset:])
}

// Append adds the last item of an array or object, in the style of the one before it.
func Append(text []byte, container *hujson.Value, item string) []byte {
	var start, last *hujson.Value
	switch c := container.Value.(type) {
	case *hujson.Array:
		if n := len(c.Elements); n > 0 {
			start = &c.Elements[n-1]
			last = &c.Elements[n-1]
		}
	case *hujson.Object:
		if n := len(c.Members); n > 0 {
			start = &c.Members[n-1].Name
			last = &c.Members[n-1].Value
		}
	}
	closing := container.EndOffset - 1
	lineStart := bytes.LastIndexByte(text[:closing], '\n') + 1
	ownLine := lineStart > container.StartOffset && len(bytes.TrimSpace(text[lineStart:closing])) == 0
	newline := "\n"
	if bytes.HasSuffix(text[:lineStart], []byte("\r\n")) {
		newline = "\r\n"
	}
	switch {
	case last == nil && ownLine:
		return slices.Concat(text[:closing], []byte("  "+item+newline), text[lineStart:])
	case last == nil:
		return slices.Concat(text[:closing], []byte(item), text[closing:])
	case !ownLine:
		return slices.Concat(text[:last.EndOffset], []byte(", "+item), text[last.EndOffset:])
	}
	line := text[bytes.LastIndexByte(text[:start.StartOffset], '\n')+1:]
	indent := line[:len(line)-len(bytes.TrimLeft(line, " \t"))]
	before, after := ",", ""
	if last.AfterExtra != nil { // which is how hujson shows a trailing comma
		before, after = "", ","
	}
	item = strings.ReplaceAll(item, "\n", newline+string(indent))
	added := slices.Concat(indent, []byte(item+after+newline))
	return slices.Concat(text[:last.EndOffset], []byte(before), text[last.EndOffset:lineStart], added, text[lineStart:])
}
