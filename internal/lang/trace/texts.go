package trace

import (
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/cycle"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/sys/sorted"
)

// These bound what conditions and values that refer to each other can multiply to.
const (
	mostTexts   = 4096
	longestText = 64 << 10
	mostBytes   = 256 << 10
)

// Texts returns the strings that an expression may give. They hold marks, which PathOf reads.
func (s *Scope) Texts(n *expr.Node) []string { return Value{Node: n, Scope: s}.texts() }

func (v Value) texts() []string {
	if v.Node == nil {
		return v.unknown()
	}
	if len(v.Node.Items) == 0 && v.Node.Kind != expr.Name {
		return v.worked()
	}
	return cycle.Once(v.Scope.run.texts, v.key(), v.unknown(), v.worked)
}

// unknown is foreign in a downloaded module, which knows of the user's files only what its caller tells it.
func (v Value) unknown() []string {
	if v.Scope.Place == "" {
		return []string{isForeign + Unknown}
	}
	return []string{Unknown}
}

func (v Value) worked() []string {
	if sources, isDerived := v.sources(); isDerived {
		return v.either(sources)
	}
	switch n := v.Node; n.Kind {
	case expr.Null, expr.Tuple, expr.Object, expr.For, expr.Splat:
		return nil
	case expr.Text, expr.Number, expr.Bool:
		return []string{n.Text}
	case expr.Template:
		return v.combined(n.Items, func(parts []string) string { return strings.Join(parts, "") })
	case expr.Call:
		return v.called()
	case expr.Name:
		if n.Text == "path" && len(v.Keys) == 1 {
			return []string{v.Scope.folder(v.Keys[0])}
		}
	}
	return v.unknown()
}

// folder returns the text of path.module, path.root or path.cwd.
func (in *Instance) folder(attribute string) string {
	switch {
	case attribute == "module":
		return in.mark
	case in.run.IsCalled:
		return isForeign + Unknown
	}
	return in.run.root.mark
}

func (v Value) either(sources []Value) (texts []string) {
	for _, source := range sources {
		found := source.texts()
		isBeyondRoot := v.Scope.IsRoot() && source.Via != nil && source.Via.Type != grammar.Locals
		isChosen := len(source.Keys) > len(v.Keys) && (source.Keys[0] == AnyItem || source.Keys[0] == AnyKey)
		switch {
		case isBeyondRoot && source.Via.Type == grammar.Variable:
			found = marked(isGiven, found)
		case isBeyondRoot || isChosen || FunctionOf(v.Node) == "lookup":
			found = marked("", found)
		}
		texts = append(texts, found...)
	}
	texts = sorted.Set(texts)
	if len(texts) > mostTexts {
		return v.unknown()
	}
	return texts
}

// marked says of texts that they vary, and whatever else a mark does.
func marked(mark string, texts []string) []string {
	all := make([]string, len(texts))
	for i, text := range texts {
		all[i] = varies + mark + strings.TrimPrefix(text, varies+mark)
	}
	return all
}

// combined applies join to each way of choosing one text for every expression. Where those are too many, the later ones are unknown.
func (v Value) combined(nodes []*expr.Node, join func([]string) string) (texts []string) {
	choices := make([][]string, len(nodes))
	ways := 1
	length := 0
	for i, n := range nodes {
		choices[i] = v.Scope.Texts(n)
		if len(choices[i]) == 0 {
			choices[i] = []string{isForeign + Unknown} // the engine would fail, so it is no path of the user's
		}
		length += len(choices[i][0])
	}
	for i := range choices {
		if more := ways * len(choices[i]); more > ways && (more > mostTexts || more*length > mostBytes) {
			choices[i] = v.unknown()
		}
		ways *= len(choices[i])
	}
	for way := range ways {
		parts := make([]string, len(nodes))
		for i, choice := range choices {
			parts[i] = choice[way%len(choice)]
			way /= len(choice)
		}
		text := join(parts)
		if len(text) > longestText {
			text = text[:longestText] + Unknown
		}
		texts = append(texts, text)
	}
	return texts
}
