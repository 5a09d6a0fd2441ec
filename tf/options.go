package tf

import (
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/grammar"
)

// Option is a meta-argument or other setting of an element. One that does not suit the element is an error.
// The zero value does nothing.
type Option struct {
	name  string
	kinds []string // nil for all
	apply func(*element)
}

func (o Option) applyTo(el *element) {
	switch {
	case o.apply == nil:
	case o.kinds != nil && !slices.Contains(o.kinds, el.kind):
		el.scope.app.problems.errorf(el.at, "%s: tf.%s applies only to: %s", el.label(), o.name, strings.Join(o.kinds, ", "))
	default:
		o.apply(el)
	}
}

// setting is an option that puts a value at a dotted path of the element's body.
func setting(name, path string, value *expr, kinds ...string) Option {
	return Option{name: name, kinds: kinds, apply: func(el *element) {
		el.body = el.body.with(value, strings.Split(path, ".")...)
	}}
}

// appending is an option that adds to a list, so that it can be given more than once.
func appending(name, path string, values []*expr, kinds ...string) Option {
	return Option{name: name, kinds: kinds, apply: func(el *element) {
		keys := strings.Split(path, ".")
		old := el.body
		for _, key := range keys {
			old = old.member(key)
		}
		switch {
		case old == nil || old.kind == exprMissing:
			el.body = el.body.with(list(values...), keys...)
		case old.kind == exprList: // or else ignore_changes is "all" already
			el.body = el.body.with(list(slices.Concat(old.items, values)...), keys...)
		}
	}}
}

func encodeAll[T any](values []T) []*expr {
	encoded := make([]*expr, len(values))
	for i, value := range values {
		encoded[i] = required(encode(value))
	}
	return encoded
}

func assertion(condition Bool, message string) []*expr {
	return []*expr{object([]string{"condition", "error_message"}, required(condition.e), fromString(message))}
}

// Options that take no argument.
var (
	// PreventDestroy makes a plan fail if it would destroy the resource.
	PreventDestroy = setting("PreventDestroy", "lifecycle.prevent_destroy", encode(true), kindResource)
	// CreateBeforeDestroy makes a replacement before the old resource goes.
	CreateBeforeDestroy = setting("CreateBeforeDestroy", "lifecycle.create_before_destroy", encode(true), kindResource)
	// IgnoreAllChanges never updates the resource once it exists.
	IgnoreAllChanges = setting("IgnoreAllChanges", "lifecycle.ignore_changes", text("all"), kindResource)
	// Sensitive hides the value of a variable or output.
	Sensitive = setting("Sensitive", "sensitive", encode(true), kindVariable, kindOutput)
	// EphemeralValue keeps a variable or a module's output out of state and plans.
	EphemeralValue = setting("EphemeralValue", "ephemeral", encode(true), kindVariable, kindOutput)
	// NoType leaves a variable's type out. That is like "any", but a value from the command line is then a string, not an expression.
	NoType = Option{name: "NoType", kinds: []string{kindVariable}, apply: func(el *element) {
		without := el.body.with(nil, "type")
		el.body = object(without.keys, without.items...)
	}}
)

// Name sets an element's Terraform name, and so its address in state, instead of deriving it from its id.
func Name(name string) Option {
	kinds := []string{kindResource, kindData, kindEphemeral, kindAction, kindModule, kindVariable, kindLocal, kindOutput, kindCheck}
	return Option{name: "Name", kinds: kinds, apply: func(el *element) {
		el.name = name
		el.named = true
	}}
}

// Alias makes a provider an additional configuration, which elements choose with [UseProvider].
func Alias(alias string) Option {
	return Option{name: "Alias", kinds: []string{kindProvider}, apply: func(el *element) {
		el.name = alias
		el.body = el.body.with(text(alias), "alias")
	}}
}

func providerOf(provider Reference) (reference *expr, name string) {
	if e := encode(provider); e != nil && e.kind == exprElement && e.element.kind == kindProvider {
		return e, e.element.typ
	}
	return invalid("that is not a provider"), "provider"
}

