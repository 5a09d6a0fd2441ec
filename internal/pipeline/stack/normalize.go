package stack

import (
	"errors"
	"slices"
	"strings"

	"github.com/tfsynth/tfsynth/internal/base/diag"
	"github.com/tfsynth/tfsynth/internal/base/grammar"
	"github.com/tfsynth/tfsynth/internal/base/jsondoc"
)

// Normalize gives the document one shape. Terraform JSON allows an array of objects wherever it allows an object
// of labels, and converters from HCL write that; the later steps and override paths expect plain objects.
func (s *Stack) Normalize() error {
	n := normalizer{stack: s}
	for _, field := range slices.Clone(s.Doc.Fields) {
		key, value := field.Key, field.Value
		switch kind := grammar.Of(key); {
		case key == grammar.Action:
			continue // released output has these as they were written
		case kind.Labels > 0 && !kind.Repeats:
			value = n.labels(key, value, kind.Labels)
		case key == grammar.Locals:
			value = n.merge(key, value, nil)
		case key == grammar.Provider:
			value = n.merge(key, value, concatenate)
		case key == grammar.Terraform:
			value = n.settings(value)
		default:
			continue
		}
		s.Doc.Set(key, value)
		dropIfEmpty(s.Doc, key)
	}
	s.EachResource(orderProvisioners)
	return errors.Join(n.errs...)
}

type normalizer struct {
	stack *Stack
	errs  []error
}

func (n *normalizer) fail(at *jsondoc.Node, format string, args ...any) {
	n.errs = append(n.errs, diag.Errorf(n.stack.Where(at), format, args...))
}

func concatenate(a, b *jsondoc.Node) *jsondoc.Node {
	return jsondoc.NewArray(slices.Concat(a.List(), b.List())...)
}

// merge makes one object of an array of objects. Combine joins the values of a repeated key; nil forbids one.
func (n *normalizer) merge(path string, value *jsondoc.Node, combine func(a, b *jsondoc.Node) *jsondoc.Node) *jsondoc.Node {
	if value.Is(jsondoc.Object) {
		return value
	}
	merged := &jsondoc.Node{Kind: jsondoc.Object, Line: value.Line}
	positions := map[string]int{}
	for _, item := range value.List() {
		if item.Kind != jsondoc.Object {
			n.fail(item, "%s must be an object, not %s", path, item.Kind)
		}
		for key, member := range item.Members() {
			switch i, seen := positions[key]; {
			case !seen:
				positions[key] = len(merged.Fields)
				merged.Add(key, member)
			case combine != nil:
				merged.Fields[i].Value = combine(merged.Fields[i].Value, member)
			case key != grammar.Comment:
				n.fail(member, "%s.%s is given twice", path, key)
			}
		}
	}
	return merged
}

func (n *normalizer) labels(path string, value *jsondoc.Node, levels int) *jsondoc.Node {
	value = n.merge(path, value, concatenate)
	kept := value.Fields[:0]
	for _, field := range value.Fields {
		switch bodies := field.Value.List(); {
		case field.Key == grammar.Comment:
			continue // the engines refuse a comment among labels
		case levels > 1:
			field.Value = n.labels(path+"."+field.Key, field.Value, levels-1)
			if len(field.Value.Fields) == 0 {
				continue
			}
		case len(bodies) == 0:
			continue
		case len(bodies) > 1:
			n.fail(bodies[1], "%s.%s is given twice", path, field.Key)
		case bodies[0].Kind != jsondoc.Object:
			n.fail(bodies[0], "%s.%s must be an object, not %s", path, field.Key, bodies[0].Kind)
		default:
			field.Value = bodies[0]
		}
		kept = append(kept, field)
	}
	value.Fields = kept
	return value
}

func (n *normalizer) settings(value *jsondoc.Node) *jsondoc.Node {
	settings := n.merge(grammar.Terraform, value, concatenate)
	if versions := settings.Get(grammar.RequiredVersion); versions.Is(jsondoc.Array) {
		settings.Set(grammar.RequiredVersion, jsondoc.NewString(strings.Join(versions.Strings(), ", ")))
	}
	if backend := settings.Get(grammar.Backend); backend != nil {
		settings.Set(grammar.Backend, n.labels("terraform.backend", backend, 1))
		dropIfEmpty(settings, grammar.Backend)
	}
	if cloud := settings.Get(grammar.Cloud); cloud.Is(jsondoc.Array) {
		settings.Set(grammar.Cloud, n.merge("terraform.cloud", cloud, nil))
	} else if cloud.Is(jsondoc.Null) {
		settings.Delete(grammar.Cloud)
	}
	if required := settings.Get(grammar.RequiredProviders); required != nil {
		required = n.merge("terraform.required_providers", required, nil)
		required.Delete(grammar.Comment)
		settings.Set(grammar.RequiredProviders, required)
		for name, entry := range required.Members() {
			if entry.Kind == jsondoc.String { // the form before Terraform 0.13
				required.Set(name, (&jsondoc.Node{Kind: jsondoc.Object, Line: entry.Line}).Add("version", entry))
			} else if entry.Kind != jsondoc.Object {
				n.fail(entry, "terraform.required_providers.%s must be an object, not %s", name, entry.Kind)
			}
		}
	}
	return settings
}

// orderProvisioners turns an object of provisioners into an array, since sorting its keys would change when they run.
func orderProvisioners(_, _ string, body *jsondoc.Node) {
	if provisioners := body.Get("provisioner"); provisioners.Is(jsondoc.Object) && len(provisioners.Fields) > 1 {
		ordered := jsondoc.NewArray()
		for kind, settings := range provisioners.Members() {
			ordered.Items = append(ordered.Items, jsondoc.NewObject().Add(kind, settings))
		}
		body.Set("provisioner", ordered)
	}
}
