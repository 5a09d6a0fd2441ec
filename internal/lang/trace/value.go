package trace

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/cycle"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
)

// Value is an expression where it stands, or a part of it.
type Value struct {
	// Node is nil for a value that only the engine can tell.
	Node  *expr.Node
	Scope *Scope
	// Keys lead to the part that is meant.
	Keys []string
	// Via is the declaration through which a reference has led here, or nil.
	Via *config.Block
}

// Besides names and indexes, a key may be one of these.
const (
	// AnyItem stands for each item of a collection.
	AnyItem = "\x00"
	// AnyKey stands for each of its keys.
	AnyKey = "\x01"
)

// mostKeys ends a cycle such as a = local.a.b.
const mostKeys = 32

func anyItemOf(n *expr.Node) *expr.Node { return expr.Of(expr.Attribute, AnyItem, n) }
func anyKeyOf(n *expr.Node) *expr.Node  { return expr.Of(expr.Attribute, AnyKey, n) }

type valueKey struct {
	node  *expr.Node
	scope *Scope
	keys  string
}

func (v Value) key() valueKey {
	return valueKey{node: v.Node, scope: v.Scope, keys: strings.Join(v.Keys, "\n")}
}

// to is another expression in the same scope.
func (v Value) to(n *expr.Node, keys ...string) Value {
	return Value{Node: n, Scope: v.Scope, Keys: keys}
}

// under is another expression, which has the whole of v's at some keys.
func (v Value) under(n *expr.Node, keys ...string) Value {
	return v.to(n, slices.Concat(keys, v.Keys)...)
}

// sources takes one step back, to the values that v may be. It is false for an expression that makes its value itself.
func (v Value) sources() ([]Value, bool) {
	n := v.Node
	if n == nil || len(v.Keys) > mostKeys {
		return nil, false
	}
	switch n.Kind {
	case expr.Attribute:
		return []Value{v.under(n.Items[0], n.Text)}, true
	case expr.Index:
		return []Value{v.under(n.Items[0], keyOf(n.Items[1]))}, true
	case expr.Name:
		return v.named(n.Text)
	case expr.Item:
		return v.named(splatItem)
	case expr.Call:
		return v.passedThrough()
	case expr.Operator:
		if n.Text == expr.Choice {
			return []Value{v.under(n.Items[1]), v.under(n.Items[2])}, true
		}
	}
	if len(v.Keys) == 0 {
		return nil, false
	}
	return v.parts(v.Keys[0], v.Keys[1:])
}

func keyOf(n *expr.Node) string {
	if n.Kind == expr.Text || n.Kind == expr.Number {
		return n.Text
	}
	return AnyItem
}

const splatItem = "*"

// parts returns what a collection that is written out has at a key.
func (v Value) parts(key string, rest []string) (parts []Value, known bool) {
	switch n := v.Node; n.Kind {
	case expr.Null, expr.Bool, expr.Number, expr.Text, expr.Template:
	case expr.Object:
		for name, value := range n.Pairs() {
			if key == AnyKey {
				parts = append(parts, v.to(name, rest...))
			} else if key == AnyItem || name.Kind != expr.Text || name.Text == key {
				parts = append(parts, v.to(value, rest...))
			}
		}
	case expr.Tuple:
		for i, item := range n.Items {
			if key == AnyKey { // it may have become a list, or a set
				parts = append(parts, v.to(expr.String(strconv.Itoa(i)), rest...))
			}
			if key == AnyKey || key == AnyItem || key == strconv.Itoa(i) {
				parts = append(parts, v.to(item, rest...))
			}
		}
	case expr.For:
		part := Value{Node: n.Items[1], Scope: v.Scope.Within(n), Keys: rest}
		if key == AnyKey && n.Items[2] != nil {
			part.Node = n.Items[2]
		} else if n.Flag && len(rest) > 0 {
			part.Keys = rest[1:]
		}
		parts = append(parts, part)
	case expr.Splat:
		inner := v.Scope.with(splatItem, anyItemOf(n.Items[0]), v.Scope)
		parts = append(parts, Value{Node: n.Items[1], Scope: inner, Keys: rest})
	default:
		return nil, false
	}
	return parts, true
}

func (v Value) named(name string) ([]Value, bool) {
	for s := v.Scope; s.outer != nil; s = s.outer {
		switch s.name {
		case name:
			return []Value{{Node: s.value, Scope: s.from, Keys: v.Keys}}, true
		case "":
			return []Value{{Node: s.value, Scope: s.from, Keys: slices.Concat([]string{name}, v.Keys)}}, true
		}
	}
	reference := grammar.ReferenceOf(slices.Concat([]string{name}, v.Keys))
	blocks := v.Scope.Declared(reference.Address())
	keys := reference.Rest
	switch {
	case len(blocks) == 0:
		return nil, false
	case reference.Kind == grammar.Variable:
		return v.Scope.variable(blocks, keys), true
	case reference.Kind == grammar.Locals:
		return v.Scope.arguments(blocks, reference.Name, keys), true
	}
	if blocks[0].Get(grammar.ForEach) != nil || blocks[0].Get(grammar.Count) != nil {
		if len(keys) > 0 && keys[0] == AnyKey {
			return v.Scope.arguments(blocks, grammar.ForEach, keys), true
		}
		keys = keys[min(1, len(keys)):]
	}
	if reference.Kind == grammar.Module {
		return v.Scope.outputs(blocks[0].Labels[0], keys)
	}
	return v.Scope.attribute(blocks, keys), true
}

