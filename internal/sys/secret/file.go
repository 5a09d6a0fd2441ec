package secret

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
)

// File gives the engine values that must not be among its arguments, which every user of the machine can read.
type File struct {
	Path   string
	label  string
	quoted []*regexp.Regexp
}

// WriteFile stores settings as JSON that only this user can read. Each stays on its line, so that the engine's messages
// fit the user's own file, which label names. Those that hidden picks are never shown when the engine quotes the file.
func WriteFile(dir, label string, settings *jsondoc.Node, hidden func(name string) bool) (File, error) {
	f := File{label: label}
	fields := slices.SortedStableFunc(slices.Values(settings.Fields), func(a, b jsondoc.Field) int {
		return cmp.Compare(a.Value.Line, b.Value.Line)
	})
	text := []byte("{")
	line := int32(1)
	for i, field := range fields {
		if i > 0 {
			text = append(text, ',')
		}
		for ; line < field.Value.Line; line++ {
			text = append(text, '\n')
		}
		key := string(jsondoc.AppendString(nil, field.Key)) + ": "
		text = append(append(text, key...), field.Value.Compact()...)
		if hidden(field.Key) {
			f.quoted = append(f.quoted, regexp.MustCompile(`(\d: .*?`+regexp.QuoteMeta(key)+`).*`))
		}
	}
	out, err := os.CreateTemp(dir, "*.json")
	if err != nil {
		return f, err
	}
	f.Path = out.Name()
	defer out.Close()
	if _, err := out.Write(append(text, "\n}\n"...)); err != nil {
		return f, err
	}
	return f, out.Close()
}

// Explain makes a message of the engine's, without colour, speak of the user's file, and hide what it quotes of it.
func (f File) Explain(message string) string {
	for _, quoted := range f.quoted {
		message = quoted.ReplaceAllString(message, "${1}"+Mask)
	}
	// The engine may give the path from its own folder.
	relativePath := regexp.MustCompile(`(?:\.\.[/\\]\S*)?` + regexp.QuoteMeta(filepath.Base(f.Path)))
	return relativePath.ReplaceAllLiteralString(strings.ReplaceAll(message, f.Path, f.label), f.label)
}
