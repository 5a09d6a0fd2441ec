package variables

import (
	"slices"

	"github.com/tfsynth/tfsynth/internal/expr"
	"github.com/tfsynth/tfsynth/internal/grammar"
	"github.com/tfsynth/tfsynth/internal/jsondoc"
)

// Possible returns the values that a variable has in a stack's folder, besides its default. Each list of arguments is as for
// WithArguments, of one command that the engine may run there.
func (s Set) Possible(folder string, commands [][]string) func(name string) []*expr.Node {
	var sets []Set
	for _, arguments := range commands {
		with, _ := s.WithArguments(folder, arguments) // that command says what is wrong with them
		sets = append(sets, slices.Concat(Set{environment()}, with.InFolder(folder)))
	}
	return func(name string) (values []*expr.Node) {
		for _, set := range sets {
			values = append(values, set.strongest(name)...)
		}
		return values
	}
}

// strongest returns a value from the command line both as text and parsed, since the variable's type decides which it is.
func (s Set) strongest(name string) []*expr.Node {
	for _, from := range slices.Backward(s) {
		switch value := from.values.Get(name); {
		case value == nil:
		case from.raw && len(value.Text) > 0 && (value.Text[0] == '[' || value.Text[0] == '{'):
			return append(AsExpression(value), AsExpression(parse(value))...)
		default:
			return AsExpression(value)
		}
	}
	return nil
}

// AsExpression returns a value of a variable file as one expression, or none.
func AsExpression(value *jsondoc.Node) []*expr.Node {
	if value == nil {
		return nil
	}
	if n, err := expr.Parse(grammar.Escape(string(value.Compact()))); err == nil {
		return []*expr.Node{n}
	}
	return nil
}
