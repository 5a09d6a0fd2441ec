// Package trace follows a value back to the expressions that may give it, before any plan: through local values, variables,
// loops, module calls and the arguments of resources. Where the engine would choose, as in a condition, it follows every choice.
package trace

import (
	"path"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
)

// Module is one folder of Terraform.
type Module struct {
	// Dir is where its own files are. A stack's root has none.
	Dir string
	// Blocks may hold an address more than once, as override files do.
	Blocks []*config.Block
	// Rest, if set, reads a block that is not among Blocks. It may return nothing.
	Rest  func(address string) []*config.Block
	Calls map[string]*Module

	declared map[string][]*config.Block
}

// Declared returns the blocks at an address. A local value is one of its own.
func (m *Module) Declared(address string) []*config.Block {
	if m.declared == nil {
		m.declared = map[string][]*config.Block{}
		m.index(m.Blocks)
	}
	if _, known := m.declared[address]; !known && m.Rest != nil {
		m.declared[address] = nil
		m.index(m.Rest(address))
	}
	return m.declared[address]
}

func (m *Module) index(blocks []*config.Block) {
	for _, b := range config.Apart(blocks...) {
		m.declared[b.Address()] = append(m.declared[b.Address()], b)
	}
}

// Inputs is what a root module is run with.
type Inputs struct {
	// Given, if set, returns the values that a variable gets besides its default.
	Given func(variable string) []*expr.Node
	// IsOpen says that a variable may also get any other value.
	IsOpen bool
	// IsCalled says that another module will call it, whose folder path.root then is.
	IsCalled bool
	// TakesAbsolute has an absolute path count as one, whose Name is then absolute too.
	TakesAbsolute bool
}

// Instance is a module where it is called.
type Instance struct {
	*Module
	// Place is its folder from the root's, which is path.module. It is empty for a module that the engine downloads.
	Place string

	run      *run
	caller   *Instance
	call     []*config.Block
	children map[string]*Instance
	scopes   map[*config.Block]*Scope
	top      *Scope
	mark     string
}

// run is what all instances below one root share.
type run struct {
	Inputs
	root   *Instance
	marked map[string]*Instance
	texts  map[valueKey][]string
}

const mostInstances = 100_000

// Root returns the instance that the engine runs in.
func Root(m *Module, inputs Inputs) *Instance {
	r := &run{Inputs: inputs, marked: map[string]*Instance{}, texts: map[valueKey][]string{}}
	r.root = r.newInstance(m, ".")
	return r.root
}

func (r *run) newInstance(m *Module, place string) *Instance {
	in := &Instance{Module: m, Place: place, run: r, children: map[string]*Instance{}, scopes: map[*config.Block]*Scope{}}
	in.top = &Scope{Instance: in}
	in.mark = folderMark(len(r.marked))
	r.marked[in.mark] = in
	return in
}

// IsRoot reports whether the engine runs in its folder.
func (in *Instance) IsRoot() bool { return in.caller == nil }

// Child returns nil for a call whose module is not known, or that leads back to a caller.
func (in *Instance) Child(name string) *Instance {
	if known, asked := in.children[name]; asked {
		return known
	}
	in.children[name] = nil
	m := in.Calls[name]
	if m == nil || len(in.run.marked) > mostInstances {
		return nil
	}
	for above := in; above != nil; above = above.caller {
		if above.Module == m {
			return nil
		}
	}
	child := in.run.newInstance(m, "")
	child.caller = in
	child.call = in.Declared(grammar.Module + "." + name)
	for _, b := range child.call {
		source := strings.ReplaceAll(b.Get("source").Str(), `\`, "/")
		if addr.IsLocal(source) && in.Place != "" {
			child.Place = path.Join(in.Place, source)
		}
	}
	in.children[name] = child
	return child
}

// All returns the instance, and every one below it.
func (in *Instance) All() []*Instance {
	all := []*Instance{in}
	for i := 0; i < len(all); i++ {
		for _, call := range config.OfType(all[i].Blocks, grammar.Module) {
			child := all[i].Child(call.Labels[0])
			if child != nil && slices.Index(child.call, call) == 0 {
				all = append(all, child)
			}
		}
	}
	return all
}

// Scope is a place in an instance, with the names that loops have bound there.
type Scope struct {
	*Instance
	outer *Scope
	// name stands for value, which is written in the scope from. With no name, every member of the value is bound.
	name  string
	value *expr.Node
	from  *Scope
}

// In returns the scope of a top-level block's arguments. With no block, it binds nothing.
func (in *Instance) In(b *config.Block) *Scope {
	over := b.Get(grammar.ForEach)
	if over == nil || b.Type == grammar.Locals {
		return in.top
	}
	if in.scopes[b] == nil {
		in.scopes[b] = in.top.Iterating("each", over)
	}
	return in.scopes[b]
}

func (s *Scope) with(name string, value *expr.Node, from *Scope) *Scope {
	return &Scope{Instance: s.Instance, outer: s, name: name, value: value, from: from}
}

// Iterating binds a name to a key and a value, as for_each and dynamic blocks do.
func (s *Scope) Iterating(name string, over *expr.Node) *Scope {
	pair := expr.Of(expr.Object, "", expr.String("key"), anyKeyOf(over), expr.String("value"), anyItemOf(over))
	return s.with(name, pair, s)
}

// Within returns the scope of all but the first item of a for expression.
func (s *Scope) Within(loop *expr.Node) *Scope {
	inner := s.with(loop.Value, anyItemOf(loop.Items[0]), s)
	if loop.Key == "" {
		return inner
	}
	return inner.with(loop.Key, anyKeyOf(loop.Items[0]), s)
}

// Template returns the scope of a template that is given some variables here.
func (s *Scope) Template(variables *expr.Node) *Scope { return s.top.with("", variables, s) }
