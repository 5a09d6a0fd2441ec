package gocode

import (
	"slices"
	"strconv"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
)

// workbench is what writing one unit takes.
type workbench struct {
	unit     *unit
	symbols  *symbolTable
	comments *commentReader
	// known has the type of each expression that has been asked about.
	known map[*expr.Node]*goType
}

// scope is a place in a unit, and gives the expressions there their Go types. It writes no code.
// Each but the outermost has one name that stands for something within a block or a loop, and leads to those around it.
type scope struct {
	*workbench
	outer *scope
	// name and attribute are Terraform's, as in each.key. A for expression's have no attribute.
	name, attribute string
	code            string
	typ             *goType
	// isParameter says that the code is the name of a Go function's parameter.
	isParameter bool
}

// splatItem is the name under which a splat's item is in scope.
const splatItem = "*"

// with adds a name that some code stands for.
func (s *scope) with(name, attribute, code string, t *goType) *scope {
	return &scope{workbench: s.workbench, outer: s, name: name, attribute: attribute, code: code, typ: t}
}

func (s *scope) parameters() (all []*scope) {
	for ; s != nil; s = s.outer {
		if s.isParameter {
			all = append(all, s)
		}
	}
	slices.Reverse(all)
	return all
}

// bind adds a name that a parameter stands for. That is called like the word, unless this would hide something.
func (s *scope) bind(name, attribute, word string, t *goType) *scope {
	isTaken := func(goName string) bool {
		return s.symbols.names.hidesPackage(goName) || s.unit.needsName(goName) ||
			slices.ContainsFunc(s.parameters(), func(p *scope) bool { return p.code == goName })
	}
	goName := unexported(word)
	if isTaken(goName) && len(goName) > 1 {
		goName += "Item"
	}
	for i, base := 2, goName; isTaken(goName); i++ {
		goName = base + strconv.Itoa(i)
	}
	inner := s.with(name, attribute, goName, t)
	inner.isParameter = true
	return inner
}

var builtIn = map[string]string{
	"path.module": "tf.PathModule()", "path.root": "tf.PathRoot()", "path.cwd": "tf.PathCwd()", "terraform.workspace": "tf.Workspace()",
}

// named returns the code and the type of a node that is exactly a name in scope, or the address of what is declared already.
func (s *scope) named(n *expr.Node) (code string, t *goType) {
	names := n.Dotted()
	if n.Kind == expr.Item {
		names = []string{splatItem}
	}
	if names == nil {
		return "", nil
	}
	for bound := s; bound != nil; bound = bound.outer {
		switch {
		case bound.name != names[0]:
		case bound.attribute == "" && len(names) == 1, len(names) == 2 && bound.attribute == names[1]:
			return bound.code, bound.typ
		case bound.attribute == "":
			return "", nil
		}
	}
	reference := grammar.ReferenceOf(names)
	address := reference.Address()
	switch symbol := s.symbols.byAddress[address]; {
	case len(reference.Rest) > 0:
	case builtIn[address] != "":
		return builtIn[address], stringType
	case symbol != nil && symbol.typ != nil:
		return symbol.code(), symbol.typ
	}
	return "", nil
}
