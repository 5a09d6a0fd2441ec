package summary

import (
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

// Edit writes a constraint: in place of the one at At, or if Adds is set, after the provider's source there.
type Edit struct {
	At         Literal
	Constraint string
	Adds       bool
}

// Apply makes edits to files that were just read. Comments, layout, line ends and encoding stay as they are.
func Apply(edits []Edit) error {
	byPath := map[string][]Edit{}
	for _, e := range edits {
		path := fsutil.Resolved(e.At.File.Path)
		byPath[path] = append(byPath[path], e)
	}
	var files []fsutil.Edit
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		file, err := editOf(config.File{Path: path, Name: byPath[path][0].At.File.Name}, byPath[path])
		if err != nil {
			return err
		}
		files = append(files, file)
	}
	return fsutil.Apply(files...)
}

func editOf(file config.File, edits []Edit) (fsutil.Edit, error) {
	original, err := textfile.Read(file.Path, file.Name, textfile.MaxStack)
	if err != nil {
		return fsutil.Edit{}, err
	}
	text, err := textfile.Decode(file.Name, original)
	if err != nil {
		return fsutil.Edit{}, err
	}
	text, err = textfile.EncodeLike(original, edited(text, edits))
	return fsutil.Edit{Path: file.Path, Name: file.Name, Before: original, After: text}, err
}

func edited(text []byte, edits []Edit) []byte {
	result := string(text)
	for _, e := range slices.SortedFunc(slices.Values(edits), func(a, b Edit) int { return b.At.Start - a.At.Start }) {
		if e.Adds {
			result = e.added(result)
		} else {
			result = result[:e.At.Start] + strconv.Quote(e.Constraint) + result[e.At.End:]
		}
	}
	return []byte(result)
}

// added puts the version on a line of its own if the source has one, aligned as fmt would.
func (e Edit) added(text string) string {
	version := strconv.Quote(e.Constraint)
	if strings.HasSuffix(e.At.File.Path, ".json") {
		return text[:e.At.End] + `, "version": ` + version + text[e.At.End:]
	}
	start := strings.LastIndexByte(text[:e.At.Start], '\n') + 1
	indent, key, _ := strings.Cut(text[start:e.At.Start], "source")
	rest, after, ends := strings.Cut(text[e.At.End:], "\n")
	comment := strings.Trim(rest, ", \t\r")
	if !ends || strings.TrimSpace(indent) != "" || comment != "" && comment[0] != '#' && !strings.HasPrefix(comment, "//") {
		return text[:e.At.End] + ", version = " + version + text[e.At.End:]
	}
	if key == " = " {
		key = "  = "
	}
	lineEnd := rest[len(strings.TrimSuffix(rest, "\r")):] + "\n"
	return text[:start] + indent + "source" + key + text[e.At.Start:e.At.End] + rest + "\n" +
		indent + "version" + strings.TrimPrefix(key, " ") + version + lineEnd + after
}

// RequiredVersions returns the constraints on the engine that count. An override file's replaces all before it.
func (m *Module) RequiredVersions() (all []Literal) {
	for _, b := range config.OfType(m.Skim(), grammar.Terraform) {
		l := literalOf(b.AsWritten(grammar.RequiredVersion))
		if l.Text != "" && b.InOverride {
			all = nil
		}
		if l.Text != "" {
			all = append(all, l)
		}
	}
	return all
}

// DigestWithoutConstraints is Digest, except that it stays the same when a provider's constraint is changed.
func (m *Module) DigestWithoutConstraints() (digest string) {
	for _, file := range m.Files {
		var blanks []Edit
		for _, r := range m.Requirements {
			for _, l := range r.Constraints {
				if l.File == file {
					blanks = append(blanks, Edit{At: l})
				}
			}
		}
		text, err := file.Text()
		if err != nil || slices.ContainsFunc(blanks, func(e Edit) bool { return e.At.End > len(text) }) {
			return m.Digest
		}
		digest = fsutil.Key(digest, filepath.Base(file.Path), string(fsutil.UnixLines(edited(text, blanks))))
	}
	return digest
}
