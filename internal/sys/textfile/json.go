package textfile

import (
	"bytes"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
)

// ReadObject is Read and then ParseObject.
func ReadObject(path, name string, limit int64) (*jsondoc.Node, error) {
	data, err := Read(path, name, limit)
	if err != nil {
		return nil, err
	}
	return ParseObject(name, data)
}

// ParseObject parses one JSON object, which may have comments and trailing commas.
// A duplicate key is an error, except for the comment key "//", of which the first is kept.
func ParseObject(name string, data []byte) (*jsondoc.Node, error) {
	root, err := parse(name, data, false)
	if root != nil && root.Kind != jsondoc.Object {
		return nil, notAnObject(name, root)
	}
	return root, err
}

func notAnObject(name string, n *jsondoc.Node) error {
	return diag.Errorf(diag.At(name, int(n.Line)), "holds %s, not a JSON object", n.Kind).WithFix("the file must be one { ... }")
}

func parse(name string, data []byte, keepDuplicates bool) (*jsondoc.Node, error) {
	text, value, err := Syntax(name, data)
	if err != nil {
		return nil, err
	}
	b := builder{name: name, text: string(text), line: 1, keepDuplicates: keepDuplicates}
	root := b.node(&value)
	return root, errors.Join(b.errs...)
}

func duplicateKey(name, key string, line, first int32) error {
	return diag.Errorf(diag.At(name, int(line)), "duplicate key %q, first on line %d", key, first).WithFix("keep one of the two")
}

// Syntax returns the decoded text and its syntax tree, for edits that keep comments and layout.
func Syntax(name string, data []byte) ([]byte, hujson.Value, error) {
	text, err := Decode(name, data)
	if err != nil {
		return nil, hujson.Value{}, err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, hujson.Value{}, diag.Errorf(name, "is empty").WithFix("restore it, or write {} for no content")
	}
	if tooDeep(text, MaxDepth) {
		return nil, hujson.Value{}, diag.Errorf(name, "nests deeper than the limit of %d levels", MaxDepth)
	}
	terminated := text
	if text[len(text)-1] != '\n' {
		// hujson refuses a line comment that the end of the file cuts off.
		terminated = append(text, '\n') //nolint:gocritic // text keeps its own length
	}
	value, err := hujson.Parse(terminated)
	if err != nil {
		if cause := explain(name, text); cause != nil {
			return nil, hujson.Value{}, cause
		}
		return nil, hujson.Value{}, syntaxError(name, text, err)
	}
	return text, value, nil
}

var hujsonError = regexp.MustCompile(`(?s)^hujson: line (\d+), column (\d+): (.*)$`)

func syntaxError(name string, text []byte, err error) error {
	m := hujsonError.FindStringSubmatch(err.Error())
	if m == nil {
		return diag.Errorf(name, "invalid JSON: %v", err)
	}
	line, _ := strconv.Atoi(m[1])
	cause := m[3]
	fix := "check the commas, quotes and brackets at and just before that place"
	if literal, ok := strings.CutPrefix(cause, "invalid literal: "); ok {
		// The literal is not shown: it may be a secret.
		cause = "a value is not a JSON string, number, true, false or null"
		fix = "put text and keys in double quotes"
		if strings.HasPrefix(literal, `"`) {
			cause = "a string holds a raw line break, tab or stray backslash"
			fix = `close the string, and write \n, \t or \\`
		}
	}
	if lines := bytes.Split(text, []byte("\n")); line <= len(lines) {
		switch here := lines[line-1]; {
		case bytes.HasPrefix(here, []byte("```")):
			fix = "remove the Markdown fence around the JSON"
		case bytes.ContainsAny(here, "“”‘’"):
			fix = "replace the typographic quotes with plain double quotes"
		case bytes.ContainsAny(here, "\u00a0\u200b\ufeff"):
			fix = "remove the invisible character (no-break space or byte order mark) on that line"
		case bytes.Contains(here, []byte("'")) && !bytes.Contains(here, []byte(`"`)):
			fix = "use double quotes, not single ones"
		case bytes.HasPrefix(bytes.TrimSpace(here), []byte("#")):
			fix = "start comments with //, not #"
		}
	}
	return diag.Errorf(diag.At(name, line), "invalid JSON at column %s: %s", m[2], cause).WithFix("%s", fix)
}

