package gocode

import (
	"cmp"
	"slices"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/bindings/golang/goname"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
)

// element writes a resource, a data source, an ephemeral one, an action, a module call or a provider, made in some Go scope.
func (u *unitWriter) element(b *config.Block, within string) {
	pkg := u.bindings[b]
	home := "tf"
	handle := elementType
	own, meta := partition(partsOf(b), func(p part) bool { return !isMeta(b.Type, p) })
	if pkg != nil && slices.ContainsFunc(own, func(p part) bool { return p.value == nil && !pkg.canHold(pkg.Args, p) }) {
		pkg = nil
	}
	var overridden []part
	if pkg != nil {
		home = pkg.name
		handle = pkg.object(pkg.Handle, pkg.Result)
		own, overridden = partition(own, func(p part) bool { return pkg.canHold(pkg.Args, p) })
	}
	r := u.repetitionOf(b, own)
	argsType, args := writeArgs(b, pkg, own, r.inArguments)
	options := u.options(b, append(meta, overridden...), r.inOptions.with("self", "", "tf.Self["+handle.String()+"]()", handle))
	if within != receiver && isOwnID(idOf(b)) { // inside a check, the name would gain a hash
		options = append(options, "tf.Name("+quote(idOf(b))+")")
	}
	fixed := []string{within, quote(idOf(b))}
	if r.function == "" {
		u.declare(b, callWithOptions(home+".New", append(fixed, args), options), handle)
		return
	}
	if r.inArguments != u.top {
		args = closure(r.inArguments.parameters(), argsType, args)
	}
	u.declare(b, callWithOptions(r.function, append(fixed, r.over, args), options), &goType{name: r.collection, element: handle})
}

func partition(parts []part, holds func(part) bool) (those, others []part) {
	for _, p := range parts {
		if holds(p) {
			those = append(those, p)
		} else {
			others = append(others, p)
		}
	}
	return those, others
}

func idOf(b *config.Block) string {
	if alias := b.Get(grammar.Alias).Str(); b.Type == grammar.Provider && alias != "" {
		return alias
	}
	return b.Labels[len(b.Labels)-1]
}

// isMeta reports whether a part of a block is Terraform's own.
func isMeta(kind string, p part) bool {
	switch kind {
	case grammar.Provider:
		return p.name == grammar.Alias || p.name == grammar.ForEach
	case grammar.Module:
		return p.value == nil || slices.Contains(grammar.Of(grammar.Module).Meta, p.name)
	case grammar.Action:
		return p.name != "config"
	}
	if p.value == nil {
		return p.name == grammar.Lifecycle || kind == grammar.Resource && (p.name == grammar.Provisioner || p.name == grammar.Connection)
	}
	return slices.Contains(grammar.MetaArguments, p.name)
}

// writeArgs writes the arguments of an element, through its bindings if there are any.
func writeArgs(b *config.Block, pkg *binding, parts []part, s *scope) (typeName, code string) {
	if pkg != nil {
		return pkg.name + ".Args", typedBody(pkg, pkg.name+".Args", pkg.Args, parts, s)
	}
	typeName = "tf." + goname.Exported(b.Type)
	fields := []string{"Type: " + quote(b.Labels[0])}
	switch b.Type {
	case grammar.Provider:
		fields = []string{"Name: " + quote(b.Labels[0])}
	case grammar.Module:
		fields = nil
		for _, name := range []string{"source", "version"} {
			if value := b.Get(name); value != nil {
				fields = append(fields, goname.Exported(name)+": "+writeAs(value, stringType, s))
			}
		}
	case grammar.Action:
		parts = partsOf(cmp.Or(b.Nested("config"), &config.Block{}))
	}
	if len(parts) > 0 {
		fields = append(fields, "Args: "+untypedBody(parts, grammar.Body{}, s))
	}
	return typeName, composite(typeName, fields)
}

// repetition is an element's count or for_each. Without either it has no function.
type repetition struct {
	function, over string
	// collection is the kind of the result.
	collection string
	// inArguments has the parameters of the function that gives the arguments, and is the top scope if there is no such function.
	inArguments, inOptions *scope
}

func (u *unitWriter) repetitionOf(b *config.Block, arguments []part) repetition {
	r := repetition{inArguments: u.top, inOptions: u.top}
	count, each := b.Get(grammar.Count), b.Get(grammar.ForEach)
	switch {
	case b.Type == grammar.Provider:
	case count != nil:
		r.collection = listName
		r.inOptions = r.inOptions.with(grammar.Count, "index", "tf.CountIndex()", numberType)
		if condition := conditionOf(count, "1", "0"); condition != nil && !mention(arguments, grammar.Count) {
			r.function = "tf.NewIf"
			r.over = writeAs(condition, boolType, u.top)
		} else {
			r.function = "tf.Count"
			r.over = writeAs(count, numberType, u.top)
			r.inArguments = u.top.bind(grammar.Count, "index", "i", numberType)
		}
	case each != nil:
		over := u.top.collectionType(each, true)
		switch over.name {
		case listName:
			over = mapOf(unknownType)
		case setName:
			over = &goType{name: setName, element: stringType}
		}
		r.function = "tf.ForEach"
		r.over = writeAs(each, over, u.top)
		r.collection = mapName
		r.inArguments = u.top.eachScope(over)
		r.inOptions = r.inOptions.with("each", "key", "tf.EachKey()", stringType)
		r.inOptions = r.inOptions.with("each", "value", "tf.EachValue["+over.element.String()+"]()", over.element)
	}
	return r
}

func (s *scope) eachScope(over *goType) *scope {
	return s.bind("each", "key", "key", over.key()).bind("each", "value", "value", over.element)
}

func mention(parts []part, name string) bool {
	return slices.ContainsFunc(parts, func(p part) bool {
		return p.value.Mentions(name) || slices.ContainsFunc(p.blocks, func(b *config.Block) bool { return b.Mentions(name) })
	})
}

// providerOf returns the code for a reference to a provider block, or "" if there is no such block.
func (table *symbolTable) providerOf(n *expr.Node) string {
	if symbol := table.byAddress[grammar.Provider+"."+n.Source()]; symbol != nil && symbol.typ != nil {
		return symbol.code()
	}
	return ""
}
