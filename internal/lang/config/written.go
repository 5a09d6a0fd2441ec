package config

import (
	"iter"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
)

// Written is a skimmed value or block as its file has it. Nothing is made of it until it is asked for.
// Nil stands for one that is not there.
type Written struct {
	*source
	// One of these two is set.
	native hclsyntax.Node
	json   *jsondoc.Node
	// mode is how the strings in json are read.
	mode grammar.Text
}

type source struct {
	File
	// text is kept only for the native syntax.
	text []byte
}

// Position is where it starts, or in JSON where its key does.
func (w *Written) Position() Position {
	if w.json != nil {
		return Position{w.Name, int(w.json.Line)}
	}
	return Position{w.Name, w.native.Range().Start.Line}
}

// Range returns its offsets in the decoded text of its file. Those of a string take in the quotes.
func (w *Written) Range() (start, end int) {
	if w.json != nil {
		return int(w.json.Start), int(w.json.End)
	}
	return w.native.Range().Start.Byte, w.native.Range().End.Byte
}

// Source is its text. JSON loses its layout.
func (w *Written) Source() string {
	if w.json != nil {
		return string(w.json.Compact())
	}
	return string(w.native.Range().SliceBytes(w.text))
}

// JSON returns nil for the native syntax.
func (w *Written) JSON() *jsondoc.Node {
	if w == nil {
		return nil
	}
	return w.json
}

// Node reads a value. What cannot be read of it is null or zero, and the engine will say why.
func (w *Written) Node() *expr.Node {
	switch {
	case w == nil:
		return nil
	case w.json != nil:
		return (&jsonReader{}).value(w.json, w.mode)
	}
	n, _ := expr.FromNative(w.native.(hclsyntax.Expression))
	return n
}

// Syntax returns a value for evaluating it.
func (w *Written) Syntax() hcl.Expression {
	switch {
	case w == nil:
		return nil
	case w.json != nil:
		parsed, _ := hcljson.ParseExpression(w.json.Compact(), w.Name) // it has been parsed before
		return parsed
	}
	return w.native.(hclsyntax.Expression)
}

// Constant returns nil for a value that refers to anything. JSON's strings stay as they are.
func (w *Written) Constant() *jsondoc.Node {
	if w == nil {
		return nil
	}
	if w.json.Is(jsondoc.String) {
		return jsondoc.NewString(expr.String(w.json.Text).Text)
	}
	value, _ := expr.Evaluate(w.Syntax(), nil)
	return value
}

// Literal returns a constant string or number as text, and "" for anything else.
func (w *Written) Literal() string {
	if value := w.Constant(); value.Is(jsondoc.String) || value.Is(jsondoc.Number) {
		return value.Text
	}
	return ""
}

// IsTrue takes a mark such as sensitive as the engines do.
func (w *Written) IsTrue() bool {
	value := w.Constant()
	return value.IsTrue() || grammar.IsTrue(value.Str())
}

// Members yields those of an object that is written out. A key that is no Literal is "".
func (w *Written) Members() iter.Seq2[string, *Written] {
	return func(yield func(string, *Written) bool) {
		for key, member := range w.json.Members() {
			if !yield(key, &Written{source: w.source, json: member, mode: w.mode}) {
				return
			}
		}
		object, isObject := w.native.(*hclsyntax.ObjectConsExpr)
		if !isObject {
			return
		}
		for _, item := range object.Items {
			key := &Written{source: w.source, native: item.KeyExpr}
			if !yield(key.Literal(), &Written{source: w.source, native: item.ValueExpr}) {
				return
			}
		}
	}
}