// arguments returns the value that each of some blocks gives a name.
func (in *Instance) arguments(blocks []*config.Block, name string, keys []string) (values []Value) {
	for _, b := range blocks {
		if n := b.Get(name); n != nil {
			values = append(values, Value{Node: n, Scope: in.In(b), Keys: keys, Via: b})
		}
	}
	return values
}

func (in *Instance) variable(blocks []*config.Block, keys []string) []Value {
	name := blocks[0].Labels[0]
	var values []Value
	if !in.IsRoot() {
		values = in.caller.arguments(in.call, name, keys)
	} else if in.run.Given != nil {
		for _, given := range in.run.Given(name) {
			values = append(values, Value{Node: given, Scope: in.top, Keys: keys})
		}
	}
	if len(values) == 0 || in.IsRoot() || blocks[0].Get("nullable") != nil {
		values = append(values, in.arguments(blocks, "default", keys)...)
	}
	if len(values) == 0 || in.IsRoot() && in.run.IsOpen {
		values = append(values, Value{Scope: in.top})
	}
	var all []Value
	for _, b := range blocks {
		for _, value := range slices.Concat(values, in.optionalDefaults(b.Get("type"), keys)) {
			value.Via = b
			all = append(all, value)
		}
	}
	return all
}

// optionalDefaults returns those that a variable's type has for any of the keys.
func (in *Instance) optionalDefaults(constraint *expr.Node, keys []string) (values []Value) {
	if constraint.Is(expr.Text) && len(keys) > 0 {
		constraint, _ = expr.Parse(constraint.Text) // the engine says what is wrong with it
	}
	constraint.Walk(func(n *expr.Node) bool {
		for i, key := range keys {
			if member := n.Member(key); member.Calls("optional") && len(member.Items) == 2 {
				values = append(values, Value{Node: member.Items[1], Scope: in.top, Keys: keys[i+1:]})
			}
		}
		return true
	})
	return values
}

func (in *Instance) outputs(call string, keys []string) ([]Value, bool) {
	child := in.Child(call)
	switch {
	case child == nil:
		return nil, false
	case len(keys) > 0 && keys[0] != AnyItem:
		return child.arguments(child.Declared(grammar.Output+"."+keys[0]), "value", keys[1:]), true
	}
	return child.arguments(config.OfType(child.Blocks, grammar.Output), "value", keys[min(1, len(keys)):]), true
}

// attribute takes a resource's attribute for the argument of that name. Any other is its provider's to tell.
func (in *Instance) attribute(blocks []*config.Block, keys []string) []Value {
	provided := Value{Scope: in.top, Keys: keys, Via: blocks[0]}
	if len(keys) == 0 {
		values := []Value{provided}
		for _, a := range blocks[0].Arguments {
			if !slices.Contains(grammar.Of(blocks[0].Type).Meta, a.Name) {
				values = append(values, in.arguments(blocks, a.Name, nil)...)
			}
		}
		return values
	}
	name := keys[0]
	if blocks[0].Labels[0] == "terraform_data" && name == "output" {
		name = "input"
	}
	values := in.arguments(blocks, name, keys[1:])
	if len(values) == 0 {
		return []Value{provided}
	}
	provided.Node = nothingMore
	return append(values, provided)
}

// nothingMore adds no value to those of an argument, but lets a search see the attribute.
var nothingMore = &expr.Node{}

// IsProvided reports whether the value is the part at Keys of the resource Via, as its provider has it.
func (v Value) IsProvided() bool {
	return v.Via != nil && len(v.Via.Labels) == 2 && (v.Node == nil || v.Node == nothingMore)
}

// Verdict is what a search makes of a value.
type Verdict uint8

// The verdicts.
const (
	LookFurther Verdict = iota
	PassOver
	Found
)

// A Search looks for one kind of thing among the values that others are made from, and at each of those once.
type Search struct {
	judge func(Value) Verdict
	found map[valueKey]bool
}

// NewSearch makes one.
func NewSearch(judge func(Value) Verdict) Search { return Search{judge, map[valueKey]bool{}} }

// In reports whether it is in a value, or in any that this is made from.
func (s Search) In(v Value) bool {
	if verdict := s.judge(v); verdict != LookFurther || v.Node == nil {
		return verdict == Found
	}
	return cycle.Once(s.found, v.key(), false, func() bool { return slices.ContainsFunc(v.ingredients(), s.In) })
}

// ingredients are a value's sources, or else all that its expression holds.
func (v Value) ingredients() []Value {
	n := v.Node
	all, isDerived := v.sources()
	switch {
	case isDerived && n.Kind == expr.Operator:
		return append(all, v.to(n.Items[0]))
	case isDerived:
		return all
	case n.Kind == expr.Splat:
		return []Value{v.to(n, AnyItem)}
	case n.Kind == expr.For:
		inner := Value{Scope: v.Scope.Within(n)}
		return []Value{v.to(n.Items[0], AnyKey), inner.to(n.Items[1]), inner.to(n.Items[2]), inner.to(n.Items[3])}
	}
	for _, item := range n.Items {
		all = append(all, v.to(item))
	}
	return all
}
