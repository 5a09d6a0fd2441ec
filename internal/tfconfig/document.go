package tfconfig

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfsynth/tfsynth/internal/grammar"
	"github.com/tfsynth/tfsynth/internal/jsondoc"
	"github.com/tfsynth/tfsynth/internal/textfile"
)

// Documents returns the Document of each file, apart from override files and those that cannot be read.
func Documents(files []File) map[string]*jsondoc.Node {
	documents := map[string]*jsondoc.Node{}
	for _, file := range files {
		if doc := file.Document(); doc != nil && !file.IsOverride() {
			documents[file.Name] = doc
		}
	}
	return documents
}

// Document returns what a file sets and reads as Terraform JSON, close enough to check against a schema,
// with the line of each value. It is nil if the file cannot be read.
func (f File) Document() (doc *jsondoc.Node) {
	text, err := f.Text()
	if err != nil {
		return nil
	}
	if strings.HasSuffix(f.Name, ".json") {
		doc, err = textfile.ParseConfiguration(f.Name, text)
	} else if syntax, problem := textfile.ParseHCL(f.Name, text); problem == nil {
		doc = convert("", syntax.Body.(*hclsyntax.Body), text)
	}
	if err != nil {
		return nil
	}
	doc.Delete("terraform")
	return doc
}

func convert(kind string, body *hclsyntax.Body, text []byte) *jsondoc.Node {
	n := &jsondoc.Node{Kind: jsondoc.Object, Line: int32(body.SrcRange.Start.Line)}
	for _, name := range slices.Sorted(maps.Keys(body.Attributes)) {
		attribute := body.Attributes[name]
		if value := convertArgument(kind, attribute, text); value != nil {
			value.Line = int32(attribute.SrcRange.Start.Line)
			n.Add(name, value)
		}
	}
	for _, block := range body.Blocks {
		keys := append([]string{block.Type}, block.Labels...)
		parent, last := n.Ensure(keys[:len(keys)-1]...), keys[len(keys)-1]
		blocks := jsondoc.NewArray(append(parent.Get(last).List(), convert(block.Type, block.Body, text))...)
		blocks.Line = int32(block.Range().Start.Line)
		parent.Set(last, blocks)
	}
	return n
}

// convertArgument returns nil for one that is left out.
func convertArgument(kind string, attribute *hclsyntax.Attribute, text []byte) *jsondoc.Node {
	source := string(attribute.Expr.Range().SliceBytes(text))
	switch [2]string{kind, attribute.Name} {
	case [2]string{"lifecycle", "ignore_changes"}:
		return nil
	case [2]string{grammar.Variable, "default"}:
		if value, isConstant := Evaluate(attribute.Expr, nil); isConstant {
			return value
		}
		return nil
	case [2]string{grammar.Variable, "type"}, [2]string{"dynamic", "iterator"}:
		return jsondoc.NewString(source)
	}
	if attribute.Name == "provider" && grammar.File(false).Blocks[kind].TextOf(attribute.Name) == grammar.Bare {
		return jsondoc.NewString(source)
	}
	return jsondoc.NewString("${" + source + "\n}") // the line break ends a heredoc
}
