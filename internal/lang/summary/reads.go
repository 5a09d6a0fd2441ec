package summary

import (
	"bytes"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
)

// EveryOutput stands for a reference that names no single output.
const EveryOutput = "*"

// OutputsRead returns, for each terraform_remote_state, the outputs that the module refers to.
func (m *Module) OutputsRead() map[string][]string {
	read := map[string][]string{}
	visit := func(n *expr.Node) bool {
		names := namesOf(n)
		if names == nil {
			return true
		}
		if r := grammar.ReferenceOf(names); r.Kind == grammar.Data && r.Type == grammar.RemoteState {
			output := EveryOutput
			if len(r.Rest) > 1 && r.Rest[0] == "outputs" {
				output = r.Rest[1]
			}
			read[r.Name] = append(read[r.Name], output)
		}
		return false
	}
	for _, b := range m.Skim() {
		b.EachArgument(func(a *config.Argument) {
			if strings.Contains(a.Written.Source(), grammar.RemoteState) {
				a.Written.Node().Walk(visit)
			}
		})
	}
	return read
}

// namesOf is Dotted, but passes over a literal key, unless that names an output.
func namesOf(n *expr.Node) []string {
	if !n.IsStep() {
		return n.Dotted()
	}
	switch names := namesOf(n.Items[0]); {
	case names == nil || n.Is(expr.Index) && !n.Items[1].IsScalar():
		return nil
	case n.Is(expr.Attribute):
		return append(names, n.Text)
	case n.Items[1].Is(expr.Text) && names[len(names)-1] == "outputs":
		return append(names, n.Items[1].Text)
	default:
		return names
	}
}

// Mention reports whether any of the files holds a text, which tells cheaply whether they are worth a closer look.
func Mention(files []config.File, word string) bool {
	return slices.ContainsFunc(files, func(file config.File) bool {
		text, _ := file.Text()
		return bytes.Contains(text, []byte(word))
	})
}
