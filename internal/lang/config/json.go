package config

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
)

// JSON reads a document, in the order of its keys. Where says how messages call what some keys lead to.
func (r *Reader) JSON(file string, doc *jsondoc.Node, where func(keys []string, n *jsondoc.Node) string) ([]*Block, error) {
	return r.simplified(r.json(File{Name: file}, doc, where))
}

func (r *Reader) json(file File, doc *jsondoc.Node, where func([]string, *jsondoc.Node) string) ([]*Block, error) {
	j := &jsonReader{Reader: r, source: &source{File: file}, where: where}
	root := &Block{}
	j.body(root, doc, Shape{Body: r.top})
	for _, stray := range root.Arguments {
		j.keys = []string{stray.Name}
		j.fail(doc.Get(stray.Name), errors.New("is no kind of block"))
	}
	return root.Blocks, errors.Join(j.errs...)
}

type jsonReader struct {
	*Reader
	source *source
	// where is nil if nobody will see the errors.
	where func([]string, *jsondoc.Node) string
	keys  []string
	errs  []error
}

func (j *jsonReader) fail(n *jsondoc.Node, err error) {
	if j.where != nil {
		err = diag.Errorf(j.where(j.keys, n), "%s: %v", strings.Join(j.keys, "."), err)
	}
	j.errs = append(j.errs, err)
}

func (j *jsonReader) enter(key string) { j.keys = append(j.keys, key) }

func (j *jsonReader) leave() { j.keys = j.keys[:len(j.keys)-1] }

func (j *jsonReader) body(b *Block, n *jsondoc.Node, shape Shape) {
	for key, value := range n.Members() {
		j.enter(key)
		nested, isBlock := shape.Nested(key)
		switch {
		case key == grammar.Comment:
			b.Comment = strings.Join(value.Strings(), "\n")
		case isBlock:
			j.blocks(b, header{blockType: key, wanted: nested.Labels}, value, shape)
		case key == grammar.Dynamic && shape.Schema != nil && shape.Schema.Attributes[key] == nil:
			j.blocks(b, header{blockType: key, wanted: 1}, value, shape)
		case !expr.IsIdentifier(key):
			j.fail(value, errors.New("is not a valid name for an argument"))
		default:
			b.Arguments = append(b.Arguments, j.argument(key, value, shape.TextOf(key)))
		}
		j.leave()
	}
}

func (j *jsonReader) argument(name string, n *jsondoc.Node, text grammar.Text) Argument {
	a := Argument{Position: Position{j.source.Name, int(n.Line)}, Name: name}
	if j.skims {
		a.Written = &Written{source: j.source, json: n, mode: text}
	} else {
		a.Value = j.value(n, text)
	}
	return a
}

// header is a block's type, with the labels so far and how many it needs.
type header struct {
	blockType string
	labels    []string
	wanted    int
}

// blocks adds those of one type to a parent of some shape. Each level of labels, and that of the bodies, may be an array.
func (j *jsonReader) blocks(parent *Block, h header, n *jsondoc.Node, outer Shape) {
	isLabels := len(h.labels) < h.wanted
	isEmpty := func(item *jsondoc.Node) bool { return len(item.Fields) == 0 }
	if isLabels && j.skims && (len(n.List()) == 0 || slices.ContainsFunc(n.List(), isEmpty)) {
		j.fail(n, errors.New("may lack a label")) // which only the engines refuse
	}
	for _, item := range n.List() {
		switch {
		case item.Kind == jsondoc.Null:
		case item.Kind != jsondoc.Object:
			j.fail(item, errors.New("is a block, so it must be an object; for blocks from an expression, use a dynamic block"))
		case isLabels:
			for label, inner := range item.Members() {
				longer := h
				longer.labels = append(slices.Clip(h.labels), label)
				j.enter(label)
				j.blocks(parent, longer, inner, outer)
				j.leave()
			}
		default:
			j.block(parent, h, item, outer)
		}
	}
}

func (j *jsonReader) block(parent *Block, h header, body *jsondoc.Node, outer Shape) {
	b := &Block{Position: Position{j.source.Name, int(body.Line)}, Type: h.blockType, Labels: h.labels, InOverride: j.source.IsOverride()}
	if j.skims {
		b.Written = &Written{source: j.source, json: body}
	}
	shape, err := j.within(outer, b, body.Get(grammar.Provider).Str())
	if err != nil {
		j.fail(body, err)
		return
	}
	b.Arguments = make([]Argument, 0, len(body.Fields))
	j.body(b, body, shape)
	parent.Blocks = append(parent.Blocks, b)
}

func (j *jsonReader) value(n *jsondoc.Node, text grammar.Text) *expr.Node {
	value := &expr.Node{}
	var err error
	switch n.Kind {
	case jsondoc.Bool:
		value = expr.Of(expr.Bool, n.Text)
	case jsondoc.Number:
		value, err = expr.ParseNumber(n.Text)
	case jsondoc.String:
		if text == grammar.Template {
			value, err = expr.ParseTemplate(n.Text)
		} else {
			value = expr.String(n.Text)
		}
	case jsondoc.Array:
		value.Kind = expr.Tuple
		for _, item := range n.Items {
			value.Items = append(value.Items, j.value(item, text))
		}
	case jsondoc.Object:
		value.Kind = expr.Object
		for key, member := range n.Members() {
			asValue := &jsondoc.Node{Kind: jsondoc.String, Text: key, Line: member.Line}
			value.Items = append(value.Items, j.value(asValue, text), j.value(member, text))
		}
	}
	if err != nil {
		j.fail(n, err)
	}
	return cmp.Or(value, &expr.Node{})
}
