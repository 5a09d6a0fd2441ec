package expr

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
)

// CallSite is a function call in a template, for an edit that keeps the rest as it is spelled.
type CallSite struct {
	*Node
	// Start and End are the offsets of its first argument, if it has one.
	Start, End int
	// IsQuoted says that this argument is a string between quotes, and more than one interpolation.
	IsQuoted bool
}

// CallsIn returns those of a template. An invalid one has none, and the engine will say why.
func CallsIn(template string) (sites []CallSite) {
	if !grammar.HasTemplate(template) {
		return nil
	}
	parsed := TemplateSyntax(template)
	if parsed == nil {
		return nil
	}
	_ = hclsyntax.VisitAll(parsed, func(node hclsyntax.Node) hcl.Diagnostics {
		call, isCall := node.(*hclsyntax.FunctionCallExpr)
		if !isCall {
			return nil
		}
		site := CallSite{Node: (&converter{}).node(call)}
		if len(call.Args) > 0 {
			_, isTemplate := call.Args[0].(*hclsyntax.TemplateExpr)
			site.Start = call.Args[0].Range().Start.Byte
			site.End = call.Args[0].Range().End.Byte
			site.IsQuoted = isTemplate && template[site.Start] == '"'
		}
		sites = append(sites, site)
		return nil
	})
	return sites
}
