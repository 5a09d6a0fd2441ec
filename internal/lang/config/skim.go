package config

import (
	"encoding/json"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

// Skimming finds the blocks and arguments, but reads no expression: an argument has Written in place of Value.
// It knows neither the engine nor a schema, and passes over what only those could refuse.

var skimmer = &Reader{top: grammar.File(true), tofu: true, skims: true}

// Skim returns the blocks of a file's decoded text, even with an error. That is in the engines' words.
func Skim(file File, text []byte) ([]*Block, error) {
	if !file.IsJSON() {
		root, body, err := skimmer.native(file, text)
		if err != nil {
			return nil, err
		}
		return skimmer.topLevel(root), textfile.HCLError(file.Name, misshapen(body, ""))
	}
	doc, unreadable := textfile.ParseConfiguration(file.Name, text)
	blocks, doubt := skimmer.json(file, doc, nil)
	if unreadable == nil && doubt == nil && json.Valid(text) {
		return blocks, nil
	}
	// The engines' parser is slower, so it gets only what they may refuse.
	syntax, err := textfile.ParseHCL(file.Name, text)
	if err != nil {
		return nil, err
	}
	if err := textfile.HCLError(file.Name, misshapen(syntax.Body, "")); err != nil || doc != nil {
		return blocks, err
	}
	return nil, unreadable
}

// SkimJSON is Skim for a document that is in no file.
func SkimJSON(doc *jsondoc.Node) []*Block { return skimmer.OutlineJSON("", doc) }

// SkimBody returns a file of the native syntax as one block, for those that hold arguments.
func SkimBody(file File, text []byte) (*Block, error) {
	root, _, err := skimmer.native(file, text)
	return root, err
}

// Merged applies the blocks of override files to the others, which it changes. One that overrides nothing is kept.
func Merged(skimmed []*Block) []*Block {
	blocks, _ := skimmer.merged(skimmed)
	return blocks
}

// relied has the types of block that bear on versions, backends and bindings, by that of the block around them.
var relied = map[string][]string{
	"": {
		grammar.Terraform, grammar.Provider, grammar.Check, grammar.Module, grammar.Variable, grammar.Output, grammar.Locals,
		grammar.Action, grammar.Import, grammar.Resource, grammar.Data, grammar.Ephemeral,
	},
	grammar.Terraform: {grammar.RequiredProviders, grammar.Backend, grammar.Cloud},
	grammar.Check:     {grammar.Data},
}

// misshapen returns what the engines say of those in the body of a block of some type.
func misshapen(body hcl.Body, blockType string) hcl.Diagnostics {
	if blockType == grammar.RequiredProviders {
		_, problems := body.JustAttributes()
		return problems
	}
	if relied[blockType] == nil {
		return nil
	}
	var schema hcl.BodySchema
	for _, name := range relied[blockType] {
		labels := []string{"first", "second"}[:grammar.LabelsOf(name)]
		schema.Blocks = append(schema.Blocks, hcl.BlockHeaderSchema{Type: name, LabelNames: labels})
	}
	content, _, problems := body.PartialContent(&schema)
	for _, block := range content.Blocks {
		problems = append(problems, misshapen(block.Body, block.Type)...)
	}
	return problems
}
