package config

import (
	"errors"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

// native returns a whole file as one block, and as the parser has it. The block is nil if the text cannot be parsed.
func (r *Reader) native(file File, text []byte) (*Block, hcl.Body, error) {
	syntax, err := textfile.ParseHCL(file.Name, text)
	if err != nil {
		return nil, nil, err
	}
	n := nativeReader{skims: r.skims, source: &source{File: file, text: text}}
	root := &Block{}
	n.body(root, syntax.Body.(*hclsyntax.Body))
	return root, syntax.Body, n.err
}

type nativeReader struct {
	*source
	skims bool
	// err is the first.
	err error
}

func (n *nativeReader) body(b *Block, body *hclsyntax.Body) {
	byOffset := func(a, b *hclsyntax.Attribute) int { return a.SrcRange.Start.Byte - b.SrcRange.Start.Byte }
	for _, attribute := range slices.SortedFunc(maps.Values(body.Attributes), byOffset) {
		b.Arguments = append(b.Arguments, n.argument(attribute))
	}
	for _, block := range body.Blocks {
		at := Position{n.Name, block.TypeRange.Start.Line}
		nested := &Block{Position: at, Type: block.Type, Labels: block.Labels, InOverride: n.IsOverride()}
		if n.skims {
			nested.Written = &Written{source: n.source, native: block}
		}
		n.body(nested, block.Body)
		b.Blocks = append(b.Blocks, nested)
	}
}

func (n *nativeReader) argument(attribute *hclsyntax.Attribute) Argument {
	a := Argument{Position: Position{n.Name, attribute.SrcRange.Start.Line}, Name: attribute.Name}
	if n.skims {
		a.Written = &Written{source: n.source, native: attribute.Expr}
		return a
	}
	var err error
	a.Value, err = expr.FromNative(attribute.Expr)
	if err != nil && n.err == nil {
		n.err = diag.Locate(a.String(), err)
	}
	return a
}

// topLevel leaves out the blocks that have the wrong number of labels.
func (r *Reader) topLevel(root *Block) []*Block {
	return slices.DeleteFunc(slices.Clone(root.Blocks), func(b *Block) bool { return len(b.Labels) != r.top.Blocks[b.Type].Labels })
}

func (r *Reader) checkTopLevel(root *Block) error {
	var errs []error
	for _, stray := range root.Arguments {
		errs = append(errs, diag.Errorf(stray.String(), "%s is an argument outside any block", stray.Name))
	}
	for _, b := range root.Blocks {
		if body, known := r.top.Blocks[b.Type]; !known {
			choices := diag.Choices(b.Type, slices.Sorted(maps.Keys(r.top.Blocks)))
			errs = append(errs, diag.Errorf(b.String(), "%s is no kind of block", b.Type).WithFix("%s", choices))
		} else if len(b.Labels) != body.Labels {
			errs = append(errs, diag.Errorf(b.String(), "a %s block has %d labels, not %d", b.Type, body.Labels, len(b.Labels)))
		}
	}
	return errors.Join(errs...)
}