// tooDeep runs before the parser, which recurses without a limit.
func tooDeep(text []byte, limit int) bool {
	skipTo := func(i int, end string) int {
		if n := bytes.Index(text[i:], []byte(end)); n >= 0 {
			return i + n + len(end) - 1
		}
		return len(text)
	}
	depth := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '{', '[', '(':
			depth++
			if depth > limit {
				return true
			}
		case '}', ']', ')':
			depth--
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '/':
			if bytes.HasPrefix(text[i:], []byte("//")) {
				i = skipTo(i, "\n")
			} else if bytes.HasPrefix(text[i:], []byte("/*")) {
				i = skipTo(i+2, "*/")
			}
		}
	}
	return false
}

// builder visits values in file order, so it counts lines as it goes.
type builder struct {
	name   string
	text   string
	offset int
	line   int32
	errs   []error

	keepDuplicates bool
}

func (b *builder) lineAt(offset int) int32 {
	b.line += int32(strings.Count(b.text[b.offset:offset], "\n"))
	b.offset = offset
	return b.line
}

func (b *builder) node(v *hujson.Value) *jsondoc.Node {
	n := &jsondoc.Node{Line: b.lineAt(v.StartOffset), Start: int32(v.StartOffset), End: int32(v.EndOffset)}
	switch value := v.Value.(type) {
	case *hujson.Object:
		n.Kind = jsondoc.Object
		b.members(n, value)
	case *hujson.Array:
		n.Kind = jsondoc.Array
		n.Items = make([]*jsondoc.Node, len(value.Elements))
		for i := range value.Elements {
			n.Items[i] = b.node(&value.Elements[i])
		}
	case hujson.Literal:
		switch value.Kind() {
		case '"':
			n.Kind = jsondoc.String
			n.Text = b.unquote(v)
		case '0':
			n.Kind = jsondoc.Number
			n.Text = b.text[v.StartOffset:v.EndOffset]
		case 't', 'f':
			n.Kind = jsondoc.Bool
			n.Text = b.text[v.StartOffset:v.EndOffset]
		}
	}
	return n
}

func (b *builder) members(n *jsondoc.Node, object *hujson.Object) {
	n.Fields = make([]jsondoc.Field, 0, len(object.Members))
	firstSeen := make(map[string]int32, len(object.Members))
	for i := range object.Members {
		member := &object.Members[i]
		key := b.unquote(&member.Name)
		line := b.lineAt(member.Name.StartOffset)
		if first, seen := firstSeen[key]; seen && (key == "//" || !b.keepDuplicates) {
			if key != "//" {
				b.errs = append(b.errs, duplicateKey(b.name, key, line, first))
			}
			continue
		}
		firstSeen[key] = line
		value := b.node(&member.Value)
		value.Line = line
		n.Add(key, value)
	}
}

func (b *builder) unquote(v *hujson.Value) string {
	text := b.text[v.StartOffset+1 : v.EndOffset-1]
	if literal, ok := v.Value.(hujson.Literal); ok && strings.Contains(text, `\`) {
		text = literal.String()
	}
	// Any string may come to be parsed as a template.
	if templateTooDeep(text) {
		b.errs = append(b.errs, depthError(diag.At(b.name, int(b.lineAt(v.StartOffset)))))
	}
	return text
}

// InJSON spells a path as it stands inside a string of JSON.
func InJSON(path string) string {
	quoted := Quote(path)
	return quoted[1 : len(quoted)-1]
}
