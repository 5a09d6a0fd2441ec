// Package evaluate works out what a plan would give each resource, as far as the variables decide that. The engines' validate
// takes every variable for unknown, so a provider never gets to see such values before a plan.
//
// Whatever cannot be worked out is unknown: another resource's attribute, a function that is not here, an expression that fails.
package evaluate

import (
	"errors"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
)

// Module is a configuration as one document of Terraform JSON, with the modules that it calls, by name. They form no cycle.
type Module struct {
	Doc   *jsondoc.Node
	Calls map[string]*Module
}

// Origin is the kinds of source that a value was made from.
type Origin uint8

// The kinds.
const (
	FromVariable Origin = 1 << iota // or from count or each, which validate does not know either
	FromGiven                       // a value that the user gave for this run
	FromSensitive
	// beyondUs marks a value that a plan may know, though it is unknown here.
	beyondUs
)

// Origins holds that of each argument and nested block of a body.
type Origins map[string]Origin

// All is that of the whole body.
func (origins Origins) All() (all Origin) {
	for _, origin := range origins {
		all |= origin
	}
	return all
}

// Instance is a resource, a data source or an ephemeral resource with one set of values.
type Instance struct {
	Module *Module
	// Path is its block's kind, type and name.
	Path []string
	// Provider is the local name of its provider.
	Provider string
	// Body has no meta-arguments, and no reference but to UnknownVariable.
	Body    *jsondoc.Node
	Origins Origins
}

// UnknownVariable stands for all that is not known.
const UnknownVariable = "unknown"

const (
	mostModules = 100_000
	// mostCounted is how far a count is followed.
	mostCounted = 100
)

// Instances returns the distinct instances in which a variable has a say. A block that a count or a for_each switches off has none.
func Instances(root *Module, given *jsondoc.Node) ([]Instance, error) {
	w := &walk{seen: map[visit]bool{}}
	top := w.newScope(root, func(name string) (value, bool) {
		return value{literal(given.Get(name)), FromGiven}, given.Get(name) != nil
	})
	for _, name := range given.Keys() {
		if !top.named(grammar.Variable, name).IsKnown() {
			return nil, diag.Errorf("", "the value given for the variable %s does not suit its type", name).WithFix("correct the value")
		}
	}
	w.module(top)
	if w.modules > mostModules {
		return nil, errors.New("the configuration has more than the limit of 100,000 module instances")
	}
	return w.found, nil
}

type walk struct {
	found   []Instance
	seen    map[visit]bool
	modules int
}

// visit is a module with some inputs, or one of its blocks with some body.
type visit struct {
	module         *Module
	block, content string
}

func (w *walk) isNew(v visit) bool {
	seen := w.seen[v]
	w.seen[v] = true
	return !seen
}

func (w *walk) module(s *scope) {
	if w.modules > mostModules || !w.isNew(visit{module: s.module, content: s.inputsAsText()}) {
		return
	}
	for _, kind := range grammar.Typed {
		for typeName, named := range s.module.Doc.Get(kind.Name).Members() {
			for name, body := range named.Members() {
				w.block(s, []string{kind.Name, typeName, name}, body)
			}
		}
	}
	for name, call := range s.module.Doc.Get(grammar.Module).Members() {
		if child := s.module.Calls[name]; child != nil {
			for _, bound := range s.repetitions(call) {
				w.module(s.called(child, call, bound))
			}
		}
	}
}

func (w *walk) block(s *scope, path []string, body *jsondoc.Node) {
	for _, bound := range s.repetitions(body) {
		instance := Instance{Module: s.module, Path: path, Provider: grammar.ProviderOf(path[1], body.Get("provider").Str())}
		instance.Body, instance.Origins = s.body(body, bound, grammar.Of(path[0]).Meta)
		hasVariable := instance.Origins.All()&FromVariable != 0
		if hasVariable && w.isNew(visit{module: s.module, block: strings.Join(path, " "), content: string(instance.Body.Compact())}) {
			w.found = append(w.found, instance)
		}
	}
}

// repetitions returns what count and each are for each instance of a block. Where their number is open, as with a variable that
// has no value, there is one. Where it is settled but beyond us there is none, since the block may well be switched off.
func (s *scope) repetitions(body *jsondoc.Node) (all []names) {
	for _, lifecycle := range body.Get(grammar.Lifecycle).List() {
		if enabled := lifecycle.Get("enabled"); enabled != nil && s.node(enabled, nil).RawEquals(cty.False) {
			return nil
		}
	}
	if body.Get(grammar.ForEach) != nil {
		over := s.node(body.Get(grammar.ForEach), nil)
		if !isIterable(over.Value) && over.origin&beyondUs != 0 {
			return nil
		}
		for _, pair := range pairsOf(over) {
			all = append(all, names{"each": pair})
		}
		return all
	}
	if body.Get(grammar.Count) == nil {
		return []names{nil}
	}
	given := s.node(body.Get(grammar.Count), nil)
	count, known := wholeNumber(given.Value)
	if !known && given.origin&beyondUs == 0 {
		return []names{nil}
	}
	for i := range min(count, mostCounted) {
		index := cty.ObjectVal(map[string]cty.Value{"index": cty.NumberIntVal(i)})
		all = append(all, names{grammar.Count: {index, FromVariable}})
	}
	return all
}

// pairsOf returns the key and the value of each item, or one unknown pair.
func pairsOf(collection value) (pairs []value) {
	if !isIterable(collection.Value) {
		return []value{unknown}
	}
	for key, item := range collection.Elements() {
		pair := cty.ObjectVal(map[string]cty.Value{"key": key, "value": item})
		pairs = append(pairs, value{pair, collection.origin | FromVariable})
	}
	return pairs
}
