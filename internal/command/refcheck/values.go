package refcheck

import (
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/tfsynth/tfsynth/internal/bindings/golang"
)

const libraryPackage = golang.LibraryModule + "/tf"

// under looks through names and pointers.
func under(t types.Type) types.Type {
	if t == nil {
		return nil
	}
	if pointer, ok := t.Underlying().(*types.Pointer); ok {
		return pointer.Elem().Underlying()
	}
	return t.Underlying()
}

// isText holds for a string, and for its bytes or runes.
func isText(t types.Type) bool {
	if slice, ok := under(t).(*types.Slice); ok {
		item, _ := slice.Elem().Underlying().(*types.Basic)
		return item != nil && (item.Kind() == types.Byte || item.Kind() == types.Rune)
	}
	basic, ok := under(t).(*types.Basic)
	return ok && basic.Info()&types.IsString != 0
}

// holdsText also holds for a collection of strings.
func holdsText(t types.Type) bool {
	collection, ok := under(t).(interface{ Elem() types.Type })
	return isText(t) || ok && isText(collection.Elem()) || isSequence(t)
}

var buffers = regexp.MustCompile(`^\*?(strings\.Builder|bytes\.Buffer)$`)

// isSequence holds for a channel and an iterator, over which a loop's first variable is the item.
func isSequence(t types.Type) bool {
	switch under(t).(type) {
	case *types.Chan, *types.Signature:
		return true
	}
	return false
}

// libraryType returns the name of one of package tf's types, or "".
func libraryType(t types.Type) string {
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem()
	}
	if named, ok := types.Unalias(t).(*types.Named); ok && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == libraryPackage {
		return named.Obj().Name()
	}
	return ""
}

// isValue holds for the library's types that are never a plain value. An element has an identity of its own.
func isValue(t types.Type) bool {
	return slices.Contains([]string{"Expr", "Number", "Bool", "List", "Set", "Map", "Object"}, libraryType(t))
}

// isLibrary reports whether a call goes to the library, or to generated bindings.
func (t *tracer) isLibrary(call *ast.CallExpr) bool {
	f := t.callee(call)
	if f == nil || f.Pkg() == nil {
		return false
	}
	isInBindings := filepath.Base(t.fset.Position(f.Pos()).Filename) == golang.FileName
	isGenerated := isInBindings && t.Results[resultOf(f.Origin().FullName(), 0)] == nil
	isOfLibrary := slices.Contains([]string{"", "/fn", "/anyfn"}, strings.TrimPrefix(f.Pkg().Path(), libraryPackage))
	return isGenerated && f.Pkg() != t.pkg || isOfLibrary
}

func (t *tracer) only(kinds kind, values ...ast.Expr) origins {
	all := origins{}
	for _, value := range values {
		all.add(t.origins(value), kinds)
	}
	return all
}

func (t *tracer) origins(e ast.Expr) origins {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if place := t.placeOf(t.info.ObjectOf(e)); place != "" {
			return origins{place: marked | spread}
		}
		return t.locals[t.info.ObjectOf(e)]
	case *ast.SelectorExpr:
		// A struct is marked as a whole only if the library has filled it.
		all := t.only(marked|spread, e.Sel)
		if _, isStruct := under(t.info.TypeOf(e.X)).(*types.Struct); isStruct && isText(t.info.TypeOf(e)) {
			all.add(t.origins(e.X), marked)
		}
		return all
	case *ast.BinaryExpr:
		if e.Op == token.ADD {
			return t.only(marked, e.X, e.Y)
		}
	case *ast.IndexExpr:
		return t.only(marked, e.X)
	case *ast.SliceExpr:
		return t.origins(e.X)
	case *ast.StarExpr:
		return t.origins(e.X)
	case *ast.UnaryExpr:
		return t.origins(e.X)
	case *ast.TypeAssertExpr:
		return t.origins(e.X)
	case *ast.KeyValueExpr:
		return t.origins(e.Value)
	case *ast.CompositeLit:
		if _, isStruct := under(t.info.TypeOf(e)).(*types.Struct); !isStruct {
			return t.only(marked, e.Elts...)
		}
	case *ast.CallExpr:
		return t.result(e, 0, t.info.TypeOf(e))
	}
	return nil
}

// result returns the origins of one result of a call.
func (t *tracer) result(call *ast.CallExpr, index int, of types.Type) origins {
	function := t.functionOf(call.Fun)
	static := typeutil.StaticCallee(t.info, call)
	switch summary := t.Results[resultOf(function, index)]; {
	case t.info.Types[call.Fun].IsType():
		return t.origins(call.Args[0])
	case t.isLibrary(call):
		return t.fromLibrary(call, of)
	case function == "maps.Keys":
		return nil
	case summary != nil:
		return t.substituted(summary, function, call)
	case static != nil && static.Pkg() == t.pkg:
		return nil // a later pass has its summary
	}
	// Of any other function it is assumed that text which goes in comes out, and that a slice or a map is made of those that go in.
	all := origins{}
	if buffer, _ := t.bufferOf(call); buffer != nil && isText(of) {
		all.add(t.origins(buffer), marked)
	}
	if dynamic := t.target(call); dynamic != function {
		all[resultOf(dynamic, index)] = marked | spread
	}
	for _, argument := range call.Args {
		switch given := t.info.TypeOf(argument); {
		case !isText(of) && of != nil && given != nil && types.Identical(of.Underlying(), given.Underlying()):
			all.add(t.origins(argument), marked|spread)
		case isValue(given) && isText(of) && strings.HasPrefix(function, "fmt."):
			all[library] |= marked
		case holdsText(of) && t.misuseOf(call) == nil:
			all.add(t.origins(argument), marked)
		}
	}
	return all
}

// substituted puts a call's arguments in place of the function's parameters.
func (t *tracer) substituted(summary origins, function string, call *ast.CallExpr) origins {
	all := origins{}
	last := under(t.info.TypeOf(call.Fun)).(*types.Signature).Params().Len() - 1
	for place, kinds := range summary {
		if method, isMethod := ast.Unparen(call.Fun).(*ast.SelectorExpr); isMethod && place == receiverOf(function) {
			all.add(t.origins(method.X), kinds)
			continue
		}
		if !strings.HasPrefix(place, function+" parameter ") {
			all[place] |= kinds
			continue
		}
		for i := range call.Args {
			if place == parameterOf(function, min(i, last)) {
				all.add(t.argument(call, i), kinds)
			}
		}
	}
	return all
}

func (t *tracer) fromLibrary(call *ast.CallExpr, of types.Type) origins {
	f := t.callee(call)
	receiver := ""
	if f.Signature().Recv() != nil {
		receiver = libraryType(f.Signature().Recv().Type())
	}
	own := f.Pkg().Path() == libraryPackage
	switch {
	case own && f.Name() == "Spread":
		return origins{library: marked | spread}
	case own && f.Name() == "Base64":
		return t.only(marked, call.Args...)
	case own && f.Name() == "Context" || receiver == "Node" || receiver == "Stack":
	case isText(of) || receiver == "Object" && f.Name() == "Get":
		return origins{library: marked}
	}
	return nil
}
