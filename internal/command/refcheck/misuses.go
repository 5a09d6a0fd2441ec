package refcheck

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// fault is a way to misuse a reference.
type fault struct{ Message, Fix string }

var (
	compared = &fault{"a reference is compared in Go, where it is only a marker for a value that Terraform will know",
		"use tf.Eq with tf.If, or make the choice in Go from tf.Context"}
	switched = &fault{"a switch is on a reference, so no case matches the value that Terraform will know",
		"use tf.If, or tf.MapOf(...).At, or make the choice in Go from tf.Context"}
	lookedUp = &fault{"a Go map is indexed by a reference, so it finds nothing", "use tf.MapOf(...).At(key)"}
	measured = &fault{"len measures the marker of a reference, not its value", "use fn.Length"}
	counted  = &fault{"len counts the one entry that stands for a whole collection", "use the collection's Len"}
	spelt    = &fault{"a reference is taken apart in Go, where it is only a marker", "let Terraform do that with package fn"}
	ranged   = &fault{
		"a Go loop runs over the one entry that stands for a whole collection",
		"use tf.For, tf.ForEach or tf.Dynamic on the collection",
	}
	picked = &fault{"an entry is taken from what stands for a whole collection", "use the collection's At, or package fn"}
	hashed = &fault{
		"the marker of a reference is hashed or encoded, not its value",
		"use a function of package fn, such as fn.SHA256, or tf.Base64",
	}
)

// readers has, for packages of the standard library, the functions that take text apart. Those that answer with a number
// or a truth need no entry.
var readers = map[string]*regexp.Regexp{
	"strings": splitters, "bytes": splitters,
	"regexp": regexp.MustCompile(`^(Find|Split)`),
	"os":     regexp.MustCompile(`^(Getenv|LookupEnv|Stat|Lstat|Open|Read|WriteFile)`),
	"net":    parsers, "net/mail": parsers, "net/netip": parsers, "net/url": parsers, "strconv": parsers, "time": parsers,
}

var (
	splitters = regexp.MustCompile(`^(Split|Fields|Cut)`)
	parsers   = regexp.MustCompile(`^(Parse|MustParse|Split|Lookup|Load)`)
	// harmless answer with a count of what they have written, or judge the text around a reference.
	harmless = regexp.MustCompile(`Write|[Pp]rint|^Valid`)
)

var comparers = regexp.MustCompile(`^(slices\.(Contains|Index|Sort|Sorted|Min|Max|Equal|Compare|BinarySearch)|` +
	`maps\.Equal|sort\.Strings|cmp\.(Compare|Less)|reflect\.DeepEqual)$`)

var orders = regexp.MustCompile(`(\.(Sort|Sorted|Strings|Min|Max|DeepEqual)|^(slices|maps)\.(Equal|Compare|BinarySearch))$`)

// verb is one of package fmt's.
var verb = regexp.MustCompile(`%[^a-zA-Z%]*[a-zA-Z%]`)

// editors change or decode their first argument. That is right for text with references in it, but not for a reference alone.
var editors = regexp.MustCompile(
	`^(strings\.(Trim|Replace)|\(\*strings\.Replacer\)\.Replace|path(/filepath)?\.(Base|Dir|Ext|Split))|\.Unmarshal$`)

// misuseOf returns what is wrong with giving a reference to a function that knows nothing of them, or nil.
func (t *tracer) misuseOf(call *ast.CallExpr) *fault {
	f, ok := typeutil.Callee(t.info, call).(*types.Func)
	if !ok || f.Pkg() == nil {
		return nil
	}
	from := f.Pkg().Path()
	isHash := func(e ast.Expr) bool {
		sum, _, _ := types.LookupFieldOrMethod(t.info.TypeOf(e), true, nil, "BlockSize")
		return sum != nil
	}
	method, isMethod := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	switch {
	case strings.HasPrefix(from, "crypto/"), strings.HasPrefix(from, "hash/"), from == "encoding/base64", from == "encoding/hex":
		return hashed
	case isMethod && f.Signature().Recv() != nil && isHash(method.X):
		return hashed
	case (from == "io" || from == "fmt") && len(call.Args) > 0 && isHash(call.Args[0]):
		return hashed
	case comparers.MatchString(from + "." + f.Name()):
		return compared
	case readers[from] != nil && readers[from].MatchString(f.Name()) || t.answersUnseen(call, f):
		return spelt
	}
	return nil
}

// answersUnseen holds for a function whose body is not followed, and which answers with a number or a truth.
func (t *tracer) answersUnseen(call *ast.CallExpr, f *types.Func) bool {
	isFollowed := t.Results[resultOf(f.Origin().FullName(), 0)] != nil || typeutil.StaticCallee(t.info, call) == nil
	if isFollowed || t.isLibrary(call) || f.Signature().Results().Len() == 0 || harmless.MatchString(f.Name()) {
		return false
	}
	answer, isBasic := f.Signature().Results().At(0).Type().Underlying().(*types.Basic)
	return isBasic && answer.Info()&(types.IsBoolean|types.IsNumeric) != 0
}

