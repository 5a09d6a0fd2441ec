package config

import (
	"errors"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/schema"
)

func (r *Reader) simplified(blocks []*Block, err error) ([]*Block, error) {
	if err != nil {
		return nil, err
	}
	return blocks, r.simplify(&Block{Blocks: blocks}, Shape{Body: r.top})
}

// simplify gives one form to spellings that the engines treat alike. A reference in quotes loses them, a null that
// only says "unset" goes, and a list of objects becomes blocks where it may.
func (r *Reader) simplify(b *Block, shape Shape) error {
	var errs []error
	kept := b.Arguments[:0]
	for _, a := range b.Arguments {
		var err error
		if shape.TextOf(a.Name) == grammar.Bare {
			a.Value, err = unquoted(a.Value)
		}
		switch attribute := shape.attribute(a.Name); {
		case err != nil:
		case b.Type == grammar.RequiredProviders:
			a.Value, err = requirement(a.Value)
		case b.Type == grammar.Variable && a.Name == "type" && lacksElementType(a.Value):
			a.Value = expr.Of(expr.Call, a.Value.Text, expr.Of(expr.Name, "any"))
		case a.Value.Is(expr.Null) && (shape.NullIsUnset || shape.Schema != nil && a.Name != grammar.Count && a.Name != grammar.ForEach):
			continue
		case attribute != nil:
			if r.ConvertsLiterals {
				a.Value = Converted(a.Value, attribute.Type)
			}
			if attribute.Nested {
				a.Value = WithoutUnset(a.Value, attribute.Type, false)
			}
			if blocks := asBlocks(a, shape); blocks != nil {
				b.Blocks = append(b.Blocks, blocks...)
				continue
			}
		}
		if err != nil {
			const message = "%s: %s must be a reference or a keyword, without ${}: %v"
			errs = append(errs, diag.Errorf(a.String(), message, b.Address(), a.Name, err))
		}
		kept = append(kept, a)
	}
	b.Arguments = kept
	for _, nested := range b.Blocks {
		if nested.IsDynamic() {
			nested.simplifyLoop()
		}
		inner, err := r.within(shape, nested, nested.chosenProvider())
		if err == nil {
			err = r.simplify(nested, inner)
		}
		if err != nil {
			errs = append(errs, diag.Locate(nested.String(), err))
		}
	}
	return errors.Join(errs...)
}

// lacksElementType reports whether a type is spelled as before Terraform 0.12.
func lacksElementType(n *expr.Node) bool {
	return n.Is(expr.Name) && (n.Text == "list" || n.Text == "map")
}

func (s Shape) attribute(name string) *schema.Attribute {
	if s.Schema == nil {
		return nil
	}
	return s.Schema.Attributes[name]
}

// unquoted reads the strings at a place that takes references or keywords.
func unquoted(n *expr.Node) (*expr.Node, error) {
	if n.Kind == expr.Text {
		if strings.HasPrefix(n.Text, "${") {
			return expr.ParseTemplate(n.Text) // which some such places take, and the engine refuses in the others
		}
		return expr.Parse(n.Text)
	}
	if !n.IsCollection() {
		return n, nil
	}
	read := &expr.Node{Kind: n.Kind, Line: n.Line, Items: slices.Clone(n.Items)}
	for i, item := range n.Items {
		var err error
		if n.Kind == expr.Tuple || i%2 == 1 {
			read.Items[i], err = unquoted(item)
		} else if name, alias, _ := strings.Cut(item.Str(), "."); expr.IsIdentifier(name) && expr.IsIdentifier(alias) {
			read.Items[i] = expr.Of(expr.Path, item.Text)
		}
		if err != nil {
			return n, err
		}
	}
	return read, nil
}

// NamesIn returns those that a reference starts with, whether it is in quotes or not, up to its first index. N may be nil.
func NamesIn(n *expr.Node) []string {
	if n.Is(expr.Text) {
		n, _ = unquoted(n) // the engine says what is wrong with it
	}
	for n != nil && n.Dotted() == nil && len(n.Items) > 0 {
		n = n.Items[0]
	}
	return n.Dotted()
}

// requirement reads an entry of required_providers, which before Terraform 0.13 was a version alone.
func requirement(n *expr.Node) (_ *expr.Node, err error) {
	if n.Kind == expr.Text {
		return expr.Of(expr.Object, "", expr.String("version"), n), nil
	}
	for i := 0; n.Kind == expr.Object && i < len(n.Items); i += 2 {
		if n.Items[i].Str() == grammar.ProviderAliases {
			n.Items[i+1], err = unquoted(n.Items[i+1])
		}
	}
	return n, err
}

// WithoutUnset drops the null members that objects may leave out. A provider's may if they are nested attributes,
// and those of a variable's type wherever they are optional.
func WithoutUnset(n *expr.Node, t schema.Type, isVariable bool) *expr.Node {
	if t.Element != nil {
		return n.WithValues(func(_ string, value *expr.Node) *expr.Node { return WithoutUnset(value, *t.Element, isVariable) })
	}
	if _, fixed := n.FixedKeys(); !fixed {
		return n
	}
	changed := &expr.Node{Kind: n.Kind, Line: n.Line}
	for key, value := range n.Pairs() {
		member := t.Attributes[key.Text]
		if member != nil && (member.Nested || isVariable) {
			value = WithoutUnset(value, member.Type, isVariable)
		}
		if value.Kind != expr.Null || member == nil || member.Required {
			changed.Items = append(changed.Items, key, value)
		}
	}
	return changed
}
