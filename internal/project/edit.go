package project

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

// The lists of declarations.
const (
	ProvidersKey = "terraformProviders"
	ModulesKey   = "terraformModules"
)

// Declaration is an entry to write into one of the lists.
type Declaration struct {
	List string
	// Index is the entry to replace, or -1 to add one.
	Index int
	// Name is set only where it differs from the one that Source implies.
	Name, Source, Constraint string
}

// With returns the project with some declarations, and the edit that gives its file those.
// Comments, layout, line ends and encoding stay as they are.
func (p *Project) With(declarations ...Declaration) (*Project, fsutil.Edit, error) {
	text := p.text
	for _, d := range declarations {
		decoded, root, err := textfile.Syntax(FileName, text)
		if err != nil {
			return nil, fsutil.Edit{}, err
		}
		text = d.apply(decoded, &root)
	}
	if len(declarations) > 0 {
		var err error
		if text, err = textfile.EncodeLike(p.text, text); err != nil {
			return nil, fsutil.Edit{}, err
		}
	}
	declared, err := Parse(p.Dir, text)
	return declared, fsutil.Edit{Path: p.Path(FileName), Name: FileName, Before: p.text, After: text}, err
}

func quote(s string) string { return string(jsondoc.AppendString(nil, s)) }

func (d Declaration) entry() string {
	switch {
	case d.Name == "":
		return quote(strings.TrimSuffix(d.Source+"@"+d.Constraint, "@"))
	case d.Constraint == "":
		return `{"name": ` + quote(d.Name) + `, "source": ` + quote(d.Source) + `}`
	}
	return `{"name": ` + quote(d.Name) + `, "source": ` + quote(d.Source) + `, "version": ` + quote(d.Constraint) + `}`
}

func (d Declaration) apply(text []byte, root *hujson.Value) []byte {
	list := root.Find("/" + d.List)
	if list == nil {
		return appendItem(text, root, quote(d.List)+": ["+d.entry()+"]")
	}
	array, isArray := list.Value.(*hujson.Array)
	switch {
	case !isArray:
		return replace(text, list, "["+d.entry()+"]")
	case d.Index < 0 || d.Index >= len(array.Elements):
		return appendItem(text, list, d.entry())
	}
	existing := &array.Elements[d.Index]
	if d.Constraint == "" {
		return text
	}
	if short, isString := existing.Value.(hujson.Literal); isString {
		// The source stays as the user spelled it.
		spelled := short.String()
		if i := strings.IndexAny(spelled, "@~<>=!?"); i > 0 {
			spelled = spelled[:i]
		}
		d.Name = ""
		d.Source = strings.TrimSpace(spelled)
		return replace(text, existing, d.entry())
	}
	if version := existing.Find("/version"); version != nil {
		return replace(text, version, quote(d.Constraint))
	}
	return appendItem(text, existing, `"version": `+quote(d.Constraint))
}

func replace(text []byte, v *hujson.Value, with string) []byte {
	return slices.Concat(text[:v.StartOffset], []byte(with), text[v.EndOffset:])
}

// appendItem adds the last item of an array or object, in the style of the one before it.
func appendItem(text []byte, container *hujson.Value, item string) []byte {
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
	added := slices.Concat(indent, []byte(item+after+newline))
	return slices.Concat(text[:last.EndOffset], []byte(before), text[last.EndOffset:lineStart], added, text[lineStart:])
}