// finder looks through one function, or one declaration beside the functions.
type finder struct {
	*tracer
	// guarded holds the source of each value that it gives to tf.IsRef, and so knows what it does with.
	guarded map[string]bool
	// exempt holds the map entries that are only written, and the lengths that only test for emptiness.
	exempt map[ast.Expr]bool
	// addressed holds the variables that may change through a pointer.
	addressed map[types.Object]bool
	// tested holds the variables that it compares with "", and so expects to be empty.
	tested map[types.Object]bool
}

func (t *tracer) findMisuses(file *ast.File) {
	for _, declaration := range file.Decls {
		f := finder{
			tracer:    t,
			guarded:   map[string]bool{},
			exempt:    map[ast.Expr]bool{},
			addressed: map[types.Object]bool{},
			tested:    map[types.Object]bool{},
		}
		for node := range ast.Preorder(declaration) {
			if call, ok := node.(*ast.CallExpr); ok && t.functionOf(call.Fun) == libraryPackage+".IsRef" {
				f.guarded[types.ExprString(call.Args[0])] = true
			}
			if pointer, ok := node.(*ast.UnaryExpr); ok && pointer.Op == token.AND {
				name, _ := pointer.X.(*ast.Ident)
				f.addressed[t.info.Uses[name]] = true
			}
			if test, ok := node.(*ast.BinaryExpr); ok && test.Op != token.ADD && t.isEmptyConstant(test.Y) {
				name, _ := test.X.(*ast.Ident)
				f.tested[t.info.Uses[name]] = true
			}
		}
		for node := range ast.Preorder(declaration) {
			f.visit(node)
		}
	}
}

func (f finder) visit(node ast.Node) {
	switch n := node.(type) {
	case *ast.AssignStmt:
		for i, target := range n.Lhs {
			f.exempt[target] = true
			if selector, isField := target.(*ast.SelectorExpr); isField && len(n.Rhs) == len(n.Lhs) && n.Tok == token.ASSIGN {
				f.argument(f.info.TypeOf(selector.X), selector.Sel.Name, n.Rhs[i])
			}
		}
	case *ast.CompositeLit:
		for _, element := range n.Elts {
			if pair, keyed := element.(*ast.KeyValueExpr); keyed {
				f.argument(f.info.TypeOf(n), types.ExprString(pair.Key), pair.Value)
			}
		}
	case *ast.BinaryExpr:
		if n.Op.Precedence() == token.EQL.Precedence() {
			f.comparison(n, n.X, n.Y)
			f.comparison(n, n.Y, n.X)
		}
	case *ast.SwitchStmt:
		if n.Tag != nil {
			f.scalar(n, switched, n.Tag)
		}
	case *ast.IndexExpr:
		f.index(n)
	case *ast.SliceExpr:
		f.whole(n, spelt, nil, n.X)
	case *ast.RangeStmt:
		if !f.copiesEntries(n) {
			f.whole(n, spelt, ranged, n.X)
		}
	case *ast.CallExpr:
		f.call(n)
	}
}

// isNothing holds for "" and 0, and for a zero value that is written out.
func (f finder) isNothing(e ast.Expr) bool {
	literal, isLiteral := ast.Unparen(e).(*ast.CompositeLit)
	value := f.info.Types[e].Value
	return isLiteral && len(literal.Elts) == 0 || value != nil && (value.ExactString() == `""` || value.ExactString() == "0")
}

func (f finder) comparison(n *ast.BinaryExpr, value, other ast.Expr) {
	if f.isNothing(value) || f.info.Types[other].IsNil() {
		return
	}
	if !f.isNothing(other) {
		f.scalar(n, compared, value)
		return
	}
	// Asking whether a parameter or a field was set at all is right for a reference too.
	f.exempt[ast.Unparen(value)] = true
	if isText(f.info.TypeOf(value)) && f.origins(value)[library]&marked != 0 && !f.mayBePlain(value) {
		f.note(n, compared, marked, value, origins{library: marked})
	}
}

// mayBePlain holds for a value that does not plainly start as the library's own, such as a parameter or what another function returns.
func (f finder) mayBePlain(value ast.Expr) bool {
	switch value := ast.Unparen(value).(type) {
	case *ast.CallExpr:
		if f.info.Types[value.Fun].IsType() {
			return f.mayBePlain(value.Args[0])
		}
		return !f.isLibrary(value)
	case *ast.Ident:
		variable := f.info.ObjectOf(value)
		return f.firsts[variable] == nil || f.cleared[variable] || f.mayBePlain(f.firsts[variable])
	}
	return true
}

