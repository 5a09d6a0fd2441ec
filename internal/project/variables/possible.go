package variables

import (
	"slices"
	"sync"

	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/base/protocol"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/lang/summary"
	"github.com/tfsynth/tfsynth/internal/sys/fsutil"
)

// Possible returns the values that a variable has in a stack's folder, besides its default. Each list of arguments is as for
// WithArguments, of one command that the engine may run there.
func (s Set) Possible(folder string, commands [][]string) func(name string) []*expr.Node {
	var sets []Set
	for _, arguments := range commands {
		with, _ := s.WithArguments(folder, arguments) // that command says what is wrong with them
		sets = append(sets, with.InFolder(folder))
	}
	return func(name string) (values []*expr.Node) {
		for _, set := range sets {
			values = append(values, set.strongest(name)...)
		}
		return values
	}
}

// InAnyFile returns the values that a variable has in the variable files at or below a folder, such as those of each stage.
// It reads them only when asked.
func InAnyFile(dir string) func(name string) []*expr.Node {
	all := sync.OnceValue(func() Set {
		s, _ := read(filesBelow(dir)...) // a run that is given one says what is wrong with it
		return s
	})
	return func(name string) (values []*expr.Node) {
		for _, from := range all() {
			values = append(values, AsExpression(from.values.Get(name))...)
		}
		return values
	}
}

func filesBelow(dir string) (files []config.File) {
	skip := func(path, name string) bool { return name == "node_modules" || protocol.NeverShipped(name, path) }
	for path, entry := range fsutil.Walk(dir, skip) {
		if entry.Type().IsRegular() && summary.IsVariableFile(path) {
			files = append(files, config.File{Path: path, Name: entry.Name()})
		}
	}
	return files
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
	if n := expr.FromJSON(value); n != nil {
		return []*expr.Node{n}
	}
	return nil
}
