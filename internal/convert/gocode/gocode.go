// Package gocode writes a Terraform configuration as a program on the Go library. It is pure, and proves nothing.
package gocode

import (
	"path"
	"strings"

	"github.com/tfsynth/tfsynth/internal/bindings/golang"
	"github.com/tfsynth/tfsynth/internal/config"
	"github.com/tfsynth/tfsynth/internal/expr"
	"github.com/tfsynth/tfsynth/internal/grammar"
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
	names    *names
	bindings map[*config.Block]*binding
	symbols  map[string]*symbol // by address
	byName   map[string]*symbol
	comments map[string]*comments

	// current is the unit that is being written, types are those of its expressions, and reading is their file.
	current *unit
	types   map[*expr.Node]*goType
	reading string
}

// Write returns the formatted program.
func Write(in Input) (Program, error) {
	g := &generator{
		Input: in, grammar: grammar.File(in.Tofu), names: newNames(),
		bindings: map[*config.Block]*binding{}, symbols: map[string]*symbol{}, byName: map[string]*symbol{}, comments: map[string]*comments{},
	}
	for name, text := range in.Texts {
		if !strings.HasSuffix(name, ".json") {
			g.comments[name] = readComments(text)
		}
	}
	for _, top := range in.Blocks {
		for _, b := range append([]*config.Block{top}, top.Blocks...) {
			if api := in.Packages[b]; api != nil {
				g.bindings[b] = &binding{api, g.names.claimPackage(path.Join(in.ImportPath, api.Folder)), b.Type == grammar.Module}
			}
		}
	}
	units := unitsOf(in.Blocks)
	g.name(units)
	g.link(units)
	order := runs(units)
	for _, run := range order {
		for _, u := range run {
			g.writeWithComments(u)
		}
	}
	return g.files(g.sections(order))
}

// writeWithComments puts those above the unit that found no place within it.
func (g *generator) writeWithComments(u *unit) {
	g.current, g.types, g.reading = u, map[*expr.Node]*goType{}, u.block.File
	own := g.comments[u.block.File]
	u.comment = own.take(u.from, u.block.Line) + goComment(u.block.Comment)
	g.write()
	u.comment += own.take(u.from, u.to)
	if len(u.statements) == 0 && own != nil {
		own.left = append(own.left, u.comment)
	}
}