func (f finder) index(n *ast.IndexExpr) {
	if f.exempt[n] || !f.info.Types[n.X].IsValue() {
		return
	}
	if _, isMap := under(f.info.TypeOf(n.X)).(*types.Map); isMap {
		f.scalar(n, lookedUp, n.Index)
	}
	f.whole(n, spelt, picked, n.X)
}

// copiesEntries holds for a loop that only puts each entry into another map, which keeps a spread one whole.
func (f finder) copiesEntries(n *ast.RangeStmt) bool {
	if len(n.Body.List) != 1 || n.Key == nil || n.Value == nil {
		return false
	}
	assignment, ok := n.Body.List[0].(*ast.AssignStmt)
	if !ok {
		return false
	}
	entry, ok := assignment.Lhs[0].(*ast.IndexExpr)
	same := func(a, b ast.Expr) bool { return types.ExprString(a) == types.ExprString(b) }
	return ok && same(entry.Index, n.Key) && same(assignment.Rhs[0], n.Value)
}

func (f finder) call(n *ast.CallExpr) {
	builtin, isBuiltin := typeutil.Callee(f.info, n).(*types.Builtin)
	if isBuiltin && builtin.Name() == "len" {
		if !f.exempt[n] {
			f.whole(n, measured, counted, n.Args[0])
		} else if !isText(f.info.TypeOf(n.Args[0])) && !f.mayBePlain(n.Args[0]) {
			f.whole(n, nil, counted, n.Args[0])
		}
		return
	}
	name := f.functionOf(n.Fun)
	if editors.MatchString(name) && len(n.Args) > 0 && !f.mayBePlain(n.Args[0]) {
		f.scalar(n, spelt, n.Args[0])
	}
	if buffer, _ := f.bufferOf(n); buffer != nil && strings.HasSuffix(name, ".Len") && !f.exempt[n] {
		f.note(n, measured, marked, buffer, f.origins(buffer))
	}
	fault := f.misuseOf(n)
	switch {
	case name == "fmt.Sprintf":
		f.format(n)
	case name == "cmp.Or":
		for _, argument := range n.Args[:max(0, len(n.Args)-1)] {
			if !f.mayBePlain(argument) {
				f.scalar(n, compared, argument)
			}
		}
	case isBuiltin && (builtin.Name() == "min" || builtin.Name() == "max"):
		fault = compared
	}
	for _, argument := range n.Args {
		if fault == compared {
			f.whole(n, fault, fault, argument)
			if isOrdered := isBuiltin || orders.MatchString(name); isOrdered {
				f.note(n, fault, marked, argument, f.origins(argument))
			}
		} else if fault != nil {
			f.scalar(n, fault, argument)
		}
	}
}

// format notes a string that is padded, cut or encoded by its verb.
func (f finder) format(call *ast.CallExpr) {
	format := f.info.Types[call.Args[0]].Value
	if format == nil {
		return
	}
	verbs := slices.DeleteFunc(verb.FindAllString(constant.StringVal(format), -1), func(verb string) bool { return verb == "%%" })
	if strings.ContainsAny(strings.Join(verbs, ""), "[*") {
		return
	}
	for i, argument := range call.Args[1:min(len(call.Args), 1+len(verbs))] {
		if !slices.Contains([]string{"%s", "%v", "%+v", "%q", "%T"}, verbs[i]) && isText(f.info.TypeOf(argument)) {
			f.scalar(call, spelt, argument)
		}
	}
}

// scalar notes an operation that is wrong for any single reference.
func (f finder) scalar(at ast.Node, fault *fault, value ast.Expr) {
	of := f.info.TypeOf(value)
	if of == nil {
		return
	}
	if isValue(of) {
		f.note(at, fault, marked, value, origins{library: marked})
	} else if isText(of) || types.IsInterface(of) { // a type parameter is one too
		f.note(at, fault, marked, value, f.origins(value))
	} else if fields, isStruct := of.Underlying().(*types.Struct); isStruct && libraryType(of) == "" {
		for field := range fields.Fields() {
			f.note(at, fault, marked, value, origins{f.placeOf(field): marked})
		}
	}
}

// whole notes an operation on a string or on a collection. Either fault may be nil.
func (f finder) whole(at ast.Node, ofText, ofSpread *fault, value ast.Expr) {
	if isText(f.info.TypeOf(value)) {
		f.note(at, ofText, marked, value, f.origins(value))
	} else {
		f.note(at, ofSpread, spread, value, f.origins(value))
	}
}

func (f finder) note(at ast.Node, fault *fault, of kind, value ast.Expr, all origins) {
	if fault == nil || len(all) == 0 || f.guarded[types.ExprString(value)] || f.isAllowed(at.Pos()) {
		return
	}
	position := f.fset.Position(at.Pos())
	key := fmt.Sprint(position, of, fault.Message)
	places := slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(place string) bool { return all[place]&of == 0 })
	f.misuseAt[key] = at.Pos()
	f.Misuses[key] = misuse{Position: position, fault: *fault, Of: of, Origins: append(f.Misuses[key].Origins, places...)}
}
