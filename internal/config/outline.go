package config

import (
	"slices"

	"github.com/tfsynth/tfsynth/internal/jsondoc"
	"github.com/tfsynth/tfsynth/internal/tfconfig"
)

// Outline returns what can be read of some files, for a look that leaves judging them to the engine.
// The blocks of override files come last, and are not merged.
func (r *Reader) Outline(files []tfconfig.File) []*Block {
	var blocks, overriding []*Block
	for _, file := range files {
		text, err := file.Text()
		if err != nil {
			continue
		}
		read, _ := r.file(file.Name, text)
		if file.IsOverride() {
			overriding = append(overriding, read...)
		} else {
			blocks = append(blocks, read...)
		}
	}
	return slices.DeleteFunc(append(blocks, overriding...), func(b *Block) bool {
		return len(b.Labels) != r.top.Blocks[b.Type].Labels
	})
}

// OutlineJSON is Outline for a document.
func (r *Reader) OutlineJSON(file string, doc *jsondoc.Node) []*Block {
	blocks, _ := r.json(file, doc, func([]string, *jsondoc.Node) string { return file })
	return blocks
}
