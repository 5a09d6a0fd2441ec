package gocode

import (
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/lang/config"
	"github.com/tfsynth/tfsynth/internal/lang/expr"
)

// flags are the options for arguments that are true.
var flags = map[string]string{
	"sensitive": "tf.Sensitive", "ephemeral": "tf.EphemeralValue",
	"lifecycle.prevent_destroy": "tf.PreventDestroy", "lifecycle.create_before_destroy": "tf.CreateBeforeDestroy",
}

// assertions are the options for blocks with a condition and a message.
var assertions = map[string]string{
	"validation":              "tf.Validation",
	"precondition":            "tf.Precondition",
	"lifecycle.precondition":  "tf.Precondition",
	"lifecycle.postcondition": "tf.Postcondition",
}

// options writes the parts of a block that are not among its arguments. One that has no option of its own is an override.
func (u *unitWriter) options(b *config.Block, parts []part, s *scope) (options []string) {
	if len(b.Labels) > 0 && b.Type != grammar.Provider && !isOwnID(idOf(b)) {
		options = append(options, "tf.Name("+quote(idOf(b))+")")
	}
	var add func(prefix string, parts []part, shape grammar.Body)
	add = func(prefix string, parts []part, shape grammar.Body) {
		for _, p := range parts {
			if p.name == grammar.Lifecycle && len(p.blocks) == 1 {
				add(grammar.Lifecycle+".", partsOf(p.blocks[0]), shape.Blocks[p.name])
				continue
			}
			// An argument that the bindings lack is the provider's or the module's, whatever it is called.
			isOwn := prefix == "" && !isMeta(b.Type, p) && (shape.Provided || b.Type == grammar.Module)
			var written []string
			ok := false
			switch {
			case isOwn:
			case p.value != nil:
				written, ok = u.argumentOptions(b, prefix+p.name, p.value, s)
			default:
				written, ok = blockOptions(prefix+p.name, p.blocks, shape.Blocks[p.name], s)
			}
			if !ok {
				written = []string{call("tf.Override", quote(prefix+p.name), untypedPart(p, shape, s))}
			}
			if len(written) > 0 {
				written[0] = u.comments.at(p.Position) + written[0]
			}
			options = append(options, written...)
		}
	}
	add("", parts, u.grammar.Blocks[b.Type])
	return options
}

// isOwnID reports whether the library makes an id a name as it is.
func isOwnID(name string) bool {
	return name != "Default" && len(name) < 256 && !strings.ContainsFunc(name, func(c rune) bool { return c > '~' })
}

func (u *unitWriter) argumentOptions(b *config.Block, path string, n *expr.Node, s *scope) (options []string, ok bool) {
	one := func(function string, arguments ...string) ([]string, bool) {
		return []string{call(function, arguments...)}, true
	}
	switch {
	case b.Type == grammar.Provider && path == grammar.Alias:
		return one("tf.Alias", quote(n.Str()))
	case b.Type == grammar.Provider:
	case slices.Contains([]string{grammar.Count, grammar.ForEach, "source", "version"}, path):
		return nil, true // written with the element itself
	case flags[path] != "" && n.Source() == "true":
		return []string{flags[path]}, true
	case path == "description":
		return one("tf.Description", writeAs(n, stringType, s))
	case path == "default":
		return one("tf.Default", writeLoose(n, s))
	case path == "nullable" && n.Kind == expr.Bool:
		return one("tf.Nullable", n.Text)
	case path == grammar.Provider && u.symbols.providerOf(n) != "":
		return one("tf.UseProvider", u.symbols.providerOf(n))
	case path == grammar.Provider:
		return nil, n.Kind == expr.Name && u.bindings[b] != nil && !strings.HasPrefix(b.Labels[0]+"_", n.Text+"_") // its bindings name it
	case path == "providers" && n.Kind == expr.Object && len(n.Items) > 0:
		for name, passed := range n.Pairs() {
			provider := u.symbols.providerOf(passed)
			options = append(options, call("tf.PassProvider", quote(name.Text), provider))
			if provider == "" {
				return nil, false
			}
		}
		return options, true
	case path == "lifecycle.ignore_changes" && n.Source() == "all":
		return []string{"tf.IgnoreAllChanges"}, true
	case n.Kind != expr.Tuple:
	case path == "lifecycle.ignore_changes":
		return one("tf.IgnoreChanges", writeItems(n, s, func(item *expr.Node) string { return quote(item.Source()) })...)
	case path == "lifecycle.replace_triggered_by":
		return one("tf.ReplaceTriggeredBy", writeItemsAs(n, anyType, s)...)
	case path == grammar.DependsOn:
		return one("tf.DependsOn", writeItems(n, s, u.dependency)...)
	}
	return nil, false
}

func (u *unitWriter) dependency(n *expr.Node) string {
	if _, t := u.top.named(n); t != nil {
		return writeReference(n, u.top)
	}
	return "tf.Raw[tf.Expr](" + quote(n.Source()) + ")"
}

func blockOptions(path string, blocks []*config.Block, shape grammar.Body, s *scope) (options []string, ok bool) {
	for _, b := range blocks {
		comment := s.comments.at(b.Position)
		var option string
		switch {
		case assertions[path] != "":
			option = writeAssertion(assertions[path], b, s)
		case path == grammar.Provisioner && len(b.Labels) == 1:
			option = call("tf.Provisioner", quote(b.Labels[0]), untypedBody(partsOf(b), shape, s))
		case path == grammar.Connection:
			option = call("tf.Connection", untypedBody(partsOf(b), shape, s))
		case path == "lifecycle.action_trigger" && b.Get("events").Is(expr.Tuple) && b.Get("actions").Is(expr.Tuple):
			option = writeTrigger(b, s)
		default:
			return nil, false
		}
		options = append(options, comment+option)
	}
	return options, true
}

func writeAssertion(function string, b *config.Block, s *scope) string {
	condition := writeAs(b.OrNull("condition"), boolType, s)
	message := writeAs(b.OrNull("error_message"), stringType, s)
	return call(function, condition, message)
}

func writeTrigger(b *config.Block, s *scope) string {
	fields := []string{"Events: " + writeLoose(quoted(b.Get("events")), s)}
	if condition := b.Get("condition"); condition != nil {
		fields = append(fields, "Condition: "+writeAs(condition, boolType, s))
	}
	actions := writeItems(b.Get("actions"), s, func(action *expr.Node) string { return writeReference(action, s) })
	return call("tf.ActionTrigger", composite("tf.Trigger", append(fields, "Actions: "+composite("[]tf.Reference", actions))))
}
