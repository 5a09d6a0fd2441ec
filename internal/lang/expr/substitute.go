package expr

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
	"github.com/tfsynth/tfsynth/internal/sys/textfile"
)

// Substitution changes some expressions of a file. All else stays as it is spelled, and on its line.
type Substitution struct {
	// References has the source that takes the place of each address, such as path.cwd or data.a.b.
	References map[string]string
	// Calls has what goes before and after each call of a function.
	Calls map[string][2]string
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// InJSON takes each string for a template, keys too.
func (s Substitution) InJSON(text []byte) []byte {
	return jsonString.ReplaceAllFunc(text, func(quoted []byte) []byte {
		var template string
		if json.Unmarshal(quoted, &template) != nil || !grammar.HasTemplate(template) {
			return quoted
		}
		parsed := TemplateSyntax(template)
		if parsed == nil {
			return quoted
		}
		if edited := s.in(template, parsed); edited != template {
			return jsondoc.AppendString(nil, edited)
		}
		return quoted
	})
}

// InNative leaves a file that cannot be read as it is, and the engine will say why.
func (s Substitution) InNative(text []byte) []byte {
	file, err := textfile.ParseHCL("any.tf", text)
	if err != nil {
		return text
	}
	return []byte(s.in(string(text), file.Body.(*hclsyntax.Body)))
}

type replacement struct {
	start, end int
	text       string
}

func (s Substitution) in(text string, parsed hclsyntax.Node) string {
	var all []replacement
	_ = hclsyntax.VisitAll(parsed, func(node hclsyntax.Node) hcl.Diagnostics {
		all = append(all, s.replacementsOf(node)...)
		return nil
	})
	slices.SortStableFunc(all, func(a, b replacement) int { return cmp.Compare(a.start, b.start) })
	var edited strings.Builder
	done := 0
	for _, r := range all {
		edited.WriteString(text[done:r.start] + r.text)
		done = r.end
	}
	return edited.String() + text[done:]
}

func (s Substitution) replacementsOf(node hclsyntax.Node) []replacement {
	start := node.Range().Start.Byte
	end := node.Range().End.Byte
	switch n := node.(type) {
	case *hclsyntax.FunctionCallExpr:
		if around, isWrapped := s.Calls[n.Name]; isWrapped {
			return []replacement{{start: start, end: start, text: around[0]}, {start: end, end: end, text: around[1]}}
		}
	case *hclsyntax.ScopeTraversalExpr:
		reference := Needs(n)[0]
		if source, isReplaced := s.References[reference.Address()]; isReplaced {
			end = n.Traversal[len(reference.Head)-1].SourceRange().End.Byte
			return []replacement{{start: start, end: end, text: source}}
		}
	}
	return nil
}
