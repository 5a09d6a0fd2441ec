package gocode

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsynth/tfsynth/internal/bindings/golang/goname"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
)

func (u *unitWriter) variable(b *config.Block) {
	t := unknownType
	options := []string{"tf.NoType"}
	switch constraint, byDefault := b.Get("type"), b.Get("default"); {
	case constraint != nil:
		var isWhole bool
		t, isWhole = u.typeFor(constraint, b.Labels[0])
		options = nil
		if !isWhole {
			options = []string{call("tf.TypeConstraint", quote(constraint.Source()))}
		}
	case byDefault != nil && byDefault.Kind != expr.Object:
		t = u.top.typeOf(byDefault)
	}
	self := u.top.with("var", b.Labels[0], "tf.Self["+t.String()+"]()", t)
	options = append(options, u.options(b, without(partsOf(b), "type"), self)...)
	u.declare(b, callWithOptions("tf.Variable["+t.String()+"]", []string{receiver, quote(b.Labels[0])}, options), t)
}

func without(parts []part, names ...string) []part {
	return slices.DeleteFunc(parts, func(p part) bool { return slices.Contains(names, p.name) })
}

// typeFor returns the Go type for a constraint, and whether that says all of it. Its structs are called like a word.
func (u *unitWriter) typeFor(n *expr.Node, word string) (t *goType, isWhole bool) {
	switch {
	case n.Kind == expr.Name && primitives[n.Text] != nil:
		return primitives[n.Text], true
	case n.Kind != expr.Call || len(n.Items) != 1:
		return unknownType, n.Source() == "any"
	case collections[n.Text] != "":
		t, isWhole = u.typeFor(n.Items[0], singular(word))
		return &goType{name: collections[n.Text], element: t}, isWhole
	}
	if _, isFixed := n.Items[0].FixedKeys(); n.Text == "object" && isFixed {
		return u.structFor(n.Items[0], word)
	}
	return unknownType, false
}

func singular(word string) string {
	if stem, ok := strings.CutSuffix(word, "ies"); ok {
		return stem + "y"
	}
	if strings.HasSuffix(word, "ss") || strings.HasSuffix(word, "us") || strings.HasSuffix(word, "ses") || len(word) < 3 {
		return word
	}
	return strings.TrimSuffix(word, "s")
}

// structFor declares the struct for the attributes of an object type.
func (u *unitWriter) structFor(attributes *expr.Node, word string) (_ *goType, isWhole bool) {
	name := u.symbols.names.claimType(unexported(word), unexported(word)+"Fields", u.unit.word+goname.Exported(word))
	place := len(u.unit.structs)
	u.unit.structs = append(u.unit.structs, "") // before those of its attributes
	types := map[string]*goType{}
	accessors := map[string]string{}
	isWhole = true
	fields := ""
	taken := map[string]bool{}
	for attribute, constraint := range attributes.Pairs() {
		key := attribute.Text
		tag := key
		var byDefault *expr.Node
		if constraint.Calls("optional") && len(constraint.Items) > 0 {
			if len(constraint.Items) > 1 {
				byDefault = constraint.Items[1]
			}
			tag = key + ",optional"
			constraint = constraint.Items[0]
		}
		comment := u.comments.above(attribute)
		t, isAllSaid := u.typeFor(constraint, key)
		tag = "tf:" + strconv.Quote(tag)
		if text, ok := defaultTag(byDefault, t); ok {
			tag += " default:" + strconv.Quote(text)
		} else if byDefault != nil {
			isAllSaid = false
		}
		goName := goname.Exported(key)
		for taken[goName] {
			goName += "_"
		}
		types[key] = t
		accessors[key] = ".Get()." + goName
		taken[goName] = true
		isWhole = isWhole && isAllSaid
		fields += comment + goName + " " + t.String() + " " + quote(tag) + "\n"
	}
	u.unit.structs[place] = "type " + name + " struct {\n" + fields + "}\n"
	return record("tf.Object["+name+"]", types, accessors), isWhole
}

// defaultTag spells an optional attribute's default as tf.Object reads it.
func defaultTag(n *expr.Node, t *goType) (string, bool) {
	if n == nil || t == stringType {
		return n.Str(), n.Is(expr.Text)
	}
	return asJSON(n)
}

func asJSON(n *expr.Node) (string, bool) {
	var items []string
	for i, item := range n.Items {
		if item == nil {
			return "", false
		}
		text, ok := asJSON(item)
		switch {
		case !ok:
			return "", false
		case n.Kind == expr.Object && i%2 == 1:
			items[len(items)-1] += ":" + text
		default:
			items = append(items, text)
		}
	}
	switch n.Kind {
	case expr.Null, expr.Bool, expr.Number:
		return n.Source(), true
	case expr.Text:
		text, err := json.Marshal(n.Text)
		return string(text), err == nil
	case expr.Tuple:
		return "[" + strings.Join(items, ",") + "]", true
	}
	_, isFixed := n.FixedKeys()
	return "{" + strings.Join(items, ",") + "}", isFixed
}
