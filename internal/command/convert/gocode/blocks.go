package gocode

import (
	"cmp"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
)

// unitWriter writes the statements of one unit.
type unitWriter struct {
	*workbench
	grammar  grammar.Body
	bindings map[*config.Block]*binding
	// top is the scope in which no name is bound.
	top *scope
}

// write gives the unit its statements.
func (u *unitWriter) write() {
	switch b := u.unit.block; b.Type {
	case grammar.Locals:
		local := b.Arguments[0]
		t := u.top.typeOf(local.Value)
		fixed := []string{receiver, quote(local.Name), writeAs(local.Value, t, u.top)}
		u.declare(b, callWithOptions("tf.Local", fixed, u.options(b, nil, u.top)), t)
	case grammar.Variable:
		u.variable(b)
	case grammar.Output:
		value := writeLoose(b.OrNull("value"), u.top)
		options := u.options(b, without(partsOf(b), "value"), u.top)
		u.state(callWithOptions("tf.Output", []string{receiver, quote(b.Labels[0]), value}, options))
	case grammar.Check:
		u.check(b)
	case grammar.Moved:
		u.state(call("tf.Moved", receiver, quote(b.OrNull("from").Source()), writeTarget(b.Get("to"), u.top)))
	case grammar.Import:
		u.state(u.importBlock(b))
	case grammar.Removed:
		destroy := b.Nested(grammar.Lifecycle).OrNull("destroy").Source()
		self := u.top.with("self", "", "tf.Self[tf.Expr]()", unknownType)
		options := u.options(b, without(partsOf(b), "from", grammar.Lifecycle), self)
		u.state(callWithOptions("tf.Removed", []string{receiver, quote(b.OrNull("from").Source()), destroy}, options))
	case grammar.Terraform:
		u.settings(b)
	case grammar.Language:
		u.overrideStack(b.Type, partsOf(b), u.grammar.Blocks[b.Type])
	default:
		u.element(b, receiver)
	}
}

func (u *unitWriter) state(code string) {
	u.unit.statements = append(u.unit.statements, statement{code: code})
}

func (u *unitWriter) declare(b *config.Block, code string, t *goType) {
	declared := u.symbols.byAddress[b.Address()]
	declared.typ = t
	u.unit.statements = append(u.unit.statements, statement{declared, code})
}

func (u *unitWriter) check(b *config.Block) {
	code := callWithOptions("tf.Check", []string{receiver, quote(b.Labels[0])}, u.options(b, nil, u.top))
	u.declare(b, code, &goType{name: "tf.CheckBlock"})
	check := u.symbols.byAddress[b.Address()].code()
	for _, data := range config.OfType(b.Blocks, grammar.Data) {
		u.element(data, check)
	}
	for _, assert := range config.OfType(b.Blocks, "assert") {
		u.state(u.comments.at(assert.Position) + writeAssertion(check+".Assert", assert, u.top))
	}
}

// writeTarget writes the address that something moves to or is imported as: by the element if it is one, so that it follows a renaming.
func writeTarget(n *expr.Node, s *scope) string {
	if n == nil {
		return "nil"
	}
	if _, t := s.named(n); t != nil || n.Uses("each") || n.Uses("var") || n.Uses("local") {
		return writeLoose(n, s)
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
			writeTarget(b.Get("to"), u.top),
			writeAs(id, stringType, u.top),
		}, u.options(b, rest, u.top))
	}
	over := u.top.collectionType(each, true)
	s := u.top.eachScope(over)
	target := closure(s.parameters(), "(any, string)", writeTarget(b.Get("to"), s)+", "+writeAs(id, stringType, s))
	return callWithOptions("tf.ImportEach", []string{receiver, writeAs(each, over, u.top), target}, u.options(b, rest, u.top))
}
