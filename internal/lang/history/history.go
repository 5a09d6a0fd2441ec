// Package history finds the parts of the language that a configuration uses, and that not every release of the engines has.
package history

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/lang/addr"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
)

// Use is the first of a part, which is a key of grammar.History.
type Use struct {
	grammar.Since
	Part, Where string
}

// InFiles returns those of a module's files.
func InFiles(files []config.File, tofu bool) ([]Use, error) {
	reader := config.NewReader(tofu, nil)
	read := func(file config.File, text []byte) ([]*config.Block, error) { return reader.File(file.Name, text) }
	blocks, err := config.ReadAll(files, read)
	f := finder{uses: In(blocks)}
	for _, file := range files {
		if strings.HasSuffix(strings.TrimSuffix(file.Path, ".json"), ".tofu") {
			f.add(grammar.TofuFile, config.Position{File: file.Name})
		}
	}
	return f.uses, err
}

// In returns those of some top-level blocks, in their order.
func In(blocks []*config.Block) []Use {
	var f finder
	for _, b := range blocks {
		f.top = b
		f.block(b, []string{""})
	}
	return f.uses
}

type finder struct {
	uses []Use
	top  *config.Block
}

func (f *finder) add(part string, at config.Position) {
	since, isLate := grammar.History[part]
	if isLate && !slices.ContainsFunc(f.uses, func(u Use) bool { return u.Part == part }) {
		f.uses = append(f.uses, Use{Since: since, Part: part, Where: at.String()})
	}
}

// block takes each way to spell the path that leads to it.
func (f *finder) block(b *config.Block, above []string) {
	var paths []string
	for _, prefix := range above {
		paths = append(paths, prefix+b.Type)
		if len(b.Labels) > 0 {
			paths = append(paths, prefix+b.Type+" "+strconv.Quote(b.Labels[0]))
		}
	}
	var prefixes []string
	for _, path := range paths {
		f.add(path, b.Position)
		prefixes = append(prefixes, path+".")
	}
	for _, a := range b.Arguments {
		f.argument(a, paths)
	}
	for _, nested := range b.Blocks {
		f.block(nested, prefixes)
	}
	if b.Type == grammar.Moved && movesAcrossTypes(b) {
		f.add(grammar.MoveAcrossTypes, b.Position)
	}
}

func (f *finder) argument(a config.Argument, paths []string) {
	refers := f.expression(a)
	for _, path := range paths {
		f.add(path+"."+a.Name, a.Position)
		if refers {
			f.add(grammar.ReferenceIn+path, a.Position)
			f.add(grammar.ReferenceIn+path+"."+a.Name, a.Position)
		}
	}
	if paths[0] == grammar.Terraform+"."+grammar.RequiredProviders {
		f.requirement(a)
	}
	// Only a schema knows for certain, but providers name them all so.
	if f.top.Type == grammar.Resource && strings.HasSuffix(a.Name, "_wo") && !a.Value.Is(expr.Null) {
		f.add(grammar.WriteOnly, a.Position)
	}
}

// expression reports whether a value refers to anything that its block could not always refer to.
func (f *finder) expression(a config.Argument) (refers bool) {
	a.Value.Walk(func(n *expr.Node) bool {
		if n.Kind == expr.Call {
			at := a.Position
			if at.Line > 0 {
				at.Line = max(at.Line, int(n.Line))
			}
			f.call(n.Text, at)
		}
		return true
	})
	a.Value.References(func(r grammar.Reference) {
		f.add(r.Address(), a.Position)
		refers = refers || a.Name != "condition" || r.Address() != f.top.Address()
	})
	return refers
}

func (f *finder) call(name string, at config.Position) {
	name, isCore := strings.CutPrefix(name, "core::")
	f.add(name+"()", at)
	switch provider, _, isProviders := grammar.ProviderOfFunction(name); {
	case isCore:
		f.add(grammar.CoreFunction, at)
	case provider == grammar.Terraform:
		f.add(grammar.BuiltInFunction, at)
	case isProviders:
		f.add(grammar.ProviderFunction, at)
	}
}

func (f *finder) requirement(entry config.Argument) {
	if source := entry.Value.Member("source"); source != nil {
		f.add(grammar.ProviderSource, entry.Position)
		if p, err := addr.ParseProvider(source.Str()); err == nil && p.Namespace != "hashicorp" && p != addr.BuiltIn {
			f.add(grammar.ForeignProvider, entry.Position)
		}
	}
	if entry.Value.Member(grammar.ProviderAliases) != nil {
		f.add(grammar.ProviderAliases, entry.Position)
	}
}

func movesAcrossTypes(b *config.Block) bool {
	typeAt := func(end string) string {
		r, _ := addr.ParseResource(b.OrNull(end).Source()) // the engine says what is wrong with it
		return r.Type()
	}
	return typeAt("from") != typeAt("to")
}
