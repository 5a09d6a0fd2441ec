package config

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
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
	blocks, err := ReadAll(files, r.file)
	if err != nil {
		return nil, err
	}
	return r.simplified(r.merged(blocks))
}

// ReadAll returns the blocks that read finds in the text of each file. With an error, it has what could be read.
func ReadAll(files []File, read func(file File, text []byte) ([]*Block, error)) (all []*Block, err error) {
	var errs []error
	for _, file := range files {
		text, err := file.Text()
		if err != nil {
			errs = append(errs, err)
			continue
		}
		blocks, err := read(file, text)
		all = append(all, blocks...)
		errs = append(errs, err)
	}
	return all, errors.Join(errs...)
}

// Outline returns what can be read of some files, for a look that leaves judging them to the engine.
// The blocks of override files come last, and are not merged.
func (r *Reader) Outline(files []File) []*Block {
	blocks, _ := ReadAll(OverridesLast(files), r.file)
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
