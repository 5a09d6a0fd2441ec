// Package gocode writes a Terraform configuration as a program on the Go library. It is pure, and proves nothing.
package gocode

import (
	"path"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/bindings/golang"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
)

// Input is what a program is made from.
type Input struct {
	Blocks []*config.Block
	// Texts has those of the source files, for their comments.
	Texts map[string][]byte
	// Packages has the bindings of each block that has any. They are below ImportPath.
	Packages   map[*config.Block]*golang.API
	ImportPath string

	Stack          string
	IsModule, Tofu bool
}

// Program is the files of a main package.
type Program struct {
	Files map[string][]byte
	// Raws and Overrides count the calls that stand where the library has no other way.
	Raws, Overrides int
}

type generator struct {
	Input
	grammar  grammar.Body
	symbols  *symbolTable
	bindings map[*config.Block]*binding
	comments map[string]*comments // by file
}

// Write returns the formatted program.
func Write(in Input) (Program, error) {
	g := newGenerator(in)
	units := unitsOf(in.Blocks)
	g.symbols.name(units)
	g.symbols.link(units)
	order := runs(units)
	for _, run := range order {
		for _, u := range run {
			g.writeWithComments(u)
		}
	}
	return g.files(g.symbols.sections(order))
}

func newGenerator(in Input) *generator {
	g := &generator{
		Input:    in,
		grammar:  grammar.File(in.Tofu),
		symbols:  &symbolTable{names: newNames(), byAddress: map[string]*symbol{}, byName: map[string]*symbol{}},
		bindings: map[*config.Block]*binding{},
		comments: map[string]*comments{},
	}
	for name, text := range in.Texts {
		if !strings.HasSuffix(name, ".json") {
			g.comments[name] = readComments(text)
		}
	}
	for _, top := range in.Blocks {
		for _, b := range config.WithScoped(top) {
			if api := in.Packages[b]; api != nil {
				name := g.symbols.names.claimPackage(path.Join(in.ImportPath, api.Folder))
				g.bindings[b] = &binding{API: api, name: name, isModule: b.Type == grammar.Module}
			}
		}
	}
	return g
}

// writeWithComments puts those above the unit that found no place within it.
func (g *generator) writeWithComments(u *unit) {
	own := g.comments[u.block.File]
	u.comment = own.take(u.from, u.block.Line) + goComment(u.block.Comment)
	bench := &workbench{
		unit:     u,
		symbols:  g.symbols,
		comments: &commentReader{byFile: g.comments, reading: u.block.File},
		known:    map[*expr.Node]*goType{},
	}
	writer := unitWriter{workbench: bench, grammar: g.grammar, bindings: g.bindings, top: &scope{workbench: bench}}
	writer.write()
	u.comment += own.take(u.from, u.to)
	if len(u.statements) == 0 && own != nil {
		own.left += u.comment
	}
}
