package convert

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
	"github.com/tfsynth/tfsynth/internal/pipeline/require"
)

// withoutNoise respells what the engines read alike, but the library can say in one way only.
func withoutNoise(blocks []*config.Block, set *require.Set) []*config.Block {
	for _, b := range config.WithScoped(blocks...) {
		dropDefaults(b)
		spellIterators(b)
		b.EachArgument(func(a *config.Argument) { a.Value = a.Value.Rewrite(textKeys) })
		switch b.Type {
		case grammar.Variable:
			b.Set("default", constant(b.Get("default")))
			b.Set("type", b.Get("type").Rewrite(constantDefault))
			fallthrough
		case grammar.Output:
			b.Set("description", constant(b.Get("description")))
		case grammar.Provider:
			b.Set("version", nil) // the project file declares it
		case grammar.Removed:
			if b.Nested(grammar.Lifecycle) == nil {
				b.Blocks = append(b.Blocks, &config.Block{Position: b.Position, Type: grammar.Lifecycle})
			}
			lifecycle := b.Nested(grammar.Lifecycle)
			lifecycle.Set("destroy", cmp.Or(lifecycle.Get("destroy"), expr.Of(expr.Bool, "true")))
		}
	}
	joinRequiredVersions(blocks)
	return withRequirements(blocks, set)
}

// dropDefaults removes what says no more than its absence would.
func dropDefaults(b *config.Block) {
	drop := func(from *config.Block, value string, names ...string) {
		for _, name := range names {
			if given := from.Get(name); given != nil && given.Source() == value {
				from.Set(name, nil)
			}
		}
	}
	switch b.Type {
	case grammar.Variable, grammar.Output:
		drop(b, "false", "sensitive", "ephemeral")
		drop(b, "null", "description")
	case grammar.Module:
		drop(b, "{}", "providers")
	case grammar.Resource, grammar.Data, grammar.Ephemeral:
		drop(b, grammar.ProviderOf(b.Labels[0], ""), grammar.Provider)
		drop(b.Nested(grammar.Lifecycle), "false", "prevent_destroy", "create_before_destroy")
		drop(b.Nested(grammar.Lifecycle), "[]", "ignore_changes", "replace_triggered_by")
		b.Blocks = slices.DeleteFunc(b.Blocks, func(nested *config.Block) bool {
			return nested.Type == grammar.Lifecycle && len(nested.Arguments)+len(nested.Blocks) == 0
		})
	default:
		return
	}
	drop(b, "[]", grammar.DependsOn)
}

// spellIterators writes out the object that an iterator is, where it is used whole. The library has its key and its value apart.
func spellIterators(b *config.Block) {
	for _, nested := range b.Blocks {
		spellIterators(nested)
		if !nested.IsDynamic() || nested.Nested(grammar.Content) == nil {
			continue
		}
		member := func(name string) *expr.Node {
			return expr.Of(expr.Attribute, name, expr.Of(expr.Name, nested.Iterator()))
		}
		whole := expr.Of(expr.Object, "", expr.String("key"), member("key"), expr.String("value"), member("value"))
		nested.Nested(grammar.Content).EachArgument(func(a *config.Argument) {
			if a.Value.Uses(nested.Iterator()) {
				a.Value = a.Value.With(nested.Iterator(), whole).Rewrite(func(n *expr.Node) *expr.Node {
					isFixed := n.Is(expr.Attribute) || n.Is(expr.Index) && n.Items[1].Is(expr.Text)
					if isFixed && n.Items[0] == whole {
						return member(cmp.Or(n.Text, n.Items[len(n.Items)-1].Text))
					}
					return n
				})
			}
		})
	}
}

// textKeys makes the keys that are numbers the strings that the engines make of them.
func textKeys(n *expr.Node) *expr.Node {
	return n.WithItems(func(i int, item *expr.Node) *expr.Node {
		if !n.Is(expr.Object) || i%2 == 1 || !item.IsScalar() || item.Is(expr.Text) {
			return item
		}
		return &expr.Node{Kind: expr.Text, Line: item.Line, Text: item.Text}
	})
}

func constantDefault(n *expr.Node) *expr.Node {
	if !n.Calls("optional") || len(n.Items) != 2 {
		return n
	}
	if value := constant(n.Items[1]); value.Kind != expr.Null {
		return expr.Of(expr.Call, n.Text, n.Items[0], value)
	}
	return expr.Of(expr.Call, n.Text, n.Items[0])
}

// constant works out what is not written as a literal, where JSON can hold nothing else.
func constant(n *expr.Node) *expr.Node {
	switch {
	case n == nil || len(n.Items) == 0:
		return n
	case n.IsCollection():
		return n.WithItems(func(_ int, item *expr.Node) *expr.Node { return constant(item) })
	}
	literal := expr.FromJSON(expr.Constant(n.Source()))
	return cmp.Or(literal, n) // of the latter, the library says that it is no literal
}

// joinRequiredVersions leaves one, in the order that the library gives several.
func joinRequiredVersions(blocks []*config.Block) {
	var first *config.Block
	var all []string
	for _, b := range config.OfType(blocks, grammar.Terraform) {
		if version := b.Get(grammar.RequiredVersion); version != nil {
			all = append(all, strings.TrimSpace(version.Str()))
			first = cmp.Or(first, b)
			if first != b {
				b.Set(grammar.RequiredVersion, nil)
			}
		}
	}
	if first != nil {
		first.Set(grammar.RequiredVersion, expr.String(strings.Join(all, ", ")))
	}
}

// withRequirements keeps the entries of required_providers that no block implies, and makes a provider block of each configuration alias.
func withRequirements(blocks []*config.Block, set *require.Set) []*config.Block {
	var all []*config.Block
	for _, b := range config.OfType(blocks, grammar.Terraform) {
		for _, required := range config.OfType(b.Blocks, grammar.RequiredProviders) {
			all = append(all, required)
			for _, entry := range required.Arguments {
				p, _ := set.Named(entry.Name)
				for _, alias := range p.Aliases {
					block := &config.Block{Position: entry.Position, Type: grammar.Provider, Labels: []string{p.Name}}
					block.Set(grammar.Alias, expr.String(alias))
					if !slices.ContainsFunc(blocks, func(other *config.Block) bool { return other.Address() == block.Address() }) {
						blocks = slices.Insert(blocks, slices.Index(blocks, b)+1, block)
					}
				}
			}
		}
	}
	used := map[string]bool{grammar.Terraform: true}
	for _, b := range config.WithScoped(blocks...) {
		used[b.ProviderName()] = true
	}
	for _, required := range all {
		required.Arguments = slices.DeleteFunc(required.Arguments, func(a config.Argument) bool { return used[a.Name] })
	}
	return blocks
}
