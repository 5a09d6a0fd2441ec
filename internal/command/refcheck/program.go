package refcheck

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// program says what the names and calls in one package's source stand for. It knows nothing of the values that flow through them.
type program struct {
	fset *token.FileSet
	pkg  *types.Package
	info *types.Info
	// closures has the function that a variable is first given, and sources its value if it is only given one.
	closures map[types.Object]*ast.FuncLit
	sources  map[types.Object]ast.Expr
	allowed  map[line]bool
}

// placeOf names a field or a package's variable alike in every package, and is "" for any other variable.
func (p *program) placeOf(object types.Object) string {
	v, ok := object.(*types.Var)
	switch {
	case !ok || v.Pkg() == nil:
	case v.IsField():
		at := p.fset.Position(v.Origin().Pos())
		return fmt.Sprint(v.Pkg().Path(), " ", filepath.Base(at.Filename), ":", at.Line, " ", v.Name())
	case v.Parent() == v.Pkg().Scope():
		return v.Pkg().Path() + " " + v.Name()
	}
	return ""
}

// functionOf names the function that an expression is, or is "" if that is not known.
func (p *program) functionOf(e ast.Expr) string {
	switch e := ast.Unparen(e).(type) {
	case *ast.FuncLit:
		return fmt.Sprint(p.fset.Position(e.Pos()))
	case *ast.Ident:
		if literal := p.closures[p.info.ObjectOf(e)]; literal != nil {
			return p.functionOf(literal)
		}
		if f, ok := p.info.ObjectOf(e).(*types.Func); ok {
			return f.Origin().FullName()
		}
	case *ast.SelectorExpr:
		return p.functionOf(e.Sel)
	case *ast.IndexExpr:
		return p.functionOf(e.X)
	case *ast.IndexListExpr:
		return p.functionOf(e.X)
	}
	return ""
}

// target names the function that a call reaches.
func (p *program) target(call *ast.CallExpr) string {
	switch f := typeutil.Callee(p.info, call).(type) {
	case *types.Builtin:
		return ""
	case *types.Func:
		if receiver := f.Signature().Recv(); receiver != nil && types.IsInterface(receiver.Type()) {
			return dynamicCall(f.Name(), f.Type())
		}
	}
	return cmp.Or(p.functionOf(call.Fun), dynamicCall("", p.info.TypeOf(call.Fun)))
}

// callee also sees through a variable that holds one function or method. It may be nil.
func (p *program) callee(call *ast.CallExpr) *types.Func {
	if name, ok := call.Fun.(*ast.Ident); ok && p.sources[p.info.ObjectOf(name)] != nil {
		call = &ast.CallExpr{Fun: p.sources[p.info.ObjectOf(name)]}
	}
	f, _ := typeutil.Callee(p.info, call).(*types.Func)
	return f
}

// bufferOf returns the strings.Builder or bytes.Buffer that a call works on, if any, and the call's other arguments.
func (p *program) bufferOf(call *ast.CallExpr) (buffer ast.Expr, others []ast.Expr) {
	if method, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && p.info.Selections[method] != nil {
		buffer = method.X
		others = call.Args
	} else if strings.HasPrefix(p.functionOf(call.Fun), "fmt.Fprint") {
		buffer = call.Args[0]
		others = call.Args[1:]
	}
	if pointer, ok := buffer.(*ast.UnaryExpr); ok {
		buffer = pointer.X
	}
	if buffer == nil || !buffers.MatchString(p.info.TypeOf(buffer).String()) {
		return nil, nil
	}
	return buffer, others
}

func (p *program) isEmptyConstant(e ast.Expr) bool {
	value := p.info.Types[e].Value
	return value != nil && value.ExactString() == `""`
}

func (p *program) isAllowed(pos token.Pos) bool { return p.allowed[lineOf(p.fset, pos)] }
