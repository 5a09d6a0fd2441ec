package gocode

import (
	"cmp"

	"github.com/tfsynth/tfsynth/internal/config"
	"github.com/tfsynth/tfsynth/internal/expr"
	"github.com/tfsynth/tfsynth/internal/grammar"
)

// unitWriter writes the statements of one unit.
type unitWriter struct {
	unit     *unit
	symbols  *symbolTable
	grammar  grammar.Body
	bindings map[*config.Block]*binding
	comments *commentReader
	types    *inference
	values   *expressionWriter
	bodies   *bodyWriter
}

// write gives the unit its statements.
func (u *unitWriter) write() {
	switch b := u.unit.block; b.Type {
	case grammar.Locals:
		local := b.Arguments[0]
		t := u.types.typeOf(local.Value, nil)
		code := callWithOptions("tf.Local", []string{
			receiver,
			quote(local.Name),
			u.values.as(local.Value, t, nil),
		}, u.options(&config.Block{Labels: []string{local.Name}}, nil, nil))
		u.declare(config.LocalAddress(local.Name), code, t)
	case grammar.Variable:
		code, t := u.variable(b)
		u.declare(b.Address(), code, t)
	case grammar.Output:
		value := u.values.loose(b.OrNull("value"), nil)
		options := u.options(b, without(partsOf(b), "value"), nil)
		u.state(callWithOptions("tf.Output", []string{receiver, quote(b.Labels[0]), value}, options))
	case grammar.Check:
		u.check(b)
	case grammar.Moved:
		u.state(call("tf.Moved", receiver, quote(b.OrNull("from").Source()), u.target(b.Get("to"), nil)))
	case grammar.Import:
		u.state(u.importBlock(b))
	case grammar.Removed:
		destroy := b.Nested(grammar.Lifecycle).OrNull("destroy").Source()
		self := new(scope).with("self", "", "tf.Self[tf.Expr]()", unknownType)
		options := u.options(b, without(partsOf(b), "from", grammar.Lifecycle), self)
		u.state(callWithOptions("tf.Removed", []string{receiver, quote(b.OrNull("from").Source()), destroy}, options))
	case grammar.Terraform:
		u.settings(b)
	case grammar.Language:
		u.overrideStack(b.Type, partsOf(b), u.grammar.Blocks[b.Type])
	default:
		code, t := u.element(b, receiver)
		u.declare(b.Address(), code, t)
	}
}

func (u *unitWriter) state(code string) {
	u.unit.statements = append(u.unit.statements, statement{code: code})
}

func (u *unitWriter) declare(address, code string, t *goType) {
	u.symbols.byAddress[address].typ = t
	u.unit.statements = append(u.unit.statements, statement{u.symbols.byAddress[address], code})
}

func (u *unitWriter) check(b *config.Block) {
	code := callWithOptions("tf.Check", []string{receiver, quote(b.Labels[0])}, u.options(b, nil, nil))
	u.declare(b.Address(), code, &goType{name: "tf.CheckBlock"})
	check := u.symbols.byAddress[b.Address()].code()
	for _, data := range config.OfType(b.Blocks, grammar.Data) {
		code, t := u.element(data, check)
		u.declare(data.Address(), code, t)
	}
	for _, assert := range config.OfType(b.Blocks, "assert") {
		u.state(u.comments.at(assert.Position) + u.assertion(check+".Assert", assert, nil))
	}
}

// target writes the address that something moves to or is imported as: by the element if it is one, so that it follows a renaming.
func (u *unitWriter) target(n *expr.Node, s *scope) string {
	if n == nil {
		return "nil"
	}
	if _, t := u.types.named(n, s); t != nil || n.Uses("each") || n.Uses("var") || n.Uses("local") {
		return u.values.loose(n, s)
	}
	return quote(n.Source())
}

func (u *unitWriter) importBlock(b *config.Block) string {
	id := cmp.Or(b.Get("id"), expr.String(""))
	rest := without(partsOf(b), "to", "id")
	each := b.Get(grammar.ForEach)
	if each == nil {
		return callWithOptions("tf.Import", []string{
			receiver,
			u.target(b.Get("to"), nil),
			u.values.as(id, stringType, nil),
		}, u.options(b, rest, nil))
	}
	over := u.types.collectionType(each, true, nil)
	s := u.types.eachScope(over)
	target := closure(s.parameters(), "(any, string)", u.target(b.Get("to"), s)+", "+u.values.as(id, stringType, s))
	return callWithOptions("tf.ImportEach", []string{receiver, u.values.as(each, over, nil), target}, u.options(b, rest, nil))
}