// UseProvider chooses a provider configuration. A module gets it as its default one of that name.
func UseProvider(provider Reference) Option {
	reference, name := providerOf(provider)
	return Option{name: "UseProvider",
		kinds: []string{kindResource, kindData, kindEphemeral, kindAction, kindImport, kindModule},
		apply: func(el *element) {
			if el.kind == kindModule {
				PassProvider(name, provider).apply(el)
			} else {
				setting("", "provider", reference).apply(el)
			}
		}}
}

// PassProvider gives a module a provider configuration under the module's own name for it, such as "aws.replica".
func PassProvider(as string, provider Reference) Option {
	reference, _ := providerOf(provider)
	return Option{name: "PassProvider", kinds: []string{kindModule}, apply: func(el *element) {
		el.body = el.body.with(reference, "providers", as)
	}}
}

// Version sets the version constraint of one call of a registry module.
func Version(constraint string) Option {
	return setting("Version", "version", fromString(constraint), kindModule)
}

// DependsOn orders an element after others. One in another stack orders the stacks.
func DependsOn(others ...Reference) Option {
	return appending("DependsOn", grammar.DependsOn, encodeAll(others), kindResource, kindData, kindEphemeral, kindModule, kindOutput)
}

// IgnoreChanges names arguments, as in Terraform: "tags" or `tags["Name"]`.
func IgnoreChanges(arguments ...string) Option {
	return appending("IgnoreChanges", "lifecycle.ignore_changes", encodeAll(arguments), kindResource)
}

// ReplaceTriggeredBy replaces the resource when other resources, or attributes of them, change.
func ReplaceTriggeredBy(triggers ...any) Option {
	encoded := encodeAll(triggers)
	for i, trigger := range encoded {
		if el, _ := trigger.root(); (el == nil || el.kind != kindResource) && trigger.kind != exprRaw && trigger.kind != exprInvalid {
			encoded[i] = invalid("only a resource, or an attribute of one, can trigger a replacement")
		}
	}
	return appending("ReplaceTriggeredBy", "lifecycle.replace_triggered_by", encoded, kindResource)
}

// Precondition is checked before a resource, data source or output is evaluated.
func Precondition(condition Bool, message string) Option {
	values := assertion(condition, message)
	return Option{name: "Precondition", kinds: []string{kindResource, kindData, kindEphemeral, kindOutput}, apply: func(el *element) {
		if el.kind == kindOutput {
			appending("", "precondition", values).apply(el)
		} else {
			appending("", "lifecycle.precondition", values).apply(el)
		}
	}}
}

// Postcondition is checked afterwards, and may use [Self].
func Postcondition(condition Bool, message string) Option {
	return appending("Postcondition", "lifecycle.postcondition", assertion(condition, message), kindResource, kindData, kindEphemeral)
}

// Provisioner adds a provisioner, such as "local-exec". Its arguments may hold "when", "on_failure" and "connection".
func Provisioner(kind string, args Body) Option {
	return appending("Provisioner", "provisioner", []*expr{object([]string{kind}, encode(args))}, kindResource, kindRemoved)
}

// Connection says how all the provisioners of a resource reach it.
func Connection(args Body) Option {
	return setting("Connection", "connection", encode(args), kindResource, kindRemoved)
}

// Default makes a variable optional. The value must be a literal, and may be nil.
func Default(value any) Option {
	return setting("Default", "default", orNull(encode(value)), kindVariable)
}

// Description documents a variable or output.
func Description(s string) Option {
	return setting("Description", "description", fromString(s), kindVariable, kindOutput)
}

// Nullable says whether a variable may be null.
func Nullable(nullable bool) Option {
	return setting("Nullable", "nullable", encode(nullable), kindVariable)
}

// TypeConstraint gives a variable a type that its Go type cannot say, such as "object({port = number})".
func TypeConstraint(constraint string) Option {
	return setting("TypeConstraint", "type", fromString(constraint), kindVariable)
}

// Validation refuses values of a variable. [Self] is the variable.
func Validation(condition Bool, message string) Option {
	return appending("Validation", "validation", assertion(condition, message), kindVariable)
}
