package config

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/diag"
	"github.com/tfsynth/tfsynth/internal/jsondoc"
	"github.com/tfsynth/tfsynth/internal/textfile"
)

// File is a Terraform file, and how messages call it.
type File struct{ Path, Name string }

// Text returns the decoded content.
func (f File) Text() ([]byte, error) {
	data, err := textfile.Read(f.Path, f.Name, textfile.MaxStack)
	if err != nil {
		return nil, err
	}
	return textfile.Decode(f.Name, data)
}

// IsOverride reports whether the file changes blocks of the others.
func (f File) IsOverride() bool {
	base := strings.TrimSuffix(filepath.Base(f.Path), ".json")
	stem := strings.TrimSuffix(base, filepath.Ext(base))
	return stem == "override" || strings.HasSuffix(stem, "_override")
}

// IsJSON reports which of the two syntaxes it has.
func (f File) IsJSON() bool { return strings.HasSuffix(f.Name, ".json") }

// OverridesLast returns files in the order in which they take effect.
func OverridesLast(files []File) []File {
	overriding := slices.DeleteFunc(slices.Clone(files), func(f File) bool { return !f.IsOverride() })
	return append(slices.DeleteFunc(slices.Clone(files), File.IsOverride), overriding...)
}

// File reads decoded text in the syntax that its name says.
func (r *Reader) File(name string, text []byte) ([]*Block, error) {
	return r.simplified(r.file(File{Name: name}, text))
}

// Folder reads files as one module, with the override files applied.
func (r *Reader) Folder(files []File) ([]*Block, error) {
	var blocks []*Block
	var errs []error
	for _, file := range files {
		text, err := file.Text()
		if err != nil {
			return nil, err
		}
		read, err := r.file(file, text)
		blocks = append(blocks, read...)
		errs = append(errs, err)
	}
	if err := errors.Join(errs...); err != nil {
		return nil, err
	}
	return r.simplified(r.merged(blocks))
}

// Outline returns what can be read of some files, for a look that leaves judging them to the engine.
// The blocks of override files come last, and are not merged.
func (r *Reader) Outline(files []File) (blocks []*Block) {
	for _, file := range OverridesLast(files) {
		if text, err := file.Text(); err == nil {
			read, _ := r.file(file, text)
			blocks = append(blocks, read...)
		}
	}
	return blocks
}

// OutlineJSON is Outline for a document.
func (r *Reader) OutlineJSON(file string, doc *jsondoc.Node) []*Block {
	blocks, _ := r.json(File{Name: file}, doc, nil)
	return blocks
}

// file returns what it can read, even with an error.
func (r *Reader) file(file File, text []byte) ([]*Block, error) {
	if !file.IsJSON() {
		root, _, err := r.native(file, text)
		if root == nil {
			return nil, err
		}
		return r.topLevel(root), errors.Join(err, r.checkTopLevel(root))
	}
	doc, err := textfile.ParseConfiguration(file.Name, text)
	if err != nil {
		return nil, err
	}
	return r.json(file, doc, func(_ []string, n *jsondoc.Node) string { return diag.At(file.Name, int(n.Line)) })
}
