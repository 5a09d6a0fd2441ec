package stack

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfsynth/tfsynth/internal/grammar"
)

// eachCall visits the function calls in a template. An invalid one has none, and the engine will say why.
func eachCall(template string, visit func(*hclsyntax.FunctionCallExpr)) {
	if !grammar.HasTemplate(template) {
		return
	}
	parsed, problems := hclsyntax.ParseTemplate([]byte(template), "", hcl.InitialPos)
	if problems.HasErrors() {
		return
	}
	_ = hclsyntax.VisitAll(parsed, func(node hclsyntax.Node) hcl.Diagnostics {
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok {
			visit(call)
		}
		return nil
	})
}

// functionProviders returns the local names of the providers whose functions a template calls.
func functionProviders(template string) (names []string) {
	if !strings.Contains(template, "provider::") {
		return nil // which spares parsing nearly every string
	}
	eachCall(template, func(call *hclsyntax.FunctionCallExpr) {
		if name, _, ok := grammar.ProviderOfFunction(call.Name); ok {
			names = append(names, name)
		}
	})
	return names
}
